/* How a file's material applies to one mesh: its appearance, and the attributes that its vertices keep. */
#include "import/import.h"

static void set_samplers(const vxl_file_material *material, const vxl_file_mesh *desc,
                         vxl_appearance *appearance) {
    VXL_EACH_MAP_SLOT (slot) {
        const vxl_map *map = vxl_map_in(material, slot);
        *vxl_sampler_in(appearance, slot) = (vxl_sampler){
            desc->slots[map->uv_slot].values ? map->texture : VXL_ABSENT, {map->wrap[0], map->wrap[1]}};
    }
}

static void apply_gltf_alpha(const vxl_file_material *material, const vxl_file_mesh *desc,
                             vxl_appearance *appearance) {
    /* Without vertex alphas, the texture was cut where its product with the factor falls short. */
    const bool texture_decides = material->rules == VXL_GLTF_MASK && !material->has_vertex_alpha &&
                                 appearance->colour_map.texture != VXL_ABSENT;
    if (material->rules == VXL_GLTF_OPAQUE || texture_decides) {
        appearance->colour[3] = 1;
        return;
    }
    appearance->cutoff = material->rules == VXL_GLTF_MASK ? material->cutoff : 0;
    appearance->has_vertex_alpha = desc->fourth_channel == VXL_ALPHA_IS_OPACITY;
}

/* A cutoff makes all that it leaves opaque, so it is applied here where it can be. It cannot where vertex
 * alphas cut, and such a mesh stays opaque. The transmission's map already holds its factor. */
static void apply_transmission(const vxl_file_material *material, vxl_appearance *appearance) {
    if (appearance->cutoff > 0 &&
        (appearance->has_vertex_alpha || appearance->colour[3] < appearance->cutoff)) {
        appearance->mask.texture = VXL_ABSENT;
        return;
    }
    if (appearance->cutoff > 0)
        appearance->colour[3] = 1;
    appearance->cutoff = 0;
    if (material->mask.image == VXL_ABSENT)
        appearance->colour[3] *= (float)vxl_max(1 - material->transmission, VXL_CLEAR_GLASS_ALPHA);
}

static bool is_grey(const float *rgb) {
    return rgb[0] == rgb[1] && rgb[1] == rgb[2];
}

/* Outside glTF, exporters use a grey emission to make a textured or vertex-coloured surface shadeless. Some
 * also write Blender's default emission, which is white, and leave out its strength of 0. */
static bool would_wash_out(const vxl_file_material *material, bool colour_varies) {
    const bool has_hue = material->has_colour && !is_grey(material->colour);
    return !material->has_exact_emission && is_grey(material->emission) &&
           (colour_varies || (has_hue && material->emission[0] == 1));
}

/* Exporters give a map a factor of white, so without its map a material does not glow. A map that is the
 * colour's image again only makes the surface shadeless, up to a factor of 1. Returns whether the mesh glows.
 */
static bool set_emission(const vxl_file_material *material, bool colour_varies, vxl_appearance *appearance) {
    const float *stated = material->emission;
    if (material->emission_map.image != VXL_ABSENT ? appearance->emission_map.texture == VXL_ABSENT
                                                   : would_wash_out(material, colour_varies))
        return false;
    bool glows = false;
    for (int channel = 0; channel < 3; channel++) {
        appearance->emission[channel] =
            (float)vxl_clamp(stated[channel] - (material->emission_is_colour_map ? 1.0 : 0), 0, FLT_MAX);
        glows |= appearance->emission[channel] > 0;
    }
    return glows;
}

static uint16_t maps_left_out(const vxl_import *import, const vxl_file_material *material) {
    const bool lacks_metallic = material->metallic > 0 && material->metallic_map.image != VXL_ABSENT &&
                                !vxl_wants_channel(import, VXL_CHANNEL_METALLIC);
    const bool lacks_roughness = material->roughness > 0 && material->roughness_map.image != VXL_ABSENT &&
                                 !vxl_wants_channel(import, VXL_CHANNEL_ROUGHNESS);
    return (lacks_metallic ? VXL_LACKS_METALLIC_MAP : 0) | (lacks_roughness ? VXL_LACKS_ROUGHNESS_MAP : 0);
}

static void lay_out(const vxl_import *import, const vxl_file_material *material, const vxl_file_mesh *desc,
                    bool has_colours, vxl_mesh *mesh) {
    bool wanted[VXL_SLOT_COUNT] = {[VXL_SLOT_NORMAL] = vxl_wants_normals(import),
                                   [VXL_SLOT_TANGENT] = !import->for_voxels_only,
                                   [VXL_SLOT_UV] = !import->for_voxels_only,
                                   [VXL_SLOT_COLOUR] = has_colours,
                                   [VXL_SLOT_INFLUENCES] = true};
    VXL_EACH_MAP_SLOT (slot)
        wanted[vxl_map_in(material, slot)->uv_slot] |=
            vxl_sampler_in(&mesh->appearance, slot)->texture != VXL_ABSENT;
    unsigned slots = 0;
    for (int slot = 0; slot < VXL_SLOT_COUNT; slot++)
        slots |= wanted[slot] && desc->slots[slot].values ? 1U << slot : 0;
    vxl_mesh_lay_out(mesh, slots);
    VXL_EACH_MAP_SLOT (slot) {
        if (vxl_sampler_in(&mesh->appearance, slot)->texture != VXL_ABSENT)
            mesh->offsets[slot] = mesh->offsets[vxl_map_in(material, slot)->uv_slot];
    }
}

void vxl_apply_material(const vxl_import *import, const vxl_file_material *material,
                        const vxl_file_mesh *desc, vxl_mesh *mesh) {
    vxl_appearance *appearance = &mesh->appearance;
    set_samplers(material, desc, appearance);
    const bool multiplies = material->rules != VXL_PLAIN_RULES;
    const bool textured = appearance->colour_map.texture != VXL_ABSENT;
    const bool hides_colours = textured || (desc->is_all_white && material->has_colour);
    const bool has_colours = desc->slots[VXL_SLOT_COLOUR].values && (multiplies || !hides_colours);
    const bool colour_varies = textured || has_colours;
    const bool glows = set_emission(material, colour_varies, appearance);
    memcpy(appearance->colour, material->colour, sizeof appearance->colour);
    for (int channel = 0; channel < 3; channel++) {
        if (!material->has_colour || (!multiplies && colour_varies))
            appearance->colour[channel] = colour_varies ? 1 : glows ? 0 : VXL_LIGHT_GREY;
    }
    if (multiplies)
        apply_gltf_alpha(material, desc, appearance);
    appearance->metallic = material->metallic;
    appearance->roughness = material->roughness;
    mesh->lacks = material->is_mapped ? maps_left_out(import, material) : 0;
    /* The layout comes first, since vxl_import_layout() gives it without knowing the vertex alphas. */
    lay_out(import, material, desc, has_colours, mesh);
    if (material->transmission > 0)
        apply_transmission(material, appearance);
}
