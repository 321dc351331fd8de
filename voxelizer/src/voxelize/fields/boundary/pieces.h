/* Turns faces into the pieces of the boundary. */
#pragma once

#include "octree/octree.h"
#include "voxelize/cpu/distances.h"
#include "voxelize/fields/boundary/cutting.h"

typedef enum vxl_piece_kind {
    VXL_PIECE_OF_SHEET, /* both sides are outside */
    VXL_PIECE_OF_BODY,  /* the inside is behind it */
    VXL_PIECE_OF_VOID   /* so it is here, but only because it is enclosed: the shell does not say so */
} vxl_piece_kind;

/* A face of the shell, or a triangle that was cut from one. */
typedef struct vxl_piece {
    double corners[3][3];
    uint32_t face; /* in the shell: its own, or for a cap a neighbour that comes from the scene */
    vxl_piece_kind kind;
} vxl_piece;

typedef VXL_LIST(vxl_piece) vxl_pieces;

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

/* Fills in a piece's frame. */
void vxl_frame_piece(const vxl_piece *piece, vxl_framed_triangle *frame);
