/* The header of NumPy's .npy, which each array of a .npz has too. */
#pragma once

#include "formats/arrays/numbers.h"
#include "formats/arrays/source.h"
#include "formats/elements.h"

enum { VXL_NPY_HEADER_BYTES = 128, VXL_NPY_MOST_AXES = 8 };

typedef struct vxl_npy_header {
    vxl_scalar_type type;
    bool is_fortran; /* the first axis is the fastest */
    size_t axes;
    uint64_t shape[VXL_NPY_MOST_AXES];
    /* The channel of a dense array of ours, or 0. NumPy allows no further key, so the count of blanks before
     * the closing brace tells it. */
    uint32_t channel;
} vxl_npy_header;

void vxl_put_npy_header(vxl_stream *stream, const vxl_npy_header *header);
/* Reads up to the first element, and checks that the source is long enough for them all. */
vxl_status vxl_read_npy_header(vxl_source *source, vxl_npy_header *header);
/* The product of the shape. It fits, if the header was read. */
uint64_t vxl_npy_count(const vxl_npy_header *header);
