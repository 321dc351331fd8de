#include "formats/replacing.h"

#include "base/list.h"

#include <stdlib.h>

static bool is_forced(const vxl_destination *destination) {
    return destination->options.flags & VXL_SAVE_FORCE;
}

vxl_status vxl_spare_input(vxl_context *context, const char *input, vxl_destination *destination) {
    if (!input || !vxl_is_same_file(destination->path, input))
        return VXL_OK;
    destination->is_durable = true;
    if (is_forced(destination))
        return VXL_OK;
    return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                    "cannot write %s: it would replace %s, which this job reads; give the result another "
                    "name, or use " VXL_NAME("force"),
                    destination->path, input);
}

vxl_status vxl_spare_scene(vxl_context *context, const vxl_scene *scene, vxl_destination *destination) {
    for (uint64_t file = 0; vxl_scene_file(scene, file); file++)
        VXL_TRY(vxl_spare_input(context, vxl_scene_file(scene, file), destination));
    return VXL_OK;
}

static vxl_status read_start(vxl_context *context, const char *path, vxl_file_start *start) {
    vxl_file file;
    VXL_TRY(vxl_file_open(context, path, &file, &start->file_bytes));
    start->bytes = vxl_min_size(start->file_bytes, sizeof start->data - 1);
    start->data[start->bytes] = '\0';
    const vxl_status status = vxl_file_read(context, path, file, 0, start->data, start->bytes);
    vxl_close_file(&file);
    return status;
}

/* Refuses to replace a file that may be a model. `name`, its path or a link's target, gives the format. */
static vxl_status spare_model(vxl_context *context, const char *path, const char *name) {
    const vxl_format *format = vxl_find_format(name);
    if (!format || !format->is_ours)
        return VXL_OK;
    vxl_file_start start;
    const vxl_status status = read_start(context, path, &start);
    if (status == VXL_ERROR_MEMORY || (status == VXL_OK && (start.bytes == 0 || format->is_ours(&start))))
        return status;
    return VXL_FAIL(
        context, VXL_ERROR_ARGUMENT,
        "%s exists, and may be a model: it is not marked as a result of voxelizer; give the result "
        "another name, or use " VXL_NAME("force"),
        path);
}

vxl_status vxl_spare_others(vxl_context *context, vxl_destination *destination) {
    VXL_TRY(vxl_spare_input(context, destination->options.palette, destination));
    VXL_TRY(vxl_spare_input(context, destination->options.blocks, destination));
    const char *path = destination->path;
    if (is_forced(destination) || vxl_info_of_path(path).kind != VXL_REGULAR_FILE)
        return VXL_OK;
    VXL_TRY(spare_model(context, path, path));
    char *target = vxl_follow_links(path);
    if (!target)
        return VXL_OUT_OF_MEMORY(context);
    const vxl_status status = strcmp(target, path) == 0 ? VXL_OK : spare_model(context, path, target);
    free(target);
    return status;
}
