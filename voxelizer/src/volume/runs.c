#include "volume/runs.h"

#include <assert.h>

vxl_runs vxl_runs_meeting(vxl_runs runs, vxl_cell_range cells) {
    size_t first = 0;
    for (size_t after = runs.count; first < after;) {
        const size_t middle = (first + after) / 2;
        if (runs.at[middle].last < cells.first)
            first = middle + 1;
        else
            after = middle;
    }
    size_t end = first;
    while (end < runs.count && runs.at[end].first < cells.end)
        end++;
    return end > first ? (vxl_runs){runs.at + first, end - first} : (vxl_runs){0};
}

uint32_t vxl_label_at(vxl_runs runs, const uint32_t cell[3]) {
    const uint64_t number = vxl_morton_number(cell);
    const vxl_runs found = vxl_runs_meeting(runs, (vxl_cell_range){number, number + 1});
    return found.count > 0 ? found.at->value : 0;
}

vxl_status vxl_append_run(vxl_context *context, vxl_run_list *list, vxl_label_run run) {
    vxl_label_run *last = list->count > 0 ? &list->at[list->count - 1] : NULL;
    assert(run.first <= run.last && (!last || last->last <= run.first));
    if (last && last->last == run.first && last->value != run.value) {
        if (last->value - 1 < run.value - 1)
            run.first++;
        else if (last->first < last->last)
            last->last--;
        else
            last = --list->count > 0 ? last - 1 : NULL;
    }
    if (run.first > run.last)
        return VXL_OK;
    if (!last || last->value != run.value)
        return VXL_APPEND(context, *list, &run, 1);
    last->last = run.last;
    last->hides_others |= run.hides_others;
    return VXL_OK;
}

vxl_status vxl_append_runs(vxl_context *context, vxl_run_list *list, vxl_runs runs, const vxl_cube *cube,
                           uint32_t dropped_levels) {
    if (runs.count == 0)
        return VXL_OK;
    const vxl_cell_range cells = vxl_cells_of(cube);
    runs = vxl_runs_meeting(runs, cells);
    for (size_t i = 0; i < runs.count; i++) {
        const vxl_label_run *run = &runs.at[i];
        const uint64_t first = run->first > cells.first ? run->first : cells.first;
        const uint64_t last = run->last < cells.end ? run->last : cells.end - 1;
        VXL_TRY(vxl_append_run(context, list,
                               (vxl_label_run){first >> 3 * dropped_levels, last >> 3 * dropped_levels,
                                               run->value, run->hides_others}));
    }
    return VXL_OK;
}
