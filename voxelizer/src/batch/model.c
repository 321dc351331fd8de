#include "batch/model.h"

#include "voxelize/job/devices.h"

#include "voxelize/job/shape.h"

#include <stdlib.h>

/* A small source has no more than these, each of which takes one thread a few tenths of a second. */
enum { MOST_SMALL_VOXELS = 1 << 24, MOST_SMALL_TRIANGLES = 1 << 21 };
enum { MOST_OUTLIERS_LOGGED = 100 };

static vxl_status list_outliers(vxl_batch_worker *worker, const vxl_batch_model *model) {
    const vxl_selection_rules *rules = &worker->job->rules;
    const vxl_scene *scene = model->whole;
    json_t *names = json_array();
    for (size_t i = 0; i < model->selection.parts.count; i++) {
        const vxl_part *part = &model->selection.parts.at[i];
        if (!part->is_outlier)
            continue;
        const char *name = i < scene->nodes.count ? vxl_name_of(scene, scene->nodes.at[i].name) : "";
        double box[2][3];
        vxl_upright_bounds(&part->bounds, rules->up, box);
        names = vxl_json_longer(names, vxl_json_text(name));
        if (json_array_size(names) <= MOST_OUTLIERS_LOGGED)
            vxl_log(worker->context, VXL_LOG_WARNING, "the outlier '%s', at %.9g, %.9g, %.9g, is %s", name,
                    box[0][0], box[0][1], box[0][2], rules->keeps_outliers ? "kept" : "left out");
    }
    if (json_array_size(names) > MOST_OUTLIERS_LOGGED)
        vxl_log(worker->context, VXL_LOG_WARNING, "there are %zu outliers in all, which the statistics list",
                json_array_size(names));
    return vxl_add_facts(worker, json_pack("{so}", "outliers", names));
}

static vxl_status select_parts(vxl_batch_worker *worker, vxl_batch_model *model) {
    const vxl_selection *selection = &model->selection;
    VXL_TRY(vxl_select(worker->context, model->whole, &worker->job->rules, &model->selection));
    VXL_TRY(vxl_add_facts(worker, json_pack("{sI sI}", "parts", (json_int_t)selection->part_count,
                                            "kept_parts", (json_int_t)selection->kept_part_count)));
    if (worker->job->rules.finds_outliers)
        VXL_TRY(list_outliers(worker, model));
    return vxl_batch_model_cull(worker, model, 0);
}

vxl_status vxl_batch_model_load(vxl_batch_worker *worker, vxl_batch_model *model) {
    vxl_load_options options = worker->job->settings.load;
    options.flags |= worker->batch->options.flags & VXL_BATCH_ISOLATED ? VXL_LOAD_ISOLATED : 0;
    if (vxl_is_voxel_file(worker->source->path))
        return VXL_FAIL(worker->context, VXL_ERROR_DATA, "it is a voxel file, not a model");
    const double start = vxl_seconds();
    const vxl_channel_set channels = worker->job->settings.shape.channels;
    const vxl_load_request request = {worker->source->path,
                                      &options,
                                      true,
                                      .unfinished = &model->unfinished,
                                      .channels = channels,
                                      .turn = VXL_TURN_OF(&worker->job->settings.grid),
                                      .selects_later = worker->job->selects};
    VXL_TRY(vxl_load(worker->context, &request, &model->whole));
    worker->source->was_loaded = true;
    model->scene = model->whole;
    VXL_TRY(vxl_scene_require_channels(worker->context, model->whole, channels));
    const double unit = model->whole->origin.metres_per_unit;
    VXL_TRY(vxl_use_model_unit(worker, unit));
    if (worker->job->selects)
        VXL_TRY(select_parts(worker, model));
    model->load_seconds = vxl_seconds() - start;
    if (model->scene->clouds.count > 0)
        VXL_TRY(vxl_add_facts(
            worker, json_pack("{sI}", "points", (json_int_t)vxl_count_points(&model->scene->clouds))));
    return vxl_add_facts(worker, json_pack("{sI so s{sf}}", "triangles",
                                           (json_int_t)model->scene->totals.listed_triangles,
                                           "metres_per_unit", unit > 0 ? json_real(unit) : json_null(),
                                           "seconds", "load", model->load_seconds));
}

/* A view has copies of the scene's lists, which change as its textures are decoded. */
static vxl_status refresh_view(vxl_context *context, vxl_batch_model *model) {
    return model->scene == model->whole
               ? VXL_OK
               : vxl_view_from_size(context, &model->selection, model->least_size, &model->view);
}

typedef struct view_survey {
    vxl_batch_worker *worker;
    vxl_batch_model *model;
    vxl_texel_survey survey;
} view_survey;

static vxl_status survey_view(vxl_context *context, void *user, vxl_texel_needs *needs) {
    const view_survey *own = user;
    VXL_TRY(refresh_view(context, own->model));
    VXL_TRY(own->survey.run(context, own->survey.user, needs));
    own->worker->is_deferred = own->worker->thread && vxl_needed_bytes(needs) > context->budget.cap;
    return own->worker->is_deferred ? VXL_CANCELLED : VXL_OK;
}

vxl_status vxl_batch_model_finish(vxl_batch_worker *worker, vxl_batch_model *model, vxl_texel_survey survey) {
    if (!model->unfinished)
        return VXL_OK;
    const double start = vxl_seconds();
    VXL_TRY(vxl_finish_loading(model->unfinished,
                               (vxl_texel_survey){survey_view, &(view_survey){worker, model, survey}}));
    vxl_loading_free(model->unfinished);
    model->unfinished = NULL;
    VXL_TRY(refresh_view(worker->context, model));
    model->load_seconds += vxl_seconds() - start;
    return vxl_add_facts(worker, json_pack("{s{sf}}", "seconds", "load", model->load_seconds));
}

vxl_status vxl_batch_model_cull(const vxl_batch_worker *worker, vxl_batch_model *model, double least_size) {
    if (!worker->job->selects || (model->scene != model->whole && least_size == model->least_size))
        return VXL_OK;
    model->scene = &model->view.scene;
    model->least_size = least_size;
    return vxl_view_from_size(worker->context, &model->selection, least_size, &model->view);
}

void vxl_batch_model_free(vxl_batch_model *model) {
    vxl_loading_free(model->unfinished);
    vxl_view_free(&model->view);
    vxl_selection_free(&model->selection);
    vxl_scene_destroy(model->whole);
}

vxl_status vxl_defer_if_large(vxl_batch_worker *worker, const vxl_batch_model *model, double voxel_size) {
    const vxl_totals *totals = &model->scene->totals;
    worker->is_small =
        worker->source->bytes <= VXL_MOST_SMALL_BYTES &&
        totals->usable_triangles + vxl_count_points(&model->scene->clouds) <= MOST_SMALL_TRIANGLES &&
        !(totals->projected_area / voxel_size / voxel_size > MOST_SMALL_VOXELS);
    worker->is_deferred = worker->thread && !worker->is_small;
    return worker->is_deferred ? VXL_CANCELLED : VXL_OK;
}

typedef struct pull {
    vxl_batch_worker *worker;
    const vxl_batch_model *model;
    const vxl_voxel_spec *spec;
    vxl_voxels_fn take;
    void *user;
} pull;

static vxl_status pull_on(vxl_context *context, vxl_backend *backend, void *argument) {
    const pull *job = argument;
    assert(!job->model->unfinished);
    vxl_voxel_spec spec = *job->spec;
    spec.has_ids = job->model->scene->id_names != NULL;
    spec.scratch = &job->worker->scratch;
    const vxl_log_fn log = context->log;
    context->log = job->worker->has_voxelized ? NULL : log; /* each level would say much the same */
    job->worker->has_voxelized = true;
    vxl_shape shape;
    const double span = job->worker->span;
    job->worker->span = 0; /* the progress of each id's solid would run to its end */
    vxl_status status = vxl_shape_begin(context, backend, &spec, &shape);
    job->worker->span = span;
    if (status == VXL_OK)
        status = job->take(job->user, shape.volume);
    vxl_shape_end(&shape);
    context->log = log;
    return status == VXL_OK
               ? vxl_add_facts(job->worker, json_pack("{so}", "device", vxl_json_text(backend->name)))
               : status;
}

vxl_status vxl_pull_voxels(vxl_batch_worker *worker, const vxl_batch_model *model, const vxl_voxel_spec *spec,
                           vxl_voxels_fn take, void *user) {
    const bool shares_gpu = worker->thread && worker->context->gpu;
    if (shares_gpu)
        vxl_mutex_lock(&worker->batch->gpu_lock);
    /* With "auto" a small source takes the CPU even when it runs alone, or the threads would change its
     * bytes. */
    const bool avoided_gpu = worker->context->avoids_gpu;
    worker->context->avoids_gpu |= worker->is_small;
    const vxl_status status =
        vxl_run_on_device(worker->context, spec, pull_on, &(pull){worker, model, spec, take, user});
    if (worker->is_small)
        worker->context->avoids_gpu = avoided_gpu;
    if (shares_gpu)
        vxl_mutex_unlock(&worker->batch->gpu_lock);
    return status;
}
