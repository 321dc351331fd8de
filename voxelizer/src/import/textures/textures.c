/* The textures that an import's materials need: found, planned, then decoded side by side. */
#include "base/parallel.h"
#include "import/textures/decode.h"
#include "scene/texture.h"

#include <stdlib.h>
#include <string.h>

typedef struct texture_job {
    vxl_recipe recipe;
    vxl_status statuses[2];
    char messages[2][256];
} texture_job;

typedef struct texture_plan {
    vxl_import *import;
    VXL_LIST(texture_job) jobs; /* one for each of the scene's textures */
    vxl_table recipes, paths, lost_names;
    bool is_stale; /* an image that it counts on has turned out broken */
} texture_plan;

/* An image of no use is a warning; any other failure stands. The context's message has the cause. */
static vxl_status give_up_on(texture_plan *plan, vxl_image *image, vxl_status status) {
    vxl_context *context = plan->import->context;
    const char *name = vxl_name_of(plan->import->scene, image->name);
    if (status != VXL_ERROR_FILE && status != VXL_ERROR_DATA)
        return VXL_FAIL(context, status, "texture %s: %s", name, context->message);
    image->state = VXL_IMAGE_LOST;
    if (vxl_table_get(&plan->lost_names, name, strlen(name)) != VXL_ABSENT)
        return VXL_OK;
    vxl_log(context, VXL_LOG_WARNING, "%s: texture %s is left out: %s", plan->import->path, name,
            context->message);
    return vxl_table_set(context, &plan->lost_names, name, strlen(name), 0);
}

static vxl_status find_file(texture_plan *plan, vxl_image *image) {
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
                                                    : "name its folder with --texture-dir");
    const uint32_t earlier = vxl_table_get(&plan->paths, image->path, strlen(image->path));
    if (earlier != VXL_ABSENT)
        image->same_as = earlier;
    return vxl_table_set(import->context, &plan->paths, image->path, strlen(image->path), image->same_as);
}

/* The image that stands for the map's, or VXL_ABSENT if there is none to use. */
static vxl_status usable_image(texture_plan *plan, const vxl_map *map, uint32_t *usable) {
    *usable = VXL_ABSENT;
    if (map->image == VXL_ABSENT)
        return VXL_OK;
    vxl_image *image = &plan->import->images.at[map->image];
    if (image->state == VXL_IMAGE_UNSEEN) {
        image->state = VXL_IMAGE_READY;
        vxl_status status = image->named_by ? find_file(plan, image) : VXL_OK;
        if (status == VXL_OK && image->same_as == map->image)
            status = vxl_image_measure(plan->import, image);
        if (status != VXL_OK)
            VXL_TRY(give_up_on(plan, image, status));
    }
    if (plan->import->images.at[image->same_as].state == VXL_IMAGE_READY)
        *usable = image->same_as;
    return VXL_OK;
}

static vxl_status request(texture_plan *plan, const vxl_recipe *recipe, uint32_t *number) {
    vxl_context *context = plan->import->context;
    vxl_scene *scene = plan->import->scene;
    *number = vxl_table_get(&plan->recipes, recipe, sizeof *recipe);
    if (*number != VXL_ABSENT || (recipe->images[0] == VXL_ABSENT && recipe->images[1] == VXL_ABSENT))
        return VXL_OK;
    vxl_texture texture = {.alpha = recipe->alpha, .alpha_is_a_guess = recipe->alpha_is_a_guess};
    for (int which = 1; which >= 0; which--) {
        if (recipe->images[which] == VXL_ABSENT)
            continue;
        const vxl_image *image = &plan->import->images.at[recipe->images[which]];
        texture.name = image->name;
        texture.width = (uint32_t)vxl_max_size(texture.width, image->width);
        texture.height = (uint32_t)vxl_max_size(texture.height, image->height);
    }
    VXL_TRY(VXL_RESERVE(context, scene->textures, 1));
    VXL_TRY(VXL_RESERVE(context, plan->jobs, 1));
    *number = (uint32_t)scene->textures.count;
    scene->textures.at[scene->textures.count++] = texture;
    plan->jobs.at[plan->jobs.count++] = (texture_job){*recipe};
    return vxl_table_set(context, &plan->recipes, recipe, sizeof *recipe, *number);
}

static bool lie_alike(const vxl_map *a, const vxl_map *b) {
    bool alike = a->uv_set == b->uv_set && a->wrap[0] == b->wrap[0] && a->wrap[1] == b->wrap[1];
    for (int i = 0; i < 6; i++)
        alike &= a->transform[i / 3][i % 3] == b->transform[i / 3][i % 3];
    return alike;
}

/* A wide image and a tall one would make a texture far larger than either. */
static bool merge_well(const vxl_import *import, const vxl_recipe *recipe) {
    const vxl_image *a = &import->images.at[recipe->images[0]];
    const vxl_image *b = &import->images.at[recipe->images[1]];
    const size_t merged = vxl_max_size(a->width, b->width) * vxl_max_size(a->height, b->height);
    return merged <= 4 * ((size_t)a->width * a->height + (size_t)b->width * b->height);
}

static void apply_gltf_alpha(const vxl_source_material *material, vxl_recipe *recipe) {
    const bool cuts = material->rules == VXL_GLTF_MASK && !material->has_vertex_alpha;
    recipe->alpha = material->rules == VXL_GLTF_OPAQUE ? VXL_ALPHA_OPAQUE
                    : cuts                             ? VXL_ALPHA_CUT_OUT
                                                       : VXL_ALPHA_BLEND;
    const double least = 255.0 * material->cutoff / vxl_max(material->colour[3], 1e-30);
    recipe->least_alpha = cuts ? (uint32_t)vxl_clamp(ceil(least - 1e-4), 1, 256) : 0;
    recipe->alpha_is_a_guess = false;
}

/* A mask that lies like the colour texture becomes its alpha, so that its mipmaps leave out what is cut away.
 */
static vxl_status plan_material(texture_plan *plan, vxl_source_material *material) {
    vxl_recipe colour = {.base = {material->paint.base, material->mask.base},
                         .gain = {material->paint.gain, material->mask.gain},
                         .mask_channel = (uint32_t)material->mask.channel,
                         .alpha = VXL_ALPHA_CUT_OUT,
                         .least_alpha = VXL_HALF_ALPHA};
    VXL_TRY(usable_image(plan, &material->paint, &colour.images[0]));
    VXL_TRY(usable_image(plan, &material->mask, &colour.images[1]));
    colour.alpha_is_a_guess = colour.images[1] == VXL_ABSENT;
    /* Exporters name the colour image again for its alpha, even where it has none. */
    if (colour.images[0] == colour.images[1] && !colour.mask_channel)
        colour.mask_channel = 'm';
    if (material->rules != VXL_PLAIN_RULES)
        apply_gltf_alpha(material, &colour);

    material->mask_texture = VXL_ABSENT;
    if (colour.images[1] != VXL_ABSENT &&
        (colour.images[0] == VXL_ABSENT || !lie_alike(&material->paint, &material->mask) ||
         !merge_well(plan->import, &colour))) {
        vxl_recipe mask = colour;
        mask.images[0] = colour.images[1] = VXL_ABSENT;
        colour.alpha_is_a_guess = true;
        VXL_TRY(request(plan, &mask, &material->mask_texture));
    }
    return request(plan, &colour, &material->texture);
}

static void make_texture(void *argument, size_t index) {
    const texture_plan *plan = argument;
    vxl_scene *scene = plan->import->scene;
    texture_job *job = &plan->jobs.at[index];
    vxl_texture *texture = &scene->textures.at[index];
    uint32_t *texels = scene->texels.at + texture->first_texel[0];
    if (job->recipe.images[0] == VXL_ABSENT)
        memset(texels, 0xFF, (size_t)texture->width * texture->height * sizeof *texels);
    for (int which = 0; which < 2; which++) {
        if (job->recipe.images[which] == VXL_ABSENT)
            continue;
        vxl_context own = {0};
        job->statuses[which] =
            vxl_image_paint(plan->import, &own, &plan->import->images.at[job->recipe.images[which]],
                            &job->recipe, which, texture, texels);
        memcpy(job->messages[which], own.message, sizeof job->messages[which] - 1);
        if (job->statuses[which] != VXL_OK)
            return;
    }
    vxl_texture_finish(texture, scene->texels.at, job->recipe.least_alpha);
}

static vxl_status review_jobs(texture_plan *plan) {
    for (size_t i = 0; i < 2 * plan->jobs.count; i++) {
        const texture_job *job = &plan->jobs.at[i / 2];
        if (job->statuses[i % 2] == VXL_OK)
            continue;
        plan->is_stale = true;
        vxl_set_message(plan->import->context, "%s", job->messages[i % 2]);
        VXL_TRY(give_up_on(plan, &plan->import->images.at[job->recipe.images[i % 2]], job->statuses[i % 2]));
    }
    return VXL_OK;
}

static vxl_status plan_and_decode(texture_plan *plan) {
    vxl_import *import = plan->import;
    vxl_scene *scene = import->scene;
    plan->is_stale = false;
    plan->jobs.count = scene->textures.count = scene->texels.count = 0;
    vxl_table_free(&plan->recipes);
    for (size_t i = 0; i < import->materials.count; i++) {
        if (import->materials.at[i].is_mapped)
            VXL_TRY(plan_material(plan, &import->materials.at[i]));
    }
    uint64_t end = 0;
    for (size_t i = 0; i < scene->textures.count; i++)
        end = vxl_texture_lay_out(&scene->textures.at[i], end);
    VXL_TRY(vxl_scene_reserve_textures(import->context, scene, 0, end));
    scene->texels.count = end;
    VXL_TRY(vxl_parallel(import->context, (vxl_progress_range){VXL_STAGE_LOAD, 0.5, 0.8}, plan->jobs.count,
                         make_texture, plan));
    return review_jobs(plan);
}

static vxl_status list_materials(vxl_import *import) {
    vxl_scene *scene = import->scene;
    VXL_TRY(VXL_RESERVE(import->context, scene->materials, import->materials.count));
    for (size_t i = 0; i < import->materials.count; i++) {
        const vxl_source_material *source = &import->materials.at[i];
        vxl_material *material = &scene->materials.at[scene->materials.count++];
        *material = (vxl_material){source->name, source->texture};
        for (int channel = 0; channel < 4; channel++)
            material->colour[channel] = source->has_colour || source->texture != VXL_ABSENT || channel == 3
                                            ? source->colour[channel]
                                            : VXL_LIGHT_GREY;
    }
    return VXL_OK;
}

vxl_status vxl_import_textures(vxl_import *import) {
    texture_plan plan = {.import = import, .is_stale = true};
    vxl_status status = VXL_OK;
    while (status == VXL_OK && plan.is_stale)
        status = plan_and_decode(&plan);
    free(plan.jobs.at);
    vxl_table_free(&plan.recipes);
    vxl_table_free(&plan.paths);
    vxl_table_free(&plan.lost_names);
    return status == VXL_OK ? list_materials(import) : status;
}
