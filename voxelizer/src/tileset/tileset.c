#include "tileset/tileset.h"

#include "batch/old_records.h"
#include "tileset/cleanup.h"
#include "tileset/hierarchy.h"
#include "voxelize/solid/texel_survey.h"
#include "voxelize/strays.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_MISSING_LOGGED = 20 };

typedef struct level_totals {
    json_int_t tiles, files, voxels, bytes;
    double seconds;
} level_totals;

typedef struct tileset_task {
    vxl_batch_worker *worker;
    vxl_batch_model model;
    vxl_plan plan;
    size_t first_item, end_item; /* this shard's range of work items */
    VXL_LIST(size_t) to_make;    /* the numbers of those that are not up to date */
    vxl_record item;             /* the record of the item that was loaded last */
    vxl_made_tiles tiles;
    vxl_table files; /* the paths of the tileset's files within the destination */
    level_totals totals[VXL_MOST_TILESET_LEVELS];
} tileset_task;

/* Computes the plan's signature, and this shard's share of its items. */
static void sign_plan(tileset_task *task) {
    const vxl_record *record = &task->worker->record;
    const uint64_t inputs =
        vxl_hash(record->signature, record->files.at, record->files.count * sizeof(vxl_fingerprint));
    task->plan.signature = vxl_hash(inputs, record->data.at, record->data.count) | 1;
    vxl_share_of_items(&task->plan, vxl_rank_of_shard(task->worker->source, &task->worker->batch->options),
                       task->worker->source->shard_count, &task->first_item, &task->end_item);
}

static bool has_level(const vxl_layout *layout, uint32_t level) {
    return level >= layout->first_level && level < layout->end_level;
}

static bool is_valid_plan(const vxl_plan *plan, const vxl_tile_options *options) {
    const vxl_layout *layout = &plan->layout;
    bool fits = layout->first_level == options->first_level && has_level(layout, layout->first_level) &&
                layout->end_level <= VXL_MOST_TILESET_LEVELS;
    for (size_t i = 0; i < plan->items.count; i++)
        fits &= has_level(layout, plan->items.at[i].subgrid.level);
    return fits;
}

/* Anyone can write a record, so a loaded plan only tells which files should be there. Voxels are always made
 * from a fresh plan. */
static bool load_plan(tileset_task *task) {
    const vxl_bytes *data = &task->worker->record.data;
    if (!vxl_is_up_to_date(task->worker) || data->count < sizeof(vxl_layout))
        return false;
    memcpy(&task->plan.layout, data->at, sizeof(vxl_layout));
    if (VXL_APPEND(task->worker->context, task->plan.items, data->at + sizeof(vxl_layout),
                   (data->count - sizeof(vxl_layout)) / sizeof(vxl_work_item)) != VXL_OK ||
        vxl_use_model_unit(task->worker, task->plan.layout.metres_per_unit) != VXL_OK ||
        !is_valid_plan(&task->plan, &task->worker->job->tiles))
        return false;
    sign_plan(task);
    return true;
}

/* Loads an item's record into `task->item`, and says whether it is up to date. If not, the context's message
 * says why. Unless `checks_files`, its files are taken on trust. */
static bool load_item(tileset_task *task, size_t number, bool checks_files) {
    vxl_batch_worker *worker = task->worker;
    const uint32_t level = task->plan.items.at[number].subgrid.level;
    vxl_file_name name;
    if (vxl_name_item_record(worker, number, &name) != VXL_OK)
        return false;
    vxl_record_state state =
        vxl_record_verify(worker->context, worker->job, checks_files ? &worker->finder : NULL, name.text,
                          task->plan.signature, &task->item);
    const vxl_made_tile *tiles = (const vxl_made_tile *)task->item.data.at;
    for (size_t i = 0; state == VXL_RECORD_FRESH && i < task->item.data.count / sizeof *tiles; i++) {
        if (tiles[i].level != level ||
            (tiles[i].at[0] | tiles[i].at[1] | tiles[i].at[2]) >> VXL_TILE_COORDINATE_BITS != 0)
            state = VXL_RECORD_ABSENT;
    }
    if (state == VXL_RECORD_ABSENT)
        vxl_set_message(worker->context, "%s/L%u/%zu-*%s is missing: no shard has made it",
                        worker->output_path.text, level, number, vxl_tile_format(worker->job)->extension);
    return state == VXL_RECORD_FRESH;
}

static vxl_status survey_levels(vxl_context *context, void *user, vxl_texel_needs *needs) {
    tileset_task *task = user;
    const vxl_layout *layout = &task->plan.layout;
    const vxl_log_fn log = context->log;
    context->log = NULL; /* the work itself will say the same */
    vxl_subgrid_places places = {0};
    vxl_status status = VXL_OK;
    for (uint32_t level = layout->first_level; level < layout->end_level && status == VXL_OK; level++) {
        status = vxl_find_subgrids(task->worker, &task->model, layout, level, &places);
        for (size_t i = 0; i < places.count && status == VXL_OK; i++) {
            vxl_subgrid_spec subgrid;
            vxl_spec_of_subgrid(task->worker->job, layout, &places.at[i], task->model.scene, &subgrid);
            status = vxl_survey_texels(context, &subgrid.spec, needs);
        }
    }
    free(places.at);
    context->log = log;
    return status;
}

static vxl_status load_model(tileset_task *task) {
    VXL_TRY(vxl_begin_record(task->worker));
    VXL_TRY(vxl_batch_model_load(task->worker, &task->model));
    const vxl_batch_job *job = task->worker->job;
    const double finest = ldexp(job->settings.grid.voxel_size, (int)job->tiles.first_level);
    VXL_TRY(vxl_defer_if_large(task->worker, &task->model, finest));
    if (!job->settings.grid.bounds)
        VXL_TRY(vxl_warn_of_strays(task->worker->context, task->model.scene, job->settings.grid.up, finest));
    VXL_TRY(vxl_lay_out_levels(task->worker->context, job, task->model.scene, &task->plan.layout));
    return vxl_batch_model_finish(task->worker, &task->model, (vxl_texel_survey){survey_levels, task});
}

/* If the plan has changed, the earlier hierarchy is removed first, since the files that it lists are about to
 * be replaced. */
static vxl_status record_plan(tileset_task *task, uint64_t earlier) {
    vxl_batch_worker *worker = task->worker;
    vxl_plan *plan = &task->plan;
    VXL_TRY(VXL_APPEND(worker->context, worker->record.data, &plan->layout, sizeof plan->layout));
    VXL_TRY(VXL_APPEND(worker->context, worker->record.data, plan->items.at,
                       plan->items.count * sizeof(vxl_work_item)));
    sign_plan(task);
    if (plan->signature == earlier)
        return VXL_OK;
    vxl_file_name root;
    VXL_TRY(vxl_name_file(worker->context, &root, "%s/tileset.json", worker->output_path.text));
    VXL_TRY(vxl_remove_result(worker->context, worker->job, root.text));
    return vxl_record_write(worker->context, worker->job, worker->record_path.text, &worker->record);
}

static vxl_status find_work(tileset_task *task) {
    vxl_batch_worker *worker = task->worker;
    task->to_make.count = 0;
    for (size_t i = task->first_item; i < task->end_item; i++) {
        if (worker->job->forces_update || !load_item(task, i, true))
            VXL_TRY(VXL_APPEND(worker->context, task->to_make, &i, 1));
        VXL_TRY(vxl_poll(worker->context));
    }
    return VXL_OK;
}

static vxl_status make_items(tileset_task *task) {
    if (load_plan(task)) {
        VXL_TRY(find_work(task));
        if (task->to_make.count == 0)
            return VXL_OK;
    }
    const uint64_t earlier = task->plan.signature;
    task->plan.items.count = 0;
    task->worker->span = 0;
    VXL_TRY(load_model(task));
    VXL_TRY(vxl_plan_items(task->worker, &task->model, &task->plan));
    VXL_TRY(record_plan(task, earlier));
    if (task->plan.signature != earlier)
        VXL_TRY(find_work(task));
    return vxl_make_items(task->worker, &task->model, &task->plan, task->to_make.at, task->to_make.count);
}

static vxl_status gather_item(tileset_task *task, level_totals *totals) {
    vxl_context *context = task->worker->context;
    const vxl_record *item = &task->item;
    const size_t count = item->data.count / sizeof(vxl_made_tile);
    if (task->tiles.count + count > VXL_MOST_TILES)
        return vxl_too_many_tiles(context);
    VXL_TRY(VXL_APPEND(context, task->tiles, item->data.at, count));
    for (size_t i = task->tiles.count - count; i < task->tiles.count; i++)
        totals->voxels += task->tiles.at[i].voxels;
    const char *path = item->paths.at;
    for (size_t i = 0; i < item->files.count; i++, path += strlen(path) + 1) {
        totals->bytes += item->files.at[i].bytes;
        VXL_TRY(vxl_table_set(context, &task->files, path, strlen(path), 0));
    }
    totals->tiles += (json_int_t)count;
    totals->files += (json_int_t)item->files.count;
    totals->seconds += json_number_value(json_object_get(item->facts, "seconds"));
    return vxl_poll(context);
}

/* Lists the tiles of this shard's items. Only finishing checks their files, which any other run has just
 * done. */
static vxl_status gather_items(tileset_task *task) {
    vxl_context *context = task->worker->context;
    size_t missing = 0;
    for (size_t i = task->first_item; i < task->end_item; i++) {
        if (load_item(task, i, vxl_is_finishing(task->worker->batch)))
            VXL_TRY(gather_item(task, &task->totals[task->plan.items.at[i].subgrid.level]));
        else if (++missing <= MOST_MISSING_LOGGED)
            vxl_log(context, VXL_LOG_FAILURE, "%s", context->message);
    }
    return missing == 0
               ? VXL_OK
               : VXL_FAIL(context, VXL_ERROR_INCOMPLETE, "its tileset lacks %zu of its %zu units of work",
                          missing, task->plan.items.count);
}

static json_t *describe_grid(const vxl_level_grid *grid, const level_totals *totals) {
    return json_pack("{s[III] so sf sI sI sI sI s{sf}}", "size", (json_int_t)grid->sides[0],
                     (json_int_t)grid->sides[1], (json_int_t)grid->sides[2], "origin",
                     vxl_json_point(grid->lattice.origin), "voxel_size", grid->lattice.voxel_size, "tiles",
                     totals->tiles, "files", totals->files, "voxels", totals->voxels, "bytes", totals->bytes,
                     "seconds", "total", totals->seconds);
}

static vxl_status add_facts(tileset_task *task, uint64_t hierarchy_bytes) {
    const vxl_layout *layout = &task->plan.layout;
    const json_t *seconds = json_object_get(task->worker->record.facts, "seconds");
    level_totals all = {.bytes = (json_int_t)hierarchy_bytes,
                        .seconds = json_number_value(json_object_get(seconds, "load"))};
    json_t *levels = json_array();
    for (uint32_t level = layout->first_level; level < layout->end_level; level++) {
        const level_totals *own = &task->totals[level];
        all = (level_totals){all.tiles + own->tiles, all.files + own->files, all.voxels + own->voxels,
                             all.bytes + own->bytes, all.seconds + own->seconds};
        levels = vxl_json_longer(levels, vxl_json_joined(json_pack("{si}", "level", level),
                                                         describe_grid(&layout->levels[level], own)));
    }
    return vxl_add_facts(
        task->worker,
        vxl_json_with(describe_grid(&layout->levels[layout->first_level], &all), "levels", levels));
}

static vxl_status explain_empty_levels(const tileset_task *task) {
    const vxl_batch_job *job = task->worker->job;
    const vxl_layout *layout = &task->plan.layout;
    if (task->tiles.count == 0)
        return VXL_FAIL(task->worker->context, VXL_ERROR_EMPTY, "no level has a voxel, since %s",
                        task->plan.items.count == 0 && job->tiles.least_sizes[layout->first_level] > 0
                            ? "\"levelCulling\" drops every part"
                        : job->settings.grid.bounds ? "nothing that shows lies within \"bounds\""
                        : job->settings.shape.solid == VXL_SOLID_CENTRES ? "no cell's centre is inside it"
                                                                         : "its alpha cuts all of it away");
    for (uint32_t level = layout->first_level; level < layout->end_level; level++) {
        if (task->totals[level].tiles == 0 && job->tiles.least_sizes[level] > 0) {
            vxl_log(task->worker->context, VXL_LOG_WARNING,
                    "\"levelCulling\" leaves nothing from level %u up, so from afar it cannot be seen",
                    level);
            break;
        }
    }
    return VXL_OK;
}

static vxl_status finish(tileset_task *task) {
    vxl_batch_worker *worker = task->worker;
    uint64_t bytes = 0;
    VXL_TRY(gather_items(task));
    if (worker->batch->options.shard_count > 0)
        return add_facts(task, 0);
    VXL_TRY(explain_empty_levels(task));
    VXL_TRY(vxl_write_hierarchy(worker, &task->plan.layout, &task->tiles, &task->files, &bytes));
    VXL_TRY(vxl_remove_stale_files(worker, &task->files, task->plan.items.count));
    vxl_remove_old_records(worker->job, worker->source->output);
    return add_facts(task, bytes);
}

static vxl_status make_tileset(vxl_batch_worker *worker, void *user) {
    (void)user;
    VXL_TRY(vxl_refuse_links(worker->context, worker->job, worker->output_path.text));
    tileset_task task = {worker};
    const bool is_finishing = vxl_is_finishing(worker->batch);
    vxl_status status = !is_finishing ? make_items(&task) : load_plan(&task) ? VXL_OK : VXL_ERROR_INCOMPLETE;
    vxl_batch_model_free(&task.model);
    if (status == VXL_OK && (status = finish(&task)) == VXL_OK)
        worker->source->outcome = is_finishing || task.to_make.count > 0 ? VXL_WRITTEN : VXL_SKIPPED;
    free(task.plan.items.at);
    free(task.to_make.at);
    vxl_record_free(&task.item);
    free(task.tiles.at);
    vxl_table_free(&task.files);
    return status;
}

vxl_status vxl_make_tileset(vxl_batch_worker *worker, vxl_batch_source *source) {
    return vxl_work_on(worker, source, make_tileset, NULL);
}
