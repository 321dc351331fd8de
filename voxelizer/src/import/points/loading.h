/* What the readers of point clouds share: turning a source of points into the scene's cloud. */
#pragma once

#include "import/readers.h"

#define VXL_IN_DEGREES                                                                                       \
    "its x and y are degrees of longitude and latitude, so cells would not be cubes; "                       \
    "reproject it to UTM or another map projection, as PDAL's filters.reprojection does"

/* How the values of colours are scaled. Where that is not stated, the brightest one decides. */
typedef enum vxl_colour_scale {
    VXL_ANY_SCALE,      /* to 1, 255 or 65,535 */
    VXL_WHOLE_SCALE,    /* to 255 or 65,535 */
    VXL_WHOLE_OR_UNUSED /* the same, and if all are 0 the points have no colours */
} vxl_colour_scale;

/* What a reader has found out about its file. */
typedef struct vxl_cloud_file {
    vxl_point_source *source; /* its input is the import's file, unless it owns other data */
    vxl_colour_scale scale;
    uint64_t count; /* of its points, if `has_count` */
    bool has_count;
    bool has_floats;  /* its positions have single precision */
    bool has_gaps;    /* the format marks missing points as not finite, so those get no warning */
    bool is_slow;     /* it is worth the memory to read it only once */
    bool is_held;     /* the source already holds its points, and has no input */
    bool has_centres; /* its points are the centres of cells, as in our own .ply */
    bool is_z_up;
} vxl_cloud_file;

/* Reads the points for their bounds, and adds the cloud to the scene. It takes the source, even if it fails.
 */
vxl_status vxl_import_cloud(vxl_import *import, vxl_cloud_file file);

/* Copies up to `most` bytes from `offset` on. Unmap the copy whatever this returns. */
vxl_status vxl_copy_range(vxl_context *context, const vxl_input *input, size_t offset, size_t most,
                          vxl_mapping *copy);

/* Calls `read` with the import's file, which is first turned into UTF-8 if it is UTF-16. */
vxl_status vxl_read_as_utf8(vxl_import *import, vxl_status (*read)(vxl_import *import));
