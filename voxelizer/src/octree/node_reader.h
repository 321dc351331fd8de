/* A chunk's nodes, from either of its forms, level after level and with child indices of the caller's
 * choice. */
#pragma once

#include "volume/volume.h"

/* For one child mask: all ones for each filled node, and how many filled ones precede it, in blocks and in
 * nodes. */
typedef struct vxl_block_pattern {
    uint32_t filled[VXL_BLOCK_NODES], rank[VXL_BLOCK_NODES], child_offset[VXL_BLOCK_NODES], count;
} vxl_block_pattern;

/* By mask, from malloc. NULL if memory ran out. */
vxl_block_pattern *vxl_make_block_patterns(void);

typedef struct vxl_node_reader {
    const vxl_chunk *chunk;
    const vxl_block_pattern *patterns;
    size_t block, level_end;
    bool on_last_level;
    uint32_t shift;       /* to add to the nodes' child indices, modulo 2^32 */
    uint32_t next_parent; /* the node that the masks' next parent becomes */
    const uint32_t *next_leaf;
} vxl_node_reader;

static inline vxl_node_reader vxl_node_reader_for(const vxl_chunk *chunk,
                                                  const vxl_block_pattern *patterns) {
    return (vxl_node_reader){chunk, patterns, .next_leaf = chunk->leaves};
}

/* Once the level above is read. The level below is to start at block `first_child_block`. */
void vxl_begin_level(vxl_node_reader *from, uint32_t level, uint32_t first_child_block);
/* No farther than the level's end. */
void vxl_read_blocks(vxl_node_reader *from, size_t blocks, uint32_t *out);
