#include "tileset/units.h"

#include <stdlib.h>

vxl_status vxl_name_unit_record(const vxl_batch_worker *worker, size_t unit, vxl_file_name *name) {
    return vxl_name_file(worker->context, name, "%s-%zu", worker->record_path.text, unit);
}

static bool has_sound_tiles(const vxl_record *record, const vxl_unit *unit) {
    const vxl_made_tile *tiles = (const vxl_made_tile *)record->data.at;
    bool fits = true;
    for (size_t i = 0; i < record->data.count / sizeof *tiles; i++)
        fits &= tiles[i].level == unit->subgrid.level &&
                (tiles[i].at[0] | tiles[i].at[1] | tiles[i].at[2]) >> VXL_TILE_COORDINATE_BITS == 0;
    return fits;
}

bool vxl_recall_unit(vxl_batch_worker *worker, const vxl_plan *plan, size_t unit, bool verifies,
                     vxl_record *record) {
    vxl_file_name name;
    if (vxl_name_unit_record(worker, unit, &name) != VXL_OK)
        return false;
    vxl_record_state state = vxl_record_verify(
        worker->context, worker->job, verifies ? &worker->finder : NULL, name.text, plan->signature, record);
    if (state == VXL_RECORD_FRESH && !has_sound_tiles(record, &plan->units.at[unit]))
        state = VXL_RECORD_ABSENT;
    if (state == VXL_RECORD_ABSENT)
        vxl_set_message(worker->context, "%s/%s/L%u/%zu-*%s is missing: no shard has made it",
                        worker->job->destination, worker->source->output, plan->units.at[unit].subgrid.level,
                        unit, worker->job->format->extension);
    return state == VXL_RECORD_FRESH;
}

static double cost_of(const vxl_plan *plan, const size_t *numbers, size_t count) {
    double cost = 0;
    for (size_t i = 0; i < count; i++)
        cost += plan->units.at[numbers[i]].cost;
    return cost;
}

static vxl_status make_in_subgrid(vxl_unit_run *run, vxl_batch_model *model, vxl_cell_range *ranges) {
    const vxl_batch_job *job = run->worker->job;
    const vxl_subgrid_place *place = &run->plan->units.at[run->numbers[0]].subgrid;
    VXL_TRY(vxl_batch_model_cull(run->worker, model, job->tiles.least_sizes[place->level]));
    vxl_subgrid_subject subgrid;
    vxl_spec_of_subgrid(job, &run->plan->layout, place, model->scene, &subgrid);
    size_t count = 0;
    for (size_t i = 0; i < run->count; i++) {
        const vxl_cell_range cells = run->plan->units.at[run->numbers[i]].cells;
        if (count > 0 && ranges[count - 1].end == cells.first)
            ranges[count - 1].end = cells.end;
        else
            ranges[count++] = cells;
    }
    subgrid.wanted.ranges = ranges;
    subgrid.wanted.count = count;
    return vxl_pull_voxels(run->worker, model, &subgrid.spec, vxl_write_units, run);
}

vxl_status vxl_make_units(vxl_batch_worker *worker, vxl_batch_model *model, const vxl_plan *plan,
                          const vxl_unit_numbers *numbers) {
    vxl_cell_range *ranges = calloc(numbers->count + 1, sizeof *ranges);
    vxl_status status = ranges ? VXL_OK : VXL_OUT_OF_MEMORY(worker->context);
    const double total = cost_of(plan, numbers->at, numbers->count);
    vxl_unit_run run = {worker, plan};
    for (size_t done = 0; done < numbers->count && status == VXL_OK; done += run.count) {
        run.numbers = numbers->at + done;
        const vxl_subgrid_place *place = &plan->units.at[run.numbers[0]].subgrid;
        for (run.count = 1;
             done + run.count < numbers->count &&
             memcmp(place, &plan->units.at[run.numbers[run.count]].subgrid, sizeof *place) == 0;)
            run.count++;
        worker->span = cost_of(plan, run.numbers, run.count) / total;
        status = make_in_subgrid(&run, model, ranges);
        worker->done += worker->span;
    }
    free(ranges);
    return status;
}
