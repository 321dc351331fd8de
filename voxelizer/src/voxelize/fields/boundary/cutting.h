/* Cutting a face where others meet it. */
#pragma once

#include "voxelize/fields/boundary/intersection.h"

/* Cuts a face into convex polygons that none of its contacts crosses, and visits each. It may leave out those
 * deep in a body. Start with `segments` zeroed, and free it afterwards. It runs on any thread, so it sets no
 * message. */
typedef VXL_LIST(vxl_segment) vxl_segments;
typedef vxl_status (*vxl_polygon_fn)(void *user, const vxl_convex *polygon);
vxl_status vxl_cut_face(const vxl_face_set *faces, uint32_t face, vxl_segments *segments,
                        vxl_polygon_fn visit, void *user);
