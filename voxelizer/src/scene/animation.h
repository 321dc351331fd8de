/* Animations: finding one, and its values at a moment. */
#pragma once

#include "scene/scene.h"

/* By name, or else by number. "" finds the only one. The message of a failure lists those that there are. */
vxl_status vxl_find_animation(vxl_context *context, const vxl_scene *scene, const char *name,
                              const vxl_animation **animation);

/* Before the first key and after the last, the nearest holds. Writes as many numbers as the path has. */
void vxl_channel_value(const vxl_scene *scene, const vxl_animation_channel *channel, double seconds,
                       double *value);

/* Scales, then turns, then moves. */
vxl_affine vxl_affine_of(const vxl_parts *parts);
vxl_affine vxl_rotation_of(const double quaternion[4]);

static inline double vxl_quaternion_dot(const double a[4], const double b[4]) {
    return vxl_dot(a, b) + a[3] * b[3];
}

/* A steady turn the short way round, `share` of the way. These are quaternions. */
void vxl_blend_rotations(const double from[4], const double to[4], double share, double blend[4]);

/* Divides a node's transform by that scale, between its rotation and its translation. Zeros do nothing. */
void vxl_undo_scale(vxl_affine *to_parent, const double scale[3]);

/* For importers: an animation, and channels of the last one. `*keys` is where the caller then writes. */
vxl_status vxl_add_animation(vxl_context *context, vxl_scene *scene, vxl_word name);
vxl_status vxl_add_channel(vxl_context *context, vxl_scene *scene, vxl_animation_channel channel,
                           double **keys);
/* Sets the last animation's length from its keys. */
void vxl_end_animation(vxl_scene *scene);
