/* The import's materials. They take glTF's rules, which are 3MF's too: a texture's alpha cuts nothing, and a
 * factor multiplies the texture. */
#include "import/3mf/builder.h"
#include "import/3mf/values.h"

#include <string.h>

#define DIELECTRIC_REFLECTANCE 0.04

uint32_t vxl_3mf_display_of(const vxl_3mf *document, const vxl_3mf_group *group, uint32_t entry) {
    const uint32_t id = group->kind == VXL_3MF_BASES ? document->bases.at[group->first + entry].display_id
                                                     : group->display_id;
    const uint32_t found = id == VXL_ABSENT ? id : vxl_3mf_look_up(&document->group_ids, group->id.part, id);
    if (found == VXL_ABSENT || document->groups.at[found].kind != VXL_3MF_DISPLAYS)
        return VXL_ABSENT;
    const vxl_3mf_group *displays = &document->groups.at[found];
    const uint32_t which = group->kind == VXL_3MF_UVS || displays->count == 1 ? 0 : entry;
    return which < displays->count ? displays->first + which : VXL_ABSENT;
}

vxl_3mf_colour vxl_3mf_base_colour(const vxl_3mf *document, const vxl_3mf_group *group, uint32_t entry) {
    vxl_3mf_colour colour;
    memcpy(colour.rgba, document->bases.at[group->first + entry].colour, sizeof colour.rgba);
    const uint32_t display = vxl_3mf_display_of(document, group, entry);
    if (display != VXL_ABSENT)
        colour.rgba[3] *= document->displays.at[display].opacity;
    return colour;
}

static double brightest(const float colour[3]) {
    return vxl_max(colour[0], vxl_max(colour[1], colour[2]));
}

/* A material is a metal as far as it reflects more like a mirror than diffusely, and has its specular
 * colour. */
static void apply_specular(const vxl_3mf_display *display, vxl_file_material *material) {
    const double specular = vxl_max(brightest(display->specular) - DIELECTRIC_REFLECTANCE, 0);
    material->metallic = specular > 0 ? (float)(specular / (specular + brightest(material->colour))) : 0;
    for (int channel = 0; channel < 3; channel++)
        material->colour[channel] +=
            material->metallic * (display->specular[channel] - material->colour[channel]);
}

static void apply_display(const vxl_3mf_display *display, vxl_file_material *material) {
    material->metallic = display->metallic;
    material->roughness = display->roughness;
    for (int channel = 0; channel < 3; channel++) {
        material->colour[channel] *= display->factor[channel];
        material->has_colour |= display->factor[channel] != 1;
    }
    if (display->is_specular && material->has_colour)
        apply_specular(display, material);
}

vxl_status vxl_3mf_add_material(vxl_3mf_builder *builder, vxl_3mf_traits traits, const float colour[4],
                                vxl_slot slot, uint32_t *material) {
    vxl_import *import = builder->import;
    VXL_TRY(vxl_import_material(import, vxl_word_of(""), material));
    vxl_file_material *made = &import->materials.at[*material];
    made->name = traits.name;
    made->rules = traits.is_translucent ? VXL_GLTF_BLEND : VXL_GLTF_OPAQUE;
    made->is_mapped = slot == VXL_SLOT_UV;
    made->has_vertex_alpha = slot == VXL_SLOT_COLOUR && traits.is_translucent;
    made->has_colour = colour != NULL;
    if (colour)
        memcpy(made->colour, colour, (traits.is_translucent ? 4 : 3) * sizeof *colour);
    if (traits.display != VXL_ABSENT)
        apply_display(&builder->document->displays.at[traits.display], made);
    return VXL_APPEND(builder->context, builder->material_slots, &(uint8_t){(uint8_t)slot}, 1);
}

/* Two values share one image by its channels. Glossiness is the opposite of roughness. */
static vxl_status add_display_maps(vxl_3mf_builder *builder, uint32_t part, const vxl_3mf_display *display,
                                   vxl_file_material *material) {
    const bool share_image = display->metallic_id == display->roughness_id;
    if (display->metallic_id != VXL_ABSENT && !display->is_specular) {
        VXL_TRY(
            vxl_3mf_map_texture(builder, (vxl_3mf_id){part, display->metallic_id}, &material->metallic_map));
        material->metallic_map.channel = share_image ? 'g' : 'r';
    }
    if (display->roughness_id == VXL_ABSENT)
        return VXL_OK;
    vxl_map *map = &material->roughness_map;
    VXL_TRY(vxl_3mf_map_texture(builder, (vxl_3mf_id){part, display->roughness_id}, map));
    map->channel = share_image && display->is_specular ? 'm' : 'r';
    if (display->is_specular && map->image != VXL_ABSENT) {
        map->base = material->roughness = 1;
        map->gain = display->roughness - 1;
    }
    return VXL_OK;
}

vxl_status vxl_3mf_add_texture_material(vxl_3mf_builder *builder, const vxl_3mf_group *group,
                                        uint32_t *material) {
    const vxl_3mf *document = builder->document;
    vxl_3mf_traits traits = {.display = vxl_3mf_display_of(document, group, 0)};
    VXL_TRY(vxl_3mf_add_name(document, NULL, "Texture", group->id.id, &traits.name));
    VXL_TRY(vxl_3mf_add_material(builder, traits, NULL, VXL_SLOT_UV, material));
    vxl_file_material *made = &builder->import->materials.at[*material];
    VXL_TRY(vxl_3mf_map_texture(builder, (vxl_3mf_id){group->id.part, group->texture_id}, &made->colour_map));
    if (traits.display == VXL_ABSENT || builder->import->for_voxels_only)
        return VXL_OK;
    VXL_TRY(add_display_maps(builder, group->id.part, &document->displays.at[traits.display], made));
    memcpy(made->metallic_map.wrap, made->colour_map.wrap, sizeof made->colour_map.wrap);
    memcpy(made->roughness_map.wrap, made->colour_map.wrap, sizeof made->colour_map.wrap);
    return VXL_OK;
}
