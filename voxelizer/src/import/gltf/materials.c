/* Materials: base colour, alpha mode, transmission, metallic, roughness and emission, and their textures. */
#include "import/gltf/gltf.h"

#include <stdio.h>

#define TRANSMISSION "KHR_materials_transmission"

enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

static vxl_status list_image(vxl_import *import, const vxl_json *image, size_t number) {
    const char *uri = vxl_gltf_text(image, "uri");
    const bool is_file = *uri && !vxl_starts_with(uri, "data:");
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "images[%zu]", number);
    const char *name = is_file ? uri : *vxl_gltf_text(image, "name") ? vxl_gltf_text(image, "name") : unnamed;
    uint32_t added = 0;
    VXL_TRY(vxl_import_embedded_image(import, vxl_word_of(name), (vxl_image){.is_uri = true, .data = ""},
                                      &added));
    if (is_file && !(import->images.at[added].named_by = vxl_strdup(import->path)))
        return VXL_OUT_OF_MEMORY(import->context);
    return VXL_OK;
}

/* A texture's image: its PNG or JPEG, which every build decodes, or else its WebP or DDS. */
static const vxl_json *decodable_source(const vxl_json *texture) {
    const vxl_json *holders[] = {texture, vxl_gltf_extension(texture, "EXT_texture_webp"),
                                 vxl_gltf_extension(texture, "MSFT_texture_dds")};
    const vxl_json *source = NULL;
    for (size_t i = 0; i < VXL_COUNT_OF(holders) && !source; i++)
        source = vxl_json_member(holders[i], "source");
    return source;
}

/* The texture's image, even one that only an unknown extension gives, so that a warning can name it. */
static const vxl_json *source_of(const vxl_json *texture) {
    const vxl_json *source = decodable_source(texture);
    const vxl_json *extensions = vxl_json_member(texture, "extensions");
    const size_t count = vxl_min_size(vxl_json_member_count(extensions), VXL_GLTF_MAX_EXTENSIONS);
    for (size_t i = 0; i < count && !source; i++)
        source = vxl_json_member(&extensions->children[i], "source");
    return source;
}

static vxl_status read_transform(const vxl_gltf *gltf, const vxl_json *stated, vxl_map *map) {
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    double angle = 0;
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "offset", 2, offset));
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "scale", 2, scale));
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "rotation", 1, &angle));
    const double turn[2][2] = {{cos(angle), sin(angle)}, {-sin(angle), cos(angle)}};
    for (int axis = 0; axis < 2; axis++) { /* from a reader's UVs, which have 1 - v */
        map->transform[axis][0] = turn[axis][0] * scale[0];
        map->transform[axis][1] = -turn[axis][1] * scale[1];
        map->transform[axis][2] = turn[axis][1] * scale[1] + offset[axis];
    }
    return VXL_OK;
}

/* Reads a material's reference to a texture. The map stays as it is if that is NULL, or has no image. */
static vxl_status read_map(const vxl_gltf *gltf, const vxl_json *reference, vxl_map *map) {
    const vxl_json *texture = NULL;
    const vxl_json *image = NULL;
    const vxl_json *sampler = NULL;
    if (reference)
        VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_TEXTURES, vxl_json_member(reference, "index"), &texture));
    if (!source_of(texture))
        return VXL_OK;
    VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_IMAGES, source_of(texture), &image));
    if (vxl_json_member(texture, "sampler"))
        VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_SAMPLERS, vxl_json_member(texture, "sampler"), &sampler));
    const vxl_json *transform = vxl_gltf_extension(reference, "KHR_texture_transform");
    size_t set = 0;
    VXL_TRY(vxl_gltf_count(gltf, reference, "texCoord", &set));
    VXL_TRY(vxl_gltf_count(gltf, transform, "texCoord", &set));
    VXL_TRY(read_transform(gltf, transform, map));
    for (int axis = 0; axis < 2; axis++) {
        const int64_t mode = vxl_json_natural(vxl_json_member(sampler, axis == 0 ? "wrapS" : "wrapT"));
        map->wrap[axis] = mode == CLAMP_TO_EDGE     ? VXL_WRAP_CLAMP
                          : mode == MIRRORED_REPEAT ? VXL_WRAP_MIRROR
                                                    : VXL_WRAP_REPEAT;
    }
    map->uv_set = (uint32_t)set;
    map->image = (uint32_t)vxl_gltf_number_of(gltf, VXL_GLTF_IMAGES, image);
    return VXL_OK;
}

/* Whether it has no required extension that we lack, other than for the image in another format. */
static bool has_only_other_formats(const vxl_gltf *gltf, const vxl_json *texture) {
    const vxl_json *extensions = vxl_json_member(texture, "extensions");
    bool holds = vxl_json_member_count(extensions) <= VXL_GLTF_MAX_EXTENSIONS;
    for (size_t i = 0; holds && i < vxl_json_member_count(extensions); i++)
        holds = vxl_json_member(&extensions->children[i], "source") ||
                !vxl_gltf_is_unknown(gltf, extensions->children[i].key);
    return holds;
}

static vxl_status check_texture(const vxl_gltf *gltf, const vxl_json *texture) {
    const vxl_json *sampler = NULL;
    if (vxl_json_member(texture, "sampler"))
        VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_SAMPLERS, vxl_json_member(texture, "sampler"), &sampler));
    if (decodable_source(texture))
        return has_only_other_formats(gltf, texture) ? VXL_OK : vxl_gltf_check_extensions(gltf, texture);
    if (vxl_gltf_extension(texture, VXL_GLTF_KTX2) && vxl_gltf_is_unknown(gltf, VXL_GLTF_KTX2))
        return VXL_GLTF_FAIL(
            gltf,
            "its colours are in KTX2 textures (%s) with no PNG or JPEG beside them, which is "
            "not supported; convert it with `gltf-transform ktxdecompress IN OUT`, which "
            "needs npm's @gltf-transform/cli and Khronos's KTX-Software",
            VXL_GLTF_KTX2);
    return vxl_gltf_check_extensions(gltf, texture);
}

static vxl_status load_image(vxl_gltf *gltf, uint32_t number) {
    const vxl_json *stated = &gltf->arrays[VXL_GLTF_IMAGES]->children[number];
    vxl_image *image = &gltf->import->images.at[number];
    if (image->named_by)
        return VXL_OK;
    const vxl_json *view = NULL;
    vxl_gltf_bytes bytes = {""}; /* without data, it gets a warning as undecodable */
    if (*vxl_gltf_text(stated, "uri")) {
        const vxl_status status = vxl_gltf_data_uri(gltf, VXL_GLTF_IMAGES, stated, &bytes);
        if (status != VXL_OK)
            return status == VXL_ERROR_DATA ? VXL_OK : status;
    } else if (vxl_json_member(stated, "bufferView")) {
        VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_VIEWS, vxl_json_member(stated, "bufferView"), &view));
        VXL_TRY(vxl_gltf_view(gltf, view, &bytes));
    }
    image->data = bytes.data;
    image->bytes = bytes.count;
    return VXL_OK;
}

vxl_status vxl_gltf_load_map(vxl_gltf *gltf, const vxl_json *reference, const vxl_map *map) {
    const vxl_json *texture = NULL;
    if (!reference)
        return VXL_OK;
    VXL_TRY(vxl_gltf_check_extensions(gltf, reference));
    VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_TEXTURES, vxl_json_member(reference, "index"), &texture));
    VXL_TRY(check_texture(gltf, texture));
    if (map->image == VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_gltf_check_extensions(gltf, &gltf->arrays[VXL_GLTF_IMAGES]->children[map->image]));
    return load_image(gltf, map->image);
}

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
    return read_map(gltf, vxl_json_member(layer.json, layer.texture), &material->colour_map);
}

/* Beyond the base colour, a fault in a material stops nothing: the default stands in. */
static double number_or(const vxl_json *value, double otherwise, double most) {
    const double number = vxl_json_number(value);
    return isnan(number) ? otherwise : vxl_clamp(number, 0, most);
}

static vxl_map map_or_none(const vxl_gltf *gltf, const vxl_json *reference, char channel) {
    vxl_map map = VXL_NO_MAP;
    map.channel = channel;
    return read_map(gltf, reference, &map) == VXL_OK && map.image != VXL_ABSENT ? map : VXL_NO_MAP;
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
    return vxl_gltf_mix_specular_factor(gltf, layer, material);
}

/* A material's reference to the texture of any map but the colour's, or NULL. */
static const vxl_json *reference_for(const vxl_json *stated, vxl_slot slot) {
    if (slot == VXL_SLOT_MASK_UV)
        return vxl_json_member(vxl_gltf_extension(stated, TRANSMISSION), "transmissionTexture");
    if (slot == VXL_SLOT_EMISSION_UV)
        return vxl_json_member(stated, "emissiveTexture");
    const colour_layer layer = layer_of(stated);
    return vxl_json_member(layer.json,
                           layer.is_glossy ? "specularGlossinessTexture" : "metallicRoughnessTexture");
}

/* Reads the emission's or the transmission's map, and returns false if the material refers to a texture that
 * has no image. The factor must then not hold for the whole surface. */
static bool read_optional_map(const vxl_gltf *gltf, const vxl_json *stated, vxl_slot slot, char channel,
                              vxl_file_material *material) {
    const vxl_json *reference = reference_for(stated, slot);
    vxl_map *map = vxl_map_in(material, slot);
    *map = map_or_none(gltf, reference, channel);
    return !reference || map->image != VXL_ABSENT;
}

static void read_transmission(const vxl_gltf *gltf, const vxl_json *stated, vxl_file_material *material) {
    const vxl_json *factor = vxl_json_member(vxl_gltf_extension(stated, TRANSMISSION), "transmissionFactor");
    const float transmission = (float)number_or(factor, 0, 1);
    if (transmission > 0 && read_optional_map(gltf, stated, VXL_SLOT_MASK_UV, 'r', material))
        material->transmission = transmission;
}

static void read_emission(const vxl_gltf *gltf, const vxl_json *stated, vxl_file_material *material) {
    const double most_strength = 1e30;
    material->has_exact_emission = true;
    if (!read_optional_map(gltf, stated, VXL_SLOT_EMISSION_UV, 0, material))
        return;
    const vxl_json *extension = vxl_gltf_extension(stated, "KHR_materials_emissive_strength");
    const double strength = number_or(vxl_json_member(extension, "emissiveStrength"), 1, most_strength);
    const vxl_json *factor = vxl_json_member(stated, "emissiveFactor");
    for (size_t channel = 0; channel < 3; channel++)
        material->emission[channel] = (float)(strength * number_or(vxl_json_element(factor, channel), 0, 1));
}

static vxl_status add_material(const vxl_gltf *gltf, const vxl_json *stated) {
    vxl_import *import = gltf->import;
    uint32_t number = 0;
    VXL_TRY(vxl_import_material(import, vxl_word_of(vxl_gltf_text(stated, "name")), &number));
    vxl_file_material *material = &import->materials.at[number];
    VXL_TRY(read_colour(gltf, stated, material));
    read_transmission(gltf, stated, material);
    read_emission(gltf, stated, material);
    const colour_layer layer = layer_of(stated);
    if (layer.is_glossy)
        return read_specular_glossiness(gltf, layer.json, material);
    const vxl_json *texture = reference_for(stated, VXL_SLOT_METALLIC_UV);
    material->metallic = (float)number_or(vxl_json_member(layer.json, "metallicFactor"), 1, 1);
    material->roughness = (float)number_or(vxl_json_member(layer.json, "roughnessFactor"), 1, 1);
    material->metallic_map = map_or_none(gltf, texture, 'b');
    material->roughness_map = map_or_none(gltf, texture, 'g');
    return VXL_OK;
}

vxl_status vxl_gltf_materials(vxl_gltf *gltf) {
    for (size_t i = 0; i < vxl_gltf_length(gltf, VXL_GLTF_IMAGES); i++)
        VXL_TRY(list_image(gltf->import, &gltf->arrays[VXL_GLTF_IMAGES]->children[i], i));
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

/* A fault in any map but the colour's only loses its image, with a warning. */
static vxl_status load_optional_map(vxl_gltf *gltf, const vxl_json *reference, const vxl_map *map) {
    vxl_image *image = &gltf->import->images.at[map->image];
    if (image->state == VXL_IMAGE_LOST)
        return VXL_OK;
    const vxl_status status = vxl_gltf_load_map(gltf, reference, map);
    if (status != VXL_ERROR_DATA && status != VXL_ERROR_FILE)
        return status;
    image->state = VXL_IMAGE_LOST;
    VXL_WARN(gltf->import, "texture %s is left out: %s", vxl_name_of(gltf->import->scene, image->name),
             gltf->context->message);
    return VXL_OK;
}

static vxl_status load_maps(vxl_gltf *gltf, const vxl_json *stated, const vxl_file_material *material) {
    const colour_layer layer = layer_of(stated);
    VXL_TRY(vxl_gltf_load_map(gltf, vxl_json_member(layer.json, layer.texture), &material->colour_map));
    VXL_EACH_MAP_SLOT (slot) {
        if (slot != VXL_SLOT_UV && vxl_wants_map(gltf->import, material, slot))
            VXL_TRY(load_optional_map(gltf, reference_for(stated, slot), vxl_map_in(material, slot)));
    }
    return VXL_OK;
}

vxl_status vxl_gltf_textures(vxl_gltf *gltf) {
    for (size_t i = 0; i < vxl_gltf_length(gltf, VXL_GLTF_MATERIALS); i++) {
        const vxl_file_material *material = &gltf->import->materials.at[i];
        if (material->is_mapped)
            VXL_TRY(load_maps(gltf, &gltf->arrays[VXL_GLTF_MATERIALS]->children[i], material));
    }
    VXL_TRY(vxl_gltf_mix_specular_maps(gltf));
    return vxl_import_textures(gltf->import);
}
