/* From one voxel file to another. */
#include "formats/reading.h"
#include "formats/replacing.h"
#include "formats/writing.h"

#include <stdlib.h>
#include <voxelizer/voxelizer.h>

/* The output may be the input, but not the pack of which the input is one tile. */
static vxl_status check_output(vxl_context *context, const char *input, vxl_destination *destination) {
    const char *tile = vxl_tile_suffix(input);
    if (*tile) {
        char *pack = vxl_strndup(input, (size_t)(tile - input));
        const vxl_status status =
            pack ? vxl_spare_input(context, pack, destination) : VXL_OUT_OF_MEMORY(context);
        free(pack);
        VXL_TRY(status);
    } else {
        destination->is_durable = vxl_is_same_file(destination->path, input);
    }
    return vxl_spare_others(context, destination);
}

static vxl_status convert(vxl_context *context, const char *input, const vxl_level_options *level,
                          const vxl_destination *destination, vxl_report *report) {
    const double start = vxl_seconds();
    vxl_voxel_file file;
    vxl_written written = {0};
    vxl_status status = vxl_voxel_file_open(context, (vxl_input){input}, level, VXL_STAGE_BUILD, &file);
    report->load_seconds = vxl_seconds() - start;
    if (status == VXL_OK && file.is_empty)
        status = VXL_FAIL(context, VXL_ERROR_EMPTY, "%s: %s has no voxel to store", destination->path, input);
    if (status == VXL_OK)
        status = vxl_progress(context, VXL_STAGE_LOAD, 1);
    if (status == VXL_OK)
        status = vxl_progress(context, VXL_STAGE_WRITE, 0);
    if (status == VXL_OK) {
        memcpy(report->size, file.volume->size, sizeof report->size);
        memcpy(report->origin, file.volume->lattice.origin, sizeof report->origin);
        report->voxel_size = file.volume->lattice.voxel_size;
        report->metres_per_unit = file.volume->lattice.metres_per_unit;
        status = vxl_write_file(context, file.volume, destination, &written);
    }
    vxl_voxel_file_close(&file);
    report->voxels = written.voxels;
    report->bytes = written.bytes;
    report->write_seconds = written.seconds;
    report->total_seconds = vxl_seconds() - start;
    report->build_seconds = report->total_seconds - report->load_seconds - written.seconds;
    return status;
}

vxl_status vxl_convert_file(vxl_context *context, const char *input, const vxl_level_options *level,
                            const char *output, const vxl_save_options *save, vxl_report *report) {
    VXL_REQUIRE(context, input && output);
    if (report)
        VXL_TRY(vxl_struct_check(context, "vxl_report", report));
    vxl_report facts = {.device = ""};
    vxl_destination destination;
    vxl_status status = vxl_destination_of(context, output, save, &destination);
    if (status == VXL_OK)
        status = check_output(context, input, &destination);
    if (status == VXL_OK)
        status = convert(context, input, level, &destination, &facts);
    vxl_destination_free(&destination);
    return status == VXL_OK && report ? vxl_struct_write(context, "vxl_report", report, &facts, sizeof facts)
                                      : status;
}
