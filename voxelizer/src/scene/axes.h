/* The turn and the scale between a file's own coordinates and its scene's. */
#pragma once

#include "scene/scene.h"

/* The rotation that takes these axes of the file to y and z. They count from 1, and may be negated. */
vxl_conversion vxl_turn_upright(int up, int front);
#define VXL_FROM_Z_UP vxl_turn_upright(3, -2)

/* Whether the conversion has three different axes and a positive scale. All zeros, for none, pass too. */
bool vxl_can_undo(const vxl_conversion *conversion);
/* Whether the conversion can be undone and does not mirror. */
bool vxl_is_conversion(const vxl_conversion *conversion);
vxl_affine vxl_conversion_affine(const vxl_conversion *conversion);

/* Puts the scene back into its file's own axes, or units, or both, in whatever pose it has. */
vxl_status vxl_scene_undo_conversion(vxl_context *context, vxl_scene *scene, bool axes, bool units);

/* The low and high corners of a box, once the axis that `up` (a vxl_up) names is turned to y. */
void vxl_upright_bounds(const vxl_bounds *own, uint32_t up, double bounds[2][3]);
