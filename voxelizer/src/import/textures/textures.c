/* The textures that an import's materials need: planned, then decoded or left pending. */
#include "import/textures/textures.h"
#include "import/textures/udim_names.h"

/* Up to this, with their mipmaps, textures are decoded at once. It is one of 2,048 a side, and some more. */
enum { MOST_TEXELS_AT_ONCE = 1 << 23 };

static bool lie_alike(const vxl_map *a, const vxl_map *b) {
    return vxl_have_same_uvs(a, b) && a->wrap[0] == b->wrap[0] && a->wrap[1] == b->wrap[1];
}

/* Whether colour and mask can share a texture. A wide image and a tall one would make it far too large. */
static bool merge_well(const vxl_import *import, const vxl_recipe *recipe) {
    const vxl_image *a = &import->images.at[recipe->images[0]];
    const vxl_image *b = &import->images.at[recipe->images[1]];
    const size_t merged = vxl_max_size(a->width, b->width) * vxl_max_size(a->height, b->height);
    return merged <= 4 * ((size_t)a->width * a->height + (size_t)b->width * b->height);
}

static void apply_gltf_alpha(const vxl_file_material *material, vxl_recipe *recipe) {
    const bool cuts = material->rules == VXL_GLTF_MASK && !material->has_vertex_alpha;
    recipe->alpha = material->rules == VXL_GLTF_OPAQUE ? VXL_ALPHA_OPAQUE
                    : cuts                             ? VXL_ALPHA_CUT_OUT
                                                       : VXL_ALPHA_BLEND;
    const double least = 255.0 * material->cutoff / vxl_max(material->colour[3], 1e-30);
    recipe->least_alpha = cuts ? (uint32_t)vxl_clamp(ceil(least - 1e-4), 1, 256) : 0;
    recipe->alpha_is_a_guess = false;
}

/* A mask with the colour texture's UVs becomes its alpha, so that its mipmaps leave out what is cut away. */
static vxl_status plan_colour(vxl_texture_plan *plan, vxl_file_material *material) {
    const vxl_map cut_out = material->transmission > 0 ? VXL_NO_MAP : material->mask;
    vxl_recipe colour = {.base = {material->colour_map.base, cut_out.base},
                         .gain = {material->colour_map.gain, cut_out.gain},
                         .mask_channel = (uint32_t)cut_out.channel,
                         .alpha = VXL_ALPHA_CUT_OUT,
                         .least_alpha = VXL_HALF_ALPHA};
    VXL_TRY(vxl_usable_image(plan, material->colour_map.image, false, &colour.images[0]));
    VXL_TRY(vxl_usable_image(plan, cut_out.image, false, &colour.images[1]));
    colour.alpha_is_a_guess = colour.images[1] == VXL_ABSENT;
    /* Exporters name the colour image again for its alpha, even where it has none. */
    if (colour.images[0] == colour.images[1] && !colour.mask_channel)
        colour.mask_channel = 'm';
    if (material->rules != VXL_PLAIN_RULES)
        apply_gltf_alpha(material, &colour);

    if (colour.images[1] != VXL_ABSENT &&
        (colour.images[0] == VXL_ABSENT || !lie_alike(&material->colour_map, &material->mask) ||
         !merge_well(plan->import, &colour))) {
        vxl_recipe mask = colour;
        mask.images[0] = colour.images[1] = VXL_ABSENT;
        colour.alpha_is_a_guess = true;
        VXL_TRY(vxl_request_texture(plan, &mask, &material->mask.texture));
    }
    return vxl_request_texture(plan, &colour, &material->colour_map.texture);
}

bool vxl_wants_map(const vxl_import *import, const vxl_file_material *material, vxl_slot slot) {
    const float *emission = material->emission;
    if (vxl_map_in(material, slot)->image == VXL_ABSENT)
        return false;
    if (slot == VXL_SLOT_METALLIC_UV)
        return material->metallic > 0 && vxl_wants_channel(import, VXL_CHANNEL_METALLIC);
    if (slot == VXL_SLOT_ROUGHNESS_UV)
        return material->roughness > 0 && vxl_wants_channel(import, VXL_CHANNEL_ROUGHNESS);
    return slot != VXL_SLOT_EMISSION_UV || emission[0] > 0 || emission[1] > 0 || emission[2] > 0;
}

/* The transmission's map becomes a blended mask, whose alpha is 1 less the transmission. */
static vxl_status plan_transmission(vxl_texture_plan *plan, vxl_file_material *material) {
    vxl_recipe recipe = {.images = {VXL_ABSENT},
                         .base = {0, 1},
                         .gain = {1, -material->transmission},
                         .mask_channel = (uint32_t)material->mask.channel,
                         .alpha = VXL_ALPHA_BLEND,
                         .least_alpha = (uint32_t)lround(255 * VXL_CLEAR_GLASS_ALPHA)};
    VXL_TRY(vxl_usable_image(plan, material->mask.image, false, &recipe.images[1]));
    return vxl_request_texture(plan, &recipe, &material->mask.texture);
}

/* An image that gives both metallic and roughness makes one texture with both, so it is decoded once. */
static vxl_status plan_values(vxl_texture_plan *plan, vxl_file_material *material, vxl_slot slot) {
    if (!vxl_wants_map(plan->import, material, slot))
        return VXL_OK;
    vxl_map *map = vxl_map_in(material, slot);
    vxl_recipe recipe = {.images = {VXL_ABSENT, VXL_ABSENT}};
    VXL_TRY(vxl_usable_image(plan, map->image, false, &recipe.images[0]));
    for (int which = 0; which < 2; which++) {
        const vxl_map *part = which == 0 ? &material->metallic_map : &material->roughness_map;
        if (part->image != map->image)
            continue;
        recipe.value_channels[which] = part->channel ? (uint32_t)part->channel : 'l';
        recipe.base[which] = part->base;
        recipe.gain[which] = part->gain;
    }
    return vxl_request_texture(plan, &recipe, &map->texture);
}

/* Where the emission only repeats the colour's image, no more than its excess over 1 counts. */
static vxl_status plan_emission(vxl_texture_plan *plan, vxl_file_material *material) {
    if (!vxl_wants_map(plan->import, material, VXL_SLOT_EMISSION_UV))
        return VXL_OK;
    vxl_map *map = &material->emission_map;
    vxl_recipe recipe = {.images = {VXL_ABSENT, VXL_ABSENT}, .base = {map->base}, .gain = {map->gain, 1}};
    uint32_t colour_image = VXL_ABSENT;
    VXL_TRY(vxl_usable_image(plan, map->image, false, &recipe.images[0]));
    VXL_TRY(vxl_usable_image(plan, material->colour_map.image, false, &colour_image));
    material->emission_is_colour_map = !material->has_exact_emission && recipe.images[0] == colour_image &&
                                       vxl_have_same_uvs(map, &material->colour_map);
    const float *emission = material->emission;
    if (material->emission_is_colour_map && emission[0] <= 1 && emission[1] <= 1 && emission[2] <= 1)
        return VXL_OK;
    return vxl_request_texture(plan, &recipe, &map->texture);
}

/* Maps with the same UVs share a slot. Those of UDIM tiles do not, since their UVs are moved tile by tile. */
static void choose_uv_slots(const vxl_texture_plan *plan, vxl_file_material *material) {
    bool may_share = true;
    VXL_EACH_MAP_SLOT (slot)
        may_share &= vxl_udim_naming_of(plan->import, vxl_map_in(material, slot)->image) == VXL_NOT_UDIM;
    VXL_EACH_MAP_SLOT (slot) {
        vxl_map *map = vxl_map_in(material, slot);
        map->uv_slot = may_share ? VXL_SLOT_UV : slot;
        while (map->uv_slot < slot && !(vxl_needs_own_uvs(material, map->uv_slot) &&
                                        vxl_have_same_uvs(map, vxl_map_in(material, map->uv_slot))))
            map->uv_slot++;
    }
}

static vxl_status plan_material(vxl_texture_plan *plan, vxl_file_material *material) {
    VXL_EACH_MAP_SLOT (slot)
        vxl_map_in(material, slot)->texture = VXL_ABSENT;
    VXL_TRY(plan_colour(plan, material));
    if (material->transmission > 0)
        VXL_TRY(plan_transmission(plan, material));
    VXL_TRY(plan_values(plan, material, VXL_SLOT_METALLIC_UV));
    VXL_TRY(plan_values(plan, material, VXL_SLOT_ROUGHNESS_UV));
    VXL_TRY(plan_emission(plan, material));
    choose_uv_slots(plan, material);
    return VXL_OK;
}

static vxl_status plan_materials(vxl_texture_plan *plan) {
    vxl_import *import = plan->import;
    plan->recipes.count = import->scene->textures.count = import->scene->texels.count = 0;
    vxl_table_free(&plan->numbers);
    for (size_t i = 0; i < import->materials.count; i++) {
        if (import->materials.at[i].is_mapped)
            VXL_TRY(plan_material(plan, &import->materials.at[i]));
    }
    return VXL_OK;
}

static bool must_wait(const vxl_texture_plan *plan) {
    const vxl_import *import = plan->import;
    const uint64_t texels = vxl_count_all_texels(import->scene);
    const bool is_large = texels > MOST_TEXELS_AT_ONCE || !vxl_texels_fit_easily(import->context, texels);
    /* A later reading is silent, so what else is broken must show after it. */
    const bool is_later_reading = import->broken_images && import->broken_images->entries;
    return (import->defers_textures && is_large) || is_later_reading || vxl_may_have_udims(plan);
}

/* A broken image changes what its materials are made of, so they are planned again. */
static vxl_status plan_and_decode(vxl_texture_plan *plan) {
    for (bool has_broken_image = true; has_broken_image;) {
        VXL_TRY(plan_materials(plan));
        if (plan->recipes.count == 0)
            break;
        if (must_wait(plan))
            return vxl_leave_textures_pending(plan);
        VXL_TRY(vxl_decode_textures(plan, (vxl_texel_survey){0}, 0.8, &has_broken_image));
    }
    return VXL_OK;
}

static vxl_status list_materials(vxl_import *import) {
    vxl_scene *scene = import->scene;
    VXL_TRY(VXL_RESERVE(import->context, scene->materials, import->materials.count));
    for (size_t i = 0; i < import->materials.count; i++) {
        const vxl_file_material *desc = &import->materials.at[i];
        vxl_material *material = &scene->materials.at[scene->materials.count++];
        *material = (vxl_material){desc->name, desc->colour_map.texture};
        for (int channel = 0; channel < 4; channel++)
            material->colour[channel] = desc->has_colour || material->texture != VXL_ABSENT || channel == 3
                                            ? desc->colour[channel]
                                            : VXL_LIGHT_GREY;
    }
    return VXL_OK;
}

vxl_status vxl_import_textures(vxl_import *import) {
    vxl_texture_plan plan = {import};
    const vxl_status status = plan_and_decode(&plan);
    vxl_texture_plan_free(&plan);
    return status == VXL_OK ? list_materials(import) : status;
}
