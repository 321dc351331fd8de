/* Whether and where two faces meet. */
#pragma once

#include "voxelize/fields/boundary/faces.h"

typedef struct vxl_segment {
    double ends[2][3];
    uint32_t part; /* of the face that it comes from */
} vxl_segment;

/* Neighbours in one part that only share corners or an edge are not in contact. */
bool vxl_are_in_contact(const vxl_face_set *faces, uint32_t a, uint32_t b);
/* Writes where `other` meets the face's plane, and returns how many segments that takes. */
int vxl_trace_on(const vxl_face_set *faces, uint32_t face, uint32_t other, vxl_segment segments[3]);
bool vxl_are_coplanar(const vxl_face_set *faces, uint32_t a, uint32_t b);
