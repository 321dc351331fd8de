/* Materials: their base colour and alpha mode, and their metallic, roughness and emission. */
#include "import/gltf/gltf.h"

#include "import/gltf/specular.h"

/* The object that holds a material's base colour, and the keys that it has there. */
typedef struct colour_layer {
    const vxl_json *json;
    bool is_glossy;
    const char *factor, *texture;
} colour_layer;

static colour_layer layer_of(const vxl_json *material) {
    const vxl_json *glossy = vxl_gltf_extension(material, VXL_GLTF_GLOSSY);
    return glossy ? (colour_layer){glossy, true, "diffuseFactor", "diffuseTexture"}
                  : (colour_layer){vxl_json_member(material, "pbrMetallicRoughness"), false,
                                   "baseColorFactor", "baseColorTexture"};
}

static vxl_status read_colour(const vxl_gltf *gltf, const vxl_json *stated, vxl_file_material *material) {
    const colour_layer layer = layer_of(stated);
    double colour[4] = {1, 1, 1, 1};
    double cutoff = 0.5;
    VXL_TRY(vxl_gltf_numbers(gltf, layer.json, layer.factor, 4, colour));
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "alphaCutoff", 1, &cutoff));
    const char *mode = vxl_gltf_text(stated, "alphaMode");
    material->has_colour = true;
    material->cutoff = (float)vxl_clamp(cutoff, 0, 2);
    material->rules = strcmp(mode, "BLEND") == 0 ? VXL_GLTF_BLEND : VXL_GLTF_OPAQUE;
    if (strcmp(mode, "MASK") == 0 && material->cutoff > 0)
        material->rules = VXL_GLTF_MASK;
    for (int channel = 0; channel < 4; channel++)
        material->colour[channel] = (float)vxl_clamp(colour[channel], 0, 1);
    return vxl_gltf_read_map(gltf, vxl_json_member(layer.json, layer.texture), &material->colour_map);
}

/* A fault in what cannot change a voxel's colour stops nothing: the default stands in. */
static double number_or(const vxl_json *value, double otherwise, double most) {
    const double number = vxl_json_number(value);
    return isnan(number) ? otherwise : vxl_clamp(number, 0, most);
}

static vxl_map map_or_none(const vxl_gltf *gltf, const vxl_json *reference, char channel) {
    vxl_map map = VXL_NO_MAP;
    map.channel = channel;
    return vxl_gltf_read_map(gltf, reference, &map) == VXL_OK && map.image != VXL_ABSENT ? map : VXL_NO_MAP;
}

static void read_metallic_roughness(const vxl_gltf *gltf, const vxl_json *layer,
                                    vxl_file_material *material) {
    const vxl_json *texture = vxl_json_member(layer, "metallicRoughnessTexture");
    material->metallic = (float)number_or(vxl_json_member(layer, "metallicFactor"), 1, 1);
    material->roughness = (float)number_or(vxl_json_member(layer, "roughnessFactor"), 1, 1);
    material->metallic_map = map_or_none(gltf, texture, 'b');
    material->roughness_map = map_or_none(gltf, texture, 'g');
}

vxl_status vxl_gltf_specular_factor(const vxl_gltf *gltf, const vxl_json *layer, float factor[3]) {
    double stated[3] = {1, 1, 1};
    VXL_TRY(vxl_gltf_numbers(gltf, layer, "specularFactor", 3, stated));
    for (int channel = 0; channel < 3; channel++)
        factor[channel] = (float)vxl_clamp(stated[channel], 0, 1);
    return VXL_OK;
}

/* Roughness is 1 less the glossiness, which is a factor times the specular texture's alpha. */
static vxl_status read_specular_glossiness(const vxl_gltf *gltf, const vxl_json *layer,
                                           vxl_file_material *material) {
    const float glossiness = (float)number_or(vxl_json_member(layer, "glossinessFactor"), 1, 1);
    material->roughness_map = map_or_none(gltf, vxl_json_member(layer, "specularGlossinessTexture"), 'm');
    if (material->roughness_map.image == VXL_ABSENT) {
        material->roughness = 1 - glossiness;
    } else {
        material->roughness_map.base = 1;
        material->roughness_map.gain = -glossiness;
    }
    float specular[3];
    VXL_TRY(vxl_gltf_specular_factor(gltf, layer, specular));
    const bool has_texture =
        material->colour_map.image != VXL_ABSENT || material->roughness_map.image != VXL_ABSENT;
    if (!has_texture && (!vxl_is_grey(specular) || vxl_is_nearly_black(material->colour)))
        material->metallic = vxl_mix_specular(specular, material->colour);
    return VXL_OK;
}

static void read_emission(const vxl_gltf *gltf, const vxl_json *stated, vxl_file_material *material) {
    const double most_strength = 1e30;
    const vxl_json *extension = vxl_gltf_extension(stated, "KHR_materials_emissive_strength");
    const double strength = number_or(vxl_json_member(extension, "emissiveStrength"), 1, most_strength);
    const vxl_json *factor = vxl_json_member(stated, "emissiveFactor");
    for (size_t channel = 0; channel < 3; channel++)
        material->emission[channel] = (float)(strength * number_or(vxl_json_element(factor, channel), 0, 1));
    material->emission_map = map_or_none(gltf, vxl_json_member(stated, "emissiveTexture"), 0);
}

static vxl_status add_material(const vxl_gltf *gltf, const vxl_json *stated) {
    vxl_import *import = gltf->import;
    uint32_t number = 0;
    VXL_TRY(vxl_import_material(import, vxl_word_of(vxl_gltf_text(stated, "name")), &number));
    vxl_file_material *material = &import->materials.at[number];
    VXL_TRY(read_colour(gltf, stated, material));
    read_emission(gltf, stated, material);
    const colour_layer layer = layer_of(stated);
    if (layer.is_glossy)
        return read_specular_glossiness(gltf, layer.json, material);
    read_metallic_roughness(gltf, layer.json, material);
    return VXL_OK;
}

vxl_status vxl_gltf_materials(vxl_gltf *gltf) {
    VXL_TRY(vxl_gltf_list_images(gltf));
    for (size_t i = 0; i < vxl_gltf_length(gltf, VXL_GLTF_MATERIALS); i++)
        VXL_TRY(add_material(gltf, &gltf->arrays[VXL_GLTF_MATERIALS]->children[i]));
    return VXL_OK;
}

vxl_status vxl_gltf_use_material(const vxl_gltf *gltf, const vxl_json *index, uint32_t *number) {
    const vxl_json *stated = NULL;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_MATERIALS, index, &stated));
    *number = (uint32_t)vxl_gltf_number_of(gltf, VXL_GLTF_MATERIALS, stated);
    return vxl_gltf_check_extensions(gltf, layer_of(stated).json);
}

vxl_status vxl_gltf_textures(vxl_gltf *gltf) {
    for (size_t i = 0; i < vxl_gltf_length(gltf, VXL_GLTF_MATERIALS); i++) {
        const vxl_file_material *material = &gltf->import->materials.at[i];
        if (!material->is_mapped)
            continue;
        const colour_layer layer = layer_of(&gltf->arrays[VXL_GLTF_MATERIALS]->children[i]);
        VXL_TRY(vxl_gltf_load_map(gltf, vxl_json_member(layer.json, layer.texture), &material->colour_map));
        VXL_TRY(vxl_gltf_offer_map(gltf, &material->roughness_map)); /* the metallic map has the same image */
        VXL_TRY(vxl_gltf_offer_map(gltf, &material->emission_map));
    }
    VXL_TRY(vxl_gltf_mix_specular_maps(gltf));
    return vxl_import_textures(gltf->import);
}
