/* The words hold a series of items, each a 64-bit length and then that many bytes, padded to whole words. */
#include "import/textures/textures.h"

enum { LENGTH_WORDS = sizeof(uint64_t) / sizeof(uint32_t) };

static size_t words_for(uint64_t bytes) {
    return (bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

static vxl_status put(const vxl_import *import, const void *data, uint64_t bytes) {
    vxl_scene *scene = import->scene;
    const size_t count = LENGTH_WORDS + words_for(bytes);
    VXL_TRY(VXL_RESERVE(import->context, scene->texels, count));
    uint32_t *words = scene->texels.at + scene->texels.count;
    words[count - 1] = 0;
    memcpy(words, &bytes, sizeof bytes);
    if (bytes > 0)
        memcpy(words + LENGTH_WORDS, data, bytes);
    scene->texels.count += count;
    return VXL_OK;
}

static vxl_status put_text(const vxl_import *import, const char *text) {
    return put(import, text, text ? strlen(text) + 1 : 0);
}

static vxl_status put_image(const vxl_import *import, const vxl_image *image) {
    const bool is_used = image->state == VXL_IMAGE_READY && !image->named_by;
    const uint64_t bytes = image->is_bgra ? (uint64_t)image->width * image->height * 4 : image->bytes;
    VXL_TRY(put(import, image, sizeof *image));
    VXL_TRY(put_text(import, image->named_by));
    VXL_TRY(put_text(import, image->path));
    return put(import, image->data, is_used ? bytes : 0);
}

vxl_status vxl_leave_textures_pending(const vxl_texture_plan *plan) {
    const vxl_import *import = plan->import;
    VXL_TRY(put(import, plan->recipes.at, plan->recipes.count * sizeof *plan->recipes.at));
    VXL_TRY(put(import, import->materials.at, import->materials.count * sizeof *import->materials.at));
    for (size_t i = 0; i < import->images.count; i++)
        VXL_TRY(put_image(import, &import->images.at[i]));
    return VXL_OK;
}

static vxl_word take(const uint32_t **next) {
    const vxl_word taken = {(const char *)(*next + LENGTH_WORDS), VXL_UNALIGNED(uint64_t, *next)};
    *next += LENGTH_WORDS + words_for(taken.length);
    return taken;
}

static vxl_status take_text(vxl_context *context, const uint32_t **next, char **text) {
    const vxl_word taken = take(next);
    *text = taken.length > 0 ? vxl_strdup(taken.start) : NULL;
    return taken.length > 0 && !*text ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}

static vxl_status take_image(vxl_texture_plan *plan, const uint32_t **next) {
    vxl_import *import = plan->import;
    VXL_TRY(VXL_RESERVE(import->context, import->images, 1));
    vxl_image *image = memcpy(&import->images.at[import->images.count++], take(next).start, sizeof *image);
    image->named_by = image->path = NULL;
    VXL_TRY(take_text(import->context, next, &image->named_by));
    VXL_TRY(take_text(import->context, next, &image->path));
    image->data = take(next).start;
    return image->path ? vxl_table_set(import->context, &plan->paths, image->path, strlen(image->path),
                                       image->same_as)
                       : VXL_OK;
}

vxl_status vxl_take_pending_textures(vxl_texture_plan *plan) {
    vxl_import *import = plan->import;
    vxl_scene *scene = import->scene;
    VXL_TRY(vxl_scene_own_arrays(import->context, scene));
    const uint32_t *next = plan->words = scene->texels.at;
    const uint32_t *end = next + scene->texels.count;
    memset(&scene->texels, 0, sizeof scene->texels);

    const vxl_word recipes = take(&next);
    VXL_TRY(VXL_APPEND(import->context, plan->recipes, recipes.start, recipes.length / sizeof(vxl_recipe)));
    const vxl_word materials = take(&next);
    import->materials.count = 0;
    VXL_TRY(VXL_APPEND(import->context, import->materials, materials.start,
                       materials.length / sizeof(vxl_file_material)));
    vxl_import_forget_images(import);
    while (next < end)
        VXL_TRY(take_image(plan, &next));
    return VXL_OK;
}
