#include "scene/load/read.h"

#include "base/file.h"
#include "scene/assimp/assimp.h"
#include "scene/baked/baked.h"
#include "scene/gltf/gltf.h"
#include "scene/import/isolate.h"
#include "scene/pose.h"
#include "scene/readers/readers.h"

#include <string.h>

typedef enum model_format { FOR_ASSIMP, BAKED, OBJ, PLY, BINARY_STL, OFF } model_format;

static model_format format_of(const vxl_import *import) {
    const char *path = import->path;
    const char *head = import->head;
    if (vxl_looks_baked(head) || vxl_is_baked_file(path))
        return BAKED;
    if (vxl_path_ends_in(path, ".obj"))
        return OBJ;
    if (vxl_path_ends_in(path, ".ply") || strncasecmp(head, "ply\n", 4) == 0 ||
        strncasecmp(head, "ply\r", 4) == 0)
        return PLY;
    if (vxl_path_ends_in(path, ".stl") && vxl_is_binary_stl(import))
        return BINARY_STL;
    return vxl_path_ends_in(path, ".off") || strncmp(head, "OFF", 3) == 0 ? OFF : FOR_ASSIMP;
}

static vxl_status finish(vxl_import *import, vxl_status status) {
    VXL_TRY(vxl_import_check_files(import, status));
    return vxl_scene_pose(import->context, import->scene, NULL, 0);
}

static vxl_status read_copy(vxl_import *import, model_format format, vxl_mapping *file) {
    if (format == BAKED)
        return memcmp(file->data, "\x1F\x8B", 2) == 0
                   ? vxl_baked_read_gzip(import->context, file, import->scene)
                   : vxl_baked_read(import->context, file, VXL_PLAIN_FILE, import->scene);
    return finish(import, format == PLY ? vxl_read_ply(import, file) : vxl_read_off(import, file));
}

static vxl_status read_own_format(vxl_import *import, model_format format) {
    if (format == OBJ || format == BINARY_STL)
        return finish(import, format == OBJ ? vxl_read_obj(import) : vxl_read_binary_stl(import));
    vxl_mapping file;
    VXL_TRY(vxl_map_input(import->context, &import->file, &file));
    const vxl_status status = read_copy(import, format, &file);
    vxl_unmap(&file);
    return status;
}

/* glTF 1 and other JSON go to Assimp, like any other format. */
static vxl_status read_through_assimp(vxl_import *import) {
    vxl_gltf gltf;
    vxl_status status = vxl_gltf_open(import, &gltf);
    if (status == VXL_OK)
        status = gltf.root ? vxl_read_gltf(&gltf) : vxl_read_with_assimp(import);
    vxl_gltf_close(&gltf);
    return finish(import, status);
}

typedef struct reading {
    vxl_import *import;
    vxl_status (*meanwhile)(vxl_context *context);
} reading;

static vxl_status start_other_work(const reading *work) {
    return work->meanwhile ? work->meanwhile(work->import->context) : VXL_OK;
}

static vxl_status read_here(const reading *work, model_format format) {
    vxl_import *import = work->import;
    VXL_TRY(start_other_work(work));
    return vxl_name_the_model(import, format == FOR_ASSIMP ? read_through_assimp(import)
                                                           : read_own_format(import, format));
}

static vxl_status read_in_child(const reading *work, bool may_read_here) {
    vxl_import *import = work->import;
    vxl_child child;
    const vxl_status forked = vxl_child_start(import, read_through_assimp, &child);
    if (forked != VXL_OK && may_read_here) {
        vxl_log(import->context, VXL_LOG_NOTE, "%s: %s; so some kinds of damage would go unnoticed",
                import->path, import->context->message);
        return read_here(work, FOR_ASSIMP);
    }
    VXL_TRY(vxl_name_the_model(import, forked));
    const vxl_status started = start_other_work(work);
    const vxl_status status = vxl_child_end(import, &child, started);
    return started == VXL_OK ? vxl_name_the_model(import, status) : status;
}

/* All that Assimp gets of an uncompressed glTF 2 has been checked, so that needs no child. */
static vxl_status read_here_if_checked(const reading *work) {
    vxl_import *import = work->import;
    vxl_gltf gltf;
    vxl_status status = vxl_gltf_open(import, &gltf);
    if (status == VXL_OK && (!gltf.root || vxl_gltf_is_compressed(&gltf))) {
        vxl_gltf_close(&gltf);
        return read_in_child(work, true);
    }
    const vxl_status started = status == VXL_OK ? start_other_work(work) : VXL_OK;
    if (status == VXL_OK && started == VXL_OK)
        status = vxl_read_gltf(&gltf);
    vxl_gltf_close(&gltf);
    return started == VXL_OK ? vxl_name_the_model(import, finish(import, status)) : started;
}

vxl_status vxl_read_model(vxl_import *import, uint32_t flags, vxl_status (*meanwhile)(vxl_context *context)) {
    if (import->file.bytes == 0)
        return VXL_FAIL(import->context, VXL_ERROR_DATA, "%s: the file is empty", import->path);
    VXL_TRY(vxl_input_read(import->context, &import->file, 0, import->head,
                           vxl_min_size(import->file.bytes, VXL_HEAD_BYTES)));
    const reading work = {import, meanwhile};
    const model_format format = format_of(import);
    if (format == FOR_ASSIMP && (flags & VXL_LOAD_ISOLATED))
        return read_in_child(&work, false);
    if (format == FOR_ASSIMP && !(flags & VXL_LOAD_IN_PROCESS))
        return read_here_if_checked(&work);
    return read_here(&work, format);
}
