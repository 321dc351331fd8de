/* Turns faces into the pieces of the boundary. */
#pragma once

#include "voxelize/fields/boundary/boundary.h"
#include "voxelize/fields/boundary/faces.h"

/* What all threads read. */
typedef struct vxl_piece_rules {
    const vxl_face_set *faces;
    const uint8_t *sides;        /* from vxl_find_sides_of_patches() */
    const uint32_t *scene_faces; /* by point: a face from the scene that uses it */
    const vxl_octree *enclosed;  /* may be NULL */
    const uint32_t *size;        /* of the grid */
} vxl_piece_rules;

typedef struct vxl_piece_lists {
    vxl_pieces boundary, seams;
    vxl_segments segments; /* for vxl_cut_face() */
} vxl_piece_lists;

/* Appends the face's pieces. It runs on any thread, so it sets no message. */
vxl_status vxl_add_pieces(const vxl_piece_rules *rules, uint32_t face, vxl_piece_lists *lists);

/* voids.c. Whether a point of a face looks into a space that is filled only for being enclosed. `side` is 1
 * for the face's front, and -1 for its back. */
bool vxl_faces_void(const vxl_piece_rules *rules, uint32_t face, const double point[3], double side);

/* Fills in a piece's frame. */
void vxl_frame_piece(const vxl_piece *piece, vxl_framed_triangle *frame);
