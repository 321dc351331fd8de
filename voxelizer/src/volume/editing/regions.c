/* The operations that add or keep whole connected components of a set of cells. One walk labels the set and
 * joins its components across cubes. A second labels each chunk again, and uses those that were chosen. */
#include "volume/editing/regions.h"

#include "volume/connectivity.h"
#include "volume/editing/editor.h"

#include "base/arrays.h"

#include <inttypes.h>
#include <math.h>

typedef enum region_kind {
    CAVITIES, /* of the empty cells, those that do not reach the border */
    INTERIOR, /* of the cells that are empty or have a negative distance, those that reach one of the latter
               */
    LARGEST   /* of the voxels */
} region_kind;

typedef struct regions {
    vxl_editor editor;
    const vxl_editing *editing;
    region_kind kind;
    const vxl_store *input;
    bool keeps_only_set; /* otherwise the chosen components are added to the voxels */
    vxl_connectivity all;
    VXL_LIST(uint64_t) sizes; /* for LARGEST: by component of a cube */
} regions;

static const int32_t no_offset[3];

static vxl_status survey_cube(const regions *self, vxl_workspace *space, const vxl_cube *cube,
                              vxl_survey *survey) {
    return vxl_survey_box(self->input, vxl_box_around(cube, no_offset, 0), &space->buffer, survey);
}

static bool is_inside(const vxl_voxel_values *values) {
    return vxl_float_of_value(values->of[VXL_CHANNEL_DISTANCE]) < 0;
}

/* Whether the cube may be partly in the set. */
static bool is_divided(const regions *self, const vxl_survey *survey) {
    return survey->filling == VXL_MIXED || (self->kind == INTERIOR && survey->filling == VXL_FULL);
}

/* Turns the survey of the voxels into that of the set. An empty cube's values are zeros. */
static vxl_status judge_set(const void *user, vxl_workspace *space, const vxl_cube *cube,
                            vxl_survey *survey) {
    const regions *self = user;
    VXL_TRY(survey_cube(self, space, cube, survey));
    if (is_divided(self, survey))
        return VXL_OK;
    const bool is_in_set =
        survey->filling == VXL_NO_VOXEL
            ? self->kind != LARGEST
            : self->kind == LARGEST || (self->kind == INTERIOR && is_inside(&survey->values));
    survey->filling = is_in_set ? VXL_UNIFORM : VXL_NO_VOXEL;
    return VXL_OK;
}

/* Puts the chunk's voxels in the workspace's `cells`. */
static vxl_status open_chunk(const regions *self, vxl_workspace *space) {
    VXL_TRY(vxl_window_open(space->windows, self->input, &space->cube, no_offset, 0));
    vxl_draw_rows(space->windows, &space->cells.rows);
    return VXL_OK;
}

/* Labels the set in an open chunk. Voxels with a negative distance are left in the workspace's `others`. */
static vxl_status label_set(const regions *self, vxl_workspace *space) {
    uint64_t *inside = space->others.rows.at;
    memset(inside, 0, sizeof space->others.rows);
    if (self->kind == INTERIOR)
        vxl_window_draw(
            space->windows,
            &(vxl_row_target){
                {.high = {VXL_CHUNK_SIDE, VXL_CHUNK_SIDE, VXL_CHUNK_SIDE}}, inside, 1, VXL_CHUNK_SIDE, true});
    const uint64_t flipped = self->kind == LARGEST ? 0 : UINT64_MAX;
    for (size_t row = 0; row < VXL_CHUNK_ROWS; row++)
        space->labels.cells.at[row] = (space->cells.rows.at[row] ^ flipped) | inside[row];
    const vxl_cell_box grid = vxl_box_of_grid(self->input->size);
    vxl_clip_rows(&space->cube, &grid, &space->labels.cells);
    return vxl_label_cells(&space->labels);
}

/* The grid without its outermost cells. */
static vxl_cell_box inner_box(const uint32_t size[3]) {
    return (vxl_cell_box){{1, 1, 1}, {(int32_t)size[0] - 1, (int32_t)size[1] - 1, (int32_t)size[2] - 1}};
}

static bool reaches_border(const vxl_cube *cube, const uint32_t size[3]) {
    bool reaches = false;
    for (int axis = 0; axis < 3; axis++)
        reaches |= cube->corner[axis] == 0 || cube->corner[axis] + (1U << cube->levels) >= size[axis];
    return reaches;
}

/* Measures the components, and marks those that have a cell on the border, or with a negative distance. */
static vxl_status describe_chunk(const void *user, vxl_workspace *space, vxl_chunk_result *result) {
    const regions *self = user;
    const vxl_labels *labels = &space->labels;
    VXL_TRY(open_chunk(self, space));
    VXL_TRY(label_set(self, space));
    VXL_TRY(vxl_describe_labels(labels, &result->components));
    VXL_TRY(VXL_RESERVE(NULL, result->sizes, labels->component_count + 1));
    memset(result->sizes.at, 0, labels->component_count * sizeof *result->sizes.at);
    vxl_rows *others = &space->others.rows;
    if (self->kind == CAVITIES) {
        const vxl_cell_box inner = inner_box(self->input->size);
        memset(others, UINT8_MAX, sizeof *others);
        vxl_clip_rows(&space->cube, &inner, others);
    }
    const uint32_t *component = labels->components.at;
    for (size_t row = 0; row < VXL_CHUNK_ROWS; row++) {
        const uint64_t marking = self->kind == CAVITIES ? ~others->at[row] : others->at[row];
        for (uint64_t left = labels->cells.at[row]; left != 0; left ^= vxl_lowest_run(left), component++) {
            if (self->kind == LARGEST)
                result->sizes.at[*component] += vxl_count_bits(vxl_lowest_run(left));
            else if (vxl_lowest_run(left) & marking)
                result->components.marks.at[*component] = true;
        }
    }
    return VXL_OK;
}

static vxl_status add_cube(void *user, const vxl_cube *cube, const vxl_voxel_values *values,
                           vxl_chunk_result *result) {
    regions *self = user;
    vxl_context *context = self->editing->context;
    uint8_t mark = self->kind == CAVITIES ? reaches_border(cube, self->input->size) : is_inside(values);
    const uint64_t size = vxl_cells_in(cube->levels);
    vxl_components whole = {{&mark, 1}};
    vxl_components *components = result ? &result->components : &whole;
    if (self->kind == LARGEST)
        VXL_TRY(VXL_APPEND(context, self->sizes, result ? result->sizes.at : &size, components->marks.count));
    return vxl_connectivity_add(context, &self->all, cube, components);
}

static void choose_largest(regions *self) {
    const uint32_t *roots = self->all.parents.at;
    uint64_t *sizes = self->sizes.at;
    size_t largest = 0;
    size_t count = 0;
    for (size_t i = 0; i < self->sizes.count; i++) {
        sizes[roots[i]] += roots[i] != i ? sizes[i] : 0;
        count += roots[i] == i;
    }
    for (size_t i = 0; i < self->sizes.count; i++)
        largest = sizes[i] > sizes[largest] ? i : largest;
    for (size_t i = 0; i < self->sizes.count; i++)
        self->all.marks.at[i] = roots[i] == largest;
    if (count > 1)
        vxl_log(self->editing->context, VXL_LOG_NOTE,
                "%s: the largest of %zu parts that connect through faces has %" PRIu64 " of the %" PRIu64
                " voxels",
                self->editing->name, count, sizes[largest], self->input->voxels);
}

static vxl_voxel_values far_inside(void) {
    return (vxl_voxel_values){
        {[VXL_CHANNEL_COLOUR] = VXL_GREY_LEAF, [VXL_CHANNEL_DISTANCE] = vxl_value_of_float(-INFINITY)}};
}

/* Whether new voxels are far inside a level set. Otherwise they take the values of a voxel near them. */
static bool adds_distances(const regions *self) {
    return self->kind == INTERIOR && !self->keeps_only_set;
}

/* For a cube without any voxel. It leaves the workspace's window on another chunk. */
static vxl_status find_values_near(const regions *self, vxl_workspace *space, const vxl_cube *cube,
                                   vxl_voxel_values *values) {
    const uint32_t half = 1U << (cube->levels - 1);
    const uint32_t middle[3] = {cube->corner[0] + half, cube->corner[1] + half, cube->corner[2] + half};
    VXL_TRY(vxl_window_open(space->windows, self->input, &vxl_chunk_near(self->input, middle)->cube,
                            no_offset, 0));
    vxl_window_look_near(space->windows, middle, values);
    return VXL_OK;
}

static vxl_status judge_result(const vxl_editor *editor, vxl_workspace *space, const vxl_cube *cube,
                               vxl_survey *survey) {
    const regions *self = (const regions *)editor;
    VXL_TRY(survey_cube(self, space, cube, survey));
    if (is_divided(self, survey))
        return VXL_OK;
    const bool is_chosen = vxl_marks_in(&self->all, cube) != NULL;
    if (self->keeps_only_set && !is_chosen)
        survey->filling = VXL_NO_VOXEL;
    if (survey->filling != VXL_NO_VOXEL || !is_chosen)
        return VXL_OK;
    *survey = (vxl_survey){VXL_UNIFORM, far_inside()};
    return adds_distances(self) ? VXL_OK : find_values_near(self, space, cube, &survey->values);
}

static vxl_status find_cells(const vxl_editor *editor, vxl_workspace *space,
                             const vxl_voxel_values **uniform) {
    const regions *self = (const regions *)editor;
    const uint8_t *marks = vxl_marks_in(&self->all, &space->cube);
    VXL_TRY(open_chunk(self, space));
    VXL_TRY(marks ? label_set(self, space) : VXL_OK);
    if (self->keeps_only_set)
        memset(&space->cells.rows, 0, sizeof space->cells.rows);
    if (marks)
        vxl_add_marked_cells(&space->labels, marks, &space->cells.rows);
    *uniform = adds_distances(self) ? NULL : vxl_uniform_values(space->windows);
    if (!marks || adds_distances(self) || !space->windows->is_empty)
        return VXL_OK;
    /* An empty chunk comes here if the grid's border cuts it. */
    *uniform = &space->windows->values;
    return find_values_near(self, space, &space->cube, &space->windows->values);
}

static vxl_filling values_of(const vxl_editor *editor, vxl_workspace *space, const int32_t corner[3],
                             uint32_t levels, vxl_voxel_values *values) {
    const vxl_filling old = vxl_window_look(space->windows, corner, levels, values);
    if (old != VXL_NO_VOXEL)
        return old;
    uint32_t middle[3];
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = space->cube.corner[axis] + (uint32_t)corner[axis] + (1U << levels) / 2;
    if (adds_distances((const regions *)editor))
        *values = far_inside();
    else
        vxl_window_look_near(space->windows, middle, values);
    return VXL_UNIFORM;
}

static vxl_status choose_and_edit(regions *self, vxl_operand **operand) {
    VXL_TRY(vxl_run_walk(
        &(vxl_walk){self->editing, self->input->size, self, 0, judge_set, describe_chunk, add_cube}));
    vxl_join_marks(&self->all);
    if (self->kind == LARGEST)
        choose_largest(self);
    for (size_t i = 0; self->kind == CAVITIES && i < self->all.marks.count; i++)
        self->all.marks.at[i] = !self->all.marks.at[i];
    vxl_volume like = vxl_volume_like(&(*operand)->volume);
    if (!adds_distances(self)) {
        like.channels &= ~(vxl_channel_set)VXL_WITH_DISTANCE;
        like.band = 0;
    }
    return vxl_replace_operand(self->editing, &self->editor, &like, operand);
}

static vxl_status run(const vxl_editing *editing, region_kind kind, bool keeps_only_set,
                      vxl_operand **operand) {
    regions self = {{judge_result, find_cells, values_of}, editing, kind, (*operand)->store, keeps_only_set};
    const vxl_status status = choose_and_edit(&self, operand);
    vxl_connectivity_free(&self.all);
    free(self.sizes.at);
    return status;
}

vxl_status vxl_fill_cavities(const vxl_editing *editing, vxl_operand **operand) {
    return run(editing, CAVITIES, false, operand);
}

vxl_status vxl_keep_largest(const vxl_editing *editing, vxl_operand **operand) {
    return run(editing, LARGEST, true, operand);
}

vxl_status vxl_fill_level_set(const vxl_editing *editing, vxl_operand **operand) {
    return run(editing, INTERIOR, false, operand);
}

vxl_status vxl_keep_inside(const vxl_editing *editing, vxl_operand **operand) {
    return run(editing, INTERIOR, true, operand);
}
