/* Union, intersection and difference, of shapes and of level sets. A level set's inside is filled first, with
 * minus infinity, so that an empty cell of either input is always plus infinity. */
#include "volume/editing/combine.h"

#include "volume/editing/editor.h"
#include "volume/editing/id_map.h"
#include "volume/editing/regions.h"

#include <math.h>

typedef struct combiner {
    vxl_editor editor;
    vxl_combination how;
    vxl_alignment alignment;
    vxl_operand *operands[2];
    vxl_id_map ids;
    bool has_distance;
    double limit; /* the band, in model units */
} combiner;

static vxl_filling take_second(const combiner *self, const vxl_survey *second, vxl_voxel_values *values) {
    if (second->filling == VXL_UNIFORM) {
        *values = second->values;
        values->of[VXL_CHANNEL_ID] = vxl_mapped(&self->ids, values->of[VXL_CHANNEL_ID]);
    }
    return second->filling;
}

static vxl_filling combine_shapes(const combiner *self, const vxl_survey both[2], vxl_voxel_values *values) {
    if (self->how == VXL_UNION && both[0].filling == VXL_NO_VOXEL)
        return take_second(self, &both[1], values);
    *values = both[0].values;
    if (self->how == VXL_UNION || both[0].filling == VXL_NO_VOXEL)
        return both[0].filling;
    if (both[1].filling == VXL_MIXED)
        return VXL_MIXED;
    return (both[1].filling == VXL_NO_VOXEL) == (self->how == VXL_SUBTRACT) ? both[0].filling : VXL_NO_VOXEL;
}

/* The input whose distance counts gives all values. Its normal turns around with its distance. */
static vxl_filling combine_distances(const combiner *self, const vxl_survey both[2],
                                     vxl_voxel_values *values) {
    float distances[2];
    for (int i = 0; i < 2; i++) {
        if (both[i].filling > VXL_UNIFORM)
            return VXL_MIXED;
        distances[i] = both[i].filling == VXL_UNIFORM
                           ? vxl_float_of_value(both[i].values.of[VXL_CHANNEL_DISTANCE])
                           : INFINITY;
    }
    distances[1] = self->how == VXL_SUBTRACT ? -distances[1] : distances[1];
    const bool is_second = self->how == VXL_UNION ? distances[1] < distances[0] : distances[1] > distances[0];
    if (isinf(distances[is_second]) || distances[is_second] >= (float)self->limit)
        return VXL_NO_VOXEL;
    if (is_second)
        take_second(self, &both[1], values);
    else
        *values = both[0].values;
    if (is_second && self->how == VXL_SUBTRACT) {
        const uint32_t normal = values->of[VXL_CHANNEL_NORMAL];
        values->of[VXL_CHANNEL_NORMAL] = 0;
        for (uint32_t shift = 0; shift < 24; shift += 8)
            values->of[VXL_CHANNEL_NORMAL] |= ((0 - (normal >> shift)) & 0xFF) << shift;
    }
    values->of[VXL_CHANNEL_DISTANCE] = vxl_value_of_float((float)fmax(distances[is_second], -self->limit));
    return VXL_UNIFORM;
}

static vxl_status judge(const vxl_editor *editor, vxl_workspace *space, const vxl_cube *cube,
                        vxl_survey *survey) {
    const combiner *self = (const combiner *)editor;
    vxl_survey both[2];
    for (int i = 0; i < 2; i++)
        VXL_TRY(vxl_survey_box(self->operands[i]->store, vxl_box_around(cube, self->alignment.offsets[i], 0),
                               &space->buffer, &both[i]));
    survey->filling = (self->has_distance ? combine_distances : combine_shapes)(self, both, &survey->values);
    return VXL_OK;
}

/* The values that all the voxels of a chunk of a shape's result have, or NULL. */
static const vxl_voxel_values *find_uniform(const combiner *self, const vxl_window windows[2]) {
    if (self->how != VXL_UNION || windows[1].is_empty)
        return vxl_uniform_values(&windows[0]);
    const vxl_voxel_values *second = vxl_uniform_values(&windows[1]);
    if (!second || vxl_mapped(&self->ids, second->of[VXL_CHANNEL_ID]) != second->of[VXL_CHANNEL_ID])
        return NULL;
    return windows[0].is_empty || (windows[0].is_uniform && vxl_are_same_values(&windows[0].values, second))
               ? second
               : NULL;
}

static vxl_status find_cells(const vxl_editor *editor, vxl_workspace *space,
                             const vxl_voxel_values **uniform) {
    const combiner *self = (const combiner *)editor;
    for (int i = 0; i < 2; i++)
        VXL_TRY(vxl_window_open(&space->windows[i], self->operands[i]->store, &space->cube,
                                self->alignment.offsets[i], 0));
    vxl_draw_rows(&space->windows[0], &space->others.rows);
    vxl_draw_rows(&space->windows[1], &space->cells.rows);
    const uint64_t *first = space->others.rows.at;
    uint64_t *cells = space->cells.rows.at;
    for (size_t row = 0; row < VXL_CHUNK_ROWS; row++)
        cells[row] = self->how == VXL_UNION       ? first[row] | cells[row]
                     : self->how == VXL_INTERSECT ? first[row] & cells[row]
                     : self->has_distance         ? first[row]
                                                  : first[row] & ~cells[row];
    if (self->how == VXL_UNION)
        vxl_build_pyramid(&space->others);
    *uniform = self->has_distance ? NULL : find_uniform(self, space->windows);
    return VXL_OK;
}

static vxl_filling values_of(const vxl_editor *editor, vxl_workspace *space, const int32_t corner[3],
                             uint32_t levels, vxl_voxel_values *values) {
    const combiner *self = (const combiner *)editor;
    if (!self->has_distance &&
        (self->how != VXL_UNION || vxl_pyramid_look(&space->others, corner, levels) != VXL_NO_VOXEL))
        return vxl_window_look(&space->windows[0], corner, levels, values);
    vxl_survey both[2];
    for (int i = !self->has_distance; i < 2; i++)
        both[i].filling = vxl_window_look(&space->windows[i], corner, levels, &both[i].values);
    return self->has_distance ? combine_distances(self, both, values) : take_second(self, &both[1], values);
}

/* Beyond its grid a field counts as far outside, which is right only if its band ends within the grid. */
static vxl_status check_border(const vxl_editing *editing, const combiner *self, int input,
                               const char *name) {
    const vxl_operand *operand = self->operands[input];
    const int32_t *offset = self->alignment.offsets[input];
    uint32_t margins[3][2];
    VXL_TRY(vxl_find_margins(editing, operand, 1, self->limit - 0.52 * operand->store->lattice.voxel_size,
                             margins));
    for (int axis = 0; axis < 3; axis++) {
        const int32_t end = offset[axis] + (int32_t)self->alignment.result.size[axis];
        if ((offset[axis] < 0 && margins[axis][0] == 0) ||
            (end > (int32_t)operand->volume.size[axis] && margins[axis][1] == 0))
            return VXL_FAIL(
                editing->context, VXL_ERROR_DATA,
                "%s: its distances end at its grid's border along %c, and the result needs them beyond it; "
                "voxelize both with the same " VXL_NAME("bounds") ", or with a " VXL_NAME(
                    "pad") " of at least the band",
                name, "xyz"[axis]);
    }
    return VXL_OK;
}

static vxl_status load_input(const vxl_editing *editing, const vxl_combining *wanted, int input,
                             combiner *self) {
    vxl_editing named = *editing;
    named.name = wanted->names[input];
    vxl_cell_box needed;
    for (int axis = 0; axis < 3; axis++) {
        needed.low[axis] = self->alignment.offsets[input][axis];
        needed.high[axis] = needed.low[axis] + (int32_t)self->alignment.result.size[axis];
    }
    /* Which side a cell is on may follow from voxels that are far from it. */
    VXL_TRY(vxl_load_operand(&named, wanted->inputs[input], self->has_distance ? NULL : &needed,
                             &self->operands[input]));
    if (!self->has_distance)
        return VXL_OK;
    self->limit = self->alignment.result.band * self->operands[0]->store->lattice.voxel_size;
    VXL_TRY(check_border(editing, self, input, named.name));
    return vxl_fill_level_set(&named, &self->operands[input]);
}

static vxl_status combine(const vxl_editing *editing, const vxl_combining *wanted, combiner *self,
                          vxl_operand **result) {
    vxl_volume *like = &self->alignment.result;
    VXL_TRY(vxl_align_inputs(editing, wanted, &self->alignment));
    self->has_distance = like->channels & VXL_WITH_DISTANCE;
    for (int input = 0; input < 2; input++)
        VXL_TRY(load_input(editing, wanted, input, self));
    if (self->alignment.takes_from_both && wanted->inputs[1]->channels & VXL_WITH_ID) {
        VXL_TRY(vxl_map_ids(editing, self->operands, &self->ids));
        like->id_names = &self->ids.names;
    }
    VXL_TRY(vxl_run_editor(editing, &self->editor, like, result));
    if ((*result)->volume.voxels > 0 || editing->may_be_empty)
        return VXL_OK;
    return VXL_FAIL(editing->context, VXL_ERROR_EMPTY, "%s: the result would be empty: %s %s %s",
                    editing->name, wanted->names[0],
                    wanted->how == VXL_SUBTRACT    ? "has no voxel outside"
                    : wanted->how == VXL_INTERSECT ? "has no voxel in common with"
                                                   : "has no voxel, and nor has",
                    wanted->names[1]);
}

vxl_status vxl_combine_volumes(const vxl_editing *editing, const vxl_combining *wanted, vxl_volume **result) {
    combiner self = {{judge, find_cells, values_of}, wanted->how};
    vxl_operand *made = NULL;
    const vxl_status status = combine(editing, wanted, &self, &made);
    vxl_operand_free(self.operands[0]);
    vxl_operand_free(self.operands[1]);
    vxl_id_map_free(&self.ids);
    *result = made ? &made->volume : NULL;
    return status;
}
