/* Textures, their samplers and transforms, and their images. */
#include "import/gltf/gltf.h"

#include <stdio.h>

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

vxl_status vxl_gltf_list_images(vxl_gltf *gltf) {
    for (size_t i = 0; i < vxl_gltf_length(gltf, VXL_GLTF_IMAGES); i++)
        VXL_TRY(list_image(gltf->import, &gltf->arrays[VXL_GLTF_IMAGES]->children[i], i));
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

static void read_wrapping(const vxl_json *sampler, vxl_map *map) {
    for (int axis = 0; axis < 2; axis++) {
        const int64_t mode = vxl_json_natural(vxl_json_member(sampler, axis == 0 ? "wrapS" : "wrapT"));
        map->wrap[axis] = mode == CLAMP_TO_EDGE     ? VXL_WRAP_CLAMP
                          : mode == MIRRORED_REPEAT ? VXL_WRAP_MIRROR
                                                    : VXL_WRAP_REPEAT;
    }
}

vxl_status vxl_gltf_read_map(const vxl_gltf *gltf, const vxl_json *reference, vxl_map *map) {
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
    read_wrapping(sampler, map);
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

vxl_status vxl_gltf_offer_map(vxl_gltf *gltf, const vxl_map *map) {
    const vxl_json *image = vxl_json_element(gltf->arrays[VXL_GLTF_IMAGES], map->image);
    const vxl_json *view = vxl_gltf_peek(gltf, VXL_GLTF_VIEWS, image, "bufferView");
    if (gltf->import->for_voxels_only || vxl_json_member(image, "uri") || !vxl_gltf_has_buffer(gltf, view))
        return VXL_OK;
    const vxl_status status = load_image(gltf, map->image);
    return status == VXL_ERROR_DATA ? VXL_OK : status;
}
