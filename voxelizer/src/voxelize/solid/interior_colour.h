/* Colours for an interior. */
#pragma once

#include "voxelize/footprint.h"
#include "voxelize/solid/traversal.h"
#include "voxelize/triangles.h"

/* The one of middling brightness, after reordering them. A large leaf takes that of several, since the very
 * nearest surface is often a crease, whose dark would fill it. A mean could be no surface's colour. */
uint32_t vxl_median_colour(uint32_t *colours, size_t count);

/* Where no surface voxel is at hand: the colour of the part that is nearest to the cube's middle, among the
 * site's faces, or among all for NULL. Caps and faces that are cut away do not count. 0 if no face does. */
uint32_t nearest_colour(const vxl_placement *placement, const vxl_shell_mesh *mesh,
                        const vxl_traversal_node *node, const vxl_cube *cube);

/* Where that colour is first looked for in a triangle's texture. Coarser levels follow if it is cut away
 * there. Also writes the triangle's UVs. */
vxl_filter vxl_interior_filter(const vxl_scene *scene, const vxl_cell_triangle *triangle, float uvs[3][2]);
