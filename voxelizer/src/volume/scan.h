/* A store's filled cells in the order of a dense array, as runs. It sets one slab of chunks aside at a time.
 */
#pragma once

#include "base/stream.h"
#include "volume/store.h"

typedef struct vxl_run_of_cells {
    uint64_t gap;    /* the empty cells since the previous run */
    uint32_t length; /* at most a chunk's side; 0 only in the last run, whose gap reaches the array's end */
    const uint16_t *values;         /* from `value_of` */
    const uint32_t *channel_values; /* in the scan's `channel` */
} vxl_run_of_cells;

typedef struct vxl_scan {
    int axes[3];          /* from the slowest to the fastest */
    const uint32_t *size; /* of the array, by axis; at least the store's */
    vxl_pass pass;
    void (*put)(void *user, const vxl_run_of_cells *run);
    /* Optional: gives each cell its value. */
    uint16_t (*value_of)(void *user, uint32_t colour, const uint32_t cell[3]);
    void *user;
    const vxl_stream *stream; /* the scan stops if this stream fails */
    uint32_t channel; /* optional: a channel by leaf, other than the colour, to give in place of `value_of` */
} vxl_scan;

vxl_status vxl_store_scan(vxl_store *store, const vxl_scan *scan);
