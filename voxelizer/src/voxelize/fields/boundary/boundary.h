/* The surface that distances and coverage are measured against, as triangles in cell space: the boundary of
 * the solid, with the caps over its holes, and the sheets outside it. What is buried in the solid is cut
 * away. */
#pragma once

#include "voxelize/fields/boundary/pieces.h"

/* Zeroed, it is empty. */
typedef struct vxl_boundary {
    vxl_pieces pieces;
    vxl_framed_triangle *frames; /* by piece */
    vxl_bvh bvh;
} vxl_boundary;

/* The shell must have kept its sheets. `enclosed` is NULL, or from vxl_find_void_cells(). `seams`
 * gets the buried pieces at which two bodies touch, since snapping may open a crack there. Free both whatever
 * it returns. */
vxl_status vxl_boundary_build(vxl_context *context, const vxl_placement *placement, const vxl_shell *shell,
                              const vxl_octree *enclosed, vxl_boundary *boundary, vxl_boundary *seams);
void vxl_boundary_free(vxl_boundary *boundary);
