/* Searches among the boundary's pieces. Any thread may run them. */
#pragma once

#include "voxelize/fields/boundary/boundary.h"

typedef VXL_LIST(vxl_candidate) vxl_candidates;

/* Whether any piece may come within `reach` of the centre of one of the cube's cells. */
bool vxl_boundary_is_near(const vxl_boundary *boundary, const vxl_cube *cube, double reach);

/* Lists at least the pieces that enter the cube, and those that are the nearest to a cell's centre and within
 * `reach` of it. It sets no message. */
vxl_status vxl_list_near_pieces(const vxl_boundary *boundary, const vxl_cube *cube, double reach,
                                vxl_candidates *pieces);

/* Writes the piece's point that is nearest to `point`, and returns the squared distance. */
double vxl_nearest_on_piece(const vxl_piece *piece, const double point[3], double nearest[3]);
