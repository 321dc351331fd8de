/* A volume that is set aside when it is first pulled, so that several files can be written from one pass. */
#pragma once

#include "volume/store.h"

/* It starts zeroed, and must not move. */
typedef struct vxl_kept_volume {
    vxl_volume volume;
    vxl_volume *input;
    vxl_store store;
    bool is_whole; /* all chunks are in the store, and the input is no longer needed */
    size_t next;
} vxl_kept_volume;

/* Drops any earlier content, and makes `kept->volume` give the input's chunks. Nothing is pulled before a
 * writer asks, so one that refuses the grid costs no pass. What exceeds the memory budget goes to a file
 * beside `scratch`. */
void vxl_keep_volume(vxl_context *context, vxl_volume *input, const vxl_output *scratch,
                     vxl_kept_volume *kept);
/* Leaves it zeroed. */
void vxl_kept_volume_free(vxl_kept_volume *kept);
