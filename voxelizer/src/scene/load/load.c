#include "scene/load/load.h"

#include "base/file.h"
#include "scene/animation.h"
#include "scene/assimp/assimp.h"
#include "scene/axes.h"
#include "scene/baked/baked.h"
#include "scene/gltf/gltf.h"
#include "scene/import/isolate.h"
#include "scene/pose.h"
#include "scene/readers/readers.h"
#include "scene/texture.h"

#include <string.h>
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
                              ours->flags &
                                  ~(uint32_t)(VXL_LOAD_OPAQUE | VXL_LOAD_ISOLATED | VXL_LOAD_OWN_AXES)));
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

/* It may replace or release the mapping. */
typedef vxl_status (*own_reader)(vxl_import *import, vxl_mapping *file);

/* NULL if it is for Assimp. */
static own_reader reader_for(const char *path, const vxl_mapping *file) {
    if (vxl_path_ends_in(path, ".obj"))
        return vxl_read_obj;
    if (vxl_path_ends_in(path, ".ply") || strncasecmp(file->data, "ply\n", 4) == 0 ||
        strncasecmp(file->data, "ply\r", 4) == 0)
        return vxl_read_ply;
    if (vxl_path_ends_in(path, ".stl") && vxl_is_binary_stl(file))
        return vxl_read_binary_stl;
    return vxl_path_ends_in(path, ".off") || strncmp(file->data, "OFF", 3) == 0 ? vxl_read_off : NULL;
}

static bool is_baked(const char *path, const vxl_mapping *file) {
    return vxl_looks_baked(file) || vxl_is_baked_file(path);
}

static vxl_status read_through_assimp(vxl_import *import) {
    vxl_mapping file;
    VXL_TRY(vxl_map_file(import->context, import->path, &file));
    const vxl_status status =
        vxl_looks_like_gltf(&file) ? vxl_read_gltf(import, &file) : vxl_read_with_assimp(import, &file);
    vxl_unmap(&file);
    return status == VXL_OK ? vxl_scene_pose(import->context, import->scene, NULL, 0) : status;
}

static vxl_status read_here(vxl_import *import, vxl_mapping *file) {
    if (is_baked(import->path, file))
        return memcmp(file->data, "\x1F\x8B", 2) == 0
                   ? vxl_baked_read_gzip(import->context, file, import->scene)
                   : vxl_baked_read(import->context, file, VXL_PLAIN_FILE, import->scene);
    const own_reader read = reader_for(import->path, file);
    if (!read)
        return read_through_assimp(import);
    VXL_TRY(read(import, file));
    return vxl_scene_pose(import->context, import->scene, NULL, 0);
}

static vxl_status name_the_model(const vxl_import *import, vxl_status status) {
    return status == VXL_OK
               ? VXL_OK
               : VXL_FAIL(import->context, status, "%s: %s", import->path, import->context->message);
}

static vxl_status read_model(vxl_import *import, const vxl_load_request *request, bool isolated,
                             vxl_mapping *file) {
    if (file->bytes == 0)
        return VXL_FAIL(import->context, VXL_ERROR_DATA, "%s: the file is empty", import->path);
    const bool forks = isolated && !is_baked(import->path, file) && !reader_for(import->path, file);
    vxl_child child;
    if (forks)
        VXL_TRY(name_the_model(import, vxl_child_start(import, read_through_assimp, &child)));
    const vxl_status started = request->meanwhile ? request->meanwhile(import->context) : VXL_OK;
    if (started != VXL_OK)
        return forks ? vxl_child_end(import, &child, started) : started;
    return name_the_model(import, forks ? vxl_child_end(import, &child, VXL_OK) : read_here(import, file));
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

vxl_status vxl_load(vxl_context *context, const vxl_load_request *request, vxl_scene **scene) {
    vxl_load_options options;
    vxl_mapping file;
    VXL_TRY(read_options(context, request->options, &options));
    VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0));
    VXL_TRY(vxl_map_file(context, request->path, &file));
    vxl_import import = {context, request->path, request->for_voxels_only,
                         request->for_voxels_only && !options.animation,
                         .allowed = {request->path, options.texture_dir, options.allow_dirs}};
    vxl_status status = vxl_scene_create(context, &import.scene);
    if (status == VXL_OK)
        status = vxl_import_list_file(&import, request->path);
    if (status == VXL_OK)
        status = read_model(&import, request, options.flags & VXL_LOAD_ISOLATED, &file);
    vxl_unmap(&file);
    if (status == VXL_OK)
        status = name_the_model(&import, apply_options(&import, &options));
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
