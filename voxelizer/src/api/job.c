/* The entry points that need a device: voxelizing to a volume in memory, and to a file. */
#include "formats/replacing.h"
#include "formats/writing.h"
#include "import/load.h"
#include "voxelize/grid.h"
#include "voxelize/job/devices.h"
#include "voxelize/job/in_memory.h"
#include "voxelize/job/shape.h"
#include "voxelize/solid/texel_survey.h"

#include <string.h>
#include <voxelizer/voxelizer.h>

vxl_status vxl_voxelize(vxl_context *context, const vxl_scene *scene, const vxl_grid *grid,
                        const vxl_shape_options *shape, vxl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, scene && grid);
    vxl_voxel_spec spec = {scene, grid, .may_be_empty = true, .has_ids = vxl_scene_has_ids(scene)};
    VXL_TRY(vxl_shape_options_read(context, shape, &spec.shape));
    VXL_TRY(vxl_scene_require_channels(context, scene, spec.shape.channels));
    if (vxl_scene_is_empty(scene)) /* there is nothing to enclose a solid */
        spec.shape.solid = VXL_SOLID_NONE;
    vxl_turned_scene turned;
    spec.scene = &turned.scene;
    vxl_status status = vxl_turn_for_grid(context, scene, grid, &turned);
    if (status == VXL_OK)
        status = vxl_voxelize_in_memory(context, &spec, voxels);
    vxl_turned_scene_end(&turned);
    return status;
}

typedef struct whole_job {
    vxl_voxel_spec spec;
    vxl_grid_options grid_options;
    vxl_grid grid;
    vxl_voxels **voxels;         /* gets the result of a job without an output */
    vxl_destination destination; /* only for a job with an output, as is the next */
    vxl_output scratch;          /* never opened: it says where scratch files go */
    vxl_report report;
    vxl_loading *unfinished; /* if the model's textures wait for the grid */
} whole_job;

static vxl_status check_model(vxl_context *context, const char *path, whole_job *own) {
    if (vxl_is_voxel_file(path))
        return VXL_FAIL(
            context, VXL_ERROR_ARGUMENT,
            "%s is a voxel file, not a model; " VXL_NAME("convert") " writes it in another format", path);
    return own->voxels ? VXL_OK : vxl_spare_input(context, path, &own->destination);
}

static vxl_status check_output(vxl_context *context, const vxl_job *job, bool has_ids, whole_job *own) {
    VXL_TRY(vxl_destination_of(context, job->output, job->save, &own->destination));
    VXL_TRY(vxl_require_channels(context, &own->destination,
                                 own->spec.shape.channels | (has_ids ? VXL_WITH_ID : 0)));
    vxl_skip_unstored_colour(&own->spec, own->destination.channels);
    own->spec.is_dense = own->destination.format->holds_one_of != 0;
    return VXL_OK;
}

/* Checks all that can be refused before the slow part. */
static vxl_status check_job(vxl_context *context, const vxl_job *job, whole_job *own) {
    if (own->voxels && (job->output || job->save))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_job.output and vxl_job.save are for vxl_run()");
    if (!job->model == !job->scene || !job->grid || (!job->output && !own->voxels))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_job needs a grid, %sand either a model or a scene",
                        own->voxels ? "" : "an output, ");
    if (job->scene && job->load)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_job.load is for a model, not a scene");
    vxl_grid_options options;
    VXL_TRY(vxl_grid_options_read(context, job->grid, &options));
    VXL_TRY(vxl_shape_options_read(context, job->shape, &own->spec.shape));
    own->grid_options = vxl_padded_for_band(options, &own->spec.shape);
    vxl_load_options load;
    VXL_TRY(vxl_load_options_read(context, job->load, &load));
    if (job->output)
        VXL_TRY(check_output(context, job, load.ids, own));
    VXL_TRY(check_model(context, job->model, own));
    for (const char *const *added = load.add; added && *added; added++)
        VXL_TRY(check_model(context, *added, own));
    return job->output ? vxl_spare_others(context, &own->destination) : VXL_OK;
}

static vxl_status write_file(vxl_context *context, vxl_backend *backend, void *argument) {
    whole_job *job = argument;
    const double start = vxl_seconds();
    vxl_written written = {0};
    vxl_shape shape;
    vxl_status status = vxl_shape_begin(context, backend, &job->spec, &shape);
    if (status == VXL_OK)
        status = vxl_write_file(context, shape.volume, &job->destination, &written);
    vxl_shape_end(&shape);
    vxl_report *report = &job->report;
    report->voxelize_seconds = *shape.seconds;
    report->voxels = written.voxels;
    report->bytes = written.bytes;
    report->device = backend->name;
    report->write_seconds = written.seconds;
    report->build_seconds = vxl_seconds() - start - report->voxelize_seconds - written.seconds;
    return status;
}

static vxl_status finish_loading(whole_job *own) {
    if (!own->unfinished)
        return VXL_OK;
    const double start = vxl_seconds();
    VXL_TRY(vxl_finish_loading(own->unfinished, vxl_survey_of(&own->spec)));
    vxl_loading_free(own->unfinished);
    own->unfinished = NULL;
    own->report.load_seconds += vxl_seconds() - start;
    return VXL_OK;
}

static vxl_status fit_grid(vxl_context *context, const vxl_job *job, const vxl_scene *scene, whole_job *own) {
    vxl_grid *grid = &own->grid;
    grid->struct_size = sizeof *grid;
    vxl_status status = vxl_scene_require_channels(context, scene, own->spec.shape.channels);
    if (status == VXL_OK)
        status = vxl_grid_fit(context, scene, &own->grid_options, grid);
    if (status != VXL_OK)
        return job->model ? VXL_FAIL(context, status, "%s: %s", job->model, context->message) : status;
    vxl_report *report = &own->report;
    memcpy(report->size, grid->size, sizeof grid->size);
    memcpy(report->origin, grid->origin, sizeof grid->origin);
    report->voxel_size = grid->voxel_size;
    report->metres_per_unit = scene->origin.metres_per_unit;
    report->triangles = scene->totals.listed_triangles;
    report->points = vxl_count_points(&scene->clouds);
    return VXL_OK;
}

static void fit_to_output(vxl_context *context, const char *output, whole_job *own) {
    const vxl_channel_set ids = own->spec.has_ids ? VXL_WITH_ID : 0;
    own->spec.has_ids = ids & own->destination.channels;
    vxl_warn_of_lost_channels(context, output, ids & ~own->destination.channels);
    own->scratch = (vxl_output){output, .file.target = (char *)output};
    own->spec.scratch = &own->scratch;
}

static vxl_status voxelize_scene(vxl_context *context, const vxl_job *job, const vxl_scene *scene,
                                 whole_job *own) {
    if (job->output)
        VXL_TRY(vxl_spare_scene(context, scene, &own->destination));
    VXL_TRY(fit_grid(context, job, scene, own));
    own->spec.scene = scene;
    own->spec.grid = &own->grid;
    own->spec.has_ids = vxl_scene_has_ids(scene);
    if (job->output)
        fit_to_output(context, job->output, own);
    VXL_TRY(finish_loading(own));
    const vxl_status status = job->output ? vxl_run_on_device(context, &own->spec, write_file, own)
                                          : vxl_voxelize_in_memory(context, &own->spec, own->voxels);
    if ((status == VXL_ERROR_EMPTY || status == VXL_ERROR_MEMORY) && job->model)
        vxl_set_message(context, "%s: %s", job->model, context->message);
    return status;
}

static vxl_status run_job(vxl_context *context, const vxl_job *theirs, whole_job *own) {
    const double start = vxl_seconds();
    vxl_job job;
    VXL_TRY(vxl_struct_read(context, "vxl_job", theirs, &job, sizeof job));
    VXL_TRY(vxl_struct_refuse(context, "vxl_job", job.reserved));
    VXL_TRY(check_job(context, &job, own));
    vxl_scene *loaded = NULL;
    const vxl_load_request request = {job.model,
                                      job.load,
                                      true,
                                      vxl_start_device,
                                      .unfinished = &own->unfinished,
                                      .channels = own->spec.shape.channels,
                                      .turn = VXL_TURN_OF(&own->grid_options)};
    if (job.model)
        VXL_TRY(vxl_load(context, &request, &loaded));
    vxl_turned_scene turned = {0};
    vxl_status status = loaded ? VXL_OK : vxl_turned_scene_begin(context, job.scene, request.turn, &turned);
    own->report.load_seconds = vxl_seconds() - start;
    if (status == VXL_OK)
        status = voxelize_scene(context, &job, loaded ? loaded : &turned.scene, own);
    vxl_turned_scene_end(&turned);
    vxl_loading_free(own->unfinished);
    vxl_scene_destroy(loaded);
    own->report.total_seconds = vxl_seconds() - start;
    return status;
}

vxl_status vxl_run(vxl_context *context, const vxl_job *job, vxl_report *report) {
    VXL_REQUIRE(context, job);
    if (report)
        VXL_TRY(vxl_struct_check(context, "vxl_report", report));
    whole_job own = {0};
    const vxl_status status = run_job(context, job, &own);
    vxl_destination_free(&own.destination);
    return status == VXL_OK && report
               ? vxl_struct_write(context, "vxl_report", report, &own.report, sizeof own.report)
               : status;
}

vxl_status vxl_run_to_voxels(vxl_context *context, const vxl_job *job, vxl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, job);
    return run_job(context, job, &(whole_job){.spec.may_be_empty = true, .voxels = voxels});
}
