/* The search for the faces that cross or touch. */
#pragma once

#include "voxelize/fields/boundary/faces.h"

/* Fills in `contacts`. */
vxl_status vxl_find_contacts(vxl_context *context, vxl_face_set *faces);
