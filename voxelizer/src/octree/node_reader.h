/* Expands a chunk's masks and colours to nodes, level after level, with child indices of the caller's choice.
 */
#pragma once

#include "volume/chunk.h"

/* For one child mask: all ones for each filled node, and how many filled ones precede it, in blocks and in
 * nodes. */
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

/* The level above must have been read. The parents on this level will point to the blocks from
 * `first_child_block` on. */
void vxl_begin_level(vxl_node_reader *from, uint32_t level, uint32_t first_child_block);
/* Writes the nodes of the level's next blocks. The level must have that many left. */
void vxl_read_blocks(vxl_node_reader *from, size_t blocks, uint32_t *out);
