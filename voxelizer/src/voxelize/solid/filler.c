#include "voxelize/solid/filler.h"

#include <stdlib.h>

enum {
    TASKS_PER_THREAD = 48,       /* so that starting the threads, and waiting for the last, costs little */
    USUAL_TASK_BYTES = 96 << 10, /* with colours */
    BYTES_PER_BYTE_GIVEN = 3     /* with what a task makes of it */
};

typedef struct vxl_fill_bench {
    vxl_rows inside;
    vxl_row_bench rows;
    vxl_tree_bench tree;
    vxl_space_bench spaces;
} fill_bench;

void vxl_filler_free(vxl_filler *filler) {
    vxl_task_queue_stop(&filler->queue);
    for (size_t i = 0; filler->benches && i < filler->threads; i++) {
        vxl_row_bench_free(&filler->benches[i].rows);
        free(filler->benches[i].tree.blocks.at);
        free(filler->benches[i].spaces.spaces.at);
    }
    for (size_t i = 0; filler->tasks && i < filler->most_tasks; i++) {
        vxl_fill_task *task = &filler->tasks[i];
        free(task->site.faces.at);
        vxl_surface_voxels_free(&task->surface);
        vxl_spaces_free(&task->spaces);
        free(task->made.masks.at);
        free(task->made.leaves.at);
    }
    free(filler->benches);
    free(filler->tasks);
    vxl_descent_free(&filler->descent);
}

static vxl_status equip(vxl_filler *filler) {
    const size_t half = filler->context->budget.fill / 2;
    filler->threads = vxl_min_size(filler->context->threads, half / sizeof(fill_bench) / 2 + 1);
    filler->most_tasks = vxl_min_size(TASKS_PER_THREAD * filler->threads, half / USUAL_TASK_BYTES + 1);
    filler->benches = calloc(filler->threads, sizeof *filler->benches);
    filler->tasks = calloc(filler->most_tasks, sizeof *filler->tasks);
    vxl_find_nearest_children(&filler->nearest);
    filler->rules.nearest = &filler->nearest;
    return filler->benches && filler->tasks ? VXL_OK : VXL_OUT_OF_MEMORY(filler->context);
}

vxl_status vxl_filler_rewind(vxl_filler *filler, vxl_fill_pass pass) {
    vxl_task_queue_stop(&filler->queue);
    if (!filler->benches)
        VXL_TRY(equip(filler));
    filler->pass = pass;
    filler->surface->walk.wanted = pass == VXL_FIND_SPACES ? NULL : filler->descent.placement->wanted;
    filler->rules.has_leaves = pass == VXL_MAKE_NODES;
    VXL_TRY(vxl_descent_rewind(filler->context, &filler->descent));
    return vxl_surface_rewind(
        filler->surface, filler->rules.has_leaves && !filler->rules.surface_leaf ? VXL_VOXELS : VXL_COUNTS);
}

static vxl_status fill_tile(void *argument, size_t number, const vxl_pool_thread *thread) {
    const vxl_filler *filler = argument;
    vxl_fill_task *task = &filler->tasks[number];
    fill_bench *bench = &filler->benches[thread->number];
    const vxl_cube *cube = &task->site.cube;
    if (!task->is_tile)
        return VXL_OK;
    VXL_TRY(vxl_find_inside(&filler->descent, &task->site, thread, &bench->rows, &bench->inside));
    if (filler->pass == VXL_FIND_SPACES || task->pockets) {
        const vxl_tile_range range = vxl_range_of_tile(filler->descent.placement, cube);
        VXL_TRY(vxl_find_spaces(&range, &bench->inside, &task->surface, &bench->spaces));
    }
    if (filler->pass == VXL_FIND_SPACES)
        return vxl_describe_spaces(filler->beyond, cube, &bench->spaces, &task->spaces);
    if (task->pockets)
        vxl_fill_spaces(&bench->spaces, task->pockets, &bench->inside);
    vxl_tree_rules rules = filler->rules;
    rules.inner_leaf = task->inner_leaf;
    return vxl_build_solid_tree(&rules, cube, &bench->inside, &task->surface, &bench->tree, &task->made);
}

static uint32_t inner_leaf_here(vxl_filler *filler) {
    const vxl_tree_rules *rules = &filler->rules;
    return rules->inner_leaf || !rules->has_leaves ? rules->inner_leaf : vxl_descent_leaf(&filler->descent);
}

static vxl_status make_tile(vxl_filler *filler, const vxl_site *site, vxl_fill_task *task) {
    task->is_tile = true;
    task->site = (vxl_site){site->cube, site->count, site->lodgers, task->site.faces};
    task->site.faces.count = 0;
    VXL_TRY(VXL_APPEND(filler->context, task->site.faces, site->faces.at, site->faces.count));
    VXL_TRY(vxl_surface_take(filler->surface, &site->cube, &task->surface));
    task->inner_leaf = task->surface.colours.count == 0 ? inner_leaf_here(filler) : 0;
    task->pockets = filler->pass == VXL_FIND_SPACES ? NULL : vxl_pockets_in(filler->pockets, &site->cube);
    return VXL_OK;
}

static bool may_be_one_leaf(const vxl_placement *placement, const vxl_wanted_cells *wanted,
                            const vxl_cube *cube) {
    const vxl_box box = vxl_cube_box(placement, cube, 0);
    bool is_within = !wanted || cube->levels <= wanted->grain;
    for (int axis = 0; axis < 3; axis++)
        is_within &= box.high[axis] - box.low[axis] == 1U << cube->levels;
    return is_within;
}

/* Takes one step of the descent. `is_made` tells whether that gave a task. */
static vxl_status try_site(vxl_filler *filler, vxl_fill_task *task, bool *is_made) {
    vxl_descent *descent = &filler->descent;
    const vxl_site *site = vxl_descent_site(descent);
    const vxl_wanted_cells *wanted = filler->surface->walk.wanted;
    *is_made = false;
    const vxl_want want = vxl_want_of(wanted, &site->cube);
    if (want == VXL_WANTS_NONE)
        return vxl_descent_pass(filler->context, descent);
    const bool is_survey = filler->pass == VXL_FIND_SPACES;
    const bool is_alike = descent->depth > 1 && want == VXL_WANTS_ALL && vxl_face_count(site) == 0 &&
                          !vxl_surface_reaches(filler->surface, &site->cube);
    const bool is_full = is_alike && (vxl_is_inside(site->count) ||
                                      (!is_survey && vxl_pockets_in(filler->pockets, &site->cube)));
    if (is_alike && (!is_full || may_be_one_leaf(descent->placement, wanted, &site->cube))) {
        *is_made = is_full != is_survey;
        task->is_tile = false;
        task->site.cube = site->cube;
        task->made.tree = vxl_leaf_chunk(&site->cube, is_full ? inner_leaf_here(filler) : 0);
    } else if (site->cube.levels <= VXL_FILL_LEVELS) {
        *is_made = true;
        VXL_TRY(make_tile(filler, site, task));
    } else {
        return vxl_descent_split(filler->context, descent);
    }
    return vxl_descent_pass(filler->context, descent);
}

static size_t bytes_given(const vxl_fill_task *task) {
    const size_t words = task->site.faces.count + task->surface.colours.count;
    return task->is_tile ? words * sizeof(uint32_t) + task->surface.bricks.count * sizeof(vxl_brick) : 0;
}

static vxl_status start_batch(vxl_filler *filler) {
    vxl_task_queue_stop(&filler->queue);
    size_t count = 0;
    size_t bytes = 0;
    while (filler->descent.depth > 0 && count < filler->most_tasks &&
           BYTES_PER_BYTE_GIVEN * bytes <= filler->context->budget.fill / 2) {
        bool is_made = false;
        VXL_TRY(try_site(filler, &filler->tasks[count], &is_made));
        bytes += is_made ? bytes_given(&filler->tasks[count++]) : 0;
        VXL_TRY(vxl_poll(filler->context));
    }
    const vxl_task_plan plan = {fill_tile, filler, count, filler->threads, count + 1};
    vxl_task_queue_start(filler->context, plan, &filler->queue);
    return VXL_OK;
}

static bool batch_is_spent(const vxl_filler *filler) {
    return filler->queue.taken == filler->queue.pool.plan.tasks;
}

bool vxl_filler_is_spent(const vxl_filler *filler) {
    return batch_is_spent(filler) && filler->descent.depth == 0;
}

vxl_status vxl_filler_next(vxl_filler *filler, vxl_fill_task **task) {
    *task = NULL;
    if (batch_is_spent(filler) && filler->descent.depth > 0)
        VXL_TRY(start_batch(filler));
    if (batch_is_spent(filler))
        return VXL_OK;
    *task = &filler->tasks[filler->queue.taken];
    return vxl_task_queue_take(&filler->queue);
}
