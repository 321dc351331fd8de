/* The words hold a series of items, each a 64-bit length and then that many bytes, padded to whole words. */
#include "import/textures/textures.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH_WORDS = sizeof(uint64_t) / sizeof(uint32_t) };

static size_t words_for(uint64_t bytes) {
    return (bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

/* `*room` is where the caller then writes the item. */
static vxl_status add_item(const vxl_import *import, uint64_t bytes, void **room) {
    vxl_scene *scene = import->scene;
    const size_t count = LENGTH_WORDS + words_for(bytes);
    VXL_TRY(VXL_RESERVE(import->context, scene->texels, count));
    uint32_t *words = scene->texels.at + scene->texels.count;
    words[count - 1] = 0;
    *room = vxl_mempcpy(words, &bytes, sizeof bytes);
    scene->texels.count += count;
    return VXL_OK;
}

static vxl_status put(const vxl_import *import, const void *data, uint64_t bytes) {
    void *room = NULL;
    VXL_TRY(add_item(import, bytes, &room));
    if (bytes > 0)
        memcpy(room, data, bytes);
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
    void *room = NULL;
    VXL_TRY(add_item(import, import->materials.count * sizeof(float[3]), &room));
    for (size_t i = 0; i < import->materials.count; i++) {
        static const float grey[3] = {VXL_LIGHT_GREY, VXL_LIGHT_GREY, VXL_LIGHT_GREY};
        const vxl_file_material *material = &import->materials.at[i];
        room = vxl_mempcpy(room, material->has_colour ? material->colour : grey, sizeof grey);
    }
    for (size_t i = 0; i < import->images.count; i++)
        VXL_TRY(put_image(import, &import->images.at[i]));
    return VXL_OK;
}

typedef struct item {
    const void *data;
    uint64_t bytes;
} item;

static item take(const uint32_t **next) {
    item taken = {*next + LENGTH_WORDS};
    memcpy(&taken.bytes, *next, sizeof taken.bytes);
    *next += LENGTH_WORDS + words_for(taken.bytes);
    return taken;
}

static vxl_status take_text(vxl_context *context, const uint32_t **next, char **text) {
    const item taken = take(next);
    *text = taken.bytes > 0 ? vxl_strdup(taken.data) : NULL;
    return taken.bytes > 0 && !*text ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}

static vxl_status take_image(vxl_texture_plan *plan, const uint32_t **next) {
    vxl_import *import = plan->import;
    VXL_TRY(VXL_RESERVE(import->context, import->images, 1));
    vxl_image *image = memcpy(&import->images.at[import->images.count++], take(next).data, sizeof *image);
    image->named_by = image->path = NULL;
    VXL_TRY(take_text(import->context, next, &image->named_by));
    VXL_TRY(take_text(import->context, next, &image->path));
    image->data = take(next).data;
    return image->path ? vxl_table_set(import->context, &plan->paths, image->path, strlen(image->path),
                                       image->same_as)
                       : VXL_OK;
}

vxl_status vxl_take_pending_textures(vxl_import *import, vxl_pending_textures *pending) {
    vxl_scene *scene = import->scene;
    *pending = (vxl_pending_textures){{import}};
    VXL_TRY(vxl_scene_own_arrays(import->context, scene));
    const uint32_t *next = pending->words = scene->texels.at;
    const uint32_t *end = next + scene->texels.count;
    memset(&scene->texels, 0, sizeof scene->texels);

    const item recipes = take(&next);
    VXL_TRY(
        VXL_APPEND(import->context, pending->plan.recipes, recipes.data, recipes.bytes / sizeof(vxl_recipe)));
    pending->plain_colours = take(&next).data;
    vxl_import_forget_images(import);
    while (next < end)
        VXL_TRY(take_image(&pending->plan, &next));
    return VXL_OK;
}

void vxl_pending_textures_free(vxl_pending_textures *pending) {
    vxl_texture_plan_free(&pending->plan);
    free(pending->words);
    *pending = (vxl_pending_textures){0};
}
