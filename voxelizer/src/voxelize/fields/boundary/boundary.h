/* The surface that distances and coverage are measured against, as triangles in cell space: the boundary of
 * the solid, with the caps over its holes, and the sheets outside it. What is buried in the solid is cut
 * away. */
#pragma once

#include "octree/octree.h"
#include "voxelize/cpu/distances.h"
#include "voxelize/solid/shell/shell.h"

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

/* Zeroed, it is empty. */
typedef struct vxl_boundary {
    vxl_pieces pieces;
    vxl_framed_triangle *frames; /* by piece */
    vxl_bvh bvh;
} vxl_boundary;

/* The shell must have kept its sheets. `enclosed` is NULL, or the solid from vxl_mark_enclosed(). `seams`
 * gets the buried pieces at which two bodies touch, since snapping may open a crack there. Free both whatever
 * it returns. */
vxl_status vxl_boundary_build(vxl_context *context, const vxl_placement *placement, const vxl_shell *shell,
                              const vxl_octree *enclosed, vxl_boundary *boundary, vxl_boundary *seams);
void vxl_boundary_free(vxl_boundary *boundary);
