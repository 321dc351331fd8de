/* Dilation and erosion with the cross of six face neighbours. A chunk and the cells around it are drawn as
 * rows of two words, which grow by one cell a step. Erosion grows the empty cells. A pass takes up to 32
 * steps.
 *
 * Dilation notes from which side it reached each cell, so following those notes back leads to a nearest
 * voxel. */
#include "volume/editing/steps.h"

#include <math.h>

typedef enum morphology_kind { DILATION, EROSION, BOUNDARY } morphology_kind;

/* The two sets that take turns, and the three bits of a number from 1 to 6 for the side. */
enum { FIRST_SIDE_PLANE = 2, PLANES = 5, WORDS_IN_ROW = 2 };

typedef struct morphology {
    vxl_editor editor;
    morphology_kind kind;
    const vxl_store *input;
    int32_t reach, offset[3];
    size_t z_step, plane_words;
} morphology;

static vxl_status judge(const vxl_editor *editor, vxl_workspace *space, const vxl_cube *cube,
                        vxl_survey *survey) {
    const morphology *self = (const morphology *)editor;
    const bool dilates = self->kind == DILATION;
    VXL_TRY(vxl_survey_box(self->input, vxl_box_around(cube, self->offset, 0), &space->buffer, survey));
    if (survey->filling == VXL_MIXED || dilates != (survey->filling == VXL_NO_VOXEL))
        return VXL_OK;
    vxl_survey around;
    VXL_TRY(vxl_survey_box(self->input, vxl_box_around(cube, self->offset, self->reach), &space->buffer,
                           &around));
    if (around.filling == VXL_MIXED)
        survey->filling = VXL_MIXED;
    else if (self->kind == BOUNDARY)
        survey->filling = VXL_NO_VOXEL;
    return VXL_OK;
}

/* Notes the side for the cells of one word that are reached now. `from` has the cells whose neighbour on each
 * side is in the set: lower and higher x, y and z. */
static inline void note_sides(uint64_t fresh, const uint64_t from[6], uint64_t *notes, size_t plane_words) {
    uint64_t bits[3] = {0};
    for (uint32_t side = 1; side <= 6; side++) {
        for (uint32_t bit = 0; bit < 3; bit++)
            bits[bit] |= side >> bit & 1 ? fresh & from[side - 1] : 0;
        fresh &= ~from[side - 1];
    }
    for (uint32_t bit = 0; bit < 3; bit++)
        notes[bit * plane_words] |= bits[bit];
}

/* Step n needs no row that is less than n from the sides. `notes` may be NULL. */
static void grow(const morphology *self, size_t step, const uint64_t *restrict set, uint64_t *restrict grown,
                 uint64_t *restrict notes) {
    const size_t z_step = self->z_step;
    const size_t side = z_step / WORDS_IN_ROW;
    for (size_t z = step; z < side - step; z++) {
        const size_t end = z * z_step + (side - step) * WORDS_IN_ROW;
        for (size_t row = z * z_step + step * WORDS_IN_ROW; row < end; row += WORDS_IN_ROW) {
            const uint64_t lower[WORDS_IN_ROW] = {set[row] << 1, set[row + 1] << 1 | set[row] >> 63};
            const uint64_t higher[WORDS_IN_ROW] = {set[row] >> 1 | set[row + 1] << 63, set[row + 1] >> 1};
#pragma GCC unroll 2
            for (size_t half = 0; half < WORDS_IN_ROW; half++) {
                const size_t i = row + half;
                const uint64_t from[6] = {lower[half],           higher[half],    set[i - WORDS_IN_ROW],
                                          set[i + WORDS_IN_ROW], set[i - z_step], set[i + z_step]};
                grown[i] = set[i] | from[0] | from[1] | from[2] | from[3] | from[4] | from[5];
                if (notes && grown[i] != set[i])
                    note_sides(grown[i] & ~set[i], from, notes + i, self->plane_words);
            }
        }
    }
}

/* The place in a plane of the row that holds the chunk's cells (y, z). Its bit 0 is x = -32. */
static inline size_t row_at(const morphology *self, int32_t y, int32_t z) {
    return (size_t)(z + self->reach) * self->z_step + (size_t)(y + self->reach) * WORDS_IN_ROW;
}

static void copy_middle(const morphology *self, const uint64_t *plane, vxl_rows *rows) {
    for (int32_t z = 0; z < VXL_CHUNK_SIDE; z++) {
        const uint64_t *words = plane + row_at(self, 0, z);
        for (int32_t y = 0; y < VXL_CHUNK_SIDE; y++, words += WORDS_IN_ROW)
            rows->at[y + VXL_CHUNK_SIDE * z] = words[0] >> VXL_MOST_REACH | words[1] << VXL_MOST_REACH;
    }
}

static void draw_plane(const morphology *self, const vxl_window *window, uint64_t *plane) {
    const int32_t reach = self->reach;
    const int32_t end = VXL_CHUNK_SIDE + reach;
    memset(plane, 0, self->plane_words * sizeof *plane);
    for (int32_t half = 0; half < WORDS_IN_ROW; half++) {
        const int32_t x = half * VXL_CHUNK_SIDE - VXL_MOST_REACH;
        const vxl_cell_box box = {{x, -reach, -reach}, {vxl_min_int(x + VXL_CHUNK_SIDE, end), end, end}};
        vxl_window_draw(window, &(vxl_row_target){box, plane + half, WORDS_IN_ROW, self->z_step});
    }
    for (size_t i = 0; self->kind != DILATION && i < self->plane_words; i++)
        plane[i] = ~plane[i];
}

static vxl_status find_cells(const vxl_editor *editor, vxl_workspace *space,
                             const vxl_cell_values **uniform) {
    const morphology *self = (const morphology *)editor;
    VXL_TRY(vxl_window_open(space->windows, self->input, &space->cube, self->offset, self->reach));
    *uniform = vxl_uniform_values(space->windows);
    const bool takes_notes = self->kind == DILATION && !*uniform;
    VXL_TRY(VXL_RESERVE(NULL, space->words, PLANES * self->plane_words));
    uint64_t *planes[2] = {space->words.at, space->words.at + self->plane_words};
    uint64_t *notes = space->words.at + FIRST_SIDE_PLANE * self->plane_words;
    if (takes_notes)
        memset(notes, 0, (PLANES - FIRST_SIDE_PLANE) * self->plane_words * sizeof *notes);
    draw_plane(self, space->windows, planes[0]);
    const size_t steps = (size_t)self->reach;
    for (size_t step = 1; step <= steps; step++)
        grow(self, step, planes[(step - 1) % 2], planes[step % 2], takes_notes ? notes : NULL);
    uint64_t *cells = space->cells.rows.at;
    copy_middle(self, planes[steps % 2], &space->cells.rows);
    if (takes_notes || self->kind == BOUNDARY)
        copy_middle(self, planes[(steps - 1) % 2], &space->others.rows); /* as it was a step earlier */
    if (takes_notes)
        vxl_build_pyramid(&space->others);
    for (size_t row = 0; self->kind != DILATION && row < VXL_CHUNK_ROWS; row++)
        cells[row] = self->kind == EROSION ? ~cells[row] : cells[row] & ~space->others.rows.at[row];
    return VXL_OK;
}

/* A cube of new voxels is one leaf unless it reaches the last layer, which can be seen. */
static vxl_filling dilated_values(const vxl_editor *editor, const vxl_workspace *space,
                                  const int32_t corner[3], uint32_t levels, vxl_cell_values *values) {
    const morphology *self = (const morphology *)editor;
    if (levels > 0) {
        if (vxl_pyramid_look(&space->others, corner, levels) != VXL_FULL)
            return VXL_MIXED;
        const vxl_filling old = vxl_window_look(space->windows, corner, levels, values);
        if (old != VXL_NO_VOXEL)
            return old;
    }
    static const int8_t moves[7][3] = {{0},       {-1, 0, 0}, {1, 0, 0}, {0, -1, 0},
                                       {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    const size_t plane = self->plane_words;
    const uint64_t *notes = space->words.at + FIRST_SIDE_PLANE * plane;
    const int32_t half = (1 << levels) / 2;
    int32_t cell[3] = {corner[0] + half, corner[1] + half, corner[2] + half};
    for (;;) {
        const uint32_t x = (uint32_t)(cell[0] + VXL_MOST_REACH);
        const uint64_t *word = notes + row_at(self, cell[1], cell[2]) + x / 64;
        const uint64_t side =
            (word[0] >> x % 64 & 1) | (word[plane] >> x % 64 & 1) << 1 | (word[2 * plane] >> x % 64 & 1) << 2;
        if (side == 0)
            return vxl_window_look(space->windows, cell, 0, values);
        for (int axis = 0; axis < 3; axis++)
            cell[axis] += moves[side][axis];
    }
}

/* The result's grid is `box`, in the operand's cells. */
static vxl_status run_pass(const vxl_editing *editing, morphology_kind kind, uint32_t steps,
                           const vxl_cell_box *box, vxl_operand **operand) {
    const size_t side = VXL_CHUNK_SIDE + 2 * (size_t)steps;
    const size_t plane_words = side * side * WORDS_IN_ROW;
    const morphology self = {{judge, find_cells, kind == DILATION ? dilated_values : NULL,
                              PLANES * plane_words * sizeof(uint64_t)},
                             kind,
                             (*operand)->store,
                             (int32_t)steps,
                             {box->low[0], box->low[1], box->low[2]},
                             side * WORDS_IN_ROW,
                             plane_words};
    const vxl_volume like = vxl_volume_in_box(&(*operand)->volume, box);
    return vxl_replace_operand(editing, &self.editor, &like, operand);
}

static vxl_status run_passes(const vxl_editing *editing, morphology_kind kind, uint32_t cells,
                             vxl_cell_box box, vxl_operand **operand) {
    for (uint32_t passes = (cells + VXL_MOST_REACH - 1) / VXL_MOST_REACH; passes > 0; passes--) {
        const uint32_t steps = cells / passes;
        VXL_TRY(run_pass(editing, kind, steps, &box, operand));
        box = vxl_box_of_grid((*operand)->volume.size);
        cells -= steps;
    }
    return VXL_OK;
}

vxl_status vxl_dilate(const vxl_editing *editing, uint32_t cells, vxl_operand **operand) {
    uint32_t margins[3][2];
    VXL_TRY(vxl_find_margins(editing, *operand, cells, INFINITY, margins));
    vxl_cell_box box = vxl_box_of_grid((*operand)->volume.size);
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] -= (int32_t)(cells - margins[axis][0]);
        box.high[axis] += (int32_t)(cells - margins[axis][1]);
        if (box.high[axis] - box.low[axis] > 1 << VXL_MAX_LEVELS)
            return VXL_FAIL(
                editing->context, VXL_ERROR_LIMIT,
                "%s: dilated by %u, it would be %d cells along %c, and the limit is 65,536; crop it first",
                editing->name, cells, box.high[axis] - box.low[axis], "xyz"[axis]);
    }
    return run_passes(editing, DILATION, cells, box, operand);
}

vxl_status vxl_erode(const vxl_editing *editing, uint32_t cells, vxl_operand **operand) {
    return run_passes(editing, EROSION, cells, vxl_box_of_grid((*operand)->volume.size), operand);
}

vxl_status vxl_keep_boundary(const vxl_editing *editing, vxl_operand **operand) {
    return run_passes(editing, BOUNDARY, 1, vxl_box_of_grid((*operand)->volume.size), operand);
}
