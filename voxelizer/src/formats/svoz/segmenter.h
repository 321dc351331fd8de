/* Gathers chunks into segments, encodes a few of those in parallel, and passes them on in order. */
#pragma once

#include "formats/svoz/svoz.h"

typedef struct vxl_segment {
    vxl_builder builder;
    vxl_segment_coder coder; /* its `packed` holds the segment's bytes */
    vxl_value_list ids;
    vxl_svoz_entry entry; /* without the offset */
    uint64_t last_cell;
} vxl_segment;

typedef vxl_status (*vxl_segment_fn)(void *user, const vxl_segment *segment);

typedef struct vxl_segmenter {
    vxl_context *context;
    vxl_segment_fn take;
    void *user;
    uint32_t levels;
    vxl_segment *slots;
    size_t slot_count, ended_slots;
    size_t segment_count; /* counts the open one too */
    bool is_open;
} vxl_segmenter;

/* Set the first three fields and zero the rest. Follow it with vxl_segmenter_free() whatever it returns. */
vxl_status vxl_segmenter_begin(vxl_segmenter *segmenter, const vxl_volume *volume, size_t most_at_once,
                               int compression_level);
vxl_status vxl_segmenter_add(vxl_segmenter *segmenter, const vxl_chunk *chunk);
/* Ends the open segment, so that the next chunk begins a new one. */
vxl_status vxl_segmenter_cut(vxl_segmenter *segmenter);
/* Ends the open segment, and encodes and passes on all that wait. */
vxl_status vxl_segmenter_flush(vxl_segmenter *segmenter);
void vxl_segmenter_free(vxl_segmenter *segmenter);
