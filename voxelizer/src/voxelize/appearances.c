/* Compares the appearances of a scene's meshes. */
#include "voxelize/appearances.h"

#include "volume/colour.h"

#include <rules.h>
#include <srgb.h>

static bool has_map(const vxl_sampler *sampler) {
    return sampler->texture != VXL_ABSENT;
}

static uint32_t srgb_of_sum(const float first[3], const float second[3]) {
    uint32_t colour = 0;
    for (int part = 0; part < 3; part++)
        colour |= (uint32_t)vxl_linear_to_srgb_byte(vxl_min(first[part] + second[part], 1)) << 8 * part;
    return colour;
}

static uint32_t byte_of(float share) {
    return (uint32_t)floor(UINT8_MAX * vxl_clamp(share, 0, 1) + 0.5);
}

/* A colour counts as varying too if some of the surface may be cut away. */
static vxl_appearances appearance_of(const vxl_scene *scene, const vxl_mesh *mesh) {
    static const float black[3] = {0};
    const vxl_appearance *own = &mesh->appearance;
    const bool colour_varies = has_map(&own->colour_map) || has_map(&own->mask) ||
                               mesh->offsets[VXL_SLOT_COLOUR] || own->colour[3] < 1 || own->cutoff > 0;
    return (vxl_appearances){VXL_WITH_NORMAL | (colour_varies ? VXL_WITH_COLOUR : 0U) |
                                 (has_map(&own->metallic_map) ? VXL_WITH_METALLIC : 0U) |
                                 (has_map(&own->roughness_map) ? VXL_WITH_ROUGHNESS : 0U) |
                                 (has_map(&own->emission_map) ? VXL_WITH_EMISSION : 0U),
                             {[VXL_CHANNEL_COLOUR] = VXL_OPAQUE | srgb_of_sum(own->colour, black),
                              [VXL_CHANNEL_METALLIC] = byte_of(own->metallic),
                              [VXL_CHANNEL_ROUGHNESS] = byte_of(own->roughness),
                              [VXL_CHANNEL_EMISSION] = srgb_of_sum(own->emission, black)},
                             colour_varies || has_map(&own->emission_map)
                                 ? 0
                                 : VXL_OPAQUE | srgb_of_sum(own->colour, own->emission),
                             vxl_has_alpha(scene, own),
                             vxl_needs_alpha_test(scene, own)};
}

static void include(vxl_appearances *all, const vxl_appearances *own) {
    all->varying |= own->varying;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        all->varying |= (uint32_t)(own->uniform[channel] != all->uniform[channel]) << channel;
    all->emitting_colour = own->emitting_colour == all->emitting_colour ? own->emitting_colour : 0;
    all->has_alpha |= own->has_alpha;
    all->has_alpha_tests |= own->has_alpha_tests;
}

vxl_appearances vxl_inspect_appearances(const vxl_scene *scene, bool may_deform) {
    vxl_appearances all = {.uniform = {VXL_GREY_LEAF}, .emitting_colour = VXL_GREY_LEAF};
    bool is_first = true;
    const vxl_instance *instances = scene->instances.at;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const vxl_mesh *mesh = &scene->meshes.at[instances[i].mesh];
        if (vxl_faces_to_try(mesh, may_deform) == 0 || (i > 0 && instances[i].mesh == instances[i - 1].mesh))
            continue;
        const vxl_appearances own = appearance_of(scene, mesh);
        if (is_first)
            all = own;
        include(&all, &own);
        is_first = false;
    }
    return all;
}
