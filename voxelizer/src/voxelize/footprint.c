/* Estimates a cell's footprint in a texture, and chooses the mipmap level and the taps that cover it.
 * shaders/footprint.glsl gives the same bits, so change both. */
#include "voxelize/footprint.h"

#include <math.h>

/* A bilinear tap blurs as much as a box of 1.73 texels. Dividing a width by this and rounding down to a level
 * gives the level whose blur is nearest to that width. */
#define TAP_WIDTH_PER_TEXEL 1.22
/* A triangle's own extent limits its footprint. A footprint of this share of it, around the centroid, stays
 * within the triangle's bounds, and so takes nothing from the texels beyond. */
#define FILLED_SHARE_OF_EXTENT 0.66

/* The change per cell of a value that is given at the corners, limited by its range over the triangle. */
static void gradient_of(const vxl_polygon_corner *const corners[3], const double values[3],
                        double gradient[3]) {
    double ab[3];
    double ac[3];
    double normal[3];
    double mixed[3];
    vxl_subtract(corners[1]->position, corners[0]->position, ab);
    vxl_subtract(corners[2]->position, corners[0]->position, ac);
    vxl_cross(ab, ac, normal);
    for (int axis = 0; axis < 3; axis++)
        mixed[axis] = (values[1] - values[0]) * ac[axis] - (values[2] - values[0]) * ab[axis];
    vxl_cross(mixed, normal, gradient);
    const double extent =
        vxl_max(values[0], vxl_max(values[1], values[2])) - vxl_min(values[0], vxl_min(values[1], values[2]));
    const double scale = vxl_min(1 / vxl_dot(normal, normal),
                                 FILLED_SHARE_OF_EXTENT * extent / sqrt(vxl_dot(gradient, gradient)));
    for (int axis = 0; axis < 3; axis++)
        gradient[axis] = isfinite(scale) ? gradient[axis] * scale : 0;
}

static vxl_footprint footprint_of(const vxl_polygon_corner *const corners[3], double texels[2][3]) {
    double along_u[3];
    double along_v[3];
    gradient_of(corners, texels[0], along_u);
    gradient_of(corners, texels[1], along_v);
    const double uu = vxl_dot(along_u, along_u);
    const double uv = vxl_dot(along_u, along_v);
    const double vv = vxl_dot(along_v, along_v);
    const double mean = (uu + vv) / 2;
    const double spread = sqrt((uu - mean) * (uu - mean) + uv * uv);
    const double x = uu >= vv ? mean + spread - vv : uv;
    const double y = uu >= vv ? uv : mean + spread - uu;
    const double length = sqrt(x * x + y * y); /* 0 for a circle, for which any direction will do */
    return (vxl_footprint){sqrt(mean + spread),
                           sqrt(vxl_max(mean - spread, 0)),
                           {length > 0 ? x / length : 1, length > 0 ? y / length : 0}};
}

vxl_footprint vxl_map_subtriangle(const vxl_subtriangle *sub, const vxl_sampler *sampler, vxl_slot slot,
                                  float uvs[3][2]) {
    const vxl_texture *texture = &sub->scene->textures.at[sampler->texture];
    const uint32_t size[2] = {texture->width, texture->height};
    double texels[2][3];
    for (uint32_t axis = 0; axis < 2; axis++) {
        double own[3];
        vxl_read_corners(sub->scene, sub->triangle, sub->triangle->mesh->offsets[slot] + axis, own);
        for (int k = 0; k < 3; k++)
            own[k] = vxl_clamp(own[k], -1e9, 1e9);
        /* Whole periods of a repeating texture are taken off, so that floats keep their precision. */
        const double periods = sampler->wrap[axis] == VXL_WRAP_CLAMP
                                   ? 0
                                   : 2.0 * (int32_t)(vxl_dot(own, sub->corners[0]->weights) / 2);
        for (int k = 0; k < 3; k++) {
            const double coordinate = vxl_dot(own, sub->corners[k]->weights) - periods;
            uvs[k][axis] = (float)coordinate;
            texels[axis][k] = coordinate * size[axis];
        }
    }
    return footprint_of(sub->corners, texels);
}

/* The coarsest level whose texels are at most this wide. */
static uint32_t level_for(const vxl_texture *texture, double widest) {
    uint32_t level = 0;
    while (vxl_has_level(texture, level + 1) && widest >= (2U << level))
        level++;
    return level;
}

vxl_filter vxl_colour_filter(const vxl_texture *texture, const vxl_footprint *cell) {
    const uint32_t taps = (uint32_t)vxl_clamp(cell->major / vxl_max(cell->minor, 1) + 0.5, 1, VXL_MAX_TAPS);
    vxl_filter filter = {level_for(texture, vxl_max(cell->minor, cell->major / taps) / TAP_WIDTH_PER_TEXEL),
                         taps};
    const uint32_t size[2] = {texture->width, texture->height};
    for (int axis = 0; axis < 2; axis++) {
        const double step = cell->direction[axis] * cell->major / taps;
        const double across = cell->direction[1 - axis] * cell->minor;
        const double width =
            sqrt(step * step + across * across) * vxl_level_side(size[axis], filter.level) / size[axis];
        filter.tap_step[axis] = (float)(step / size[axis]);
        filter.sharpness[axis] = (float)(1 / vxl_clamp(width, 1.0 / 1024, 1));
    }
    return filter;
}

/* Chooses texels that are no narrower than the samples are apart, so that none is missed. Where the texture
 * is stretched they are no wider than the footprint's minor axis, as far as the samples' spacing allows. */
vxl_filter vxl_alpha_test_filter(const vxl_texture *texture, const vxl_footprint *cell) {
    const double two_steps = 1.99 * cell->major / VXL_ALPHA_TEST_SAMPLES;
    return (vxl_filter){
        level_for(texture, vxl_clamp(cell->minor, two_steps / VXL_ALPHA_TEST_SAMPLES, two_steps))};
}

vxl_patch vxl_patch_for(const vxl_scene *scene, const vxl_sampler *sampler, const vxl_filter *filter,
                        float uvs[3][2]) {
    const float steps = filter->taps > 1 ? 0.5F * (float)(filter->taps - 1) : 0;
    const float reach[2] = {steps * fabsf(filter->tap_step[0]), steps * fabsf(filter->tap_step[1])};
    return vxl_patch_around(&scene->textures.at[sampler->texture], sampler, filter->level, uvs, reach);
}

vxl_level_view vxl_view_level(const vxl_scene *scene, const vxl_sampler *sampler, const vxl_filter *filter,
                              float uvs[3][2]) {
    const vxl_texture *texture = &scene->textures.at[sampler->texture];
    const vxl_patch *patch = NULL;
    if (!vxl_level_is_whole(texture, filter->level)) {
        const vxl_patch wanted = vxl_patch_for(scene, sampler, filter, uvs);
        patch = vxl_find_patch(&scene->patches, &wanted);
    }
    uint32_t level = filter->level;
    while (!patch && !vxl_level_is_whole(texture, level))
        level++;
    vxl_level_view view = {
        texture->first_texel[level],
        {(uint16_t)vxl_level_side(texture->width, level), (uint16_t)vxl_level_side(texture->height, level)}};
    if (patch) {
        view.first_texel = (uint32_t)patch->first_texel;
        view.is_folded = vxl_patch_is_folded(patch, view.size[1]);
    }
    return view;
}
