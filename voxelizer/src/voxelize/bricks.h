/* Surface voxels as the back ends find them, in bricks, and the chunk that is made from those. The eight
 * bytes of a brick's mask are child masks of the last level, and which of them are not 0 gives a mask of the
 * level above. Higher levels follow from the bricks' addresses. The functions are inline, so that the CPU's
 * kernels compile them for each instruction set. */
#pragma once

#include "base/arrays.h"
#include "volume/rechunk.h"

#include <rules.h>

/* 4x4x4 cells. The address is as in rules.h, but holds only the position. The mask is in Morton order. */
typedef struct vxl_brick {
    uint32_t address[2];
    uint32_t mask[2];
} vxl_brick;

/* The ids of the triangles that fill a voxel, in a form in which each is found as a minimum that starts from
 * all ones. */
typedef struct vxl_voxel_ids {
    uint32_t least;    /* minus 1, so that 0, which is no id, wraps round and loses to every id */
    uint32_t greatest; /* less 1 too, and with its bits inverted */
} vxl_voxel_ids;

/* A chunk and the arrays that it points to. Zeroed, it is empty. Its lists keep their room from one chunk to
 * the next. */
typedef struct vxl_surface_chunk {
    vxl_chunk chunk;
    VXL_LIST(vxl_brick) bricks; /* in Morton order */
    vxl_bytes child_masks;
    vxl_value_list values[VXL_CHANNEL_COUNT]; /* by voxel, for each channel but the id */
    VXL_LIST(vxl_voxel_ids) ids;              /* by voxel */
    vxl_run_list id_runs;
} vxl_surface_chunk;

static inline void vxl_surface_chunk_free(vxl_surface_chunk *surface) {
    VXL_FREE_ALL(surface->bricks.at, surface->child_masks.at, surface->ids.at, surface->id_runs.at);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        free(surface->values[channel].at);
}

static inline uint64_t vxl_brick_mask(const vxl_brick *brick) {
    return (uint64_t)brick->mask[1] << 32 | brick->mask[0];
}

/* The brick's first cell along an axis. */
static inline uint32_t vxl_brick_corner(const vxl_brick *brick, int axis) {
    return 4 * (brick->address[axis / 2] >> (axis == 1 ? VXL_ADDRESS_BITS : 0) & VXL_ADDRESS_MASK);
}

/* Where in its brick a mask bit's cell lies along an axis, from 0 to 3. */
static inline int vxl_cell_of_bit(int bit, int axis) {
    return (bit >> axis & 1) | (bit >> (axis + 2) & 2);
}

/* How many blocks start at this brick: its own, and those of its ancestors that the brick before it in the
 * array does not share. */
static inline uint32_t vxl_blocks_opened(const vxl_brick *brick) {
    const uint32_t xy = brick->address[0] ^ brick[-1].address[0];
    const uint32_t differing =
        (xy | xy >> VXL_ADDRESS_BITS | (brick->address[1] ^ brick[-1].address[1])) & VXL_ADDRESS_MASK;
    return 32 - (uint32_t)__builtin_clz(differing);
}

/* Sets the chunk's counts of voxels and blocks from its bricks, which are in Morton order. */
static inline void vxl_count_blocks(const vxl_brick *bricks, size_t count, vxl_chunk *chunk) {
    assert(count > 0);
    const uint32_t levels = chunk->cube.levels;
    uint32_t opening[VXL_MAX_LEVELS] = {0};
    uint32_t octants = 0;
    uint64_t voxels = 0;
    opening[levels - 1] = 1;
    for (size_t i = 0; i < count; i++) {
        const uint64_t mask = vxl_brick_mask(&bricks[i]);
        voxels += vxl_count_bits(mask);
        octants += vxl_count_bits(vxl_bytes_with_any(mask));
        if (i > 0)
            opening[vxl_blocks_opened(&bricks[i])]++;
    }
    chunk->voxels = voxels;
    for (uint32_t level = 0, blocks = 0; level + 1 < levels; level++)
        chunk->blocks[level] = blocks += opening[levels - 1 - level];
    chunk->blocks[levels - 1] = octants;
}

/* Writes those bytes of the mask for which `filled` has a bit, and returns their end. It may overwrite 8
 * bytes past that end. `packings` is an optional table that lists the set bits of each byte. */
static inline uint8_t *vxl_put_filled_bytes(const uint64_t *packings, uint64_t mask, uint8_t filled,
                                            uint8_t *out) {
#if defined(__SSSE3__)
    typedef char bytes __attribute__((vector_size(16)));
    typedef uint64_t halves __attribute__((vector_size(16)));
    if (packings) {
        const bytes packed =
            __builtin_ia32_pshufb128((bytes)(halves){mask}, (bytes)(halves){packings[filled]});
        return (uint8_t *)memcpy(out, &packed, sizeof mask) + vxl_count_bits(filled);
    }
#endif
    (void)packings;
    for (int octant = 0; octant < VXL_BLOCK_NODES; octant++) {
        *out = (uint8_t)(mask >> 8 * octant);
        out += filled >> octant & 1;
    }
    return out;
}

/* Makes the chunk's child masks from its bricks. Its counts must be set. */
static inline vxl_status vxl_make_child_masks(vxl_context *context, const uint64_t *packings,
                                              vxl_surface_chunk *surface) {
    vxl_chunk *chunk = &surface->chunk;
    assert(chunk->voxels > 0);
    const size_t bytes = vxl_block_count(chunk) + sizeof(uint64_t);
    VXL_TRY(VXL_RESERVE(context, surface->child_masks, bytes));
    uint8_t *masks = memset(surface->child_masks.at, 0, bytes);
    chunk->child_masks = masks;
    const vxl_brick *bricks = surface->bricks.at;
    const uint32_t levels = chunk->cube.levels;
    uint8_t *ends[VXL_MAX_LEVELS] = {0}; /* by height above the last level */
    for (uint32_t level = 0; level + 1 < levels; masks += chunk->blocks[level++])
        ends[levels - 1 - level] = masks;
    uint8_t *last_level = masks;
    for (size_t i = 0, count = surface->bricks.count; i < count; i++) {
        const uint64_t mask = vxl_brick_mask(&bricks[i]);
        const uint8_t filled = vxl_bytes_with_any(mask);
        last_level = vxl_put_filled_bytes(packings, mask, filled, last_level);
        if (levels < 2)
            break;
        *ends[1]++ = filled;
        const uint32_t *address = bricks[i].address;
        const uint32_t at[3] = {address[0], address[0] >> VXL_ADDRESS_BITS, address[1]};
        const uint32_t opened = i > 0 ? vxl_blocks_opened(&bricks[i]) : levels - 1;
        for (uint32_t height = 2; height <= opened + 1 && height < levels; height++) {
            ends[height] += height <= opened;
            ends[height][-1] |= (uint8_t)(1U << vxl_child_holding(at, height - 2));
        }
    }
    return VXL_OK;
}

/* Makes the chunk's id channel from the voxels' ids. No run crosses the border of a standard chunk. */
static inline vxl_status vxl_make_id_runs(vxl_context *context, vxl_surface_chunk *surface) {
    const vxl_voxel_ids *ids = surface->ids.at;
    vxl_label_run *run = NULL;
    surface->id_runs.count = 0;
    for (const vxl_brick *brick = surface->bricks.at; brick < VXL_END(surface->bricks); brick++) {
        const uint32_t corner[3] = {vxl_brick_corner(brick, 0), vxl_brick_corner(brick, 1),
                                    vxl_brick_corner(brick, 2)};
        const uint64_t first = vxl_morton_number(corner);
        for (uint64_t left = vxl_brick_mask(brick); left != 0; left &= left - 1, ids++) {
            const vxl_label_run cell = {first + vxl_lowest_bit(left), .value = ids->least + 1};
            if (!run || run->value != cell.value || (run->first ^ first) >= vxl_cells_in(VXL_CHUNK_LEVELS)) {
                VXL_TRY(VXL_APPEND(context, surface->id_runs, &cell, 1));
                run = &surface->id_runs.at[surface->id_runs.count - 1];
            }
            run->last = cell.first;
            run->hides_others |= ids->least != ~ids->greatest;
        }
    }
    surface->chunk.id.runs = vxl_runs_in(&surface->id_runs);
    return VXL_OK;
}
