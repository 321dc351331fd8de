/* From the hierarchy, the skins and the morph targets to placed triangles. */
#pragma once

#include "scene/scene.h"

/* Places every instance and measures the scene. A NULL `animation` gives the pose that the file saved. No
 * array grows, so a baked scene can be posed. */
vxl_status vxl_scene_pose(vxl_context *context, vxl_scene *scene, const vxl_animation *animation,
                          double seconds);
/* Moves the whole scene, in the pose that it has and in any later one, and measures it again. The transform
 * must have an inverse. */
vxl_status vxl_scene_transform(vxl_context *context, vxl_scene *scene, const vxl_affine *transform);
