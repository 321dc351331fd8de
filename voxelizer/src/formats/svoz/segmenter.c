#include "formats/svoz/segmenter.h"

#include "base/arrays.h"
#include "base/task_queue.h"

/* A segment ends with the chunk that brings it to this many leaves, blocks or runs. Larger ones pack only 1%
 * better. */
enum { FULL_SEGMENT = 1 << 18 };
enum { BYTES_PER_SLOT = 6 << 20, BYTES_PER_CHANNEL = 3 << 19 };

vxl_status vxl_segmenter_begin(vxl_segmenter *segmenter, const vxl_volume *volume, size_t most_at_once,
                               int compression_level) {
    vxl_context *context = segmenter->context;
    const size_t slot_bytes =
        BYTES_PER_SLOT +
        BYTES_PER_CHANNEL * (size_t)vxl_count_bits(volume->channels & (VXL_WITH_SHADING | VXL_WITH_FIELDS));
    const size_t count = vxl_min_size(most_at_once, context->budget.held / slot_bytes + 1);
    segmenter->levels = vxl_levels_for(volume->size);
    VXL_TRY(VXL_ALLOCATE(context, segmenter->slots, count));
    for (; segmenter->slot_count < count; segmenter->slot_count++)
        segmenter->slots[segmenter->slot_count].coder =
            (vxl_segment_coder){volume->channels | VXL_WITH_COLOUR, .compression_level = compression_level};
    return VXL_OK;
}

void vxl_segmenter_free(vxl_segmenter *segmenter) {
    for (size_t i = 0; i < segmenter->slot_count; i++) {
        vxl_segment *segment = &segmenter->slots[i];
        vxl_builder_free(&segment->builder);
        vxl_segment_coder_free(&segment->coder);
        free(segment->ids.at);
    }
    free(segmenter->slots);
}

static vxl_status list_ids(vxl_segment *segment) {
    vxl_run_list *runs = &segment->builder.channels[VXL_CHANNEL_ID].runs;
    segment->ids.count = 0;
    if (runs->count == 0)
        return VXL_OK;
    /* Extending the outer runs makes the bytes independent of where the volume's own runs were cut. */
    runs->at[0].first = segment->entry.first_cell;
    runs->at[runs->count - 1].last = segment->last_cell;
    VXL_TRY(VXL_RESERVE(NULL, segment->ids, runs->count));
    /* Most runs repeat a recent id, and leaving those out saves most of the sort. */
    uint32_t recent[256] = {1}; /* by their low bits, which no entry has at first */
    for (const vxl_label_run *run = runs->at; run != VXL_END(*runs); run++) {
        if (recent[run->value % 256] != run->value)
            segment->ids.at[segment->ids.count++] = recent[run->value % 256] = run->value;
    }
    vxl_sort_ids(&segment->ids);
    return VXL_OK;
}

static vxl_status encode_segment(void *argument, size_t number, const vxl_pool_thread *thread) {
    (void)thread;
    vxl_segment *segment = (vxl_segment *)argument + number;
    VXL_TRY(vxl_builder_finish(&segment->builder));
    VXL_TRY(list_ids(segment));
    VXL_TRY(vxl_encode_segment(&segment->coder, &segment->builder.chunk));
    segment->entry.bytes = (uint32_t)segment->coder.packed.count;
    segment->entry.checksum = vxl_crc32(0, segment->coder.packed.at, segment->coder.packed.count);
    return VXL_OK;
}

vxl_status vxl_segmenter_flush(vxl_segmenter *segmenter) {
    const size_t count = segmenter->ended_slots + segmenter->is_open;
    segmenter->ended_slots = 0;
    segmenter->is_open = false;
    VXL_TRY(vxl_run_tasks(segmenter->context, encode_segment, segmenter->slots, count,
                          segmenter->context->threads));
    for (size_t i = 0; i < count; i++)
        VXL_TRY(segmenter->take(segmenter->user, &segmenter->slots[i]));
    return VXL_OK;
}

vxl_status vxl_segmenter_cut(vxl_segmenter *segmenter) {
    segmenter->ended_slots += segmenter->is_open;
    segmenter->is_open = false;
    return segmenter->ended_slots == segmenter->slot_count ? vxl_segmenter_flush(segmenter) : VXL_OK;
}

vxl_status vxl_segmenter_add(vxl_segmenter *segmenter, const vxl_chunk *chunk) {
    vxl_segment *segment = &segmenter->slots[segmenter->ended_slots];
    vxl_builder *builder = &segment->builder;
    const uint64_t first_cell = vxl_morton_number(chunk->cube.corner);
    if (!segmenter->is_open) {
        vxl_builder_begin(segmenter->context, &(vxl_cube){.levels = segmenter->levels}, builder);
        segment->entry.first_cell = first_cell;
        segmenter->is_open = true;
        segmenter->segment_count++;
    }
    segment->last_cell = first_cell + vxl_cells_in(chunk->cube.levels) - 1;
    VXL_TRY(vxl_builder_add_chunk(builder, chunk));
    const size_t runs = builder->channels[VXL_CHANNEL_ID].runs.count;
    if (runs > VXL_MOST_IN_SEGMENT)
        return VXL_FAIL(segmenter->context, VXL_ERROR_LIMIT, "one leaf has over a million changes of object");
    const bool is_full = builder->chunk.leaf_count >= FULL_SEGMENT ||
                         vxl_block_count(&builder->chunk) >= FULL_SEGMENT || runs >= FULL_SEGMENT;
    return is_full ? vxl_segmenter_cut(segmenter) : VXL_OK;
}
