/* Textures, and their images, which are files or the content of a Video object. */
#include "import/fbx/fbx.h"
#include "scene/animation.h"

enum { MAX_TEXTURE_DEPTH = 64 };
/* A texture's `number` is the place among the objects of the texture whose image it shows, or this. */
static const uint32_t no_image = VXL_ABSENT - 1;

static vxl_word without_folders(vxl_word path) {
    size_t length = 0;
    while (length < path.length && !strchr("/\\", path.start[path.length - length - 1]))
        length++;
    return (vxl_word){path.start + path.length - length, length};
}

/* The relative name, which holds on any machine, if there is one. */
static vxl_word file_name_of(const vxl_fbx *fbx, const vxl_fbx_object *object) {
    static const char *const fields[] = {"RelativeFilename", "FileName", "Filename"};
    for (size_t i = 0; object && i < VXL_COUNT_OF(fields); i++) {
        const vxl_word name = vxl_fbx_field(&fbx->document, object->record, fields[i]).text;
        if (without_folders(name).length > 0)
            return name;
    }
    return VXL_FBX_NO_NAME;
}

/* The OSL and Arnold maps of 3ds Max have the name in a property. */
static vxl_word image_name_of(const vxl_fbx *fbx, const vxl_fbx_object *texture) {
    static const char ending[] = "|filename";
    vxl_word found = file_name_of(fbx, texture);
    if (found.length == 0)
        found = file_name_of(fbx, vxl_fbx_first_linked(texture->sources, VXL_FBX_VIDEO));
    const vxl_fbx_record *list = vxl_fbx_property_list(texture->record);
    for (const vxl_fbx_record *record = NULL; found.length == 0 && (record = vxl_fbx_next(list, record));) {
        vxl_word name;
        vxl_fbx_values values = vxl_fbx_split_property(&fbx->document, record, &name);
        if (name.length > strlen(ending) &&
            vxl_word_is((vxl_word){name.start + name.length - strlen(ending), strlen(ending)}, ending))
            found = vxl_fbx_take(&values).text;
    }
    return found;
}

static bool has_content(const vxl_fbx *fbx, const vxl_fbx_object *video) {
    return video && vxl_fbx_field(&fbx->document, video->record, "Content").text.length > 0;
}

static bool has_texture(const vxl_fbx_object *object) {
    return vxl_fbx_first_linked(object->sources, VXL_FBX_TEXTURE) ||
           vxl_fbx_first_linked(object->sources, VXL_FBX_LAYERED_TEXTURE);
}

/* Only one of the videos that name a file has its content. */
static vxl_status index_object(vxl_fbx *fbx, const vxl_fbx_object *object) {
    if (object->class == VXL_FBX_VIDEO && has_content(fbx, object))
        return vxl_fbx_index_set(fbx->context, &fbx->videos, 0, file_name_of(fbx, object),
                                 vxl_fbx_place_of(fbx, object));
    if (object->class != VXL_FBX_TEXTURE)
        return VXL_OK;
    const vxl_word set = vxl_fbx_string(&fbx->objects, object, "UVSet");
    if (set.length == 0 || vxl_fbx_is(set, "default") ||
        vxl_fbx_index_get(&fbx->uv_sets, 0, set) != VXL_ABSENT)
        return VXL_OK;
    return vxl_fbx_index_set(fbx->context, &fbx->uv_sets, 0, set, (uint32_t)fbx->uv_sets.count + 1);
}

vxl_status vxl_fbx_find_textures(vxl_fbx *fbx) {
    for (vxl_fbx_object *object = fbx->objects.all.at; object != VXL_END(fbx->objects.all); object++) {
        VXL_TRY(index_object(fbx, object));
        if ((object->class != VXL_FBX_MODEL && object->class != VXL_FBX_MATERIAL) || !has_texture(object))
            continue;
        object->is_textured = true;
        for (size_t i = 0; object->class == VXL_FBX_MATERIAL && i < object->targets.count; i++)
            object->targets.at[i].other->is_textured = true;
    }
    for (const vxl_fbx_use *use = fbx->uses.at; use != VXL_END(fbx->uses); use++)
        fbx->geometries.at[use->geometry].is_textured |= fbx->nodes.at[use->node].model->is_textured;
    return VXL_OK;
}

/* The content may be in several values, which in text are base64. `data` has room for all
 * of them. Bad base64 gives no bytes, and so an image that cannot be decoded. */
static size_t join_content(vxl_fbx_values values, char *data) {
    size_t bytes = 0;
    for (size_t pending = 0; values.at != values.end;) {
        const vxl_word part = vxl_fbx_take(&values).text;
        if (values.document->is_binary) {
            memcpy(data + bytes, part.start, part.length);
            bytes += part.length;
            continue;
        }
        *(char *)vxl_mempcpy(data + bytes + pending, part.start, part.length) = '\0';
        pending += part.length;
        if (pending % 4 != 0 && values.at != values.end)
            continue;
        if (!vxl_decode_base64(data + bytes, true, &pending))
            return 0;
        bytes += pending;
        pending = 0;
    }
    return bytes;
}

static vxl_status embed_image(vxl_fbx *fbx, vxl_fbx_object *video, vxl_word name) {
    const vxl_fbx_values values = vxl_fbx_values_of(&fbx->document, vxl_fbx_child(video->record, "Content"));
    vxl_fbx_values rest = values;
    const vxl_word first = vxl_fbx_take(&rest).text;
    vxl_image image = {.data = first.start, .bytes = first.length};
    if (!fbx->document.is_binary || rest.at != rest.end) {
        const size_t room = (size_t)(values.end - values.at) + 1; /* malloc() may fail for 0 bytes */
        VXL_TRY(VXL_RESERVE(fbx->context, fbx->images, 1));
        char *data = fbx->images.at[fbx->images.count++] = malloc(room);
        if (!data)
            return VXL_OUT_OF_MEMORY(fbx->context);
        image = (vxl_image){.data = data, .bytes = join_content(values, data)};
    }
    return vxl_import_embedded_image(fbx->import, vxl_up_to_zero(name), image, &video->number);
}

/* The video object that holds the texture's image, or NULL. */
static vxl_fbx_object *video_of(const vxl_fbx *fbx, const vxl_fbx_object *texture) {
    vxl_fbx_object *video = vxl_fbx_first_linked(texture->sources, VXL_FBX_VIDEO);
    if (has_content(fbx, video))
        return video;
    const vxl_word names[] = {file_name_of(fbx, video), image_name_of(fbx, texture)};
    for (int i = 0; i < 2; i++) {
        const uint32_t place =
            names[i].length > 0 ? vxl_fbx_index_get(&fbx->videos, 0, names[i]) : VXL_ABSENT;
        if (place != VXL_ABSENT)
            return &fbx->objects.all.at[place];
    }
    return NULL;
}

static vxl_status resolve(vxl_fbx *fbx, vxl_fbx_object *texture, int depth);

/* Among layers or a shader's inputs, the first with an image is taken. A layer that multiplies the others,
 * such as a light map, is taken only if there is no other. */
static vxl_status choose_input(vxl_fbx *fbx, vxl_fbx_object *texture, const vxl_fbx_array *blend_modes,
                               int depth) {
    enum { MODULATE = 2, MODULATE_TWICE = 3 };
    uint32_t chosen = no_image;
    bool chosen_multiplies = true;
    uint32_t images = 0;
    for (uint32_t i = 0, layer = 0; i < texture->sources.count; i++) {
        vxl_fbx_object *source = texture->sources.at[i].other;
        if (!vxl_fbx_is_texture(source))
            continue;
        VXL_TRY(resolve(fbx, source, depth + 1));
        const int32_t mode = layer < blend_modes->count ? blend_modes->integers[layer] : 0;
        const bool multiplies = mode == MODULATE || mode == MODULATE_TWICE;
        layer++;
        if (source->number != no_image && (images++ == 0 || (chosen_multiplies && !multiplies))) {
            chosen = source->number;
            chosen_multiplies = multiplies;
        }
    }
    texture->number = chosen;
    if (images > 1)
        VXL_TRY(VXL_WARN_ONCE(
            fbx->import, "texture '%.*s' mixes several images, and only '%.*s' is used; bake them into one",
            VXL_SHOWN(texture->name), VXL_SHOWN(fbx->objects.all.at[chosen].name)));
    return VXL_OK;
}

/* Sets the texture's `number`. While that is under way the texture has no image, which ends any loop. */
static vxl_status resolve(vxl_fbx *fbx, vxl_fbx_object *texture, int depth) {
    if (texture->number != VXL_ABSENT)
        return VXL_OK;
    if (depth > MAX_TEXTURE_DEPTH)
        return VXL_FAIL(fbx->context, VXL_ERROR_LIMIT, "its textures nest more than 64 deep");
    const bool has_image = image_name_of(fbx, texture).length > 0 || video_of(fbx, texture);
    texture->number = has_image ? vxl_fbx_place_of(fbx, texture) : no_image;
    if (has_image)
        return VXL_OK;
    vxl_fbx_array blend_modes = {vxl_fbx_child(texture->record, "BlendModes"), VXL_FBX_INTEGERS};
    vxl_status status = vxl_fbx_read_array(&fbx->document, &blend_modes);
    if (status == VXL_OK)
        status = choose_input(fbx, texture, &blend_modes, depth);
    free(blend_modes.data);
    return status;
}

/* UVs are placed as a node's points are. Older exporters have the translation and the scaling in fields. */
static void set_transform(const vxl_fbx *fbx, const vxl_fbx_object *texture, vxl_map *map) {
    static const struct {
        vxl_fbx_vector vector;
        const char *property, *field;
    } names[] = {{VXL_FBX_TRANSLATION, "Translation", "ModelUVTranslation"},
                 {VXL_FBX_SCALING, "Scaling", "ModelUVScaling"},
                 {VXL_FBX_ROTATION, "Rotation", ""},
                 {VXL_FBX_ROTATION_PIVOT, "TextureRotationPivot", ""},
                 {VXL_FBX_SCALING_PIVOT, "TextureScalingPivot", ""}};
    vxl_fbx_transform transform = {.of[VXL_FBX_SCALING] = {1, 1, 1}};
    for (size_t i = 0; i < VXL_COUNT_OF(names); i++) {
        double *vector = transform.of[names[i].vector];
        vxl_fbx_numbers(vxl_fbx_property(&fbx->objects, texture, names[i].property), vector, 3);
        vxl_fbx_numbers(vxl_fbx_values_of(&fbx->document, vxl_fbx_child(texture->record, names[i].field)),
                        vector, 2);
        vxl_fbx_numbers(vxl_fbx_own_property(&fbx->objects, texture, names[i].property), vector, 3);
    }
    const vxl_trs parts = vxl_fbx_trs(&transform);
    const vxl_affine placed = vxl_affine_of(&parts);
    const bool swaps = vxl_fbx_number(&fbx->objects, texture, "UVSwap", 0) != 0;
    const int columns[3] = {swaps, !swaps, 3};
    for (int i = 0; i < 3; i++) {
        map->transform[0][i] = placed.rows[0][columns[i]];
        map->transform[1][i] = (i == 2) - placed.rows[1][columns[i]];
    }
}

vxl_status vxl_fbx_read_map(vxl_fbx *fbx, vxl_fbx_object *texture, vxl_map *map) {
    if (!texture)
        return VXL_OK;
    VXL_TRY(resolve(fbx, texture, 1));
    if (texture->number == no_image)
        return VXL_NOTE_ONCE(fbx->import, "texture '%.*s' has no image, so it is left out; bake it into one",
                             VXL_SHOWN(texture->name));
    const vxl_fbx_object *shown = &fbx->objects.all.at[texture->number];
    const uint32_t uv_set =
        vxl_fbx_index_get(&fbx->uv_sets, 0, vxl_fbx_string(&fbx->objects, shown, "UVSet"));
    map->uv_set = uv_set == VXL_ABSENT ? 0 : uv_set;
    for (int axis = 0; axis < 2; axis++) {
        const double mode = vxl_fbx_number(&fbx->objects, shown, axis == 0 ? "WrapModeU" : "WrapModeV", 0);
        map->wrap[axis] = mode == 1 ? VXL_WRAP_CLAMP : VXL_WRAP_REPEAT;
    }
    set_transform(fbx, shown, map);
    const vxl_word name = image_name_of(fbx, shown);
    vxl_fbx_object *video = video_of(fbx, shown);
    if (!video)
        return vxl_import_image_file(fbx->import, fbx->import->path, name, &map->image);
    if (video->number == VXL_ABSENT)
        VXL_TRY(embed_image(fbx, video, name.length > 0 ? name : shown->name));
    map->image = video->number;
    return VXL_OK;
}
