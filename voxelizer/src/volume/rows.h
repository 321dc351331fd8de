/* A set of a standard chunk's cells, as one word for each row along x. */
#pragma once

#include "volume/rechunk.h"

enum { VXL_CHUNK_ROWS = VXL_CHUNK_SIDE * VXL_CHUNK_SIDE };

/* Row y + 64z has cell x in bit x. */
typedef struct vxl_rows {
    uint64_t at[VXL_CHUNK_ROWS];
} vxl_rows;

/* The lowest run of set bits in a row. */
static inline uint64_t vxl_lowest_run(uint64_t row) {
    return row & ~(row + (row & (0 - row)));
}
