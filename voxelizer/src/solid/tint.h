/* Colours for an interior that has no surface voxel at hand. */
#pragma once

#include "solid/descent.h"

/* The colour where the nearest of the site's faces, or of all for NULL, comes closest to the cube's middle.
 * Caps and faces that are cut away do not count. 0 if no face does. */
uint32_t vxl_nearest_leaf(const vxl_placement *placement, const vxl_shell_mesh *mesh, const vxl_site *site,
                          const vxl_cube *cube);
