/* Base colours, their textures and their alpha modes. */
#include "import/gltf/gltf.h"

#include <stdio.h>
#include <string.h>

enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

/* The import's images get the document's numbers. One with damaged data is found undecodable if it is used.
 */
static vxl_status add_image(vxl_gltf *gltf, const json_t *image, size_t number) {
    vxl_import *import = gltf->import;
    const char *uri = vxl_gltf_text(image, "uri");
    const bool is_file = *uri && strncmp(uri, "data:", 5) != 0;
    vxl_gltf_bytes bytes = {0};
    if (!is_file) {
        const vxl_status status = *uri ? vxl_gltf_data_uri(gltf, uri, &bytes)
                                       : vxl_gltf_view(gltf, json_object_get(image, "bufferView"), &bytes);
        if (status != VXL_OK && status != VXL_ERROR_DATA)
            return status;
    }
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "images[%zu]", number);
    const char *name = is_file ? uri : *vxl_gltf_text(image, "name") ? vxl_gltf_text(image, "name") : unnamed;
    uint32_t added = 0;
    VXL_TRY(vxl_import_embedded_image(import, name,
                                      (vxl_image){.is_uri = true,
                                                  .data = bytes.data ? bytes.data : "",
                                                  .bytes = bytes.data ? bytes.count : 0},
                                      &added));
    if (is_file && !(import->images.at[added].named_by = strdup(import->path)))
        return VXL_OUT_OF_MEMORY(import->context);
    return VXL_OK;
}

/* A texture that only an extension gives an image, such as WebP, is then named as undecodable. */
static const json_t *source_of(const json_t *texture) {
    const json_t *source = json_object_get(texture, "source");
    json_t *extensions = json_object_get(texture, "extensions");
    for (void *entry = json_object_iter(extensions); entry && !source;
         entry = json_object_iter_next(extensions, entry))
        source = json_object_get(json_object_iter_value(entry), "source");
    return source;
}

static vxl_status read_transform(const vxl_gltf *gltf, const json_t *stated, vxl_map *map) {
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    double angle = 0;
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "offset", 2, offset));
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "scale", 2, scale));
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "rotation", 1, &angle));
    const double turn[2][2] = {{cos(angle), sin(angle)}, {-sin(angle), cos(angle)}};
    for (int axis = 0; axis < 2; axis++) { /* Assimp hands over 1 - v */
        map->transform[axis][0] = turn[axis][0] * scale[0];
        map->transform[axis][1] = -turn[axis][1] * scale[1];
        map->transform[axis][2] = turn[axis][1] * scale[1] + offset[axis];
    }
    return VXL_OK;
}

static vxl_status read_map(const vxl_gltf *gltf, const json_t *reference, vxl_map *map) {
    json_t *texture = NULL;
    json_t *image = NULL;
    json_t *sampler = NULL;
    VXL_TRY(vxl_gltf_item(gltf, "textures", json_object_get(reference, "index"), &texture));
    if (!source_of(texture))
        return VXL_OK;
    VXL_TRY(vxl_gltf_item(gltf, "images", source_of(texture), &image));
    map->image = (uint32_t)json_integer_value(source_of(texture));
    if (json_object_get(texture, "sampler"))
        VXL_TRY(vxl_gltf_item(gltf, "samplers", json_object_get(texture, "sampler"), &sampler));
    for (int axis = 0; axis < 2; axis++) {
        const json_int_t mode = json_integer_value(json_object_get(sampler, axis == 0 ? "wrapS" : "wrapT"));
        map->wrap[axis] = mode == CLAMP_TO_EDGE     ? VXL_WRAP_CLAMP
                          : mode == MIRRORED_REPEAT ? VXL_WRAP_MIRROR
                                                    : VXL_WRAP_REPEAT;
    }
    const json_t *transform = vxl_gltf_extension(reference, "KHR_texture_transform");
    size_t set = 0;
    VXL_TRY(vxl_gltf_count(gltf, reference, "texCoord", &set));
    VXL_TRY(vxl_gltf_count(gltf, transform, "texCoord", &set));
    map->uv_set = (uint32_t)set;
    return read_transform(gltf, transform, map);
}

static vxl_status add_material(const vxl_gltf *gltf, const json_t *stated) {
    vxl_import *import = gltf->import;
    const json_t *glossy = vxl_gltf_extension(stated, "KHR_materials_pbrSpecularGlossiness");
    const json_t *layer = glossy ? glossy : json_object_get(stated, "pbrMetallicRoughness");
    double colour[4] = {1, 1, 1, 1};
    double cutoff = 0.5;
    VXL_TRY(vxl_gltf_numbers(gltf, layer, glossy ? "diffuseFactor" : "baseColorFactor", 4, colour));
    VXL_TRY(vxl_gltf_numbers(gltf, stated, "alphaCutoff", 1, &cutoff));
    VXL_TRY(
        vxl_import_material(import, vxl_gltf_text(stated, "name"), strlen(vxl_gltf_text(stated, "name"))));

    vxl_source_material *material = &import->materials.at[import->materials.count - 1];
    const char *mode = vxl_gltf_text(stated, "alphaMode");
    material->has_colour = true;
    material->cutoff = (float)vxl_clamp(cutoff, 0, 2);
    material->rules = strcmp(mode, "BLEND") == 0 ? VXL_GLTF_BLEND : VXL_GLTF_OPAQUE;
    if (strcmp(mode, "MASK") == 0 && material->cutoff > 0)
        material->rules = VXL_GLTF_MASK;
    for (int channel = 0; channel < 4; channel++)
        material->colour[channel] = (float)vxl_clamp(colour[channel], 0, 1);
    const json_t *texture = json_object_get(layer, glossy ? "diffuseTexture" : "baseColorTexture");
    return texture ? read_map(gltf, texture, &material->paint) : VXL_OK;
}

vxl_status vxl_gltf_materials(vxl_gltf *gltf) {
    const json_t *images = json_object_get(gltf->root, "images");
    const json_t *materials = json_object_get(gltf->root, "materials");
    for (size_t i = 0; i < json_array_size(images); i++)
        VXL_TRY(add_image(gltf, json_array_get(images, i), i));
    for (size_t i = 0; i < json_array_size(materials); i++)
        VXL_TRY(add_material(gltf, json_array_get(materials, i)));
    return VXL_OK;
}
