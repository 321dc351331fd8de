/* From the hierarchy, the skins and the morph targets to placed triangles. */
#pragma once

#include "scene/scene.h"

/* In a vertex's influences, the pair with this joint number has the share by which the vertex is blended as
 * dual quaternions, not linearly. */
enum { VXL_DUAL_QUATERNION_SHARE = -1 };

/* Places every instance and measures the scene. No `animation` gives the pose that the source file saved. No
 * array grows, so a baked scene can be posed. */
vxl_status vxl_scene_pose(vxl_context *context, vxl_scene *scene, const vxl_animation *animation,
                          double seconds);
/* Moves the whole scene, in the pose that it has and in any later one, and measures it again. */
vxl_status vxl_scene_transform(vxl_context *context, vxl_scene *scene, const vxl_affine *transform);
