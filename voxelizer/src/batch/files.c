#include "batch/files.h"

#include "base/arrays.h"
#include "batch/kept_volume.h"
#include "batch/model.h"
#include "batch/old_records.h"
#include "formats/writing.h"
#include "volume/editing/apply.h"
#include "voxelize/grid.h"
#include "voxelize/job/shape.h"
#include "voxelize/solid/texel_survey.h"

/* One pass of voxelizing. A format without colour takes only the cells, so it can share a pass with any. */
typedef struct voxel_pass {
    vxl_voxel_spec spec; /* without a scene if no file needs the pass */
    size_t last_format;  /* that is written from it */
    vxl_kept_volume kept;
    vxl_volume *edited; /* the result of the job's operations, once it is whole */
} voxel_pass;

/* What a model's files share. The first one that is out of date loads the model for all. */
typedef struct shared_work {
    vxl_batch_model model;
    vxl_grid grid;
    voxel_pass passes[2]; /* the second is for distances in every cell */
    bool is_planned[VXL_MOST_JOB_FORMATS];
    vxl_record record; /* the inputs, facts and warnings that hold for every file */
    vxl_status load_status;
    char load_failure[VXL_MESSAGE_BYTES];
} shared_work;

typedef struct file_task {
    vxl_batch_worker *worker;
    shared_work *shared;
    voxel_pass *pass;
    vxl_destination destination;
    vxl_output output;
    uint64_t voxels;
} file_task;

static void free_shared(shared_work *shared) {
    for (size_t i = 0; i < VXL_COUNT_OF(shared->passes); i++) {
        vxl_kept_volume_free(&shared->passes[i].kept);
        if (shared->passes[i].edited)
            shared->passes[i].edited->close(shared->passes[i].edited);
    }
    vxl_batch_model_free(&shared->model);
    vxl_record_free(&shared->record);
    *shared = (shared_work){0};
}

static bool needs_every_cell(const vxl_batch_job *job, size_t format) {
    return job->formats[format].format->holds_one_of & job->settings.shape.channels & VXL_WITH_DISTANCE;
}

/* Notes the worker's file, and each later one that is out of date. */
static void plan_files(vxl_batch_worker *worker, shared_work *shared) {
    const vxl_batch_source *source = worker->source;
    shared->is_planned[source->format] = true;
    for (size_t i = source->format + 1; i < worker->job->format_count; i++)
        shared->is_planned[i] = !vxl_is_other_up_to_date(worker, &source[i - source->format]);
}

static void plan_passes(const vxl_batch_job *job, shared_work *shared) {
    vxl_channel_set stored[VXL_COUNT_OF(shared->passes)] = {0};
    for (size_t i = 0; i < job->format_count; i++) {
        if (!shared->is_planned[i])
            continue;
        const bool is_dense = needs_every_cell(job, i);
        voxel_pass *pass = &shared->passes[is_dense];
        stored[is_dense] |= job->formats[i].format->channels;
        pass->spec =
            (vxl_voxel_spec){shared->model.scene, &shared->grid, job->settings.shape, .is_dense = is_dense};
        vxl_skip_unstored_colour(&pass->spec, stored[is_dense]);
        pass->last_format = i;
    }
}

static vxl_status survey_passes(vxl_context *context, void *user, vxl_texel_needs *needs) {
    const shared_work *shared = user;
    for (size_t i = 0; i < VXL_COUNT_OF(shared->passes); i++) {
        if (shared->passes[i].spec.scene)
            VXL_TRY(vxl_survey_texels(context, &shared->passes[i].spec, needs));
    }
    return VXL_OK;
}

static vxl_status load_model(vxl_batch_worker *worker, shared_work *shared) {
    VXL_TRY(vxl_batch_model_load(worker, &shared->model));
    const vxl_batch_job *job = worker->job;
    shared->grid.struct_size = sizeof shared->grid;
    const vxl_grid_options options = vxl_padded_for_band(job->settings.grid, &job->settings.shape);
    VXL_TRY(vxl_grid_fit(worker->context, shared->model.scene, &options, &shared->grid));
    VXL_TRY(vxl_defer_if_large(worker, &shared->model, shared->grid.voxel_size));
    plan_passes(job, shared);
    return vxl_batch_model_finish(worker, &shared->model, (vxl_texel_survey){survey_passes, shared});
}

/* Passes on the warnings so far, and the device if it is known. A writer's own warning names its file. */
static vxl_status share_remarks(const vxl_batch_worker *worker, vxl_record *shared) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < json_array_size(worker->warnings); i++) {
        json_t *warning = json_array_get(worker->warnings, i);
        if (!strstr(json_string_value(warning), worker->output_path.text))
            warnings = vxl_json_longer(warnings, json_incref(warning));
    }
    json_t *facts = json_pack("{so sO*}", "warnings", warnings, "device",
                              json_object_get(worker->record.facts, "device"));
    return json_object_update_new(shared->facts, facts) == 0 ? VXL_OK : VXL_OUT_OF_MEMORY(worker->context);
}

static vxl_status share_record(const vxl_batch_worker *worker, vxl_record *shared) {
    const vxl_record *own = &worker->record;
    VXL_TRY(VXL_APPEND(worker->context, shared->paths, own->paths.at, own->paths.count));
    VXL_TRY(VXL_APPEND(worker->context, shared->files, own->files.at, own->files.count));
    shared->facts = vxl_json_joined(json_object(), json_incref(own->facts));
    return share_remarks(worker, shared);
}

/* Loads the model unless an earlier file has done so, and has reckoned with this one. */
static vxl_status get_model(vxl_batch_worker *worker, shared_work *shared) {
    if (shared->is_planned[worker->source->format]) {
        VXL_TRY(vxl_inherit_record(worker, &shared->record));
    } else {
        free_shared(shared);
        plan_files(worker, shared);
        const vxl_status status = load_model(worker, shared);
        const vxl_status kept =
            worker->job->format_count > 1 ? share_record(worker, &shared->record) : VXL_OK;
        shared->load_status = kept != VXL_OK && status != VXL_CANCELLED ? kept : status;
        memcpy(shared->load_failure, worker->context->message, sizeof shared->load_failure);
    }
    return shared->load_status == VXL_OK
               ? VXL_OK
               : VXL_FAIL(worker->context, shared->load_status, "%s", shared->load_failure);
}

static vxl_status write_voxels(file_task *task, vxl_volume *volume) {
    vxl_context *context = task->worker->context;
    vxl_output_close(context, &task->output, VXL_CANCELLED); /* discards what a failed device wrote */
    VXL_TRY(vxl_result_open(context, task->worker->job, task->worker->output_path.text, &task->output));
    return vxl_write_output(context, volume, &task->destination, &task->output, &task->voxels);
}

static vxl_status edit_voxels(file_task *task, vxl_volume *volume) {
    vxl_batch_worker *worker = task->worker;
    const vxl_settings *settings = &worker->job->settings;
    const vxl_editing editing = {worker->context, "\"operations\"", worker->scratch.file.target};
    vxl_volume *edited = NULL;
    const vxl_status status = vxl_apply_operations(&editing, settings->operations,
                                                   settings->level.operation_count, volume, &edited);
    if (status == VXL_OK)
        task->pass->edited = edited;
    else if (edited)
        edited->close(edited);
    return status;
}

static vxl_status take_voxels(void *user, vxl_volume *volume) {
    file_task *task = user;
    if (task->worker->job->settings.level.operation_count > 0)
        return edit_voxels(task, volume);
    if (task->worker->source->format == task->pass->last_format)
        return write_voxels(task, volume);
    vxl_keep_volume(task->worker->context, volume, &task->worker->scratch, &task->pass->kept);
    return write_voxels(task, &task->pass->kept.volume);
}

static vxl_status write_file(file_task *task) {
    vxl_batch_worker *worker = task->worker;
    if (task->pass->kept.is_whole)
        return write_voxels(task, &task->pass->kept.volume);
    if (task->pass->edited)
        return write_voxels(task, task->pass->edited);
    const vxl_status status =
        vxl_pull_voxels(worker, &task->shared->model, &task->pass->spec, take_voxels, task);
    if (task->pass->kept.is_whole || (task->pass->edited && worker->job->format_count > 1))
        VXL_TRY(share_remarks(worker, &task->shared->record));
    return status == VXL_OK && task->pass->edited ? write_voxels(task, task->pass->edited) : status;
}

static void count_block(void *user, const char *name, uint64_t count) {
    vxl_batch_worker *worker = user;
    worker->callback_status = vxl_add_facts(worker, json_pack("{s{sI}}", "blocks", name, (json_int_t)count));
}

static vxl_status prepare_destination(file_task *task) {
    vxl_batch_worker *worker = task->worker;
    vxl_save_options save = worker->job->formats[worker->source->format].save;
    if (save.palette || save.blocks)
        vxl_add_input(worker, save.palette ? save.palette : save.blocks);
    save.visit_block = count_block;
    save.user = worker;
    VXL_TRY(vxl_read_destination(worker->context, worker->output_path.text, &save, &task->destination));
    task->destination.compression_level = worker->job->compression_level;
    return vxl_require_channels(worker->context, &task->destination, vxl_job_channels(worker->job));
}

static vxl_status make_anew(file_task *task) {
    vxl_batch_worker *worker = task->worker;
    const double start = vxl_seconds();
    VXL_TRY(vxl_begin_record(worker));
    VXL_TRY(get_model(worker, task->shared));
    VXL_TRY(prepare_destination(task));
    VXL_TRY(write_file(task));
    const vxl_grid *grid = &task->shared->grid;
    const vxl_volume *edited = task->pass->edited;
    const uint32_t *size = edited ? edited->size : grid->size;
    const double *origin = edited ? edited->lattice.origin : grid->origin;
    return vxl_add_facts(worker,
                         json_pack("{s[iii] so sf sI sI s{sf}}", "size", size[0], size[1], size[2], "origin",
                                   vxl_json_point(origin), "voxel_size", grid->voxel_size, "voxels",
                                   (json_int_t)task->voxels, "bytes", (json_int_t)task->output.bytes,
                                   "seconds", "total", vxl_seconds() - start));
}

static vxl_status make_file(vxl_batch_worker *worker, void *user) {
    const bool is_finishing = vxl_is_finishing(worker->batch);
    if (vxl_is_up_to_date(worker)) {
        worker->source->outcome = is_finishing ? VXL_WRITTEN : VXL_SKIPPED;
        return VXL_OK;
    }
    if (is_finishing)
        return VXL_ERROR_INCOMPLETE;
    shared_work *shared = user;
    file_task task = {worker, shared, &shared->passes[needs_every_cell(worker->job, worker->source->format)]};
    vxl_status status = make_anew(&task);
    status = vxl_result_close(worker->context, worker->job, &task.output, &worker->record, status);
    if (status == VXL_OK)
        vxl_remove_old_records(worker->job, worker->source->output);
    vxl_destination_free(&task.destination);
    worker->source->outcome = status == VXL_OK ? VXL_WRITTEN : VXL_NOT_TRIED;
    return status;
}

vxl_status vxl_make_files(vxl_batch_worker *worker, vxl_batch_source *first) {
    shared_work shared = {0};
    vxl_status status = VXL_OK;
    worker->is_deferred = false;
    for (size_t i = 0; i < worker->job->format_count && status == VXL_OK && !worker->is_deferred; i++) {
        if (first[i].outcome == VXL_NOT_TRIED)
            status = vxl_work_on(worker, &first[i], make_file, &shared);
    }
    free_shared(&shared);
    return status;
}
