#include "import/images/images.h"
#include "import/textures/udim.h"

void vxl_texture_plan_free(vxl_texture_plan *plan) {
    VXL_FREE_ALL(plan->recipes.at, plan->words);
    vxl_table_free(&plan->numbers);
    vxl_table_free(&plan->paths);
    vxl_table_free(&plan->lost_names);
}

vxl_status vxl_give_up_on_image(vxl_texture_plan *plan, uint32_t image, vxl_status status) {
    vxl_context *context = plan->import->context;
    const char *name = vxl_name_of(plan->import->scene, plan->import->images.at[image].name);
    if (status != VXL_ERROR_FILE && status != VXL_ERROR_DATA)
        return VXL_FAIL(context, status, "texture %s: %s", name, context->message);
    plan->import->images.at[image].state = VXL_IMAGE_LOST;
    if (vxl_table_get(&plan->lost_names, name, strlen(name)) != VXL_ABSENT)
        return VXL_OK;
    VXL_WARN(plan->import, "texture %s is left out: %s", name, context->message);
    return vxl_table_set(context, &plan->lost_names, name, strlen(name), 0);
}

/* A file's key is its path. An embedded image's is its number, which is the same in every reading, and has a
 * zero byte that no path has. */
static vxl_word key_of(const vxl_image *image, const uint64_t *number) {
    return image->path ? vxl_word_of(image->path) : (vxl_word){(const char *)number, sizeof *number};
}

vxl_status vxl_remember_broken_image(const vxl_import *import, uint32_t image, vxl_table *broken) {
    const uint64_t number = image;
    const vxl_word key = key_of(&import->images.at[image], &number);
    return vxl_table_set(import->context, broken, key.start, key.length, 0);
}

static bool is_known_broken(const vxl_import *import, uint64_t image) {
    const vxl_word key = key_of(&import->images.at[image], &image);
    return import->broken_images && vxl_table_get(import->broken_images, key.start, key.length) != VXL_ABSENT;
}

static vxl_status find_file(vxl_texture_plan *plan, vxl_image *image) {
    vxl_import *import = plan->import;
    const vxl_reference reference = {vxl_name_of(import->scene, image->name), image->is_uri, image->named_by};
    vxl_location found;
    VXL_TRY(vxl_import_locate(import, &reference, &found));
    image->path = found.path;
    if (!image->path && found.is_outside)
        return VXL_FAIL(import->context, VXL_ERROR_FILE, "it " VXL_IS_OUTSIDE);
    if (!image->path)
        return VXL_FAIL(import->context, VXL_ERROR_FILE, "it was not found; put it beside the model, or %s",
                        import->allowed.texture_dir ? "directly in the texture folder"
                                                    : "name its folder with " VXL_NAME("textureDir"));
    const uint32_t earlier = vxl_table_get(&plan->paths, image->path, strlen(image->path));
    if (earlier != VXL_ABSENT)
        image->same_as = earlier;
    return vxl_table_set(import->context, &plan->paths, image->path, strlen(image->path), image->same_as);
}

vxl_status vxl_image_open(const vxl_import *import, vxl_context *context, const vxl_image *image,
                          vxl_input *file) {
    *file = vxl_input_from_memory("", image->data, image->bytes);
    return image->path ? vxl_import_open(import, context, image->path, file) : VXL_OK;
}

static vxl_status measure(const vxl_import *import, vxl_image *image) {
    vxl_input file;
    uint32_t size[2] = {0};
    VXL_TRY(vxl_image_open(import, import->context, image, &file));
    const vxl_status status = vxl_measure_image(import->context, &file, size);
    vxl_input_close(&file);
    image->width = size[0];
    image->height = size[1];
    return status;
}

static vxl_status look_at(vxl_texture_plan *plan, uint32_t number, bool may_be_missing) {
    vxl_import *import = plan->import;
    vxl_image *image = &import->images.at[number];
    image->state = VXL_IMAGE_READY;
    if (!may_be_missing && vxl_udim_naming_of(import, number) == VXL_UDIM_PATTERN) {
        image->width = image->height = 1;
        return VXL_OK;
    }
    vxl_status status = image->named_by ? find_file(plan, image) : VXL_OK;
    if (status == VXL_OK ? is_known_broken(import, number) : status == VXL_ERROR_FILE && may_be_missing) {
        image->state = VXL_IMAGE_LOST;
        return VXL_OK;
    }
    if (status == VXL_OK && image->same_as == number && !image->is_bgra)
        status = measure(import, image);
    return status == VXL_OK ? VXL_OK : vxl_give_up_on_image(plan, number, status);
}

vxl_status vxl_usable_image(vxl_texture_plan *plan, uint32_t image, bool may_be_missing, uint32_t *usable) {
    const vxl_image *images = plan->import->images.at;
    *usable = VXL_ABSENT;
    if (image == VXL_ABSENT)
        return VXL_OK;
    if (images[image].state == VXL_IMAGE_UNSEEN)
        VXL_TRY(look_at(plan, image, may_be_missing));
    if (images[images[image].same_as].state == VXL_IMAGE_READY)
        *usable = images[image].same_as;
    return VXL_OK;
}

vxl_status vxl_request_texture(vxl_texture_plan *plan, const vxl_recipe *recipe, uint32_t *texture) {
    vxl_context *context = plan->import->context;
    vxl_scene *scene = plan->import->scene;
    *texture = vxl_table_get(&plan->numbers, recipe, sizeof *recipe);
    if (*texture != VXL_ABSENT || (recipe->images[0] == VXL_ABSENT && recipe->images[1] == VXL_ABSENT))
        return VXL_OK;
    vxl_texture made = {.alpha = recipe->alpha,
                        .alpha_is_a_guess = (uint16_t)recipe->alpha_is_a_guess,
                        .holds_values = vxl_is_recipe_for_values(recipe)};
    for (int which = 1; which >= 0; which--) {
        if (recipe->images[which] == VXL_ABSENT)
            continue;
        const vxl_image *image = &plan->import->images.at[recipe->images[which]];
        made.name = image->name;
        made.width = (uint32_t)vxl_max_size(made.width, image->width);
        made.height = (uint32_t)vxl_max_size(made.height, image->height);
    }
    *texture = (uint32_t)scene->textures.count;
    VXL_TRY(VXL_PUSH(context, plan->recipes, *recipe));
    VXL_TRY(VXL_PUSH(context, scene->textures, made));
    return vxl_table_set(context, &plan->numbers, recipe, sizeof *recipe, *texture);
}
