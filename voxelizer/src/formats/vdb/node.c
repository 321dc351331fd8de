/* The slots of a root, an upper node or a lower node. */
#include "formats/vdb/vdb.h"

vxl_cube vxl_vdb_cube_of_slot(const vxl_vdb_node *node, uint32_t slot) {
    const uint32_t bits = node->cube.levels - node->slot_levels;
    vxl_cube cube = {.levels = node->slot_levels};
    for (int axis = 2; axis >= 0; axis--, slot >>= bits)
        cube.corner[axis] = node->cube.corner[axis] + ((slot & ((1U << bits) - 1)) << cube.levels);
    return cube;
}

void vxl_vdb_set_tiles(const vxl_vdb_grids *grids, const vxl_vdb_grid_type *type, vxl_vdb_node *node,
                       const vxl_cube *cube, uint32_t value) {
    assert(cube->levels >= node->slot_levels);
    uint8_t state = VXL_VDB_TILE;
    if (vxl_is_level_set(type))
        state = ((value & INT32_MAX) < grids->least_inactive ? VXL_VDB_TILE : VXL_VDB_INACTIVE) |
                (value >> 31 ? VXL_VDB_ALL_INSIDE : 0);
    const uint32_t bits = node->cube.levels - node->slot_levels;
    const uint32_t side = 1U << (cube->levels - node->slot_levels);
    const uint32_t first = vxl_vdb_slot_of(node, cube->corner);
    for (uint32_t x = 0; x < side; x++) {
        for (uint32_t y = 0; y < side; y++) {
            const uint32_t row = first + ((x << bits | y) << bits);
            for (uint32_t slot = row; slot < row + side; slot++) {
                node->states[slot] = state;
                node->values[slot] = value;
            }
        }
    }
}

/* A cell beyond the band is on the same side as each of its neighbours. So in a line of slots, an empty one
 * has the sign of the cell that it touches, and so has an empty row in a plane, and an empty plane in the
 * node. Only cells within the grid take part, since the grid's border may cut the band. */
typedef struct sign_spreader {
    uint8_t *states;
    uint32_t counts[3], strides[3]; /* of the slots within the grid */
} sign_spreader;

/* These work on the slots from `first` on that differ only along `axis` and the faster axes. */

static void fill_part(const sign_spreader *work, int axis, uint32_t first, uint8_t state) {
    if (axis == 3)
        work->states[first] = state;
    for (uint32_t i = 0; axis < 3 && i < work->counts[axis]; i++)
        fill_part(work, axis + 1, first + i * work->strides[axis], state);
}

static uint8_t state_of_sign(bool is_inside) {
    return VXL_VDB_INACTIVE | (is_inside ? VXL_VDB_ALL_INSIDE : 0);
}

/* Returns the part's state as if it were one slot, or 0 if it is all empty. */
static uint8_t spread_in_part(const sign_spreader *work, int axis, uint32_t first) {
    const uint32_t stride = work->strides[axis];
    const uint8_t end_inside = (uint8_t)(1U << axis);
    uint8_t start = 0;
    uint8_t last = 0;
    for (uint32_t i = 0; i < work->counts[axis]; i++) {
        const uint32_t own = first + i * stride;
        const uint8_t state = axis == 2 ? work->states[own] : spread_in_part(work, axis + 1, own);
        if (state && !last) {
            start = i == 0 ? state : state_of_sign(state & VXL_VDB_FIRST_INSIDE);
            for (uint32_t before = first; before < own; before += stride)
                fill_part(work, axis + 1, before, start);
        }
        if (state)
            last = state;
        else if (last)
            fill_part(work, axis + 1, own, state_of_sign(last & end_inside));
    }
    return (uint8_t)((start & ~end_inside) | (last & end_inside));
}

uint8_t vxl_vdb_spread_signs(vxl_vdb_node *node, const uint32_t size[3]) {
    const uint32_t bits = node->cube.levels - node->slot_levels;
    sign_spreader work = {node->states, .strides = {1U << 2 * bits, 1U << bits, 1}};
    for (int axis = 0; axis < 3; axis++)
        work.counts[axis] = (uint32_t)vxl_min_size(
            ((size[axis] - 1 - node->cube.corner[axis]) >> node->slot_levels) + 1, 1U << bits);
    return spread_in_part(&work, 0, 0) & VXL_VDB_ALL_INSIDE;
}

vxl_status vxl_vdb_pack_masks(const uint64_t *active, const uint64_t *inside, size_t words, vxl_bytes *out) {
    enum { ALL_OUTSIDE = 0, ALL_INSIDE = 1, MASK_OF_OUTSIDE = 3 };
    uint64_t any_inside = 0;
    uint64_t any_outside = 0;
    for (size_t i = 0; inside && i < words; i++) {
        any_inside |= inside[i] & ~active[i];
        any_outside |= ~inside[i] & ~active[i];
    }
    VXL_TRY(VXL_RESERVE(NULL, *out, 2 * words * sizeof *active + 1));
    uint8_t *end = vxl_mempcpy(out->at + out->count, active, words * sizeof *active);
    *end++ = !any_inside ? ALL_OUTSIDE : any_outside ? MASK_OF_OUTSIDE : ALL_INSIDE;
    for (size_t i = 0; any_inside && any_outside && i < words; i++)
        end = vxl_mempcpy(end, &(uint64_t){~inside[i] & ~active[i]}, sizeof(uint64_t));
    out->count = (size_t)(end - out->at);
    return VXL_OK;
}

/* Sets a bit for each state that has the flag. */
static void mask_of(const vxl_vdb_node *node, uint8_t flag, uint64_t *mask) {
    for (size_t i = 0; i < vxl_vdb_slot_count(node) / 8; i++) {
        uint64_t states = 0;
        memcpy(&states, node->states + 8 * i, sizeof states);
        ((uint8_t *)mask)[i] = vxl_bytes_with_any(states & flag * 0x0101010101010101U);
    }
}

vxl_status vxl_vdb_pack_node(const vxl_vdb_grids *grids, const vxl_vdb_grid_type *type,
                             vxl_vdb_packer *packer, vxl_vdb_node *node, vxl_bytes *out) {
    const size_t words = vxl_vdb_slot_count(node) / 64;
    uint64_t children[VXL_VDB_MOST_SLOTS / 64] = {0};
    uint64_t active[VXL_VDB_MOST_SLOTS / 64] = {0};
    uint64_t inside[VXL_VDB_MOST_SLOTS / 64] = {0};
    mask_of(node, VXL_VDB_CHILD, children);
    mask_of(node, VXL_VDB_TILE, active);
    mask_of(node, VXL_VDB_FIRST_INSIDE, inside);
    size_t count = 0;
    for (size_t word = 0; word < words; word++) {
        for (uint64_t left = active[word]; left != 0; left &= left - 1)
            node->values[count++] = node->values[64 * word + vxl_lowest_bit(left)];
    }
    VXL_TRY(VXL_APPEND(NULL, *out, children, words * sizeof *children));
    VXL_TRY(vxl_vdb_pack_masks(active, inside, words, out));
    return vxl_vdb_pack(grids, type, packer, node->values, count, out);
}
