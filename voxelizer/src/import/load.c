#include "import/load.h"

#include "import/readers.h"
#include "scene/animation.h"
#include "scene/axes.h"
#include "scene/pose.h"
#include "scene/texture.h"

#include <sys/stat.h>

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static vxl_status read_options(vxl_context *context, const vxl_load_options *theirs, vxl_load_options *ours) {
    *ours = (vxl_load_options){0};
    if (theirs)
        VXL_TRY(vxl_struct_read(context, "vxl_load_options", theirs, ours, sizeof *ours));
    VXL_TRY(vxl_struct_refuse(context, "vxl_load_options",
                              ours->flags & ~(uint32_t)(VXL_LOAD_OPAQUE | VXL_LOAD_ISOLATED |
                                                        VXL_LOAD_OWN_AXES | VXL_LOAD_IN_PROCESS)));
    if (!isfinite(ours->time) || ours->time < 0 || (ours->time > 0 && !ours->animation))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the time needs an animation, and cannot be negative");
    if (!isfinite(ours->metres_per_unit) || ours->metres_per_unit < 0)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "metres_per_unit must be finite, and cannot be negative");
    if (ours->texture_dir && !is_folder(ours->texture_dir))
        return VXL_FAIL(context, VXL_ERROR_FILE, "there is no texture folder %s", ours->texture_dir);
    for (const char *const *folder = ours->allow_dirs; folder && *folder; folder++) {
        if (!is_folder(*folder))
            return VXL_FAIL(context, VXL_ERROR_FILE, "there is no folder %s to allow", *folder);
    }
    return VXL_OK;
}

static vxl_status animate(const vxl_import *import, const vxl_load_options *options) {
    const vxl_animation *animation = NULL;
    VXL_TRY(vxl_find_animation(import->context, import->scene, options->animation, &animation));
    if (options->time > animation->seconds * (1 + 1e-6))
        vxl_log(import->context, VXL_LOG_NOTE, "%s: animation '%s' ends at %.6g s, so this is its last frame",
                import->path, vxl_name_of(import->scene, animation->name), animation->seconds);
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
        vxl_log(import->context, VXL_LOG_NOTE,
                "%s: the alpha of texture %s%s cuts surface away; if it holds other data, use --opaque",
                import->path, vxl_name_of(scene, first_name), count > 1 ? " and others" : "");
}

/* Always on the finished scene, so that a baked one gives what its source does. */
static vxl_status apply_options(const vxl_import *import, const vxl_load_options *options) {
    vxl_context *context = import->context;
    const bool has_unit = options->metres_per_unit > 0;
    VXL_TRY(vxl_scene_undo_conversion(context, import->scene, options->flags & VXL_LOAD_OWN_AXES, has_unit));
    if (has_unit)
        import->scene->origin.metres_per_unit = options->metres_per_unit;
    if (options->animation)
        VXL_TRY(animate(import, options));
    if (options->flags & VXL_LOAD_OPAQUE)
        VXL_TRY(vxl_scene_make_opaque(context, import->scene));
    vxl_warn_not_finite(context, import->path, import->scene->totals.not_finite_triangles);
    if (import->scene->totals.usable_triangles == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY,
                        "it has no triangle with an area; points and lines are not voxelized");
    note_guessed_cut_outs(import);
    return vxl_progress(context, VXL_STAGE_LOAD, 1);
}

static vxl_status name_the_model(const vxl_import *import, vxl_status status) {
    return status == VXL_OK || status == VXL_CANCELLED
               ? status
               : VXL_FAIL(import->context, status, "%s: %s", import->path, import->context->message);
}

static vxl_status load(vxl_import *import, const vxl_load_options *options) {
    VXL_TRY(vxl_scene_create(import->context, &import->scene));
    VXL_TRY(vxl_import_list_file(import, import->path));
    const vxl_status status = name_the_model(import, vxl_read_model(import));
    if (status != VXL_CANCELLED) /* whatever else went wrong may come of that */
        VXL_TRY(vxl_input_check(import->context, &import->file));
    VXL_TRY(status);
    return name_the_model(import, apply_options(import, options));
}

vxl_status vxl_load(vxl_context *context, const vxl_load_request *request, vxl_scene **scene) {
    vxl_load_options options;
    VXL_TRY(read_options(context, request->options, &options));
    VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0));
    vxl_import import = {
        context,
        request->path,
        options.flags,
        request->meanwhile,
        request->for_voxels_only,
        request->for_voxels_only && !options.animation,
        .allowed = {request->memory ? NULL : request->path, options.texture_dir, options.allow_dirs}};
    if (request->memory)
        import.file = *request->memory;
    else
        VXL_TRY(vxl_input_open(context, request->path, &import.file));
    const vxl_status status = load(&import, &options);
    vxl_input_close(&import.file);
    vxl_import_end(&import);
    if (status != VXL_OK)
        vxl_scene_destroy(import.scene);
    *scene = status == VXL_OK ? import.scene : NULL;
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
