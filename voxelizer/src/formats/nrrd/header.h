/* The header of a .nrrd, as its fields' texts. */
#pragma once

#include "base/id_names.h"
#include "base/input.h"

/* Each text is empty if the header lacks it. */
typedef struct vxl_nrrd_header {
    VXL_LIST(char) text;
    size_t bytes;  /* in the file, with the empty line that ends it */
    bool is_whole; /* it has that line */
    const char *type, *dimension, *sizes, *encoding, *endian, *kinds;
    const char *space, *directions, *origin, *units, *spacings, *axis_mins, *centres;
    const char *data_file, *line_skip, *byte_skip;
    const char *channel, *band, *corner, *metres_per_unit; /* our own */
} vxl_nrrd_header;

/* Reads it, and the names of 3D Slicer's segments. Free `text` whatever it returns. */
vxl_status vxl_read_nrrd_header(vxl_context *context, const vxl_input *input, vxl_nrrd_header *header,
                                vxl_id_names *names);
