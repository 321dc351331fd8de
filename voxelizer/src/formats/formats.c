#include "formats/formats.h"

#include "base/arrays.h"
#include "base/vector.h"
#include "formats/elements.h"

#include <inttypes.h>
#include <stdio.h>

/* Twenty times a surface that fills the largest grid. */
#define MOST_UNSHARED_BLOCKS ((uint64_t)1 << 37)

#define FORMAT_ADDRESS(name) &vxl_##name##_format,
static const vxl_format *const formats[] = {VXL_FORMATS(FORMAT_ADDRESS)};
enum { FORMAT_COUNT = VXL_COUNT_OF(formats) };

static bool is_read(const vxl_format *format) {
    return format && (format->read || format->open);
}

const vxl_format *vxl_find_format(const char *path) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (vxl_strcasecmp(vxl_path_extension(path), formats[i]->extension) == 0)
            return formats[i];
    }
    return NULL;
}

const char *vxl_tile_suffix(const char *path) {
    static const char start[] = ".svoz#";
    const char *extension = vxl_path_extension(path);
    const size_t length = strlen(start);
    const bool has_number = vxl_strncasecmp(extension, start, length) == 0 && extension[length] &&
                            !extension[length + strspn(extension + length, "0123456789")];
    return has_number ? extension + length - 1 : path + strlen(path);
}

static const vxl_format *find_input_format(const char *path) {
    return *vxl_tile_suffix(path) ? &vxl_svoz_format : vxl_find_format(path);
}

bool vxl_is_voxel_file(const char *path) {
    return path && is_read(find_input_format(path));
}

void vxl_list_extensions(vxl_context *context, bool to_read) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (!to_read || is_read(formats[i]))
            vxl_set_message(context, "%s %s", context->message, formats[i]->extension);
    }
}

static bool can_hold(const vxl_format *format, vxl_channel_set channels) {
    return !(channels & ~format->channels) ||
           (vxl_count_bits(channels) == 1 && channels & format->holds_one_of);
}

void vxl_warn_of_lost_channels(vxl_context *context, const char *path, vxl_channel_set lost) {
    for (uint32_t channel = VXL_CHANNEL_COLOUR + 1; channel < VXL_CHANNEL_COUNT; channel++) {
        if (!vxl_has_channel(lost, channel))
            continue;
        char others[64] = "";
        for (size_t i = 0, length = 0; i < FORMAT_COUNT && length < sizeof others; i++) {
            if (vxl_has_channel(formats[i]->channels, channel))
                length +=
                    (size_t)snprintf(others + length, sizeof others - length, " %s", formats[i]->extension);
        }
        const vxl_format *format = vxl_find_format(path);
        if (format && vxl_has_channel(format->holds_one_of, channel))
            vxl_log(context, VXL_LOG_WARNING,
                    "%s: it was not asked to hold the %s, so they are left out; to keep them, name them "
                    "in " VXL_NAME("channels") ", or use one of%s",
                    path, vxl_channel_types[channel]->name, others);
        else
            vxl_log(context, VXL_LOG_WARNING,
                    "%s: this format holds no %s, so they are left out; to keep them, use one of%s", path,
                    vxl_channel_types[channel]->name, others);
    }
}

vxl_status vxl_require_channels(vxl_context *context, vxl_destination *destination,
                                vxl_channel_set channels) {
    assert(channels >> VXL_CHANNEL_COUNT == 0);
    const vxl_format *format = destination->format;
    channels = (channels | destination->options.channels) & ~(vxl_channel_set)VXL_WITH_COLOUR;
    if (can_hold(format, channels)) {
        destination->channels = format->channels | channels;
        return VXL_OK;
    }
    const vxl_channel_set lost = channels & ~(format->channels | format->holds_one_of);
    if (lost)
        vxl_set_message(context, "%s: a %s file holds no %s; use one of", destination->path,
                        format->extension, vxl_channel_types[vxl_lowest_bit(lost)]->name);
    else
        vxl_set_message(context, "%s: a %s file holds only one channel; ask for one, or use one of",
                        destination->path, format->extension);
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (can_hold(formats[i], channels))
            vxl_set_message(context, "%s %s", context->message, formats[i]->extension);
    }
    return VXL_ERROR_ARGUMENT;
}

static vxl_status no_such_format(vxl_context *context, const char *path, bool to_read) {
    vxl_set_message(context, "%s: its extension names no voxel format%s; use one of", path,
                    to_read ? " that can be read" : "");
    vxl_list_extensions(context, to_read);
    return VXL_ERROR_ARGUMENT;
}

vxl_status vxl_format_to_read(vxl_context *context, const char *path, const vxl_format **format) {
    *format = find_input_format(path);
    if (vxl_path_ends_in(path, ".json"))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "%s is not one voxel file; of a tileset, give a pack, or a tile as PACK.svoz#N",
                        path);
    return is_read(*format) ? VXL_OK : no_such_format(context, path, true);
}

vxl_status vxl_format_to_write(vxl_context *context, const char *path, const vxl_format **format) {
    *format = vxl_find_format(path);
    return *format ? VXL_OK : no_such_format(context, path, false);
}

vxl_status vxl_check_dense_size(vxl_context *context, const uint32_t size[3]) {
    if ((uint64_t)size[0] * size[1] * size[2] > VXL_MOST_DENSE_BYTES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "a dense array of %ux%ux%u would exceed the limit of 64 GiB, a cube of 4,096 cells a "
                        "side; use fewer cells, or a sparse format such as .npz or .vdb",
                        size[0], size[1], size[2]);
    return VXL_OK;
}

vxl_status vxl_check_dense_channel_size(vxl_context *context, const uint32_t size[3],
                                        vxl_channel_set channels) {
    const vxl_element_type *type = vxl_dense_element_type(channels);
    if (type && (uint64_t)size[0] * size[1] * size[2] * type->bytes > VXL_MOST_DENSE_BYTES)
        return VXL_FAIL(
            context, VXL_ERROR_LIMIT,
            "a dense array of %ux%ux%u, at %zu bytes a cell, would exceed the limit of 64 GiB; use fewer "
            "cells, or a sparse format such as .npz or .vdb",
            size[0], size[1], size[2], type->bytes);
    return VXL_OK;
}

vxl_status vxl_check_unshared_size(vxl_context *context, vxl_volume *stored) {
    bool is_too_large = false;
    if (stored->key_of && stored->must_exceed)
        VXL_TRY(stored->must_exceed(stored, MOST_UNSHARED_BLOCKS * VXL_BLOCK_BYTES, &is_too_large));
    if (is_too_large)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "written out in full, the shared subtrees would exceed the limit of 4 TiB of nodes");
    return VXL_OK;
}

vxl_status vxl_check_stored_size(vxl_context *context, const uint32_t size[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (size[axis] == 0 || size[axis] > 1U << VXL_MAX_LEVELS)
            return VXL_FAIL(context, VXL_ERROR_DATA, "a side of its size is %u, not from 1 to 65,536",
                            size[axis]);
    }
    return VXL_OK;
}

bool vxl_is_usable_lattice(const vxl_lattice *lattice) {
    const double reach = vxl_sum_abs(lattice->origin) + lattice->voxel_size * (1 << VXL_MAX_LEVELS);
    return lattice->voxel_size > 0 && isnormal(lattice->voxel_size) && lattice->metres_per_unit >= 0 &&
           isfinite(reach * vxl_max(lattice->metres_per_unit, 1));
}

vxl_status vxl_take_voxel_size(vxl_context *context, const double steps[3], vxl_lattice *lattice) {
    lattice->voxel_size = steps[0];
    if (!vxl_is_usable_lattice(lattice))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its origin, its voxel size or its unit is out of range");
    if (!(fabs(steps[1] - steps[0]) + fabs(steps[2] - steps[0]) <= VXL_STEP_TOLERANCE * steps[0]))
        return VXL_FAIL(
            context, VXL_ERROR_LIMIT,
            "its spacing of %g, %g and %g is anisotropic, and a voxel is a cube; resample it to one spacing",
            steps[0], steps[1], steps[2]);
    return VXL_OK;
}

void vxl_warn_of_tail(vxl_context *context, const char *path, uint64_t bytes) {
    if (bytes > 0)
        vxl_log(context, VXL_LOG_WARNING, "%s: ignored %" PRIu64 " bytes beyond its end", path, bytes);
}

vxl_status vxl_name_invalid_file(vxl_context *context, const char *path, vxl_status status) {
    if (status == VXL_ERROR_DATA)
        vxl_set_message(context, "%s is not a valid %s file: %s", path, find_input_format(path)->extension,
                        context->message);
    if (status == VXL_ERROR_LIMIT)
        vxl_set_message(context, "%s: %s", path, context->message);
    return status;
}
