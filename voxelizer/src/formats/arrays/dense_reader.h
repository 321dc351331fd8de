/* Reads a dense array into a volume. */
#pragma once

#include "formats/arrays/gathered.h"
#include "formats/arrays/numbers.h"
#include "formats/arrays/source.h"

/* The array's own axes are listed from the slowest to the fastest. */
typedef struct vxl_dense_layout {
    uint64_t counts[3];
    int axes[3];        /* the grid's axis for each */
    bool is_flipped[3]; /* it starts at the grid's high end */
    vxl_scalar_type type;
    size_t parts;  /* the numbers of one cell */
    int meaning;   /* a channel or VXL_AS_OCCUPANCY, if the file tells */
    bool is_named; /* the meaning is a name that another program gave the array */
} vxl_dense_layout;

/* Reads the source from the first element to its end. It sets the volume's size, and goes by its band. */
vxl_status vxl_read_dense(vxl_source *source, const vxl_dense_layout *layout, vxl_gathered_volume *volume);
