/* From a voxel list's bricks to its octree: a brick's bytes are the child masks of the last level, and which
 * of them are filled is one of the level above. The rest follows from the bricks' addresses. Inline, so that
 * each instruction set has its own. */
#pragma once

#include "base/bits.h"
#include "voxelize/cpu/tile.h"
#include "volume/masks.h"

#include <string.h>

/* How many blocks a brick does not share with the one before: its own, and its ancestors'. */
static inline uint32_t vxl_blocks_opened(const vxl_brick *brick) {
    const uint32_t xy = brick->address[0] ^ brick[-1].address[0];
    const uint32_t differing =
        (xy | xy >> VXL_ADDRESS_BITS | (brick->address[1] ^ brick[-1].address[1])) & VXL_ADDRESS_MASK;
    return 32 - (uint32_t)__builtin_clz(differing);
}

static inline void vxl_count_blocks(const vxl_brick *bricks, size_t count, vxl_chunk *tree) {
    const uint32_t levels = tree->cube.levels;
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
    tree->voxels = voxels;
    for (uint32_t level = 0, blocks = 0; level + 1 < levels; level++)
        tree->blocks[level] = blocks += opening[levels - 1 - level];
    tree->blocks[levels - 1] = octants;
}

/* `filled` has a bit for each of them. Returns their end, after which it may write 8 more. */
static inline uint8_t *vxl_put_filled_bytes(const vxl_cpu_tables *tables, uint64_t mask, uint8_t filled,
                                            uint8_t *out) {
#if defined(__SSSE3__)
    typedef char bytes __attribute__((vector_size(16)));
    typedef uint64_t halves __attribute__((vector_size(16)));
    const bytes packed =
        __builtin_ia32_pshufb128((bytes)(halves){mask}, (bytes)(halves){tables->packings[filled]});
    return (uint8_t *)memcpy(out, &packed, sizeof mask) + vxl_count_bits(filled);
#else
    (void)tables;
    for (int octant = 0; octant < VXL_BLOCK_NODES; octant++) {
        *out = (uint8_t)(mask >> 8 * octant);
        out += filled >> octant & 1;
    }
    return out;
#endif
}

/* `masks` are zeros, with 8 to spare. */
static inline void vxl_fill_child_masks(const vxl_cpu_tables *tables, const vxl_brick *bricks, size_t count,
                                        const vxl_chunk *tree, uint8_t *masks) {
    const uint32_t levels = tree->cube.levels;
    uint8_t *ends[VXL_MAX_LEVELS] = {0}; /* by height above the last level */
    for (uint32_t level = 0; level + 1 < levels; masks += tree->blocks[level++])
        ends[levels - 1 - level] = masks;
    uint8_t *last_level = masks;
    for (size_t i = 0; i < count; i++) {
        const uint64_t mask = vxl_brick_mask(&bricks[i]);
        const uint8_t filled = vxl_bytes_with_any(mask);
        last_level = vxl_put_filled_bytes(tables, mask, filled, last_level);
        if (levels < 2)
            return;
        *ends[1]++ = filled;
        const uint32_t *address = bricks[i].address;
        const uint32_t at[3] = {address[0], address[0] >> VXL_ADDRESS_BITS, address[1]};
        const uint32_t opened = i > 0 ? vxl_blocks_opened(&bricks[i]) : levels - 1;
        for (uint32_t height = 2; height <= opened + 1 && height < levels; height++) {
            ends[height] += height <= opened;
            ends[height][-1] |= (uint8_t)(1U << vxl_child_holding(at, height - 2));
        }
    }
}

/* Completes `tile->tree`, whose cube is set, but for its leaves. */
static inline vxl_status vxl_tree_of_bricks(vxl_context *context, const vxl_cpu_tables *tables,
                                            const vxl_brick *bricks, size_t count, vxl_detail detail,
                                            vxl_tile *tile) {
    if (count == 0)
        return VXL_OK;
    vxl_count_blocks(bricks, count, &tile->tree);
    if (detail == VXL_COUNTS)
        return VXL_OK;
    const size_t bytes = vxl_block_count(&tile->tree) + sizeof(uint64_t);
    VXL_TRY(VXL_RESERVE(context, tile->child_masks, bytes));
    tile->tree.child_masks = memset(tile->child_masks.at, 0, bytes);
    vxl_fill_child_masks(tables, bricks, count, &tile->tree, tile->child_masks.at);
    return VXL_OK;
}
