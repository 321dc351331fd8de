#include "scene/animation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LISTED = 12 };

static vxl_status list_animations(vxl_context *context, const vxl_scene *scene) {
    const size_t count = scene->animations.count;
    for (size_t i = 0; i < count && i < MAX_LISTED; i++)
        vxl_set_message(context, "%s%s'%s'", context->message, i ? ", " : ": ",
                        vxl_name_of(scene, scene->animations.at[i].name));
    return VXL_FAIL(context, VXL_ERROR_DATA, "%s%s", context->message,
                    count > MAX_LISTED ? " and more, which " VXL_NAME("listAnimations") " lists" : "");
}

vxl_status vxl_find_animation(vxl_context *context, const vxl_scene *scene, const char *name,
                              const vxl_animation **animation) {
    const size_t count = scene->animations.count;
    for (size_t i = 0; i < count; i++) {
        *animation = &scene->animations.at[i];
        if (*name ? strcmp(vxl_name_of(scene, (*animation)->name), name) == 0 : count == 1)
            return VXL_OK;
    }
    char *end = NULL;
    const unsigned long number = strtoul(name, &end, 10);
    if (end > name && !*end && number < count) {
        *animation = &scene->animations.at[number];
        return VXL_OK;
    }
    if (count == 0)
        return *name ? VXL_FAIL(context, VXL_ERROR_DATA, "it has no animation '%s', nor any other", name)
                     : VXL_FAIL(context, VXL_ERROR_DATA, "it has no animation");
    if (*name)
        vxl_set_message(context, "it has no animation '%s', only", name);
    else
        vxl_set_message(context, "it has %zu animations, so choose one with " VXL_NAME("animation"), count);
    return list_animations(context, scene);
}

void vxl_blend_rotations(const double from[4], const double to[4], double share, double blend[4]) {
    double shares[2] = {1 - share, share};
    const double cosine = vxl_quaternion_dot(from, to);
    const double angle = acos(vxl_min(fabs(cosine), 1));
    for (int end = 0; end < 2 && angle > 1e-6; end++)
        shares[end] = sin(shares[end] * angle) / sin(angle);
    shares[1] = cosine < 0 ? -shares[1] : shares[1];
    for (int i = 0; i < 4; i++)
        blend[i] = shares[0] * from[i] + shares[1] * to[i];
}

static void interpolate(const vxl_animation_channel *channel, const double *before, const double *after,
                        double seconds, double *value) {
    const uint32_t width = vxl_path_width(channel->path);
    const double span = after[0] - before[0];
    const double t = (seconds - before[0]) / span;
    const double u = 1 - t;
    const double *from = before + 1;
    const double *to = after + 1;
    if (channel->interpolation == VXL_CUBIC) {
        for (uint32_t i = 0; i < width; i++)
            value[i] = u * u * ((1 + 2 * t) * from[width + i] + span * t * from[2 * width + i]) +
                       t * t * ((1 + 2 * u) * to[width + i] - span * u * to[i]);
        return;
    }
    if (channel->path == VXL_PATH_ROTATION) {
        vxl_blend_rotations(from, to, t, value);
        return;
    }
    for (uint32_t i = 0; i < width; i++)
        value[i] = u * from[i] + t * to[i];
}

void vxl_channel_value(const vxl_scene *scene, const vxl_animation_channel *channel, double seconds,
                       double *value) {
    const double *keys = scene->numbers.at + channel->first_number;
    const size_t stride = vxl_key_numbers(channel);
    /* Files keep times as floats, and the step at 0.1 must have been taken at 0.1. */
    const double reached = vxl_max(seconds, (float)seconds);
    size_t last_reached = 0;
    for (size_t end = channel->key_count; end - last_reached > 1;) {
        const size_t middle = (last_reached + end) / 2;
        *(keys[middle * stride] <= reached ? &last_reached : &end) = middle;
    }
    const double *key = keys + last_reached * stride;
    const size_t width = vxl_path_width(channel->path);
    if (channel->interpolation == VXL_STEP || seconds <= key[0] || last_reached + 1 == channel->key_count)
        memcpy(value, key + 1 + (channel->interpolation == VXL_CUBIC ? width : 0), width * sizeof *value);
    else
        interpolate(channel, key, key + stride, seconds, value);
}

vxl_affine vxl_affine_of(const vxl_trs *parts) {
    const double *q = parts->of[VXL_PATH_ROTATION];
    const double length_squared = vxl_quaternion_dot(q, q);
    const double twice = length_squared > 0 ? 2 / length_squared : 0;
    vxl_affine result;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        const double scale = parts->of[VXL_PATH_SCALE][i];
        result.rows[i][i] = scale * (1 - twice * (q[j] * q[j] + q[k] * q[k]));
        result.rows[j][i] = scale * twice * (q[i] * q[j] + q[k] * q[3]);
        result.rows[k][i] = scale * twice * (q[i] * q[k] - q[j] * q[3]);
        result.rows[i][3] = parts->of[VXL_PATH_TRANSLATION][i];
    }
    return result;
}

vxl_affine vxl_rotation_of(const double quaternion[4]) {
    vxl_trs parts = VXL_IDENTITY_TRS;
    memcpy(parts.of[VXL_PATH_ROTATION], quaternion, sizeof(double[4]));
    return vxl_affine_of(&parts);
}

void vxl_undo_scale(vxl_affine *to_parent, const double scale[3]) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3 && scale[row] != 0; column++)
            to_parent->rows[row][column] /= scale[row];
    }
}

vxl_status vxl_add_animation(vxl_context *context, vxl_scene *scene, vxl_word name) {
    char number[24];
    snprintf(number, sizeof number, "%zu", scene->animations.count);
    name = name.length > 0 ? name : (vxl_word){number, strlen(number)};
    vxl_animation animation = {.first_channel = (uint32_t)scene->channels.count};
    VXL_TRY(vxl_scene_add_name(context, scene, name, &animation.name));
    return VXL_PUSH(context, scene->animations, animation);
}

vxl_status vxl_add_channel(vxl_context *context, vxl_scene *scene, vxl_animation_channel channel,
                           double **keys) {
    assert(scene->animations.count > 0);
    const size_t numbers = (size_t)channel.key_count * vxl_key_numbers(&channel);
    VXL_TRY(vxl_scene_reserve_numbers(context, scene, numbers));
    VXL_TRY(VXL_RESERVE(context, scene->channels, 1));
    *keys = scene->numbers.at + scene->numbers.count;
    if (numbers == 0)
        return VXL_OK;
    channel.first_number = (uint32_t)scene->numbers.count;
    scene->numbers.count += numbers;
    scene->channels.at[scene->channels.count++] = channel;
    scene->animations.at[scene->animations.count - 1].channel_count++;
    return VXL_OK;
}

void vxl_end_animation(vxl_scene *scene) {
    vxl_animation *animation = &scene->animations.at[scene->animations.count - 1];
    for (size_t i = animation->first_channel; i < scene->channels.count; i++) {
        const vxl_animation_channel *channel = &scene->channels.at[i];
        const double last =
            scene->numbers.at[channel->first_number + (channel->key_count - 1) * vxl_key_numbers(channel)];
        if (isfinite(last))
            animation->seconds = vxl_max(animation->seconds, last);
    }
}
