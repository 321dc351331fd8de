#include "scene/assimp_materials.h"

#include "base/file.h"
#include "base/srgb.h"
#include "scene/image.h"

#include <assimp/GltfMaterial.h>
#include <assimp/material.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *last_component(const char *name) {
    for (const char *separator = NULL; (separator = strpbrk(name, "/\\"));)
        name = separator + 1;
    return name;
}

static const struct aiTexture *find_embedded(const struct aiScene *source, const char *name) {
    if (name[0] == '*') {
        const unsigned long index = strtoul(name + 1, NULL, 10);
        return index < source->mNumTextures ? source->mTextures[index] : NULL;
    }
    const struct aiTexture *same_file_name = NULL;
    for (unsigned i = 0; i < source->mNumTextures; i++) {
        const char *stored = source->mTextures[i]->mFilename.data;
        if (strcmp(stored, name) == 0)
            return source->mTextures[i];
        if (!same_file_name && strcmp(last_component(stored), last_component(name)) == 0)
            same_file_name = source->mTextures[i];
    }
    return same_file_name;
}

static vxl_status load_embedded(vxl_import *import, const struct aiTexture *image, uint32_t *texture) {
    if (image->mHeight == 0)
        return vxl_image_decode(import->context, import->scene, image->pcData, image->mWidth, texture);
    const size_t count = (size_t)image->mWidth * image->mHeight;
    uint8_t(*pixels)[3] = calloc(count, sizeof *pixels);
    if (!pixels)
        return VXL_OUT_OF_MEMORY(import->context);
    for (size_t i = 0; i < count; i++) {
        const struct aiTexel texel = image->pcData[i];
        memcpy(pixels[i], (uint8_t[3]){texel.r, texel.g, texel.b}, sizeof *pixels);
    }
    const vxl_texture_desc desc = {.struct_size = sizeof desc,
                                   .channels = 3,
                                   .width = image->mWidth,
                                   .height = image->mHeight,
                                   .pixels = pixels};
    const vxl_status status = vxl_scene_add_texture(import->context, import->scene, &desc, texture);
    free(pixels);
    return status;
}

/* NULL if memory runs out. */
static char *path_from_model(const char *model, const char *name) {
    const int folder_length = name[0] == '/' ? 0 : (int)vxl_path_folder_length(model);
    char *path = NULL;
    if (asprintf(&path, "%.*s%s", folder_length, model, name) < 0)
        return NULL;
    for (char *slash = path + folder_length; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return path;
}

/* Looks where the name points, then beside the model. */
static vxl_status load_external(vxl_import *import, const char *name, uint32_t *texture) {
    char *stated = path_from_model(import->path, name);
    char *beside = path_from_model(import->path, last_component(name));
    vxl_status status = VXL_OK;
    if (stated && beside) {
        const bool moved = access(stated, F_OK) != 0 && access(beside, F_OK) == 0;
        status = vxl_image_load(import->context, import->scene, moved ? beside : stated, texture);
    } else {
        status = VXL_OUT_OF_MEMORY(import->context);
    }
    free(stated);
    free(beside);
    return status;
}

static vxl_status texture_named(vxl_import *import, const char *name, uint32_t *texture) {
    for (size_t i = 0; i < import->textures.count; i++) {
        if (strcmp(import->textures.at[i].name, name) == 0) {
            *texture = import->textures.at[i].texture;
            return VXL_OK;
        }
    }
    VXL_TRY(VXL_RESERVE(import->context, import->textures, 1));
    const struct aiTexture *embedded = find_embedded(import->source, name);
    *texture = 0;
    const vxl_status status =
        embedded ? load_embedded(import, embedded, texture) : load_external(import, name, texture);
    if (status == VXL_ERROR_FILE || status == VXL_ERROR_DATA)
        vxl_log(import->context, VXL_WARNING, "%s: the material's colour stands in for texture %s: %s",
                import->path, name, import->context->message);
    else if (status != VXL_OK)
        return status;
    char *copy = strdup(name);
    if (!copy)
        return VXL_OUT_OF_MEMORY(import->context);
    import->textures.at[import->textures.count++] = (vxl_named_texture){copy, *texture};
    return VXL_OK;
}

void vxl_import_forget_textures(vxl_import *import) {
    for (size_t i = 0; i < import->textures.count; i++)
        free(import->textures.at[i].name);
    free(import->textures.at);
}

static uint32_t wrap_of(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Mirror)
        return VXL_WRAP_MIRROR;
    return mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal ? VXL_WRAP_CLAMP
                                                                            : VXL_WRAP_REPEAT;
}

static vxl_status read_texture(vxl_import *import, const struct aiMaterial *source, const struct aiMesh *mesh,
                               vxl_import_material *material) {
    const enum aiTextureType type = aiGetMaterialTextureCount(source, aiTextureType_BASE_COLOR)
                                        ? aiTextureType_BASE_COLOR
                                        : aiTextureType_DIFFUSE;
    struct aiString name;
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (aiGetMaterialTexture(source, type, 0, &name, NULL, &uv_set, NULL, NULL, modes, NULL) != AI_SUCCESS)
        return VXL_OK;
    while (name.length > 0 && strchr(" \t", name.data[name.length - 1]))
        name.data[--name.length] = '\0';
    if (name.length == 0)
        return VXL_OK;
    material->uv_set = uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[uv_set] ? uv_set : 0;
    material->wrap[0] = wrap_of(modes[0]);
    material->wrap[1] = wrap_of(modes[1]);
    return mesh->mTextureCoords[material->uv_set] ? texture_named(import, name.data, &material->texture)
                                                  : VXL_OK;
}

/* Where a file has no material Assimp makes one up: unnamed or "DefaultMaterial", white or 0.6 grey. In glTF
 * it is the last. */
static bool is_made_up(const vxl_import *import, unsigned index, bool gltf, const struct aiColor4D *colour) {
    if (gltf)
        return index + 1 == import->source->mNumMaterials;
    struct aiString name = {0};
    aiGetMaterialString(import->source->mMaterials[index], AI_MATKEY_NAME, &name);
    const bool anonymous = name.length == 0 || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0;
    return anonymous && colour->r == colour->g && colour->g == colour->b &&
           (colour->r == 1 || colour->r == 0.6F);
}

vxl_status vxl_import_material_of(vxl_import *import, const struct aiMesh *mesh,
                                  vxl_import_material *material) {
    const struct aiMaterial *source = import->source->mMaterials[mesh->mMaterialIndex];
    struct aiString alpha_mode;
    *material = (vxl_import_material){
        .gltf = aiGetMaterialString(source, AI_MATKEY_GLTF_ALPHAMODE, &alpha_mode) == AI_SUCCESS};

    /* DIFFUSE comes first: glTF's specular-glossiness materials leave BASE_COLOR white. */
    struct aiColor4D colour = {0};
    const bool stated = aiGetMaterialColor(source, AI_MATKEY_COLOR_DIFFUSE, &colour) == AI_SUCCESS ||
                        aiGetMaterialColor(source, AI_MATKEY_BASE_COLOR, &colour) == AI_SUCCESS;
    material->has_colour = stated && !is_made_up(import, mesh->mMaterialIndex, material->gltf, &colour);
    const float channels[3] = {colour.r, colour.g, colour.b};
    for (int c = 0; c < 3; c++)
        material->colour[c] = material->gltf ? channels[c] : (float)vxl_srgb_to_linear(channels[c]);
    return read_texture(import, source, mesh, material);
}
