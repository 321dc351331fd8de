/* Reads a part of a cloud in a child process, for a library that may crash on a damaged file. */
#pragma once

#include "scene/points.h"

typedef struct vxl_child_decoder {
    const char *name; /* for messages */
    vxl_status (*read)(const vxl_point_source *source, vxl_point_reader *reader);
    uint32_t
        load_flags; /* VXL_LOAD_ISOLATED and VXL_LOAD_IN_PROCESS say whether it must or may use a child */
    double most_seconds; /* of processor time */
} vxl_child_decoder;

/* Does what `decoder->read` does. The changes that a child makes to the reader's own decoder are lost. */
vxl_status vxl_read_part_in_child(const vxl_child_decoder *decoder, const vxl_point_source *source,
                                  vxl_point_reader *reader);
