/* A leaf node's cells, from a chunk's Morton order into OpenVDB's. */
#include "formats/vdb/vdb.h"

enum { SIDE = 1 << VXL_VDB_LEAF_LEVELS };

#define EACH_ROW 0x0101010101010101U

/* The slot of each child of the cube of two cells a side at slot 0. */
static const uint8_t child_slots[VXL_BLOCK_NODES] = {0, 64, 8, 72, 1, 65, 9, 73};

/* It does not branch on the mask, which cannot be predicted. */
static inline void read_last_block(vxl_vdb_leaf_start *at, uint32_t slot, vxl_vdb_leaf *leaf) {
    const uint32_t mask = at->chunk->child_masks[at->block[0]++];
    uint32_t number = at->leaf[0];
#pragma GCC unroll 8
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        leaf->numbers[slot + child_slots[child]] = number;
        number += mask >> child & 1;
    }
    at->leaf[0] = number;
    for (uint32_t x = 0; x < 2; x++) {
        const uint32_t rows = (mask >> x & 0x11) | (mask >> x & 0x44) << 6; /* z is now bit 4 of each */
        leaf->filled[slot / 64 + x] |= (uint64_t)((rows | rows >> 3) & 0x303) << slot % 64;
    }
}

static void fill_cube(uint32_t slot, uint32_t side, uint32_t number, vxl_vdb_leaf *leaf) {
    const uint64_t plane = (vxl_bit_range(0, side) * EACH_ROW & vxl_bit_range(0, SIDE * side)) << slot % 64;
    for (uint32_t x = 0; x < side; x++) {
        leaf->filled[slot / 64 + x] |= plane;
        for (uint32_t y = 0; y < side; y++) {
            for (uint32_t z = 0; z < side; z++)
                leaf->numbers[slot + (x * SIDE + y) * SIDE + z] = number;
        }
    }
}

/* Reads a block whose children have these levels, at least 1. */
static void read_block(vxl_vdb_leaf_start *at, uint32_t levels, uint32_t slot, vxl_vdb_leaf *leaf) {
    const vxl_chunk *chunk = at->chunk;
    const uint32_t block = at->block[levels]++;
    const uint32_t leaf_mask = chunk->leaf_masks ? chunk->leaf_masks[block] : 0;
    for (uint32_t left = chunk->child_masks[block]; left != 0; left &= left - 1) {
        const uint32_t child = vxl_lowest_bit(left);
        const uint32_t own = slot + ((uint32_t)child_slots[child] << levels);
        if (leaf_mask >> child & 1)
            fill_cube(own, 1U << levels, at->leaf[levels]++, leaf);
        else if (levels > 1)
            read_block(at, levels - 1, own, leaf);
        else
            read_last_block(at, own, leaf);
    }
}

void vxl_vdb_read_leaf(vxl_vdb_leaf_start start, vxl_vdb_leaf *leaf) {
    const uint32_t levels = (uint32_t)vxl_min_size(start.chunk->cube.levels, VXL_VDB_LEAF_LEVELS);
    memset(leaf->filled, 0, sizeof leaf->filled);
    if (levels > 1)
        read_block(&start, levels - 1, 0, leaf);
    else
        read_last_block(&start, 0, leaf);
}

size_t vxl_vdb_gather(const vxl_vdb_leaf *leaf, const uint32_t *by_leaf, uint32_t *values) {
    size_t count = 0;
    for (size_t x = 0; x < SIDE; x++) {
        for (uint64_t left = leaf->filled[x]; left != 0; left &= left - 1)
            values[count++] = by_leaf[leaf->numbers[64 * x + vxl_lowest_bit(left)]];
    }
    return count;
}

/* Sorts the filled cells into active and inactive ones, and into inside and outside. */
static void take_distances(const vxl_vdb_leaf *leaf, const vxl_values *distances, uint32_t least_inactive,
                           vxl_vdb_band *band) {
    const uint32_t *values = distances->by_leaf ? distances->by_leaf : &distances->uniform;
    const uint32_t if_own = distances->by_leaf ? UINT32_MAX : 0;
    size_t count = 0;
    for (size_t x = 0; x < SIDE; x++) {
        uint64_t active = leaf->filled[x];
        uint64_t inside = 0;
        for (uint64_t left = active; left != 0; left &= left - 1) {
            const uint32_t bit = vxl_lowest_bit(left);
            const uint32_t value = values[leaf->numbers[64 * x + bit] & if_own];
            inside |= (uint64_t)(value >> 31) << bit;
            if ((value & INT32_MAX) < least_inactive)
                band->values[count++] = value;
            else
                active ^= (uint64_t)1 << bit;
        }
        band->active[x] = active;
        band->inside[x] = inside;
    }
    band->count = count;
}

/* Lets the inside grow into the `empty` cells that it touches, until it stops. */
static void flood(uint64_t inside[SIDE], const uint64_t empty[SIDE]) {
    for (uint64_t grown = 1; grown != 0;) {
        grown = 0;
        for (size_t x = 0; x < SIDE; x++) {
            const uint64_t own = inside[x];
            const uint64_t beside = (own << 1 & ~EACH_ROW) | (own & ~EACH_ROW) >> 1 | own << SIDE |
                                    own >> SIDE | (x > 0 ? inside[x - 1] : 0) |
                                    (x + 1 < SIDE ? inside[x + 1] : 0);
            grown |= beside & empty[x] & ~own;
            inside[x] |= beside & empty[x];
        }
    }
}

void vxl_vdb_find_band(const vxl_vdb_grids *grids, const vxl_vdb_leaf *leaf, const vxl_values *distances,
                       const uint32_t corner[3], vxl_vdb_band *band) {
    take_distances(leaf, distances, grids->least_inactive, band);
    uint32_t sides[3]; /* within the grid */
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = (uint32_t)vxl_min_size(grids->store->size[axis] - corner[axis], SIDE);
    const uint64_t plane = vxl_bit_range(0, sides[2]) * EACH_ROW & vxl_bit_range(0, SIDE * sides[1]);
    uint64_t empty[SIDE] = {0};
    for (size_t x = 0; x < sides[0]; x++)
        empty[x] = plane & ~leaf->filled[x];
    uint64_t *inside = band->inside;
    flood(inside, empty);
    uint64_t any = 0;
    uint64_t all = UINT64_MAX;
    for (size_t x = 0; x < SIDE; x++) {
        any |= inside[x];
        all &= inside[x];
    }
    const bool is_tile = band->count == 0 && (any == 0 || all == UINT64_MAX);
    band->state = (uint8_t)((is_tile ? VXL_VDB_INACTIVE : VXL_VDB_CHILD) | (inside[sides[0] - 1] & 1) |
                            (inside[0] >> SIDE * (sides[1] - 1) & 1) << 1 |
                            (inside[0] >> (sides[2] - 1) & 1) << 2 | (inside[0] & 1) * VXL_VDB_FIRST_INSIDE);
}
