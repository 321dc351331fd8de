/* Whether a point is inside, and which sides of a face are. */
#pragma once

#include "voxelize/fields/boundary/intersection.h"

/* Which sides of a polygon of a face are inside the solid. The front is where its normal points. */
enum { VXL_INSIDE_BEHIND = 1, VXL_INSIDE_IN_FRONT = 2, VXL_BURIED = 3 };
enum {
    VXL_DOUBLED = 4, /* another face lies in the same place */
    VXL_REPEATED = 8 /* one does, and stands for this one */
};
uint8_t vxl_sides_of(const vxl_face_set *faces, uint32_t face, const vxl_convex *polygon);
/* Whether all of a polygon that still has these cuts is buried, since it lies in a body that none of them is
 * of. */
bool vxl_is_buried_whole(const vxl_face_set *faces, uint32_t face, const vxl_convex *polygon,
                         const vxl_segment *cuts, size_t count);
bool vxl_is_point_inside(const vxl_face_set *faces, const double point[3]);
/* A point well within the polygon, at which no line of a regular model is likely to pass. */
vxl_point vxl_point_within(const vxl_convex *polygon);
