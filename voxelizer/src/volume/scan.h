/* A store's filled cells in the order of a dense array, as runs. It holds one slab of chunks at a time. */
#pragma once

#include "base/stream.h"
#include "volume/store.h"

typedef struct vxl_run_of_cells {
    uint64_t gap;    /* the empty cells since the previous run */
    uint32_t length; /* 0 only in the last run, whose gap reaches the array's end */
    const uint16_t *values;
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
} vxl_scan;

vxl_status vxl_store_scan(vxl_store *store, const vxl_scan *scan);

/* Writes a byte for each cell: 1 if it is filled, else 0. */
vxl_status vxl_put_occupancy(vxl_store *store, const int axes[3], vxl_stream *stream);
