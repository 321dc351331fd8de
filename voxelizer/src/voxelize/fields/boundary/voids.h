/* Which faces bound the spaces that VXL_SOLID_ENCLOSED fills. */
#pragma once

#include "octree/octree.h"
#include "voxelize/fields/boundary/faces.h"

/* Whether a point of a face looks into a space that is filled only for being enclosed. `enclosed` is from
 * vxl_find_void_cells(). `side` is 1 for the face's front, and -1 for its back. */
bool vxl_faces_void(const vxl_face_set *faces, const vxl_octree *enclosed, uint32_t face,
                    const double point[3], double side);
/* False if no point in the box can face such a space. */
bool vxl_is_near_void(const vxl_octree *enclosed, const vxl_box *box);
