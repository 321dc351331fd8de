/* Chooses the colour and the other channels of a solid's interior from the surface near it. */
#pragma once

#include "voxelize/solid/traversal.h"

enum { VXL_MOST_COLOURS_COMPARED = VXL_BLOCK_NODES * VXL_BLOCK_NODES };

/* The index of the first colour that has the median brightness. A large leaf takes the median of several,
 * since the very nearest surface is often a dark crease, and a mean might be no surface's colour. */
size_t vxl_find_median_colour(const uint32_t *colours, size_t count);

/* The values for the interior of traversal->path[depth], from one face near it or else from its parent. */
vxl_voxel_values vxl_interior_values(vxl_traversal *traversal, const vxl_shape_options *shape,
                                     uint32_t depth);
