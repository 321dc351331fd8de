#include "formats/writing.h"

#include "formats/arrays/slope.h"
#include "formats/replacing.h"
#include "octree/decoder.h"
#include "volume/editing/regions.h"
#include "volume/voxels.h"

#include <stdlib.h>

static vxl_status check_options(vxl_context *context, const vxl_destination *destination) {
    const vxl_save_options *options = &destination->options;
    VXL_TRY(vxl_struct_refuse(context, "vxl_save_options",
                              options->flags & ~(uint32_t)(VXL_SAVE_DAG | VXL_SAVE_DITHER | VXL_SAVE_FORCE |
                                                           VXL_SAVE_SPARE_MODELS)));
    VXL_TRY(vxl_struct_refuse(context, "vxl_save_options",
                              options->channels >> VXL_CHANNEL_COUNT | options->reserved));
    const struct {
        bool is_given;
        vxl_format_option needs;
        const char *remark;
    } uses[] = {{options->flags & VXL_SAVE_DAG, VXL_TAKES_DAG, VXL_NAME("dag") " is for .svo"},
                {options->palette, VXL_TAKES_PALETTE, VXL_NAME("palette") " is for .vox"},
                {options->blocks, VXL_TAKES_BLOCKS, VXL_NAME("blocks") " is for .schem"},
                {options->flags & VXL_SAVE_DITHER, VXL_TAKES_BLOCKS, VXL_NAME("dither") " is for .schem"}};
    for (size_t i = 0; i < sizeof uses / sizeof uses[0]; i++) {
        if (uses[i].is_given && uses[i].needs != destination->format->takes)
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s: %s files only", destination->path,
                            uses[i].remark);
    }
    return VXL_OK;
}

vxl_status vxl_read_destination(vxl_context *context, const char *path, const vxl_save_options *options,
                                vxl_destination *destination) {
    *destination = (vxl_destination){path};
    if (options)
        VXL_TRY(
            vxl_struct_read(context, "vxl_save_options", options, &destination->options, sizeof *options));
    VXL_TRY(vxl_format_to_write(context, path, &destination->format));
    destination->channels = destination->format->channels;
    VXL_TRY(check_options(context, destination));
    VXL_TRY(vxl_require_channels(context, destination, destination->options.channels));
    if (destination->options.palette)
        VXL_TRY(vxl_palette_of_image(context, destination->options.palette, &destination->palette));
    if (destination->format->takes == VXL_TAKES_BLOCKS)
        VXL_TRY(vxl_palette_of_blocks(context, destination->options.blocks, &destination->palette));
    return VXL_OK;
}

vxl_status vxl_destination_of(vxl_context *context, const char *path, const vxl_save_options *options,
                              vxl_destination *destination) {
    VXL_TRY(vxl_read_destination(context, path, options, destination));
    return vxl_output_check(context, path);
}

void vxl_destination_free(vxl_destination *destination) {
    vxl_palette_free(&destination->palette);
}

/* Gives a store without a placement the voxel size that its distances imply, or else keeps cells of one unit.
 */
static vxl_status place_store(vxl_store *store, const vxl_destination *destination) {
    const bool has_distance = vxl_has_channel(store->channels, VXL_CHANNEL_DISTANCE);
    double slope = 0;
    VXL_TRY(has_distance ? vxl_find_slope(store, &slope) : VXL_OK);
    if (slope > 0) {
        store->lattice.voxel_size = slope;
        vxl_log(store->context, VXL_LOG_NOTE,
                "%s: the input stores no placement, so its cells start at the origin and are %g wide, as its "
                "distances imply",
                destination->path, slope);
    } else if (has_distance && destination->format == &vxl_vdb_format) {
        return VXL_FAIL(
            store->context, VXL_ERROR_LIMIT,
            "a level set needs the voxel size, which the input does not store and its distances do not "
            "imply; "
            "save them as 'distance' in a .npz with a 'voxel_size', or voxelize straight to the .vdb");
    } else {
        vxl_log(store->context, VXL_LOG_NOTE,
                "%s: the input stores no placement, so its cells are one unit wide and start at the origin",
                destination->path);
    }
    return VXL_OK;
}

static vxl_status export_store(vxl_store *store, const vxl_destination *destination, vxl_output *output) {
    if (destination->format->needs_placement && !store->is_placed)
        VXL_TRY(place_store(store, destination));
    vxl_stream stream;
    vxl_status status = vxl_stream_open(store->context, output, 0, &stream);
    if (status == VXL_OK)
        status = destination->format->export(store, destination, &stream);
    return vxl_stream_close(&stream, status);
}

/* Coverage and distance describe the shape better than occupancy does. So a dense array that was asked for no
 * channel holds the one of those, or of the destination's `preferred`, that the volume has. */
static vxl_channel_set channels_to_keep(const vxl_volume *volume, const vxl_destination *destination) {
    const vxl_format *format = destination->format;
    const vxl_channel_set offered =
        volume->channels & format->holds_one_of & (VXL_WITH_FIELDS | destination->preferred);
    const bool is_free = !(destination->channels & format->holds_one_of) && !destination->options.channels;
    return format->channels | destination->channels | (is_free && vxl_count_bits(offered) == 1 ? offered : 0);
}

static vxl_status write_format(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                               vxl_channel_set channels, vxl_output *output, uint64_t *voxels) {
    const vxl_format *format = destination->format;
    if (format != &vxl_svo_format) /* which has a lower limit, or keeps the sharing */
        VXL_TRY(vxl_check_unshared_size(context, volume));
    if (format->check_size)
        VXL_TRY(format->check_size(context, volume->size));
    VXL_TRY(vxl_check_dense_channel_size(context, volume->size, channels & format->holds_one_of));
    if (!(format->holds_one_of && destination->options.channels)) /* the user has chosen what to leave out */
        vxl_warn_of_lost_channels(context, destination->path, volume->channels & ~channels);
    if (format->write)
        return format->write(context, volume, destination, output, voxels);
    vxl_store store = vxl_store_for(context, volume, channels, output);
    store.has_ids_by_leaf = format->needs_ids_by_leaf;
    vxl_status status = vxl_store_fill(&store, volume, &format->limits);
    if (status == VXL_OK)
        status = export_store(&store, destination, output);
    *voxels = store.voxels;
    vxl_store_free(&store);
    return status == VXL_OK ? vxl_progress(context, VXL_STAGE_WRITE, 1) : status;
}

/* The voxels of a distance field lie on both sides of its surface, so its shape must be made first. */
static vxl_status find_inside(vxl_context *context, vxl_volume *volume, const vxl_output *output,
                              vxl_operand **inside) {
    const vxl_editing editing = {context, output->path, output->memory ? NULL : output->path};
    VXL_TRY(vxl_load_operand(&editing, volume, NULL, inside));
    VXL_TRY(vxl_keep_inside(&editing, inside));
    if ((*inside)->volume.voxels == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY,
                        "%s: no cell is inside, since no distance is negative; use a format that holds "
                        "distances, or voxelize the model without them",
                        output->path);
    vxl_log(context, VXL_LOG_NOTE, "%s: it holds no distances, so its voxels are the cells that are inside",
            output->path);
    return VXL_OK;
}

static vxl_status write_shape(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                              vxl_output *output, uint64_t *voxels) {
    const vxl_channel_set lacking = destination->options.channels & ~volume->channels;
    if (lacking)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "%s: " VXL_NAME("channels") " asks for %s, and there are none to store",
                        destination->path, vxl_channel_types[vxl_lowest_bit(lacking)]->name);
    const vxl_channel_set channels = channels_to_keep(volume, destination);
    if (!vxl_has_channel(volume->channels, VXL_CHANNEL_DISTANCE) || vxl_known_band(volume) < 1 ||
        channels & volume->channels & VXL_WITH_FIELDS)
        return write_format(context, volume, destination, channels, output, voxels);
    vxl_operand *inside = NULL;
    vxl_status status = find_inside(context, volume, output, &inside);
    if (status == VXL_OK)
        status = write_format(context, &inside->volume, destination, channels, output, voxels);
    vxl_operand_free(inside);
    return status;
}

vxl_status vxl_write_output(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                            vxl_output *output, uint64_t *voxels) {
    const vxl_status status = write_shape(context, volume, destination, output, voxels);
    if (status == VXL_ERROR_LIMIT)
        vxl_set_message(context, "%s: %s", destination->path, context->message);
    return status;
}

vxl_status vxl_write_file(vxl_context *context, vxl_volume *volume, const vxl_destination *destination,
                          vxl_written *written) {
    vxl_output output;
    vxl_status status = vxl_output_open(context, destination->path, &output);
    output.file.is_durable = destination->is_durable;
    if (status == VXL_OK)
        status = vxl_write_output(context, volume, destination, &output, &written->voxels);
    written->bytes = output.bytes;
    const double start = vxl_seconds();
    status = vxl_output_close(context, &output, status);
    written->seconds = output.seconds + vxl_seconds() - start;
    return status;
}

static vxl_status save(vxl_context *context, vxl_volume *volume, const char *path,
                       const vxl_save_options *options, vxl_bytes *memory) {
    vxl_destination destination;
    vxl_written written;
    vxl_status status =
        (memory ? vxl_read_destination : vxl_destination_of)(context, path, options, &destination);
    if (status == VXL_OK && !memory && destination.options.flags & VXL_SAVE_SPARE_MODELS)
        status = vxl_spare_others(context, &destination);
    if (status == VXL_OK)
        status = vxl_progress(context, VXL_STAGE_WRITE, 0);
    if (status == VXL_OK)
        status = memory ? vxl_write_output(context, volume, &destination,
                                           &(vxl_output){path, .memory = memory}, &written.voxels)
                        : vxl_write_file(context, volume, &destination, &written);
    vxl_destination_free(&destination);
    return status;
}

vxl_status vxl_octree_save(vxl_context *context, const vxl_octree *octree, const char *path,
                           const vxl_save_options *options) {
    VXL_REQUIRE(context, octree && path);
    vxl_octree_decoder decoder = vxl_decode_octree(context, octree);
    const vxl_status status = save(context, &decoder.volume, path, options, NULL);
    vxl_octree_decoder_free(&decoder);
    return status;
}

vxl_status vxl_voxels_save(vxl_context *context, const vxl_voxels *voxels, const char *path,
                           const vxl_save_options *options) {
    VXL_REQUIRE(context, voxels && path);
    vxl_held_volume held = vxl_voxels_as_volume(voxels);
    return save(context, &held.volume, path, options, NULL);
}

vxl_status vxl_voxels_save_memory(vxl_context *context, const vxl_voxels *voxels, const char *name,
                                  const vxl_save_options *options, void **data, uint64_t *bytes) {
    VXL_REQUIRE_TO_CREATE(context, data, voxels && name && bytes);
    vxl_held_volume held = vxl_voxels_as_volume(voxels);
    vxl_bytes memory = {0};
    const vxl_status status = save(context, &held.volume, name, options, &memory);
    *bytes = status == VXL_OK ? memory.count : 0;
    if (status == VXL_OK)
        *data = memory.at;
    else
        free(memory.at);
    return status;
}

void vxl_free(void *data) {
    free(data);
}
