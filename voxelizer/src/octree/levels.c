/* A file system takes aligned runs about half again as fast as others, and a run stays in the cache between
 * being made and being written. */
#include "octree/levels.h"

#include "base/list.h"
#include "platform/memory.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096 };

vxl_status vxl_levels_open(vxl_context *context, vxl_node_sink *sink, const vxl_chunk *counts,
                           vxl_level_writer *writer) {
    const size_t stride = context->budget.staged + PAGE_BYTES; /* a block may reach past a run's end */
    *writer = (vxl_level_writer){.context = context,
                                 .sink = sink,
                                 .run_words = context->budget.staged / sizeof(uint32_t),
                                 .storage = vxl_allocate_aligned(PAGE_BYTES, counts->cube.levels * stride),
                                 .patterns = vxl_make_block_patterns()};
    if (!writer->storage || !writer->patterns)
        return VXL_OUT_OF_MEMORY(context);
    uint64_t start = sink->header_words;
    for (uint32_t level = 0; level < counts->cube.levels; level++) {
        const size_t into_run = start % writer->run_words;
        writer->levels[level] = (struct vxl_staged_level){writer->storage + level * stride / sizeof(uint32_t),
                                                          start - into_run, into_run, into_run};
        start += (uint64_t)counts->blocks[level] * VXL_BLOCK_NODES;
    }
    return sink->begin(sink, counts);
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

vxl_status vxl_levels_add_chunk(vxl_level_writer *writer, uint32_t top_level, const vxl_chunk *chunk,
                                const uint32_t *first_blocks) {
    vxl_node_reader from = vxl_node_reader_for(chunk, writer->patterns);
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        struct vxl_staged_level *staged = &writer->levels[top_level + level];
        vxl_begin_level(&from, level, level + 1 < chunk->cube.levels ? first_blocks[level + 1] : 0);
        while (from.block < from.level_end) {
            const size_t blocks = vxl_min_size(from.level_end - from.block, room_in_blocks(writer, staged));
            vxl_read_blocks(&from, blocks, staged->run + staged->end);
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
    vxl_free_aligned(writer->storage);
    free(writer->patterns);
    return status;
}
