/* Sets up a triangle's shading data and alpha test from its material and its vertices. The set_up shaders
 * give the same bits for a resident scene, so change both. */
#include "voxelize/shading.h"

#include "voxelize/footprint.h"

#include <math.h>

_Static_assert(VXL_SAMPLING_REPEAT == VXL_WRAP_REPEAT && VXL_SAMPLING_CLAMP == VXL_WRAP_CLAMP &&
                   VXL_SAMPLING_MIRROR == VXL_WRAP_MIRROR && VXL_TEXTURE_OPAQUE == VXL_ALPHA_OPAQUE &&
                   VXL_TEXTURE_BLENDS == VXL_ALPHA_BLEND,
               "wrap and alpha modes go to the shaders as they are");

static void set_up_colours(const vxl_subtriangle *sub, vxl_triangle_shading *shading) {
    const vxl_appearance *appearance = &sub->triangle->mesh->appearance;
    double own[3];
    for (uint32_t channel = 0; channel < 3; channel++) {
        vxl_read_corner_colours(sub->scene, sub->triangle, channel, own);
        for (int k = 0; k < 3; k++)
            shading->colours[k][channel] =
                (uint16_t)(0.5 + UINT16_MAX * vxl_clamp(vxl_dot(own, sub->corners[k]->weights), 0, 1));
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

static void set_up_texture(const vxl_subtriangle *sub, vxl_triangle_shape *shape,
                           vxl_triangle_shading *shading) {
    const vxl_appearance *appearance = &sub->triangle->mesh->appearance;
    const vxl_texture *texture = &sub->scene->textures.at[appearance->colour_map.texture];
    const vxl_footprint cell = vxl_map_subtriangle(sub, &appearance->colour_map, VXL_SLOT_UV, shading->uvs);
    const vxl_filter filter = vxl_needs_alpha_test(sub->scene, appearance)
                                  ? vxl_alpha_test_filter(texture, &cell)
                                  : vxl_colour_filter(texture, &cell);
    const uint32_t wraps = point_at_level(sub->scene, &appearance->colour_map, &filter, shading->uvs,
                                          &shading->first_texel, shading->size);
    shading->sampling = (uint8_t)(wraps | filter.taps << 2 * VXL_SAMPLING_WRAP_BITS);
    shading->tap_step[0] = filter.tap_step[0];
    shading->tap_step[1] = filter.tap_step[1];
    shape->sharpness_u = filter.sharpness[0];
    shape->sharpness_v = filter.sharpness[1];
}

void vxl_set_up_shading(const vxl_subtriangle *sub, vxl_triangle_shape *shape,
                        vxl_triangle_shading *shading) {
    double normal[3];
    vxl_area_normal(sub->corners[0]->position, sub->corners[1]->position, sub->corners[2]->position, normal);
    shape->area = (float)sqrt(vxl_dot(normal, normal));
    *shading = (vxl_triangle_shading){0};
    set_up_colours(sub, shading);
    if (sub->triangle->mesh->appearance.colour_map.texture != VXL_ABSENT)
        set_up_texture(sub, shape, shading);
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
