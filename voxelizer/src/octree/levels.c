/* A file system takes aligned runs about half again as fast as others, and a run stays in the cache between
 * being made and being written. */
#include "octree/levels.h"

#include "base/list.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, MASK_VALUES = 256 };

static void make_patterns(struct vxl_block_pattern *patterns) {
    for (uint32_t mask = 0; mask < MASK_VALUES; mask++) {
        struct vxl_block_pattern *pattern = &patterns[mask];
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
            const uint32_t is_filled = mask >> child & 1;
            pattern->filled[child] = 0 - is_filled;
            pattern->rank[child] = is_filled * pattern->count;
            pattern->child_offset[child] = pattern->count * VXL_BLOCK_NODES;
            pattern->count += is_filled;
        }
    }
}

vxl_status vxl_levels_open(vxl_context *context, vxl_node_sink *sink, const vxl_subtree *whole,
                           vxl_level_writer *writer) {
    const size_t stride = context->budget.staged + PAGE_BYTES; /* a block may reach past a run's end */
    *writer = (vxl_level_writer){.context = context,
                                 .sink = sink,
                                 .run_words = context->budget.staged / sizeof(uint32_t),
                                 .storage = aligned_alloc(PAGE_BYTES, whole->cube.levels * stride),
                                 .patterns = calloc(MASK_VALUES, sizeof *writer->patterns)};
    if (!writer->storage || !writer->patterns)
        return VXL_OUT_OF_MEMORY(context);
    make_patterns(writer->patterns);
    uint64_t start = sink->header_words;
    for (uint32_t level = 0; level < whole->cube.levels; level++) {
        const size_t into_run = start % writer->run_words;
        writer->levels[level] = (struct vxl_staged_level){writer->storage + level * stride / sizeof(uint32_t),
                                                          start - into_run, into_run, into_run};
        start += (uint64_t)whole->blocks[level] * VXL_BLOCK_NODES;
    }
    return sink->begin(sink, whole);
}

static vxl_status put_waiting(const vxl_level_writer *writer, const struct vxl_staged_level *level,
                              size_t end) {
    return writer->sink->put(writer->sink, level->run_start + level->first - writer->sink->header_words,
                             level->run + level->first, end - level->first);
}

static size_t room_in_blocks(const vxl_level_writer *writer, const struct vxl_staged_level *level) {
    return (writer->run_words - level->end + VXL_BLOCK_NODES - 1) / VXL_BLOCK_NODES;
}

static vxl_status commit(const vxl_level_writer *writer, struct vxl_staged_level *level, size_t blocks) {
    level->end += blocks * VXL_BLOCK_NODES;
    if (level->end < writer->run_words)
        return VXL_OK;
    VXL_TRY(put_waiting(writer, level, writer->run_words));
    level->run_start += writer->run_words;
    level->first = 0;
    level->end -= writer->run_words;
    memcpy(level->run, level->run + writer->run_words, level->end * sizeof *level->run);
    return vxl_poll(writer->context);
}

vxl_status vxl_levels_add_block(vxl_level_writer *writer, uint32_t level, const uint32_t *nodes) {
    struct vxl_staged_level *staged = &writer->levels[level];
    memcpy(staged->run + staged->end, nodes, VXL_BLOCK_BYTES);
    return commit(writer, staged, 1);
}

/* Where the reading of a subtree has got to. */
typedef struct reader {
    const vxl_subtree *subtree;
    const struct vxl_block_pattern *patterns;
    size_t block;
    bool on_last_level;
    uint32_t shift;       /* to add to the nodes' child indices, modulo 2^32 */
    uint32_t next_parent; /* the node that the masks' next filled one becomes */
    const uint32_t *next_leaf;
} reader;

static void shift_nodes(const reader *from, size_t blocks, uint32_t *restrict out) {
    const uint32_t *nodes = from->subtree->nodes + from->block * VXL_BLOCK_NODES;
    const uint32_t shift = from->shift;
    for (size_t i = 0; i < blocks * VXL_BLOCK_NODES; i++)
        out[i] = nodes[i] + (nodes[i] & VXL_NODE_PARENT ? shift : 0);
}

/* Written as plain loops, these took three times the instructions. */
typedef uint32_t half_block
    __attribute__((vector_size(VXL_BLOCK_BYTES / 2), aligned(sizeof(uint32_t)), may_alias));

static void expand_parents(reader *from, size_t blocks, half_block *out) {
    const uint8_t *masks = from->subtree->child_masks + from->block;
    const struct vxl_block_pattern *patterns = from->patterns;
    uint32_t parent = from->next_parent;
    for (size_t block = 0; block < blocks; block++) {
        const struct vxl_block_pattern *pattern = &patterns[masks[block]];
        for (int half = 0; half < 2; half++)
            *out++ = (parent + ((const half_block *)pattern->child_offset)[half]) &
                     ((const half_block *)pattern->filled)[half];
        parent += pattern->count * VXL_BLOCK_NODES;
    }
    from->next_parent = parent;
}

static void expand_only_leaf(const reader *from, size_t blocks, half_block *out) {
    const uint8_t *masks = from->subtree->child_masks + from->block;
    const struct vxl_block_pattern *patterns = from->patterns;
    const uint32_t leaf = from->subtree->only_leaf;
    for (size_t block = 0; block < blocks; block++) {
        const half_block *filled = (const half_block *)patterns[masks[block]].filled;
        for (int half = 0; half < 2; half++)
            *out++ = leaf & filled[half];
    }
}

static void expand_leaves(reader *from, size_t blocks, half_block *out) {
    const uint8_t *masks = from->subtree->child_masks + from->block;
    const struct vxl_block_pattern *patterns = from->patterns;
    const uint32_t *leaves = from->next_leaf;
    for (size_t block = 0; block < blocks; block++) {
        const struct vxl_block_pattern *pattern = &patterns[masks[block]];
        const uint32_t *rank = pattern->rank;
        const half_block *filled = (const half_block *)pattern->filled;
        *out++ = (half_block){leaves[0], leaves[rank[1]], leaves[rank[2]], leaves[rank[3]]} & filled[0];
        *out++ = (half_block){leaves[rank[4]], leaves[rank[5]], leaves[rank[6]], leaves[rank[7]]} & filled[1];
        leaves += pattern->count;
    }
    from->next_leaf = leaves;
}

static void read_blocks(reader *from, size_t blocks, uint32_t *out) {
    if (from->subtree->nodes)
        shift_nodes(from, blocks, out);
    else if (!from->on_last_level)
        expand_parents(from, blocks, (half_block *)out);
    else if (from->next_leaf)
        expand_leaves(from, blocks, (half_block *)out);
    else
        expand_only_leaf(from, blocks, (half_block *)out);
    from->block += blocks;
}

vxl_status vxl_levels_add_subtree(vxl_level_writer *writer, uint32_t top_level, const vxl_subtree *subtree,
                                  const uint32_t *first_blocks) {
    reader from = {subtree, writer->patterns, .next_leaf = subtree->leaves};
    for (uint32_t level = 0; level < subtree->cube.levels; level++) {
        struct vxl_staged_level *staged = &writer->levels[top_level + level];
        const size_t end = from.block + subtree->blocks[level];
        from.on_last_level = level + 1 == subtree->cube.levels;
        const uint32_t first_child = from.on_last_level ? 0 : first_blocks[level + 1] * VXL_BLOCK_NODES;
        from.shift = first_child - (uint32_t)end * VXL_BLOCK_NODES;
        from.next_parent = VXL_NODE_PARENT | first_child;
        while (from.block < end) {
            const size_t blocks = vxl_min_size(end - from.block, room_in_blocks(writer, staged));
            read_blocks(&from, blocks, staged->run + staged->end);
            VXL_TRY(commit(writer, staged, blocks));
        }
    }
    return VXL_OK;
}

vxl_status vxl_levels_close(vxl_level_writer *writer, vxl_status status) {
    for (const struct vxl_staged_level *level = writer->levels; level < writer->levels + VXL_MAX_LEVELS;
         level++) {
        if (status == VXL_OK && level->end > level->first)
            status = put_waiting(writer, level, level->end);
    }
    free(writer->storage);
    free(writer->patterns);
    return status;
}
