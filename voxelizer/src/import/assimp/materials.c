/* Assimp's materials, and the images that they name. */
#include "base/file.h"
#include "import/assimp/assimp.h"

#include <srgb.h>

typedef struct material_reader {
    vxl_import *import;
    const struct aiScene *theirs;
    const vxl_assimp_job *job;
    bool is_collada;
    vxl_table embedded; /* by name, and by the file's name without its folders. Their numbers are Assimp's. */
    vxl_table listed;   /* from the numbers of the job's images to the import's */
} material_reader;

static const char *last_component(const char *name) {
    for (const char *separator = NULL; (separator = strpbrk(name, "/\\"));)
        name = separator + 1;
    return name;
}

static vxl_status add_embedded_images(material_reader *reader) {
    for (unsigned i = 0; i < reader->theirs->mNumTextures; i++) {
        const struct aiTexture *texture = reader->theirs->mTextures[i];
        const vxl_image described = {.data = texture->pcData,
                                     .bytes = texture->mWidth,
                                     .is_bgra = texture->mHeight > 0,
                                     .width = texture->mWidth,
                                     .height = texture->mHeight};
        uint32_t image = 0;
        VXL_TRY(vxl_import_embedded_image(reader->import, vxl_word_of(texture->mFilename.data), described,
                                          &image));
    }
    for (unsigned i = 0; i < 2 * reader->theirs->mNumTextures; i++) {
        const uint32_t image = i % reader->theirs->mNumTextures;
        const char *name = reader->theirs->mTextures[image]->mFilename.data;
        name = i == image ? last_component(name) : name; /* the whole names go last, and so win */
        VXL_TRY(vxl_table_set(reader->import->context, &reader->embedded, name, strlen(name), image));
    }
    return VXL_OK;
}

static vxl_status add_file(vxl_import *import, const char *name, uint32_t *image) {
    if (vxl_path_ends_in(import->path, ".blend") && strncmp(name, "//", 2) == 0)
        name += 2; /* Blender's mark for the model's folder */
    return vxl_import_image_file(import, import->path, vxl_word_of(name), image);
}

static vxl_status add_collada_image(vxl_import *import, const vxl_collada_image *theirs, uint32_t *image) {
    const vxl_image embedded = {.data = theirs->data.at, .bytes = theirs->data.count};
    if (embedded.bytes > 0)
        return vxl_import_embedded_image(import, vxl_word_of(theirs->id.at), embedded, image);
    if (!*theirs->uri.at)
        return VXL_OK;
    VXL_TRY(add_file(import, theirs->uri.at, image));
    import->images.at[*image].is_uri = true;
    return VXL_OK;
}

/* `image` stays VXL_ABSENT if the <image> has no file. That is warned of once, and only if a voxel would have
 * shown it. */
static vxl_status use_collada_image(material_reader *reader, size_t number, bool is_shown, uint32_t *image) {
    const uint32_t told = VXL_ABSENT - 1;
    vxl_import *import = reader->import;
    const vxl_collada_image *theirs = &reader->job->images[number];
    const uint32_t known = vxl_table_get(&reader->listed, &number, sizeof number);
    *image = known == told ? VXL_ABSENT : known;
    if (known != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(add_collada_image(import, theirs, image));
    if (*image == VXL_ABSENT && !is_shown)
        return VXL_OK;
    if (*image == VXL_ABSENT)
        VXL_WARN(import,
                 "texture %s is left out: its <image> names no file; export it again with its textures",
                 theirs->id.at);
    return vxl_table_set(import->context, &reader->listed, &number, sizeof number,
                         *image == VXL_ABSENT ? told : *image);
}

static vxl_status image_named(material_reader *reader, const char *name, bool is_shown, uint32_t *image) {
    char *end = NULL;
    const size_t listed = *name == VXL_COLLADA_IMAGE_MARK ? strtoul(name + 1, &end, 10) : SIZE_MAX;
    if (listed < reader->job->image_count && !*end)
        return use_collada_image(reader, listed, is_shown, image);
    const unsigned long number = name[0] == '*' ? strtoul(name + 1, NULL, 10) : VXL_ABSENT;
    *image = number < reader->theirs->mNumTextures ? (uint32_t)number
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

/* Assimp moves, then turns and scales about the image's middle. COLLADA reaches it as its file has it:
 * turned about the middle, scaled from the corner, then moved. */
static void set_transform(vxl_map *map, const struct aiUVTransform *stated, bool from_corner) {
    const double angle = stated->mRotation;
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

static vxl_status read_map(material_reader *reader, const struct aiMaterial *theirs, enum aiTextureType type,
                           bool is_shown, vxl_map *map) {
    struct aiString name;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (vxl_assimp.aiGetMaterialTexture(theirs, type, 0, &name, NULL, &map->uv_set, NULL, NULL, modes,
                                        NULL) != AI_SUCCESS ||
        !name.data[strspn(name.data, " \t")])
        return VXL_OK;
    map->wrap[0] = wrap_of(modes[0]);
    map->wrap[1] = wrap_of(modes[1]);
    const struct aiMaterialProperty *transform = NULL;
    if (vxl_assimp.aiGetMaterialProperty(theirs, _AI_MATKEY_UVTRANSFORM_BASE, type, 0, &transform) ==
            AI_SUCCESS &&
        transform->mDataLength == sizeof(struct aiUVTransform))
        set_transform(map, (const struct aiUVTransform *)transform->mData, reader->is_collada);
    return image_named(reader, name.data, is_shown, &map->image);
}

/* Where a file has no material Assimp makes one up: 0.6 grey, or white and called "DefaultMaterial". */
static bool is_made_up(const char *name, const struct aiColor4D *colour) {
    const bool is_default = strcmp(name, AI_DEFAULT_MATERIAL_NAME) == 0;
    return colour->r == colour->g && colour->g == colour->b &&
           (colour->r == 1 ? is_default : colour->r == 0.6F && (is_default || !*name));
}

/* Assimp gives a transparent colour only in mode RGB_ZERO, where white is clear. Else alpha decides. */
static void apply_collada_opacity_mode(const struct aiMaterial *theirs, vxl_file_material *material) {
    struct aiColor4D unused;
    material->mask.channel = 'm';
    if (material->mask.image == material->colour_map.image ||
        vxl_assimp.aiGetMaterialColor(theirs, AI_MATKEY_COLOR_TRANSPARENT, &unused) != AI_SUCCESS)
        return;
    material->mask.channel = 'l';
    material->mask.base = 1;
    material->mask.gain = -1;
}

static double number_of(const struct aiMaterial *theirs, const char *key, unsigned type, unsigned index,
                        double otherwise) {
    ai_real value = 0;
    return vxl_assimp.aiGetMaterialFloatArray(theirs, key, type, index, &value, NULL) == AI_SUCCESS
               ? value
               : otherwise;
}

/* The roughness of a highlight as wide as a Blinn-Phong one of this exponent. Matte materials' exponents do
 * not count. */
static double roughness_of_highlight(const struct aiMaterial *theirs) {
    int shading = aiShadingMode_Phong;
    vxl_assimp.aiGetMaterialIntegerArray(theirs, AI_MATKEY_SHADING_MODEL, &shading, NULL);
    if (shading != aiShadingMode_Phong && shading != aiShadingMode_Blinn)
        return 1;
    return pow(2 / (vxl_max(number_of(theirs, AI_MATKEY_SHININESS, 0), 0) + 2), 0.25);
}

/* Where a format gives a map and no factor, the map holds as it is. */
static vxl_status read_physical(material_reader *reader, const struct aiMaterial *theirs,
                                vxl_file_material *material) {
    VXL_TRY(read_map(reader, theirs, aiTextureType_METALNESS, false, &material->metallic_map));
    VXL_TRY(read_map(reader, theirs, aiTextureType_DIFFUSE_ROUGHNESS, false, &material->roughness_map));
    VXL_TRY(read_map(reader, theirs, aiTextureType_EMISSIVE, material->is_mapped, &material->emission_map));
    material->metallic_map.channel = material->roughness_map.channel = 'l';
    const double metallic = material->metallic_map.image != VXL_ABSENT;
    const double roughness = material->roughness_map.image != VXL_ABSENT ? 1 : roughness_of_highlight(theirs);
    material->metallic = (float)vxl_clamp(number_of(theirs, AI_MATKEY_METALLIC_FACTOR, metallic), 0, 1);
    material->roughness = (float)vxl_clamp(number_of(theirs, AI_MATKEY_ROUGHNESS_FACTOR, roughness), 0, 1);

    struct aiColor4D colour = {0};
    vxl_assimp.aiGetMaterialColor(theirs, AI_MATKEY_COLOR_EMISSIVE, &colour);
    const double rgb[3] = {colour.r, colour.g, colour.b};
    const bool is_map_alone = material->emission_map.image != VXL_ABSENT && vxl_max_abs(rgb) == 0;
    const double strength = vxl_clamp(number_of(theirs, AI_MATKEY_EMISSIVE_INTENSITY, 1), 0, FLT_MAX);
    for (int channel = 0; channel < 3; channel++)
        material->emission[channel] =
            (float)(strength * (is_map_alone ? 1 : vxl_srgb_to_linear(vxl_clamp(rgb[channel], 0, 1))));
    return VXL_OK;
}

static vxl_status read_material(material_reader *reader, const struct aiMaterial *theirs,
                                vxl_file_material *material) {
    struct aiColor4D colour = {0};
    if ((vxl_assimp.aiGetMaterialColor(theirs, AI_MATKEY_BASE_COLOR, &colour) == AI_SUCCESS ||
         vxl_assimp.aiGetMaterialColor(theirs, AI_MATKEY_COLOR_DIFFUSE, &colour) == AI_SUCCESS) &&
        !is_made_up(vxl_name_of(reader->import->scene, material->name), &colour))
        vxl_set_plain_colour(material, (double[]){colour.r, colour.g, colour.b});
    vxl_set_plain_opacity(material, number_of(theirs, AI_MATKEY_OPACITY, 1));

    const bool is_physical = vxl_assimp.aiGetMaterialTextureCount(theirs, aiTextureType_BASE_COLOR) > 0;
    VXL_TRY(read_map(reader, theirs, is_physical ? aiTextureType_BASE_COLOR : aiTextureType_DIFFUSE,
                     material->is_mapped, &material->colour_map));
    VXL_TRY(read_map(reader, theirs, aiTextureType_OPACITY, material->is_mapped, &material->mask));
    if (reader->is_collada)
        apply_collada_opacity_mode(theirs, material);
    VXL_TRY(read_physical(reader, theirs, material));
    /* Assimp makes up a grey for a COLLADA effect without <diffuse>, which would pale what only glows. */
    const bool glows = material->emission[0] + material->emission[1] + material->emission[2] > 0;
    if (reader->is_collada && glows && is_made_up("", &colour))
        material->has_colour = false;
    return VXL_OK;
}

/* Assimp gives a COLLADA material an opacity only if it has <transparent>. Without that, the alpha of its
 * image is other data. Its texture is then made by glTF's rule for that, and all else by the plain rules. */
static vxl_status load_textures(const material_reader *reader) {
    vxl_file_material *materials = reader->import->materials.at;
    for (unsigned i = 0; reader->is_collada && i < reader->theirs->mNumMaterials; i++) {
        if (isnan(number_of(reader->theirs->mMaterials[i], AI_MATKEY_OPACITY, NAN)) &&
            materials[i].mask.image == VXL_ABSENT)
            materials[i].rules = VXL_GLTF_OPAQUE;
    }
    VXL_TRY(vxl_import_textures(reader->import));
    for (unsigned i = 0; i < reader->theirs->mNumMaterials; i++)
        materials[i].rules = VXL_PLAIN_RULES;
    return VXL_OK;
}

static vxl_status read_materials(material_reader *reader) {
    vxl_import *import = reader->import;
    const struct aiScene *theirs = reader->theirs;
    VXL_TRY(add_embedded_images(reader));
    for (unsigned i = 0; i < theirs->mNumMaterials; i++) {
        struct aiString name = {0};
        vxl_assimp.aiGetMaterialString(theirs->mMaterials[i], AI_MATKEY_NAME, &name);
        VXL_TRY(vxl_import_material(import, vxl_word_of(name.data), &(uint32_t){0}));
    }
    for (unsigned i = 0; i < theirs->mNumMeshes; i++)
        import->materials.at[theirs->mMeshes[i]->mMaterialIndex].is_mapped |=
            vxl_assimp_uvs(theirs->mMeshes[i]) != NULL;
    for (unsigned i = 0; i < theirs->mNumMaterials; i++)
        VXL_TRY(read_material(reader, theirs->mMaterials[i], &import->materials.at[i]));
    return load_textures(reader);
}

vxl_status vxl_assimp_materials(vxl_import *import, const vxl_assimp_result *result) {
    material_reader reader = {import, result->scene, result->job, result->is_collada};
    const vxl_status status = read_materials(&reader);
    vxl_table_free(&reader.embedded);
    vxl_table_free(&reader.listed);
    return status;
}
