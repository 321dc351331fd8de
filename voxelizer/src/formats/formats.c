#include "formats/formats.h"

#include "octree/unshare.h"

#include <strings.h>
#include <unistd.h>

static const vxl_format *const formats[] = {&vxl_svo_format};

static const vxl_format *find_format(const char *path) {
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        if (strcasecmp(vxl_path_extension(path), formats[i]->extension) == 0)
            return formats[i];
    }
    return NULL;
}

bool vxl_is_voxel_file(const char *path) {
    return path && find_format(path);
}

static vxl_status format_of(vxl_context *context, const char *path, const vxl_format **format) {
    *format = find_format(path);
    if (!*format)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s: its extension names no voxel format; use .svo",
                        path);
    return VXL_OK;
}

vxl_status vxl_destination_of(vxl_context *context, const char *path, const vxl_save_options *options,
                              vxl_destination *destination) {
    *destination = (vxl_destination){path};
    if (options)
        VXL_TRY(
            vxl_struct_read(context, "vxl_save_options", options, &destination->options, sizeof *options));
    if (destination->options.flags > VXL_SAVE_DAG)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_save_options.flags has an unknown flag");
    return format_of(context, path, &destination->format);
}

vxl_status vxl_write_file(vxl_context *context, vxl_source *source, const vxl_destination *destination,
                          vxl_written *written) {
    const char *path = destination->path;
    vxl_output output;
    vxl_status status = vxl_output_open(context, path, &output);
    if (status == VXL_OK)
        status =
            destination->format->write(context, source, &destination->options, &output, &written->voxels);
    if (status == VXL_ERROR_LIMIT)
        vxl_set_message(context, "%s: %s", path, context->message);
    written->bytes = output.bytes;
    const double start = vxl_seconds();
    status = vxl_output_close(context, &output, status);
    written->seconds = output.seconds + vxl_seconds() - start;
    return status;
}

vxl_status vxl_octree_save(vxl_context *context, const vxl_octree *octree, const char *path,
                           const vxl_save_options *options) {
    VXL_REQUIRE(context, octree && path);
    vxl_destination destination;
    VXL_TRY(vxl_destination_of(context, path, options, &destination));
    if (octree->tree.voxels == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY, "%s: the octree has no voxel to store", path);
    VXL_TRY(vxl_progress(context, VXL_STAGE_WRITE, 0));
    vxl_written written = {0};
    if (destination.options.flags & VXL_SAVE_DAG || !vxl_shares_blocks(octree)) {
        vxl_stored_source stored = vxl_octree_as_source(octree);
        return vxl_write_file(context, &stored.source, &destination, &written);
    }
    vxl_unshared_source unshared = vxl_octree_unshared(context, octree);
    const vxl_status status = vxl_write_file(context, &unshared.source, &destination, &written);
    vxl_unshared_free(&unshared);
    return status;
}

vxl_status vxl_octree_load(vxl_context *context, const char *path, vxl_octree **octree) {
    VXL_REQUIRE_TO_CREATE(context, octree, path);
    const vxl_format *format = NULL;
    VXL_TRY(format_of(context, path, &format));
    int descriptor = -1;
    uint64_t bytes = 0;
    VXL_TRY(vxl_file_open(context, path, &descriptor, &bytes));
    const vxl_status status = format->read(context, path, descriptor, bytes, octree);
    close(descriptor);
    if (status == VXL_ERROR_DATA || status == VXL_ERROR_LIMIT)
        vxl_set_message(context, "%s is not a valid %s file: %s", path, format->extension, context->message);
    return status;
}
