/* The sides of the faces that nothing crosses or touches. */
#pragma once

#include "voxelize/fields/boundary/faces.h"

/* Writes the sides of each face, from one test for each connected patch of them. A face that must
 * be cut first gets VXL_IN_CONTACT. */
enum { VXL_IN_CONTACT = UINT8_MAX };
vxl_status vxl_find_sides_of_patches(vxl_context *context, const vxl_face_set *faces, uint8_t *sides);
