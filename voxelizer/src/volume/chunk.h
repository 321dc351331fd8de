/* A chunk: the voxels of one aligned cube, as occupancy masks and the values of each channel.
 *
 * The masks describe a small octree, level after level from the top, and in Morton order within a level. Each
 * block has one byte that says which of its children are filled. A leaf is a filled cube that is not divided
 * further: one cell, or a larger cube with one value in each channel but the labels. So a walk in Morton
 * order meets each level's blocks and leaves one after another, and needs no index. */
#pragma once

#include "volume/channels.h"
#include "volume/runs.h"

#include <string.h>

typedef VXL_LIST(uint32_t) vxl_value_list;

/* One channel's values in a chunk. In a zeroed struct, every value is 0. */
typedef struct vxl_values {
    const uint32_t *by_leaf; /* in the order of the masks; NULL if every leaf has `uniform` */
    uint32_t uniform;
    vxl_runs runs; /* a label has only these; they may reach beyond the chunk */
} vxl_values;

/* A chunk does not own its arrays. One without any block is a single leaf, and never the whole tree. */
typedef struct vxl_chunk {
    vxl_cube cube;
    uint32_t blocks[VXL_MAX_LEVELS]; /* on each level, from its top down */
    uint64_t voxels;
    const uint8_t *child_masks; /* for each block, which of its children are filled */
    const uint8_t *leaf_masks;  /* above the last level, which of those are leaves; NULL if none is */
    uint32_t leaf_count;        /* set only with `leaf_masks`: see vxl_count_leaves() */
    union {
        vxl_values channels[VXL_CHANNEL_COUNT];
        struct {
            vxl_values colour, id; /* the first two, by name */
        };
    };
} vxl_chunk;

static inline vxl_chunk vxl_leaf_chunk(const vxl_cube *cube, uint32_t colour) {
    return (vxl_chunk){*cube, .voxels = vxl_cells_in(cube->levels), .colour.uniform = colour};
}

static inline bool vxl_is_one_leaf(const vxl_chunk *chunk) {
    return chunk->blocks[0] == 0;
}

/* Halves a single-leaf chunk `cuts` times on each axis, and returns that part, counted in Morton order. */
static inline vxl_chunk vxl_part_of_leaf(vxl_chunk leaf, uint32_t cuts, uint64_t part) {
    assert(vxl_is_one_leaf(&leaf) && cuts <= leaf.cube.levels);
    while (cuts-- > 0)
        leaf.cube = vxl_child_cube(&leaf.cube, part >> 3 * cuts & 7);
    leaf.voxels = vxl_cells_in(leaf.cube.levels);
    return leaf;
}

static inline size_t vxl_count_leaves(const vxl_chunk *chunk) {
    return vxl_is_one_leaf(chunk) ? 1 : chunk->leaf_masks ? chunk->leaf_count : (size_t)chunk->voxels;
}

static inline size_t vxl_block_count(const vxl_chunk *chunk) {
    size_t blocks = 0;
    for (uint32_t level = 0; level < chunk->cube.levels; level++)
        blocks += chunk->blocks[level];
    return blocks;
}

/* Counts the blocks above the last level. The chunk must be larger than a cell. */
static inline size_t vxl_upper_block_count(const vxl_chunk *chunk) {
    assert(chunk->cube.levels > 0);
    return vxl_block_count(chunk) - chunk->blocks[chunk->cube.levels - 1];
}

/* Returns the bytes that the chunk takes as the nodes of an octree. */
static inline uint64_t vxl_node_bytes(const vxl_chunk *chunk) {
    return (uint64_t)vxl_block_count(chunk) * VXL_BLOCK_BYTES;
}

/* Returns the mask of a block's children that are leaves. Bits of empty children may be set too. */
static inline uint32_t vxl_leaf_mask_of(const vxl_chunk *chunk, uint32_t level, size_t block) {
    return level + 1 == chunk->cube.levels ? UINT8_MAX : chunk->leaf_masks ? chunk->leaf_masks[block] : 0;
}

static inline uint32_t vxl_value_of_leaf(const vxl_values *values, size_t leaf) {
    return values->by_leaf ? values->by_leaf[leaf] : values->uniform;
}

/* Whether all values equal the first. `count` must not be zero. */
static inline bool vxl_are_all_equal(const uint32_t *values, size_t count) {
    assert(count > 0);
    return memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
}

size_t vxl_count_bits_in(const uint8_t *masks, size_t count);

/* A tree's totals, counted from its chunks in Morton order. Set `levels`, and zero the rest. */
typedef struct vxl_tree_counts {
    uint32_t levels, open_levels, last_corner[3];
    uint64_t voxels, blocks[VXL_MAX_LEVELS];
} vxl_tree_counts;

void vxl_count_chunk(vxl_tree_counts *counts, const vxl_chunk *chunk);

/* Makes the coordinates of a chunk in `cube` relative to that cube's corner. Its labels are copied to `runs`,
 * which has a list for each channel. */
vxl_status vxl_move_to_origin(vxl_context *context, const vxl_cube *cube, vxl_chunk *chunk,
                              vxl_run_list runs[VXL_CHANNEL_COUNT]);

void vxl_run_lists_free(vxl_run_list runs[VXL_CHANNEL_COUNT]);

/* Where a walk through a chunk stands: on each level, the index of the next block and of the next leaf. */
typedef struct vxl_mask_cursor {
    const vxl_chunk *chunk;
    size_t block[VXL_MAX_LEVELS], leaf[VXL_MAX_LEVELS];
} vxl_mask_cursor;

vxl_mask_cursor vxl_cursor_at_top(const vxl_chunk *chunk);

/* A packed chunk is the struct followed by copies of its arrays. Its size is a multiple of 8 bytes, and it
 * must be aligned so. It can be moved, or written to a scratch file. */
size_t vxl_packed_bytes(const vxl_chunk *chunk);
void vxl_pack_chunk(const vxl_chunk *chunk, void *packed);
/* The result points into `packed`. */
vxl_chunk vxl_unpack_chunk(const void *packed);
