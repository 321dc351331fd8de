/* The entry points that need a device: the one-call job and the two middle stages. */
#include "api/devices.h"
#include "formats/formats.h"
#include "pipeline/voxels.h"
#include "pipeline/walk.h"
#include "scene/load.h"

#include <string.h>
#include <voxelizer/voxelizer.h>

typedef struct list_job {
    const vxl_scene *scene;
    const vxl_grid *grid;
    vxl_voxels **voxels;
} list_job;

static vxl_status collect_list(vxl_context *context, vxl_backend *backend, void *argument) {
    const list_job *job = argument;
    return vxl_voxels_collect(context, backend, job->scene, job->grid, job->voxels);
}

vxl_status vxl_voxelize(vxl_context *context, const vxl_scene *scene, const vxl_grid *grid,
                        vxl_voxels **voxels) {
    VXL_REQUIRE_TO_CREATE(context, voxels, scene && grid);
    return vxl_run_on_device(context, scene, grid, collect_list, &(list_job){scene, grid, voxels});
}

typedef struct tree_job {
    const vxl_voxels *voxels;
    vxl_octree **octree;
} tree_job;

static vxl_status build_tree(vxl_context *context, vxl_backend *backend, void *argument) {
    const tree_job *job = argument;
    return vxl_voxels_build(context, backend, job->voxels, job->octree);
}

vxl_status vxl_octree_build(vxl_context *context, const vxl_voxels *voxels, vxl_octree **octree) {
    VXL_REQUIRE_TO_CREATE(context, octree, voxels);
    return vxl_run_on_device(context, NULL, NULL, build_tree, &(tree_job){voxels, octree});
}

/* Whatever can be refused before the slow part. */
static vxl_status check_job(vxl_context *context, const vxl_job *job) {
    if (!job->model == !job->scene || !job->grid || !job->output)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "vxl_job needs a grid, an output, and either a model or a scene");
    if (job->scene && job->load)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_job.load is for a model, not a scene");
    vxl_grid_options options;
    const vxl_format *format = NULL;
    VXL_TRY(vxl_grid_options_read(context, job->grid, &options));
    VXL_TRY(vxl_format_of(context, job->output, &format));
    return vxl_output_check(context, job->output);
}

typedef struct file_job {
    const vxl_scene *scene;
    const vxl_grid *grid;
    const char *output;
    vxl_report *report;
} file_job;

static vxl_status write_file(vxl_context *context, vxl_backend *backend, void *argument) {
    const file_job *job = argument;
    const double start = vxl_seconds();
    vxl_written written = {0};
    vxl_walk walk;
    vxl_status status = vxl_walk_begin(context, backend, job->scene, job->grid, &walk);
    if (status == VXL_OK)
        status = vxl_write_file(context, &walk.source, job->output, &written);
    vxl_walk_end(&walk);

    vxl_report *report = job->report;
    report->voxels = written.voxels;
    report->bytes = written.bytes;
    report->device = backend->name;
    report->voxelize_seconds = walk.voxelize_seconds;
    report->write_seconds = written.seconds;
    report->build_seconds = vxl_seconds() - start - walk.voxelize_seconds - written.seconds;
    return status;
}

static vxl_status write_scene(vxl_context *context, const vxl_job *job, const vxl_scene *scene,
                              vxl_report *report) {
    vxl_grid grid = {.struct_size = sizeof grid};
    vxl_status status = vxl_grid_fit(context, scene, job->grid, &grid);
    if (status != VXL_OK)
        return job->model ? VXL_FAIL(context, status, "%s: %s", job->model, context->message) : status;
    memcpy(report->size, grid.size, sizeof grid.size);
    memcpy(report->origin, grid.origin, sizeof grid.origin);
    report->voxel_size = grid.voxel_size;
    report->triangles = scene->totals.listed_triangles;

    status =
        vxl_run_on_device(context, scene, &grid, write_file, &(file_job){scene, &grid, job->output, report});
    if ((status == VXL_ERROR_EMPTY || status == VXL_ERROR_MEMORY) && job->model)
        vxl_set_message(context, "%s: %s", job->model, context->message);
    return status;
}

vxl_status vxl_run(vxl_context *context, const vxl_job *job, vxl_report *report) {
    VXL_REQUIRE(context, job);
    const double start = vxl_seconds();
    vxl_job wanted;
    VXL_TRY(vxl_struct_read(context, "vxl_job", job, &wanted, sizeof wanted));
    VXL_TRY(check_job(context, &wanted));
    if (report)
        VXL_TRY(vxl_struct_check(context, "vxl_report", report));

    vxl_scene *loaded = NULL;
    if (wanted.model)
        VXL_TRY(vxl_load(context, &(vxl_load_request){wanted.model, wanted.load, true, vxl_start_device},
                         &loaded));
    vxl_report facts = {.load_seconds = vxl_seconds() - start};
    const vxl_status status = write_scene(context, &wanted, loaded ? loaded : wanted.scene, &facts);
    vxl_scene_destroy(loaded);
    facts.total_seconds = vxl_seconds() - start;
    return status == VXL_OK && report ? vxl_struct_write(context, "vxl_report", report, &facts, sizeof facts)
                                      : status;
}
