/* From a tileset's own space, with z up, to the earth-centred space of WGS84, in metres. */
#pragma once

#include "base/vector.h"
#include "batch/location.h"

/* At heading 0, x goes east, y north and z up. A location that is not given moves nothing. */
vxl_affine vxl_frame_at(const vxl_geolocation *location);
/* A tile's `transform`: 16 numbers, column by column. NULL if memory ran out. */
json_t *vxl_describe_transform(const vxl_affine *frame);

/* Moves a box of 3D Tiles: 12 numbers, which are its centre and three half-axes. NULL if memory ran out. */
json_t *vxl_moved_box(const vxl_affine *frame, const json_t *box);
