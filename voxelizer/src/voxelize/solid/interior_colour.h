/* Chooses colours for a solid's interior from the surface near it. */
#pragma once

#include "voxelize/footprint.h"
#include "voxelize/solid/traversal.h"
#include "voxelize/triangles.h"

/* Sorts the colours by brightness, and returns the median. A large leaf takes the median of several, since
 * the very nearest surface is often a dark crease, and a mean might be no surface's colour. */
uint32_t vxl_median_colour(uint32_t *colours, size_t count);

/* A colour for the interior of traversal->path[depth], from the faces near it or else from its parent. */
uint32_t vxl_interior_colour(vxl_traversal *traversal, uint32_t depth);

/* The mipmap level at which vxl_interior_colour() first samples a triangle's texture. It tries coarser levels
 * if the texel there is transparent. This also writes the triangle's UVs. */
vxl_filter vxl_interior_filter(const vxl_scene *scene, const vxl_cell_triangle *triangle, float uvs[3][2]);
