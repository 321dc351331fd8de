#include "batch/one_file.h"

#include "batch/model.h"
#include "batch/old_records.h"
#include "formats/writing.h"
#include "voxelize/job/shape.h"
#include "voxelize/solid/texel_survey.h"

typedef struct file_task {
    vxl_batch_worker *worker;
    vxl_batch_model model;
    vxl_destination destination;
    vxl_output output;
    uint64_t voxels;
} file_task;

static vxl_status write_voxels(void *user, vxl_volume *volume) {
    file_task *task = user;
    vxl_context *context = task->worker->context;
    vxl_output_close(context, &task->output, VXL_CANCELLED); /* discards what a failed device wrote */
    VXL_TRY(vxl_result_open(context, task->worker->job, task->worker->output_path.text, &task->output));
    return vxl_write_output(context, volume, &task->destination, &task->output, &task->voxels);
}

static void count_block(void *user, const char *name, uint64_t count) {
    vxl_batch_worker *worker = user;
    worker->callback_status = vxl_add_facts(worker, json_pack("{s{sI}}", "blocks", name, (json_int_t)count));
}

static vxl_status prepare_destination(file_task *task) {
    vxl_batch_worker *worker = task->worker;
    vxl_save_options save = worker->job->settings.save;
    save.visit_block = count_block;
    save.user = worker;
    VXL_TRY(vxl_read_destination(worker->context, worker->output_path.text, &save, &task->destination));
    task->destination.compression_level = worker->job->compression_level;
    return vxl_require_channels(worker->context, &task->destination, worker->job->settings.shape.channels);
}

static vxl_status make_anew(file_task *task) {
    vxl_batch_worker *worker = task->worker;
    const double start = vxl_seconds();
    vxl_grid grid = {sizeof grid};
    VXL_TRY(vxl_batch_model_load(worker, &task->model));
    const vxl_batch_job *job = worker->job;
    VXL_TRY(vxl_grid_fit(worker->context, task->model.scene, &job->settings.grid, &grid));
    VXL_TRY(vxl_defer_if_large(worker, &task->model, grid.voxel_size));
    VXL_TRY(prepare_destination(task));
    vxl_voxel_spec spec = {task->model.scene, &grid, job->settings.shape};
    vxl_skip_unstored_colour(&spec, task->destination.channels);
    VXL_TRY(vxl_batch_model_finish(worker, &task->model, vxl_survey_of(&spec)));
    VXL_TRY(vxl_pull_voxels(worker, &task->model, &spec, write_voxels, task));
    return vxl_add_facts(worker, json_pack("{s[iii] so sf sI sI s{sf}}", "size", grid.size[0], grid.size[1],
                                           grid.size[2], "origin", vxl_json_point(grid.origin), "voxel_size",
                                           grid.voxel_size, "voxels", (json_int_t)task->voxels, "bytes",
                                           (json_int_t)task->output.bytes, "seconds", "total",
                                           vxl_seconds() - start));
}

vxl_status vxl_make_file(vxl_batch_worker *worker) {
    const bool is_finishing = vxl_is_finishing(worker->batch);
    if (vxl_is_up_to_date(worker)) {
        worker->source->outcome = is_finishing ? VXL_WRITTEN : VXL_SKIPPED;
        return VXL_OK;
    }
    if (is_finishing)
        return VXL_ERROR_INCOMPLETE;
    file_task task = {worker};
    vxl_status status = make_anew(&task);
    status = vxl_result_close(worker->context, worker->job, &task.output, &worker->record, status);
    if (status == VXL_OK)
        vxl_remove_old_records(worker->job, worker->source->output);
    vxl_destination_free(&task.destination);
    vxl_batch_model_free(&task.model);
    worker->source->outcome = status == VXL_OK ? VXL_WRITTEN : VXL_NOT_TRIED;
    return status;
}
