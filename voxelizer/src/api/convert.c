/* From one voxel file, or two, to another. */
#include "formats/reading.h"
#include "formats/replacing.h"
#include "formats/writing.h"
#include "volume/editing/combine.h"

#include <stdlib.h>
#include <voxelizer/voxelizer.h>

typedef struct conversion {
    vxl_context *context;
    const char *inputs[2]; /* the second is NULL unless they are combined */
    const vxl_level_options *level;
    vxl_combination how;
    vxl_destination destination;
    vxl_voxel_file files[2];
    vxl_volume *combined;
    vxl_report report;
} conversion;

/* The output may be the only input, but not the pack of which that is one tile. */
static vxl_status spare_input(conversion *job, const char *input) {
    const char *tile = vxl_tile_suffix(input);
    if (!*tile && !job->inputs[1]) {
        job->destination.is_durable = vxl_is_same_file(job->destination.path, input);
        return VXL_OK;
    }
    char *file = vxl_strndup(input, (size_t)(tile - input));
    const vxl_status status =
        file ? vxl_spare_input(job->context, file, &job->destination) : VXL_OUT_OF_MEMORY(job->context);
    free(file);
    return status;
}

static vxl_status open_inputs(conversion *job) {
    const char *output = job->destination.path;
    for (int i = 0; i < 2 && job->inputs[i]; i++)
        VXL_TRY(spare_input(job, job->inputs[i]));
    VXL_TRY(vxl_spare_others(job->context, &job->destination));
    for (int i = 0; i < 2 && job->inputs[i]; i++)
        VXL_TRY(vxl_voxel_file_open(job->context, (vxl_input){job->inputs[i]}, job->level, output,
                                    &job->files[i]));
    if (!job->inputs[1] && job->files[0].is_empty)
        return VXL_FAIL(job->context, VXL_ERROR_EMPTY, "%s: %s has no voxel to store", output,
                        job->inputs[0]);
    return vxl_progress(job->context, VXL_STAGE_LOAD, 1);
}

static vxl_status convert(conversion *job) {
    vxl_report *report = &job->report;
    const double start = vxl_seconds();
    VXL_TRY(open_inputs(job));
    report->load_seconds = vxl_seconds() - start;
    if (job->inputs[1]) {
        const vxl_combining wanted = {
            job->how, {job->files[0].volume, job->files[1].volume}, {job->inputs[0], job->inputs[1]}};
        const char *output = job->destination.path;
        VXL_TRY(vxl_combine_volumes(&(vxl_editing){job->context, output, output}, &wanted, &job->combined));
    }
    vxl_volume *volume = job->combined ? job->combined : job->files[0].volume;
    job->destination.preferred = job->files[0].format->holds_one_of; /* a dense array keeps its channel */
    vxl_written written = {0};
    VXL_TRY(vxl_progress(job->context, VXL_STAGE_WRITE, 0));
    VXL_TRY(vxl_write_file(job->context, volume, &job->destination, &written));
    memcpy(report->size, volume->size, sizeof report->size);
    memcpy(report->origin, volume->lattice.origin, sizeof report->origin);
    report->voxel_size = volume->lattice.voxel_size;
    report->metres_per_unit = volume->lattice.metres_per_unit;
    report->voxels = written.voxels;
    report->bytes = written.bytes;
    report->write_seconds = written.seconds;
    report->total_seconds = vxl_seconds() - start;
    report->build_seconds = report->total_seconds - report->load_seconds - written.seconds;
    return VXL_OK;
}

static vxl_status run(conversion *job, const char *output, const vxl_save_options *save, vxl_report *report) {
    vxl_context *context = job->context;
    if (report)
        VXL_TRY(vxl_struct_check(context, "vxl_report", report));
    job->report.device = "";
    vxl_status status = vxl_destination_of(context, output, save, &job->destination);
    if (status == VXL_OK)
        status = convert(job);
    if (job->combined)
        job->combined->close(job->combined);
    vxl_voxel_file_close(&job->files[0]);
    vxl_voxel_file_close(&job->files[1]);
    vxl_destination_free(&job->destination);
    return status == VXL_OK && report
               ? vxl_struct_write(context, "vxl_report", report, &job->report, sizeof job->report)
               : status;
}

vxl_status vxl_convert_file(vxl_context *context, const char *input, const vxl_level_options *level,
                            const char *output, const vxl_save_options *save, vxl_report *report) {
    VXL_REQUIRE(context, input && output);
    return run(&(conversion){context, {input}, level}, output, save, report);
}

vxl_status vxl_combine_files(vxl_context *context, vxl_combination how, const char *a, const char *b,
                             const char *output, const vxl_save_options *save, vxl_report *report) {
    VXL_REQUIRE(context, a && b && output);
    return run(&(conversion){context, {a, b}, .how = how}, output, save, report);
}
