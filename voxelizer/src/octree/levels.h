/* The levels of a node array, each filled from its start, and passed to a sink in large aligned runs. */
#pragma once

#include "octree/node_reader.h"
#include "octree/octree.h"

typedef struct vxl_node_sink vxl_node_sink;
struct vxl_node_sink {
    /* Called once, before any put, with the whole tree's counts. */
    vxl_status (*begin)(vxl_node_sink *sink, const vxl_chunk *counts);
    /* Each node is put exactly once, in no particular order. */
    vxl_status (*put)(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count);
    uint32_t header_words; /* before the first node. Runs are aligned counting these. */
    vxl_run_list *id_runs; /* optional: gets the volume's ids */
};

typedef struct vxl_level_writer {
    vxl_context *context;
    vxl_node_sink *sink;
    size_t run_words;
    uint32_t *storage;
    struct vxl_staged_level {
        uint32_t *run;
        uint64_t run_start; /* in words, counting the header */
        size_t first, end;  /* the words of the run that wait */
    } levels[VXL_MAX_LEVELS];
    vxl_block_pattern *patterns;
} vxl_level_writer;

/* Follow it with vxl_levels_close() whatever it returns. */
vxl_status vxl_levels_open(vxl_context *context, vxl_node_sink *sink, const vxl_chunk *counts,
                           vxl_level_writer *writer);
vxl_status vxl_levels_add_block(vxl_level_writer *writer, uint32_t level, const uint32_t *nodes);
/* Appends the chunk's blocks to the levels from `top_level` down. `first_blocks` gives, for each of the
 * chunk's own levels, the number that its first block has in the whole tree.
 */
vxl_status vxl_levels_add_chunk(vxl_level_writer *writer, uint32_t top_level, const vxl_chunk *chunk,
                                const uint32_t *first_blocks);
/* Passes on what still waits if `status` is VXL_OK. Returns the final status. */
vxl_status vxl_levels_close(vxl_level_writer *writer, vxl_status status);
