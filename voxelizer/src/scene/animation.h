/* Finding an animation, evaluating it at a moment, and adding one. */
#pragma once

#include "scene/scene.h"

/* Finds an animation by name, or else by number. "" finds the only one. A failure's message lists them. */
vxl_status vxl_find_animation(vxl_context *context, const vxl_scene *scene, const char *name,
                              const vxl_animation **animation);

/* Writes the channel's vxl_path_width() numbers at that time. Outside the keys, the nearest key holds. */
void vxl_channel_value(const vxl_scene *scene, const vxl_animation_channel *channel, double seconds,
                       double *value);

/* The transform that scales, then rotates, then translates. */
vxl_affine vxl_affine_of(const vxl_trs *parts);
vxl_affine vxl_rotation_of(const double quaternion[4]);

static inline double vxl_quaternion_dot(const double a[4], const double b[4]) {
    return vxl_dot(a, b) + a[3] * b[3];
}

/* Spherical interpolation of two quaternions, `share` of the way along the shorter arc. */
void vxl_blend_rotations(const double from[4], const double to[4], double share, double blend[4]);

/* Divides a node's transform by `scale`, between its rotation and its translation. An axis whose scale is 0
 * is left alone. */
void vxl_undo_scale(vxl_affine *to_parent, const double scale[3]);

/* Readers add an animation and then its channels, and write each channel's keys at `*keys`. */
vxl_status vxl_add_animation(vxl_context *context, vxl_scene *scene, vxl_word name);
vxl_status vxl_add_channel(vxl_context *context, vxl_scene *scene, vxl_animation_channel channel,
                           double **keys);
/* Sets the last animation's length from its keys. */
void vxl_end_animation(vxl_scene *scene);
