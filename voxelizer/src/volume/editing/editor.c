#include "volume/editing/editor.h"

typedef struct edit {
    const vxl_editor *editor;
    vxl_operand *result;
    /* Leaves that follow each other and have the same values wait here, since they may yet merge. */
    vxl_cube waiting[2 * VXL_BLOCK_NODES * VXL_MAX_LEVELS];
    size_t waiting_count;
    vxl_voxel_values values;
} edit;

/* A leaf must lie within the grid, and be less than the whole tree. */
static vxl_status judge(const void *user, vxl_workspace *space, const vxl_cube *cube, vxl_survey *survey) {
    const edit *job = user;
    const uint32_t *size = job->result->volume.size;
    VXL_TRY(job->editor->judge(job->editor, space, cube, survey));
    bool may_be_leaf = cube->levels < vxl_levels_for(size);
    for (int axis = 0; axis < 3; axis++)
        may_be_leaf &= cube->corner[axis] + (1U << cube->levels) <= size[axis];
    if (survey->filling == VXL_UNIFORM && !may_be_leaf)
        survey->filling = VXL_FULL;
    return VXL_OK;
}

typedef struct chunk_edit {
    const vxl_editor *editor;
    vxl_workspace *space;
} chunk_edit;

static vxl_filling values_of(const void *user, const int32_t corner[3], uint32_t levels,
                             vxl_voxel_values *values) {
    const chunk_edit *own = user;
    return own->editor->values_of ? own->editor->values_of(own->editor, own->space, corner, levels, values)
                                  : vxl_window_look(own->space->windows, corner, levels, values);
}

static vxl_status make_chunk(const void *user, vxl_workspace *space, vxl_chunk_result *result) {
    const edit *job = user;
    const vxl_volume *volume = &job->result->volume;
    const chunk_edit own = {job->editor, space};
    vxl_row_source source = {&space->cells, volume->channels,
                             NULL,          values_of,
                             &own,          vxl_levels_for(volume->size) <= VXL_CHUNK_LEVELS};
    VXL_TRY(job->editor->find_cells(job->editor, space, &source.uniform));
    const vxl_cell_box grid = vxl_box_of_grid(volume->size);
    vxl_clip_rows(&space->cube, &grid, &space->cells.rows);
    vxl_build_pyramid(&space->cells);
    const vxl_cube cube = vxl_cube_around(space->cube.corner, vxl_chunk_levels(volume->size));
    vxl_chunk chunk;
    VXL_TRY(vxl_build_from_rows(&source, &cube, &space->builder, &chunk));
    VXL_TRY(VXL_RESERVE(NULL, result->packed, vxl_packed_bytes(&chunk)));
    vxl_pack_chunk(&chunk, result->packed.at);
    return VXL_OK;
}

static vxl_status store_leaf(vxl_store *store, const vxl_cube *cube, const vxl_voxel_values *values) {
    const vxl_cell_range cells = vxl_cells_of(cube);
    vxl_chunk leaf = vxl_leaf_chunk(cube, 0);
    vxl_label_run runs[VXL_CHANNEL_COUNT];
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        runs[channel] = (vxl_label_run){cells.first, cells.end - 1, values->of[channel]};
        leaf.channels[channel] = vxl_channel_types[channel]->is_label
                                     ? (vxl_values){.runs = {&runs[channel], 1}}
                                     : (vxl_values){.uniform = values->of[channel]};
    }
    return vxl_store_add(store, &leaf);
}

static vxl_status store_waiting(edit *job) {
    for (size_t i = 0; i < job->waiting_count; i++)
        VXL_TRY(store_leaf(&job->result->own, &job->waiting[i], &job->values));
    job->waiting_count = 0;
    return VXL_OK;
}

static vxl_status add_leaf(edit *job, vxl_cube cube, const vxl_voxel_values *values) {
    if (job->waiting_count > 0 &&
        (vxl_cells_of(&job->waiting[job->waiting_count - 1]).end != vxl_cells_of(&cube).first ||
         !vxl_are_same_values(values, &job->values)))
        VXL_TRY(store_waiting(job));
    job->values = *values;
    enum { SIBLINGS = VXL_BLOCK_NODES - 1 };
    while (job->waiting_count >= SIBLINGS && vxl_child_holding(cube.corner, cube.levels) == SIBLINGS &&
           vxl_cells_of(&job->waiting[job->waiting_count - SIBLINGS]).first +
                   SIBLINGS * vxl_cells_in(cube.levels) ==
               vxl_cells_of(&cube).first &&
           cube.levels + 1 < vxl_levels_for(job->result->volume.size)) {
        job->waiting_count -= SIBLINGS;
        cube = vxl_cube_around(cube.corner, cube.levels + 1);
    }
    job->waiting[job->waiting_count++] = cube;
    return VXL_OK;
}

static vxl_status take(void *user, const vxl_cube *cube, const vxl_voxel_values *values,
                       vxl_chunk_result *result) {
    edit *job = user;
    if (!result)
        return add_leaf(job, *cube, values);
    const vxl_chunk chunk = vxl_unpack_chunk(result->packed.at);
    vxl_voxel_values own;
    if (chunk.voxels == 0)
        return VXL_OK;
    if (vxl_is_one_leaf(&chunk) && vxl_values_of_leaf(&job->result->own, &chunk, 0, cube, &own))
        return add_leaf(job, *cube, &own);
    VXL_TRY(store_waiting(job));
    return vxl_store_add(&job->result->own, &chunk);
}

vxl_status vxl_run_editor(const vxl_editing *editing, const vxl_editor *editor, const vxl_volume *like,
                          vxl_operand **result) {
    VXL_TRY(vxl_new_operand(editing, like, result));
    edit job = {editor, *result};
    VXL_TRY(vxl_run_walk(
        &(vxl_walk){editing, like->size, &job, editor->bytes_per_thread, judge, make_chunk, take}));
    VXL_TRY(store_waiting(&job));
    job.result->volume.voxels = job.result->own.voxels;
    return VXL_OK;
}

vxl_status vxl_replace_operand(const vxl_editing *editing, const vxl_editor *editor, const vxl_volume *like,
                               vxl_operand **operand) {
    vxl_operand *result = NULL;
    const vxl_status status = vxl_run_editor(editing, editor, like, &result);
    vxl_operand_free(*operand);
    *operand = result;
    return status;
}
