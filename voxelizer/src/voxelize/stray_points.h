/* What the search for strays needs of point clouds. */
#pragma once

#include "voxelize/stray_box.h"

/* Gives up to `most` points from the start of the cloud, in the world. */
vxl_status vxl_first_points(vxl_context *context, const vxl_cloud *cloud, size_t most, double (*points)[3],
                            size_t *count);
/* Extends the box over the near points, and counts the far ones until they are too many to be strays. It
 * reads only the parts of a file whose bounds are not near. */
vxl_status vxl_search_clouds(vxl_context *context, const vxl_clouds *clouds, vxl_stray_box *box);
