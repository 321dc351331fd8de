/* Sets up a triangle's shading data, alpha test and plane from its material and its vertices. The set_up
 * shaders give the same bits for a resident scene, so change both. */
#include "voxelize/shading.h"

#include <math.h>

_Static_assert(VXL_SAMPLING_REPEAT == VXL_WRAP_REPEAT && VXL_SAMPLING_CLAMP == VXL_WRAP_CLAMP &&
                   VXL_SAMPLING_MIRROR == VXL_WRAP_MIRROR && VXL_TEXTURE_OPAQUE == VXL_ALPHA_OPAQUE &&
                   VXL_TEXTURE_BLENDS == VXL_ALPHA_BLEND,
               "wrap and alpha modes go to the shaders as they are");

_Static_assert(VXL_MODE_DOMINANT == VXL_COLOUR_DOMINANT && VXL_NORMAL_CHANNEL == VXL_CHANNEL_NORMAL &&
                   VXL_METALLIC_CHANNEL == VXL_CHANNEL_METALLIC &&
                   VXL_ROUGHNESS_CHANNEL == VXL_CHANNEL_ROUGHNESS &&
                   VXL_EMISSION_CHANNEL == VXL_CHANNEL_EMISSION,
               "so do the colour's mode and the channels");

/* No texel is so dark that a stronger emission would leave it below 1. */
#define MOST_GAIN 4096.0

static uint16_t in_16_bits(double share) {
    return (uint16_t)(0.5 + UINT16_MAX * vxl_clamp(share, 0, 1));
}

static void set_up_colours(const vxl_subtriangle *sub, vxl_triangle_shading *shading) {
    const vxl_appearance *appearance = &sub->triangle->mesh->appearance;
    double own[3];
    for (uint32_t channel = 0; channel < 3; channel++) {
        vxl_read_corner_colours(sub->scene, sub->triangle, channel, own);
        for (int k = 0; k < 3; k++)
            shading->colours[k][channel] = in_16_bits(vxl_dot(own, sub->corners[k]->weights));
    }
    if (appearance->cutoff > 0 || (appearance->colour[3] == 1 && !appearance->has_vertex_alpha))
        return;
    vxl_read_corner_colours(sub->scene, sub->triangle, 3, own);
    for (int k = 0; k < 3; k++)
        shading->transparencies[k] =
            (uint8_t)(UINT8_MAX -
                      (int)(0.5 + UINT8_MAX * vxl_clamp(vxl_dot(own, sub->corners[k]->weights), 0, 1)));
}

/* Sets where the texels are, and returns the two wrap modes. */
static uint32_t point_at_level(const vxl_scene *scene, const vxl_sampler *sampler, const vxl_filter *filter,
                               float uvs[3][2], uint32_t *first_texel, uint16_t size[2]) {
    const vxl_level_view view = vxl_view_level(scene, sampler, filter, uvs);
    *first_texel = view.first_texel;
    size[0] = view.size[0];
    size[1] = view.size[1];
    return sampler->wrap[0] | (view.is_folded ? VXL_SAMPLING_FOLDED : sampler->wrap[1])
                                  << VXL_SAMPLING_WRAP_BITS;
}

vxl_slot vxl_slot_of_channel(uint32_t channel) {
    return channel == VXL_CHANNEL_METALLIC    ? VXL_SLOT_METALLIC_UV
           : channel == VXL_CHANNEL_ROUGHNESS ? VXL_SLOT_ROUGHNESS_UV
           : channel == VXL_CHANNEL_EMISSION  ? VXL_SLOT_EMISSION_UV
                                              : VXL_SLOT_UV;
}

/* The dominant colour is sampled from the finest level, since the others have blends of unlike colours. */
vxl_filter vxl_filter_of_channel(const vxl_placement *placement, const vxl_texture *texture, uint32_t channel,
                                 const vxl_footprint *cell) {
    if (placement->colour_mode == VXL_COLOUR_DOMINANT && !vxl_has_channel(placement->varying, channel))
        return (vxl_filter){.taps = 1, .sharpness = {1, 1}};
    return vxl_colour_filter(texture, cell);
}

static void set_up_texture(const vxl_subtriangle *sub, uint32_t channel, vxl_triangle_shading *shading,
                           float *sharpness_u, float *sharpness_v) {
    const vxl_placement *placement = sub->triangle->cursor->placement;
    const vxl_appearance *appearance = &sub->triangle->mesh->appearance;
    const vxl_slot slot = vxl_slot_of_channel(channel);
    const vxl_sampler *sampler = vxl_sampler_in(appearance, slot);
    if (sampler->texture == VXL_ABSENT)
        return;
    const vxl_texture *texture = &sub->scene->textures.at[sampler->texture];
    const vxl_footprint cell = vxl_map_subtriangle(sub, sampler, slot, shading->uvs);
    vxl_filter filter = {0}; /* the alpha test's samples take the place of taps */
    if (channel != VXL_CHANNEL_COLOUR || !vxl_needs_alpha_test(sub->scene, appearance))
        filter = vxl_filter_of_channel(placement, texture, channel, &cell);
    else if (placement->colour_mode != VXL_COLOUR_DOMINANT)
        filter = vxl_alpha_test_filter(texture, &cell);
    const uint32_t wraps =
        point_at_level(sub->scene, sampler, &filter, shading->uvs, &shading->first_texel, shading->size);
    shading->sampling = (uint8_t)(wraps | filter.taps << 2 * VXL_SAMPLING_WRAP_BITS);
    shading->tap_step[0] = filter.tap_step[0];
    shading->tap_step[1] = filter.tap_step[1];
    *sharpness_u = filter.sharpness[0];
    *sharpness_v = filter.sharpness[1];
}

void vxl_set_up_shading(const vxl_subtriangle *sub, vxl_triangle_shape *shape,
                        vxl_triangle_shading *shading) {
    double normal[3];
    vxl_area_normal(sub->corners[0]->position, sub->corners[1]->position, sub->corners[2]->position, normal);
    shape->area = (float)sqrt(vxl_dot(normal, normal));
    *shading = (vxl_triangle_shading){0};
    set_up_colours(sub, shading);
    set_up_texture(sub, VXL_CHANNEL_COLOUR, shading, &shape->sharpness_u, &shape->sharpness_v);
}

void vxl_set_up_alpha_test(const vxl_subtriangle *sub, vxl_alpha_test *alpha_test) {
    const vxl_appearance *appearance = &sub->triangle->mesh->appearance;
    *alpha_test = (vxl_alpha_test){0};
    if (!vxl_needs_alpha_test(sub->scene, appearance))
        return;
    double alphas[3];
    vxl_read_corner_colours(sub->scene, sub->triangle, 3, alphas);
    for (int k = 0; k < 3; k++) /* slightly more, so that an alpha exactly at the cutoff survives rounding */
        alpha_test->alphas[k] =
            appearance->cutoff > 0
                ? (float)vxl_min(1.0001 * vxl_dot(alphas, sub->corners[k]->weights) / appearance->cutoff,
                                 VXL_WITHOUT_CUTOFF)
                : VXL_WITHOUT_CUTOFF;
    alpha_test->rule = VXL_ALPHA_TEST_CUTS;
    uint32_t count = 0;
    for (vxl_slot slot = VXL_SLOT_UV; slot <= VXL_SLOT_MASK_UV; slot++) {
        const vxl_sampler *sampler = slot == VXL_SLOT_UV ? &appearance->colour_map : &appearance->mask;
        const vxl_alpha_mode alpha = vxl_alpha_of(sub->scene, sampler);
        if (alpha == VXL_ALPHA_OPAQUE)
            continue;
        struct vxl_alpha_test_layer *layer = &alpha_test->layers[count];
        const vxl_footprint cell = vxl_map_subtriangle(sub, sampler, slot, layer->uvs);
        const vxl_filter filter = vxl_alpha_test_filter(&sub->scene->textures.at[sampler->texture], &cell);
        alpha_test->rule |=
            point_at_level(sub->scene, sampler, &filter, layer->uvs, &layer->first_texel, layer->size)
            << count++ * 2 * VXL_SAMPLING_WRAP_BITS;
        alpha_test->rule |= alpha == VXL_ALPHA_BLEND && appearance->cutoff == 0 ? VXL_ALPHA_TEST_BLENDS : 0;
    }
}

/* False, and no change, if the vector's length is 0 or not finite. */
static bool normalise(double vector[3]) {
    const double scale = 1 / sqrt(vxl_dot(vector, vector));
    if (!isfinite(scale) || scale == 0)
        return false;
    for (int axis = 0; axis < 3; axis++)
        vector[axis] *= scale;
    return true;
}

void vxl_set_up_plane(const vxl_subtriangle *sub, const vxl_triangle_shape *shape,
                      vxl_triangle_plane *plane) {
    double normal[3];
    double snapping[3];
    vxl_triangle_normal(sub->triangle, normal);
    *plane = (vxl_triangle_plane){0};
    if (!normalise(normal))
        return;
    for (int axis = 0; axis < 3; axis++) {
        plane->normal[axis] = (float)normal[axis];
        snapping[axis] = sub->corners[0]->position[axis] - shape->a[axis] * (1.0 / VXL_FIXED_ONE);
    }
    plane->offset = (float)vxl_dot(normal, snapping);
}

/* A vertex without a usable normal gets the face's. Normals that point behind the face are reversed, since
 * the back ends turn the face's front to the side that is seen. */
static void set_up_normals(const vxl_subtriangle *sub, vxl_triangle_shading *shading) {
    const vxl_cell_triangle *triangle = sub->triangle;
    const uint32_t offset = triangle->mesh->offsets[VXL_SLOT_NORMAL];
    double face[3];
    vxl_triangle_normal(triangle, face);
    normalise(face);
    double own[3][3] = {{0}}; /* by axis and corner */
    for (uint32_t axis = 0; axis < 3 && offset; axis++)
        vxl_read_corners(sub->scene, triangle, offset + axis, own[axis]);
    double facing = 0;
    for (int k = 0; k < 3; k++) {
        const double in_mesh[3] = {own[0][k], own[1][k], own[2][k]};
        double normal[3];
        for (int axis = 0; axis < 3; axis++)
            normal[axis] = vxl_dot(triangle->cursor->normal_to_cell[axis], in_mesh);
        const double *chosen = offset && normalise(normal) ? normal : face;
        for (int axis = 0; axis < 3; axis++)
            own[axis][k] = chosen[axis];
        facing += vxl_dot(chosen, face);
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < 3; k++)
            shading->colours[k][axis] =
                in_16_bits(0.5 + (facing < 0 ? -0.5 : 0.5) * vxl_dot(own[axis], sub->corners[k]->weights));
    }
}

void vxl_set_up_factor(const vxl_appearance *appearance, uint32_t channel, vxl_channel_shading *record) {
    double factor[3] = {0};
    if (channel == VXL_CHANNEL_METALLIC)
        factor[0] = appearance->metallic;
    else if (channel == VXL_CHANNEL_ROUGHNESS)
        factor[1] = appearance->roughness;
    for (int part = 0; part < 3 && channel == VXL_CHANNEL_EMISSION; part++)
        factor[part] = appearance->emission[part];
    const double gain = vxl_clamp(vxl_max_abs(factor), 1, MOST_GAIN);
    record->gain = (float)gain;
    uint16_t(*colours)[3] = record->shading.colours;
    for (int part = 0; part < 3; part++)
        colours[0][part] = colours[1][part] = colours[2][part] = in_16_bits(factor[part] / gain);
}

void vxl_set_up_channels(const vxl_subtriangle *sub, vxl_channel_shading *records) {
    for (vxl_channel_set left = sub->triangle->cursor->placement->sampled; left != 0; left &= left - 1) {
        const uint32_t channel = vxl_lowest_bit(left);
        vxl_channel_shading *record = records++;
        *record = (vxl_channel_shading){.gain = 1};
        if (channel == VXL_CHANNEL_NORMAL) {
            set_up_normals(sub, &record->shading);
        } else {
            vxl_set_up_factor(&sub->triangle->mesh->appearance, channel, record);
            set_up_texture(sub, channel, &record->shading, &record->sharpness[0], &record->sharpness[1]);
        }
    }
}
