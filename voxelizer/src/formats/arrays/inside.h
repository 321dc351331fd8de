/* The cells of a volume whose distance is not positive. Where every cell is a voxel, only these have a shape.
 */
#pragma once

#include "volume/volume.h"

/* Whether the volume has distances and no band, and so has every cell. */
bool vxl_has_every_distance(const vxl_volume *volume);
/* The input must outlast the result, which needs its `close`. `name` stands in messages. */
vxl_status vxl_inside_of(vxl_context *context, const char *name, vxl_volume *input, vxl_volume **inside);
