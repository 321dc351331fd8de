#include "import/load.h"

#include "import/readers.h"
#include "import/textures/udim.h"
#include "scene/animation.h"
#include "scene/assembly.h"
#include "scene/axes.h"
#include "scene/selection/selection.h"

/* One attempt to read the model. Its parts point to each other, so it must not move. */
typedef struct reading {
    vxl_import import;
    vxl_texture_plan pending;
} reading;

struct vxl_loading {
    vxl_context *context;
    vxl_load_request request;
    vxl_load_options options;
    vxl_input file;
    reading *latest;
    vxl_table broken_images;
    size_t *posed_models; /* for one model of an assembly: counts those that have the animation */
};

/* A model of an assembly that lacks the animation keeps its saved pose. */
static vxl_status animate(const vxl_import *import, const vxl_load_options *options, size_t *posed_models) {
    const vxl_animation *animation = NULL;
    const vxl_status status =
        vxl_find_animation(import->context, import->scene, options->animation, &animation);
    const bool has_choice = !*options->animation && import->scene->animations.count > 1;
    if (status != VXL_OK && posed_models && !has_choice) {
        if (import->scene->animations.count > 0)
            VXL_NOTE(import, "%s, so it keeps its saved pose", import->context->message);
        return VXL_OK;
    }
    VXL_TRY(status);
    if (posed_models)
        ++*posed_models;
    if (options->time > animation->seconds * (1 + 1e-6))
        VXL_NOTE(import, "animation '%s' ends at %.6g s, so this is its last frame",
                 vxl_name_of(import->scene, animation->name), animation->seconds);
    return vxl_scene_pose(import->context, import->scene, animation, options->time);
}

static void note_guessed_cut_outs(const vxl_import *import) {
    const vxl_scene *scene = import->scene;
    size_t count = 0;
    uint32_t first_name = 0;
    for (size_t i = 0; i < scene->textures.count; i++) {
        if (scene->textures.at[i].alpha_is_a_guess && count++ == 0)
            first_name = scene->textures.at[i].name;
    }
    if (count > 0)
        VXL_NOTE(
            import,
            "the alpha of texture %s%s cuts surface away; if it holds other data, use " VXL_NAME("opaque"),
            vxl_name_of(scene, first_name), count > 1 ? " and others" : "");
}

/* The option is often meant only for the models of an assembly that state no unit. */
static void warn_of_replaced_unit(const vxl_import *import, double metres_per_unit) {
    const double scale = import->scene->conversion.scale;
    const double stated = import->scene->origin.metres_per_unit * (scale != 0 ? scale : 1);
    if (stated > 0 && fabs(stated / metres_per_unit - 1) > 1e-6)
        VXL_WARN(import,
                 "it states a unit of %.6g m, but " VXL_NAME(
                     "units") " replaces that of every model; to give "
                              "one model a unit, bake it with that unit first",
                 stated);
}

/* The options apply to the finished scene, so that a baked scene gives the same result as its model. */
static vxl_status apply_options(const vxl_import *import, const vxl_loading *loading) {
    const vxl_load_options *options = &loading->options;
    vxl_context *context = import->context;
    const bool has_unit = options->metres_per_unit > 0;
    if (has_unit && options->add && *options->add)
        warn_of_replaced_unit(import, options->metres_per_unit);
    VXL_TRY(vxl_scene_undo_conversion(context, import->scene, options->flags & VXL_LOAD_OWN_AXES, has_unit));
    if (has_unit)
        import->scene->origin.metres_per_unit = options->metres_per_unit;
    if (options->animation)
        VXL_TRY(animate(import, options, loading->posed_models));
    if (options->flags & VXL_LOAD_OPAQUE)
        VXL_TRY(vxl_scene_make_opaque(context, import->scene));
    vxl_warn_not_finite(context, import->path, import->scene->totals.not_finite_triangles);
    if (vxl_scene_is_empty(import->scene))
        return VXL_FAIL(context, VXL_ERROR_EMPTY,
                        "it has no triangle with an area; its points and lines are not voxelized, but a "
                        "point cloud is read from PLY, XYZ, PCD or LAS");
    return VXL_OK;
}

/* The steps that follow once all models are in the scene. */
static vxl_status arrange(vxl_context *context, const vxl_load_request *request,
                          const vxl_load_options *options, vxl_scene *scene) {
    vxl_status status = request->selects_later ? VXL_OK : vxl_scene_select(context, options, scene);
    if (status == VXL_OK)
        status = vxl_scene_turn(context, scene, request->turn);
    return status == VXL_OK || status == VXL_CANCELLED
               ? status
               : VXL_FAIL(context, status, "%s: %s", request->path, context->message);
}

static vxl_status name_the_model(const vxl_import *import, vxl_status status) {
    return status == VXL_OK || status == VXL_CANCELLED
               ? status
               : VXL_FAIL(import->context, status, "%s: %s", import->path, import->context->message);
}

/* Whatever it returns, the caller ends the reading and destroys its scene. */
static vxl_status start_reading(const vxl_loading *loading, reading **own) {
    const vxl_load_request *request = &loading->request;
    const vxl_load_options *options = &loading->options;
    VXL_TRY(VXL_ALLOCATE(loading->context, *own, 1));
    **own = (reading){
        {loading->context, request->path, options->flags, request->meanwhile, request->for_voxels_only,
         request->for_voxels_only && !options->animation, .file = loading->file,
         .allowed = {request->memory ? NULL : request->path, options->texture_dir, options->allow_dirs},
         .defers_textures = request->unfinished != NULL, .broken_images = &loading->broken_images,
         .channels = request->channels | (options->flags & VXL_LOAD_PBR_MAPS ? VXL_PBR_MAP_CHANNELS : 0)}};
    vxl_import *import = (*own)->pending.import = &(*own)->import;
    VXL_TRY(vxl_scene_create(import->context, &import->scene));
    VXL_TRY(vxl_import_list_file(import, import->path));
    const vxl_status status = name_the_model(import, vxl_read_model(import));
    if (status != VXL_CANCELLED) /* whatever else went wrong may come of that */
        VXL_TRY(vxl_input_check(import->context, &import->file));
    VXL_TRY(status);
    if (vxl_has_pending_textures(import->scene)) {
        VXL_TRY(name_the_model(import, vxl_take_pending_textures(&(*own)->pending)));
        VXL_TRY(name_the_model(import, vxl_resolve_udims(&(*own)->pending)));
    }
    VXL_TRY(name_the_model(import, apply_options(import, loading)));
    return loading->posed_models ? VXL_OK : arrange(import->context, request, options, import->scene);
}

static void end_reading(reading *own) {
    if (!own)
        return;
    vxl_texture_plan_free(&own->pending);
    vxl_import_end(&own->import);
    free(own);
}

/* Reads the model again without logging, since the first reading has logged every message. That has also
 * shown that the file needs no child process, which could not safely start beside the caller's other work. */
static vxl_status start_reading_quietly(vxl_loading *loading, reading **own) {
    vxl_context *context = loading->context;
    const vxl_log_fn log = context->log;
    void (*note_input)(void *, const char *) = context->note_input;
    context->log = NULL;
    context->note_input = NULL;
    loading->request.meanwhile = NULL;
    loading->options.flags = (loading->options.flags & ~(uint32_t)VXL_LOAD_ISOLATED) | VXL_LOAD_IN_PROCESS;
    const vxl_status status = start_reading(loading, own);
    context->log = log;
    context->note_input = note_input;
    return status;
}

/* A broken image changes what meshes are made of, such as whether they keep their vertex colours. The new
 * scene takes the old one's place in memory. */
static vxl_status read_without_broken_images(vxl_loading *loading) {
    const vxl_import *first = &loading->latest->import;
    for (uint32_t i = 0; i < first->images.count; i++) {
        if (first->images.at[i].state == VXL_IMAGE_LOST)
            VXL_TRY(vxl_remember_broken_image(first, i, &loading->broken_images));
    }
    reading *again = NULL;
    const vxl_status status = vxl_import_check_files(first, start_reading_quietly(loading, &again));
    vxl_scene *unwanted = again ? again->import.scene : NULL;
    if (status == VXL_OK && unwanted) {
        const vxl_scene old = *first->scene;
        *first->scene = *unwanted;
        *unwanted = old;
        again->import.scene = first->scene;
    }
    vxl_scene_destroy(unwanted);
    end_reading(status == VXL_OK ? loading->latest : again);
    loading->latest = status == VXL_OK ? again : loading->latest;
    return status;
}

vxl_status vxl_finish_loading(vxl_loading *loading, vxl_texel_survey survey) {
    vxl_context *context = loading->context;
    while (vxl_has_pending_textures(loading->latest->import.scene)) {
        const vxl_import *import = &loading->latest->import;
        bool has_broken_image = false;
        const vxl_status status =
            vxl_decode_textures(&loading->latest->pending, survey, 1, &has_broken_image);
        VXL_TRY(name_the_model(import, vxl_import_check_files(import, status)));
        if (has_broken_image)
            VXL_TRY(read_without_broken_images(loading));
    }
    note_guessed_cut_outs(&loading->latest->import);
    return vxl_progress(context, VXL_STAGE_LOAD, 1);
}

void vxl_loading_free(vxl_loading *loading) {
    if (!loading)
        return;
    end_reading(loading->latest);
    vxl_input_close(&loading->file);
    vxl_table_free(&loading->broken_images);
    free(loading);
}

static vxl_status start_loading(vxl_loading made, vxl_loading **loading) {
    vxl_context *context = made.context;
    const vxl_load_request *request = &made.request;
    made.file = request->memory ? *request->memory : (vxl_input){0};
    if (request->for_voxels_only || request->streams_points)
        made.options.flags |= VXL_LOAD_STREAM_POINTS;
    VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0));
    if (!request->memory)
        VXL_TRY(vxl_input_open(context, request->path, &made.file));
    if (VXL_ALLOCATE(context, *loading, 1) != VXL_OK) {
        vxl_input_close(&made.file);
        return VXL_ERROR_MEMORY;
    }
    **loading = made;
    return start_reading(*loading, &(*loading)->latest);
}

/* `wanted` has only its context, request, options and `posed_models` set. */
static vxl_status load_model(const vxl_loading *wanted, vxl_scene **scene) {
    const vxl_load_request *request = &wanted->request;
    vxl_loading *loading = NULL;
    vxl_status status = start_loading(*wanted, &loading);
    *scene = status == VXL_OK || (loading && loading->latest) ? loading->latest->import.scene : NULL;
    if (status == VXL_OK && request->unfinished && vxl_has_pending_textures(*scene)) {
        *request->unfinished = loading;
        return VXL_OK;
    }
    if (status == VXL_OK)
        status = vxl_finish_loading(loading, (vxl_texel_survey){0});
    vxl_loading_free(loading);
    if (status != VXL_OK) {
        vxl_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}

typedef VXL_LIST(const char *) path_list;

/* The first model is the request's own. Other work starts only with the last, since any of them may fork. */
static vxl_status add_model(vxl_loading wanted, const path_list *paths, size_t index, vxl_scene *assembly,
                            const char **without_unit) {
    vxl_load_request *request = &wanted.request;
    request->path = paths->at[index];
    request->memory = index == 0 ? request->memory : NULL;
    request->meanwhile = index + 1 == paths->count ? request->meanwhile : NULL;
    request->unfinished = NULL;
    if (index > 0)
        vxl_note_input(wanted.context, request->path);
    vxl_scene *model = NULL;
    VXL_TRY(load_model(&wanted, &model));
    *without_unit = *without_unit || model->origin.metres_per_unit > 0 ? *without_unit : request->path;
    const vxl_status status =
        vxl_assembly_add(wanted.context, assembly, model, vxl_name_among(paths->at, paths->count, index));
    vxl_scene_destroy(model);
    return status;
}

static vxl_status assemble(vxl_loading wanted, path_list *paths, vxl_scene *assembly) {
    vxl_context *context = wanted.context;
    VXL_TRY(VXL_APPEND(context, *paths, &wanted.request.path, 1));
    for (const char *const *path = wanted.options.add; *path; path++)
        VXL_TRY(VXL_APPEND(context, *paths, path, 1));
    size_t posed_models = 0;
    wanted.posed_models = &posed_models;
    const char *without_unit = NULL;
    for (size_t i = 0; i < paths->count; i++)
        VXL_TRY(add_model(wanted, paths, i, assembly, &without_unit));
    const char *animation = wanted.options.animation;
    if (animation && posed_models == 0)
        return VXL_FAIL(
            context, VXL_ERROR_DATA,
            "neither %s nor an added model has %s%s%s; " VXL_NAME("listAnimations") " lists what they have",
            paths->at[0], *animation ? "the animation '" : "an animation", animation, *animation ? "'" : "");
    if (without_unit && assembly->origin.metres_per_unit > 0)
        vxl_log(context, VXL_LOG_NOTE, "%s states no unit, so it is taken to have the others' unit of %.9g m",
                without_unit, assembly->origin.metres_per_unit);
    VXL_TRY(vxl_scene_measure(context, assembly));
    return arrange(context, &wanted.request, &wanted.options, assembly);
}

vxl_status vxl_load(vxl_context *context, const vxl_load_request *request, vxl_scene **scene) {
    vxl_loading wanted = {context, *request};
    *scene = NULL;
    VXL_TRY(vxl_load_options_read(context, request->options, &wanted.options));
    if (!wanted.options.add || !*wanted.options.add)
        return load_model(&wanted, scene);
    VXL_TRY(vxl_scene_create(context, scene));
    path_list paths = {0};
    const vxl_status status = assemble(wanted, &paths, *scene);
    free((void *)paths.at);
    if (status != VXL_OK) {
        vxl_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}

vxl_status vxl_scene_load(vxl_context *context, const char *path, const vxl_load_options *options,
                          vxl_scene **scene) {
    VXL_REQUIRE_TO_CREATE(context, scene, path);
    return vxl_load(context, &(vxl_load_request){path, options}, scene);
}

vxl_status vxl_scene_load_memory(vxl_context *context, const void *data, uint64_t bytes, const char *name,
                                 const vxl_load_options *options, vxl_scene **scene) {
    VXL_REQUIRE_TO_CREATE(context, scene, name && (data || bytes == 0));
    const vxl_input memory = vxl_input_from_memory(name, data, bytes);
    return vxl_load(context, &(vxl_load_request){name, options, .memory = &memory}, scene);
}
