/* Expands a chunk's masks and colours to octree nodes, level after level. */
#pragma once

#include "volume/chunk.h"

/* What one child mask says of each node: `filled` is all ones if it is, `rank` counts the filled nodes before
 * it, and `child_offset` is that count times the nodes of a block. */
typedef struct vxl_block_pattern {
    uint32_t filled[VXL_BLOCK_NODES], rank[VXL_BLOCK_NODES], child_offset[VXL_BLOCK_NODES], count;
} vxl_block_pattern;

/* Returns the pattern of every mask in an array from malloc(), or NULL if memory ran out. */
vxl_block_pattern *vxl_make_block_patterns(void);

typedef struct vxl_node_reader {
    const vxl_chunk *chunk;
    const vxl_block_pattern *patterns;
    size_t block, level_end;
    bool on_last_level;
    uint32_t next_parent; /* the node that the masks' next parent becomes */
    const uint32_t *next_leaf;
} vxl_node_reader;

static inline vxl_node_reader vxl_node_reader_for(const vxl_chunk *chunk, const vxl_block_pattern *patterns) {
    return (vxl_node_reader){chunk, patterns, .next_leaf = chunk->colour.by_leaf};
}

/* Begins a level, after the one above was read. Its parents will point to the blocks from `first_child_block`
 * on. */
void vxl_begin_level(vxl_node_reader *from, uint32_t level, uint32_t first_child_block);
/* Writes the nodes of the level's next blocks. The level must have that many left. */
void vxl_read_blocks(vxl_node_reader *from, size_t blocks, uint32_t *out);
