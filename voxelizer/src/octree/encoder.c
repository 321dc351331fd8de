/* The blocks above the chunks are the trunk. Chunks arrive in Morton order, so each level has one trunk block
 * open at a time, and every block's place is its level's next free one. Each level collects its nodes in a
 * buffer that is aligned in the file: a file system takes such writes about half again as fast as others. */
#include "octree/encoder.h"

#include "base/arrays.h"
#include "octree/decoder.h"
#include "octree/node_reader.h"

enum { PAGE_BYTES = 4096 };

typedef struct level_buffer {
    uint32_t *words;
    uint64_t start;    /* the place of the first word in the file, in words */
    size_t first, end; /* the words that the sink has not had yet */
} level_buffer;

typedef struct encoder {
    vxl_context *context;
    vxl_node_sink *sink;
    uint32_t levels;
    bool holds_chunks;     /* the counting pass kept all its chunks, so there need be no second pass */
    VXL_LIST(void *) held; /* those chunks, packed; one growing list would take more memory */
    uint64_t held_bytes;
    size_t buffer_words;
    uint32_t *storage;
    level_buffer buffers[VXL_MAX_LEVELS];
    vxl_block_pattern *patterns;
    uint32_t next_block[VXL_MAX_LEVELS + 1], level_ends[VXL_MAX_LEVELS];
    uint32_t open_levels, last_corner[3], trunk[VXL_MAX_LEVELS][VXL_BLOCK_NODES];
    uint64_t voxels;
} encoder;

static vxl_status put_words(const encoder *tree, const level_buffer *buffer, size_t end) {
    return tree->sink->put(tree->sink, buffer->start + buffer->first - tree->sink->header_words,
                           buffer->words + buffer->first, end - buffer->first);
}

/* Counts the blocks that were written at the buffer's end, and empties the buffer if it is full. */
static vxl_status commit(const encoder *tree, level_buffer *buffer, size_t blocks) {
    buffer->end += blocks * VXL_BLOCK_NODES;
    if (buffer->end < tree->buffer_words)
        return VXL_OK;
    VXL_TRY(put_words(tree, buffer, tree->buffer_words));
    *buffer = (level_buffer){buffer->words, buffer->start + tree->buffer_words, 0,
                             buffer->end - tree->buffer_words};
    memcpy(buffer->words, buffer->words + tree->buffer_words, buffer->end * sizeof *buffer->words);
    return vxl_poll(tree->context);
}

static vxl_status close_trunk_to(encoder *tree, uint32_t levels) {
    while (tree->open_levels > levels) {
        level_buffer *buffer = &tree->buffers[--tree->open_levels];
        memcpy(buffer->words + buffer->end, tree->trunk[tree->open_levels], VXL_BLOCK_BYTES);
        VXL_TRY(commit(tree, buffer, 1));
    }
    return VXL_OK;
}

static vxl_status extend_trunk(encoder *tree, const vxl_chunk *chunk) {
    const vxl_cube *cube = &chunk->cube;
    const uint32_t shared =
        vxl_shared_ancestors(tree->levels, tree->open_levels, tree->last_corner, cube->corner);
    memcpy(tree->last_corner, cube->corner, sizeof tree->last_corner);
    VXL_TRY(close_trunk_to(tree, shared));

    const uint32_t trunk_levels = tree->levels - cube->levels;
    for (uint32_t level = shared; level <= trunk_levels; level++) {
        if (level > 0)
            tree->trunk[level - 1][vxl_child_holding(cube->corner, tree->levels - level)] =
                level == trunk_levels && vxl_is_one_leaf(chunk)
                    ? chunk->colour.uniform
                    : VXL_NODE_PARENT | tree->next_block[level] * VXL_BLOCK_NODES;
        if (level < trunk_levels) {
            tree->next_block[level]++;
            memset(tree->trunk[level], 0, sizeof tree->trunk[level]);
        }
    }
    tree->open_levels = trunk_levels;
    return VXL_OK;
}

static vxl_status passes_differ(vxl_context *context) {
    return VXL_FAIL(context, VXL_ERROR_DEVICE, "two passes over the model found different voxels");
}

static vxl_status add_chunk(encoder *tree, const vxl_chunk *chunk) {
    VXL_TRY(extend_trunk(tree, chunk));
    const uint32_t top_level = tree->levels - chunk->cube.levels;
    for (uint32_t level = 0; level < tree->levels; level++) {
        tree->next_block[level] += level >= top_level ? chunk->blocks[level - top_level] : 0;
        if (tree->next_block[level] > tree->level_ends[level])
            return passes_differ(tree->context);
    }
    tree->voxels += chunk->voxels;
    vxl_node_reader from = vxl_node_reader_for(chunk, tree->patterns);
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        level_buffer *buffer = &tree->buffers[top_level + level];
        const uint32_t blocks_below = level + 1 < chunk->cube.levels ? chunk->blocks[level + 1] : 0;
        vxl_begin_level(&from, level, tree->next_block[top_level + level + 1] - blocks_below);
        while (from.block < from.level_end) {
            const size_t room = (tree->buffer_words - buffer->end + VXL_BLOCK_NODES - 1) / VXL_BLOCK_NODES;
            const size_t blocks = vxl_min_size(from.level_end - from.block, room);
            vxl_read_blocks(&from, blocks, buffer->words + buffer->end);
            VXL_TRY(commit(tree, buffer, blocks));
        }
    }
    vxl_run_list *id_runs = tree->sink->id_runs;
    return id_runs ? vxl_append_runs(tree->context, id_runs, chunk->id.runs, &chunk->cube, 0) : VXL_OK;
}

/* Keeps a copy of the chunk, or drops all copies if they would exceed the budget. */
static vxl_status hold(encoder *tree, const vxl_chunk *chunk) {
    const size_t bytes = vxl_packed_bytes(chunk);
    tree->held_bytes += bytes + 4 * sizeof(void *);
    tree->holds_chunks = tree->held_bytes <= tree->context->budget.held;
    while (!tree->holds_chunks && tree->held.count > 0)
        free(tree->held.at[--tree->held.count]);
    if (!tree->holds_chunks)
        return VXL_OK;
    VXL_TRY(VXL_RESERVE(tree->context, tree->held, 1));
    void *copy = tree->held.at[tree->held.count++] = malloc(bytes);
    if (!copy)
        return VXL_OUT_OF_MEMORY(tree->context);
    vxl_pack_chunk(chunk, copy);
    return VXL_OK;
}

static vxl_status count_all(encoder *tree, vxl_volume *volume, vxl_chunk *counts) {
    vxl_tree_counts found = {tree->levels};
    tree->holds_chunks = volume->bytes_to_hold <= tree->context->budget.held;
    VXL_TRY(volume->rewind(volume));
    for (;;) {
        vxl_chunk chunk;
        VXL_TRY(volume->next(volume, tree->holds_chunks ? VXL_VOXELS : VXL_COUNTS, &chunk));
        if (chunk.voxels == 0)
            return VXL_OK;
        vxl_count_chunk(&found, &chunk);
        counts->voxels = found.voxels;
        for (uint32_t level = 0; level < tree->levels; level++)
            counts->blocks[level] = (uint32_t)found.blocks[level];
        if (vxl_node_bytes(counts) > VXL_MAX_OCTREE_BYTES)
            return vxl_octree_too_large(tree->context);
        if (tree->holds_chunks)
            VXL_TRY(hold(tree, &chunk));
    }
}

static vxl_status add_chunks(encoder *tree, vxl_volume *volume) {
    vxl_chunk chunk;
    for (size_t i = 0; i < tree->held.count; i++) {
        VXL_TRY(vxl_progress(tree->context, VXL_STAGE_WRITE, (double)i / (double)tree->held.count));
        chunk = vxl_unpack_chunk(tree->held.at[i]);
        VXL_TRY(add_chunk(tree, &chunk));
    }
    if (tree->holds_chunks)
        return VXL_OK;
    VXL_TRY(volume->rewind(volume));
    for (;;) {
        VXL_TRY(volume->next(volume, VXL_VOXELS, &chunk));
        if (chunk.voxels == 0)
            return VXL_OK;
        VXL_TRY(add_chunk(tree, &chunk));
    }
}

static vxl_status lay_out_levels(encoder *tree, const vxl_chunk *counts) {
    const size_t stride = tree->context->budget.staged + PAGE_BYTES; /* a block may reach past the end */
    tree->storage = malloc(tree->levels * stride + PAGE_BYTES);
    tree->patterns = vxl_make_block_patterns();
    if (!tree->storage || !tree->patterns)
        return VXL_OUT_OF_MEMORY(tree->context);
    uint32_t *aligned = tree->storage + -(uintptr_t)tree->storage % PAGE_BYTES / sizeof(uint32_t);
    for (uint32_t level = 0; level < tree->levels; level++) {
        const uint64_t start = tree->sink->header_words + (uint64_t)tree->next_block[level] * VXL_BLOCK_NODES;
        const size_t first = start % tree->buffer_words;
        tree->buffers[level] =
            (level_buffer){aligned + level * stride / sizeof(uint32_t), start - first, first, first};
        tree->next_block[level + 1] = tree->level_ends[level] =
            tree->next_block[level] + counts->blocks[level];
    }
    return tree->sink->begin(tree->sink, counts);
}

static vxl_status encode_chunks(encoder *tree, vxl_volume *volume, vxl_chunk *counts) {
    bool is_too_large = vxl_known_bytes(volume, VXL_MAX_LEVELS) > VXL_MAX_OCTREE_BYTES;
    if (volume->must_exceed)
        VXL_TRY(volume->must_exceed(volume, VXL_MAX_OCTREE_BYTES, &is_too_large));
    if (is_too_large)
        return vxl_octree_too_large(tree->context);
    *counts = (vxl_chunk){.cube.levels = tree->levels, .blocks[0] = 1};
    for (uint32_t level = 1; level < tree->levels; level++)
        counts->blocks[level] = (uint32_t)volume->blocks[level];
    if (volume->blocks[0] == 0 || volume->key_of)
        VXL_TRY(count_all(tree, volume, counts));
    VXL_TRY(lay_out_levels(tree, counts));
    VXL_TRY(add_chunks(tree, volume));
    if (tree->voxels == 0) /* an empty tree has one empty block */
        tree->next_block[0] = tree->open_levels = 1;
    VXL_TRY(close_trunk_to(tree, 0));
    if ((counts->voxels > 0 && tree->voxels != counts->voxels) ||
        memcmp(tree->next_block, tree->level_ends, tree->levels * sizeof *tree->level_ends) != 0)
        return passes_differ(tree->context);
    counts->voxels = tree->voxels;
    for (const level_buffer *buffer = tree->buffers; buffer < tree->buffers + tree->levels; buffer++)
        VXL_TRY(buffer->end > buffer->first ? put_words(tree, buffer, buffer->end) : VXL_OK);
    return VXL_OK;
}

/* An octree that shares no block is its own encoding. */
static vxl_status copy_nodes(vxl_context *context, const vxl_octree *octree, vxl_node_sink *sink,
                             vxl_chunk *counts) {
    *counts = octree->counts;
    const size_t count = vxl_block_count(counts) * VXL_BLOCK_NODES;
    const size_t run = context->budget.staged / sizeof *octree->nodes;
    VXL_TRY(sink->begin(sink, counts));
    for (size_t done = 0, end = run - sink->header_words; done < count; done = end, end += run) {
        VXL_TRY(vxl_progress(context, VXL_STAGE_WRITE, (double)done / (double)count));
        VXL_TRY(sink->put(sink, done, octree->nodes + done, vxl_min_size(end, count) - done));
    }
    return VXL_OK;
}

vxl_status vxl_encode_octree(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink,
                             vxl_chunk *counts) {
    const vxl_octree *plain = sink->id_runs || volume->key_of ? NULL : vxl_octree_of(volume);
    encoder tree = {context, sink, vxl_levels_for(volume->size),
                    .buffer_words = context->budget.staged / sizeof(uint32_t)};
    const vxl_status status =
        plain ? copy_nodes(context, plain, sink, counts) : encode_chunks(&tree, volume, counts);
    VXL_FREE_POINTERS(tree.held);
    VXL_FREE_ALL(tree.storage, tree.patterns);
    return status == VXL_OK ? vxl_progress(context, VXL_STAGE_WRITE, 1) : status;
}
