/* Assimp's materials, and the images that they name. */
#include "base/file.h"
#include "import/assimp/assimp.h"

#include <assimp/material.h>
#include <stdlib.h>

typedef struct material_reader {
    vxl_import *import;
    const struct aiScene *source;
    vxl_dialect dialect;
    vxl_table embedded; /* by name, and by the file's name without its folders. Their numbers are Assimp's. */
} material_reader;

static const char *last_component(const char *name) {
    for (const char *separator = NULL; (separator = strpbrk(name, "/\\"));)
        name = separator + 1;
    return name;
}

static vxl_status add_embedded_images(material_reader *reader) {
    for (unsigned i = 0; i < reader->source->mNumTextures; i++) {
        const struct aiTexture *texture = reader->source->mTextures[i];
        const vxl_image described = {.data = texture->pcData,
                                     .bytes = texture->mWidth,
                                     .is_bgra = texture->mHeight > 0,
                                     .width = texture->mWidth,
                                     .height = texture->mHeight};
        uint32_t image = 0;
        VXL_TRY(vxl_import_embedded_image(reader->import, texture->mFilename.data, described, &image));
    }
    for (unsigned i = 0; i < 2 * reader->source->mNumTextures; i++) {
        const uint32_t image = i % reader->source->mNumTextures;
        const char *name = reader->source->mTextures[image]->mFilename.data;
        name = i == image ? last_component(name) : name; /* the whole names go last, and so win */
        VXL_TRY(vxl_table_set(reader->import->context, &reader->embedded, name, strlen(name), image));
    }
    return VXL_OK;
}

static vxl_status add_file(vxl_import *import, const char *name, uint32_t *image) {
    if (vxl_path_ends_in(import->path, ".blend") && strncmp(name, "//", 2) == 0)
        name += 2; /* Blender's mark for the model's folder */
    return vxl_import_image_file(import, import->path, name, strlen(name), image);
}

static vxl_status image_named(const material_reader *reader, const char *name, uint32_t *image) {
    const unsigned long number = name[0] == '*' ? strtoul(name + 1, NULL, 10) : VXL_ABSENT;
    *image = number < reader->source->mNumTextures ? (uint32_t)number
                                                   : vxl_table_get(&reader->embedded, name, strlen(name));
    if (*image == VXL_ABSENT)
        *image = vxl_table_get(&reader->embedded, last_component(name), strlen(last_component(name)));
    return *image != VXL_ABSENT ? VXL_OK : add_file(reader->import, name, image);
}

static uint32_t wrap_of(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Mirror)
        return VXL_WRAP_MIRROR;
    return mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal ? VXL_WRAP_CLAMP
                                                                            : VXL_WRAP_REPEAT;
}

/* Assimp moves, then turns and scales about the image's middle. FBX and COLLADA reach it as their files have
 * them: turned about the middle, scaled from the corner, then moved; and FBX's angle is in degrees. */
static void set_transform(vxl_map *map, const struct aiUVTransform *stated, vxl_dialect dialect) {
    const bool from_corner = dialect == VXL_FBX || dialect == VXL_COLLADA;
    const double angle = stated->mRotation * (dialect == VXL_FBX ? M_PI / 180 : 1);
    const double turn[2][2] = {{cos(angle), -sin(angle)}, {sin(angle), cos(angle)}};
    const double scale[2] = {stated->mScaling.x, stated->mScaling.y};
    const double move[2] = {stated->mTranslation.x, stated->mTranslation.y};
    for (int axis = 0; axis < 2; axis++) {
        double *row = map->transform[axis];
        row[0] = scale[axis] * turn[axis][0];
        row[1] = scale[axis] * turn[axis][1];
        row[2] = from_corner ? (scale[axis] - row[0] - row[1]) / 2 + move[axis]
                             : row[0] * (move[0] - 0.5) + row[1] * (move[1] - 0.5) + 0.5;
    }
    for (int column = 0; column < 3; column++)
        map->transform[1][column] = (column == 2) - map->transform[1][column];
}

static vxl_status read_map(const material_reader *reader, const struct aiMaterial *source,
                           enum aiTextureType type, vxl_map *map) {
    struct aiString name;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (aiGetMaterialTexture(source, type, 0, &name, NULL, &map->uv_set, NULL, NULL, modes, NULL) !=
            AI_SUCCESS ||
        !name.data[strspn(name.data, " \t")])
        return VXL_OK;
    map->wrap[0] = wrap_of(modes[0]);
    map->wrap[1] = wrap_of(modes[1]);
    const struct aiMaterialProperty *transform = NULL;
    if (aiGetMaterialProperty(source, _AI_MATKEY_UVTRANSFORM_BASE, type, 0, &transform) == AI_SUCCESS &&
        transform->mDataLength == sizeof(struct aiUVTransform))
        set_transform(map, (const struct aiUVTransform *)transform->mData, reader->dialect);
    return image_named(reader, name.data, &map->image);
}

/* Where a file has no material Assimp makes one up: 0.6 grey, or white and called "DefaultMaterial". */
static bool is_made_up(const char *name, const struct aiColor4D *colour) {
    const bool is_default = strcmp(name, AI_DEFAULT_MATERIAL_NAME) == 0;
    return colour->r == colour->g && colour->g == colour->b &&
           (colour->r == 1 ? is_default : colour->r == 0.6F && (is_default || !*name));
}

/* Assimp gives a transparent colour only in the mode RGB_ZERO, where white is clear. Otherwise alpha decides.
 */
static void apply_collada_opacity_mode(const struct aiMaterial *source, vxl_source_material *material) {
    struct aiColor4D unused;
    material->mask.channel = 'm';
    if (material->mask.image == material->paint.image ||
        aiGetMaterialColor(source, AI_MATKEY_COLOR_TRANSPARENT, &unused) != AI_SUCCESS)
        return;
    material->mask.channel = 'l';
    material->mask.base = 1;
    material->mask.gain = -1;
}

static vxl_status read_material(const material_reader *reader, const struct aiMaterial *source) {
    vxl_import *import = reader->import;
    struct aiString name = {0};
    aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    VXL_TRY(vxl_import_material(import, name.data, strlen(name.data)));
    vxl_source_material *material = &import->materials.at[import->materials.count - 1];

    struct aiColor4D colour = {0};
    if ((aiGetMaterialColor(source, AI_MATKEY_BASE_COLOR, &colour) == AI_SUCCESS ||
         aiGetMaterialColor(source, AI_MATKEY_COLOR_DIFFUSE, &colour) == AI_SUCCESS) &&
        !is_made_up(name.data, &colour))
        vxl_set_plain_colour(material, (double[]){colour.r, colour.g, colour.b});
    ai_real opacity = 1;
    aiGetMaterialFloatArray(source, AI_MATKEY_OPACITY, &opacity, NULL);
    vxl_set_plain_opacity(material, opacity);

    const bool is_physical = aiGetMaterialTextureCount(source, aiTextureType_BASE_COLOR) > 0;
    VXL_TRY(read_map(reader, source, is_physical ? aiTextureType_BASE_COLOR : aiTextureType_DIFFUSE,
                     &material->paint));
    VXL_TRY(read_map(reader, source, aiTextureType_OPACITY, &material->mask));
    if (reader->dialect == VXL_COLLADA)
        apply_collada_opacity_mode(source, material);
    return VXL_OK;
}

vxl_status vxl_assimp_materials(vxl_import *import, const struct aiScene *source, vxl_dialect dialect) {
    material_reader reader = {import, source, dialect};
    vxl_status status = add_embedded_images(&reader);
    for (unsigned i = 0; i < source->mNumMaterials && status == VXL_OK; i++)
        status = read_material(&reader, source->mMaterials[i]);
    vxl_table_free(&reader.embedded);
    return status;
}
