/* Dilation and erosion with the cross of six face neighbours. A chunk and the cells around it are drawn as
 * rows of two words. Erosion grows the empty cells. A pass goes up to 32 cells.
 *
 * A set that has grown by k cells grows by m more when it is joined with its copies at m cells along each
 * axis, if m is at most (k + 1) / 2. So a pass takes at most 10 such strides, in any order. Dilation keeps
 * the set after each, and follows them back from a new voxel to an old one, which for the outermost layer is
 * a nearest one. */
#include "volume/editing/morphology.h"

#include "base/arrays.h"
#include "volume/editing/editor.h"

#include <math.h>

typedef enum morphology_kind { DILATION, EROSION, BOUNDARY } morphology_kind;

enum { MOST_STRIDES = 10, WORDS_IN_ROW = 2 };

typedef uint64_t wide_row __attribute__((vector_size(WORDS_IN_ROW * sizeof(uint64_t))));

typedef struct morphology {
    vxl_editor editor;
    morphology_kind kind;
    const vxl_store *input;
    int32_t reach, offset[3];
    size_t z_step, plane_words;
    uint32_t strides[MOST_STRIDES], stride_count; /* the last is 1 */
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

/* The rows that are less than `margin` from the sides are not needed any more. */
static void grow(const morphology *self, uint32_t stride, size_t margin, const uint64_t *set,
                 uint64_t *grown) {
    const size_t side = self->z_step / WORDS_IN_ROW;
    const size_t along_y = (size_t)stride * WORDS_IN_ROW;
    const size_t along_z = stride * self->z_step;
    for (size_t z = margin; z < side - margin; z++) {
        const size_t end = (z * side + side - margin) * WORDS_IN_ROW;
        for (size_t i = (z * side + margin) * WORDS_IN_ROW; i < end; i += WORDS_IN_ROW) {
            const wide_row own = VXL_UNALIGNED(wide_row, set + i);
            const wide_row carried =
                (wide_row){own[1], 0} << (64 - stride) | (wide_row){0, own[0]} >> (64 - stride);
            const wide_row all =
                own | own << stride | own >> stride | carried | VXL_UNALIGNED(wide_row, set + i - along_y) |
                VXL_UNALIGNED(wide_row, set + i + along_y) | VXL_UNALIGNED(wide_row, set + i - along_z) |
                VXL_UNALIGNED(wide_row, set + i + along_z);
            memcpy(grown + i, &all, sizeof all);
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
                             const vxl_voxel_values **uniform) {
    const morphology *self = (const morphology *)editor;
    VXL_TRY(vxl_window_open(space->windows, self->input, &space->cube, self->offset, self->reach));
    *uniform = vxl_uniform_values(space->windows);
    const bool keeps_all = self->kind == DILATION && !*uniform;
    const size_t plane_count = keeps_all ? self->stride_count + 1 : 2;
    VXL_TRY(VXL_RESERVE(NULL, space->words, plane_count * self->plane_words));
    uint64_t *set = space->words.at;
    const uint64_t *before = set;
    draw_plane(self, space->windows, set);
    for (size_t i = 0, margin = 0; i < self->stride_count; i++) {
        /* Long strides first leave fewer rows for the others. */
        const uint32_t stride = self->strides[keeps_all ? i : self->stride_count - 1 - i];
        before = set;
        set = space->words.at + (i + 1) % plane_count * self->plane_words;
        grow(self, stride, margin += stride, before, set);
    }
    uint64_t *cells = space->cells.rows.at;
    copy_middle(self, set, &space->cells.rows);
    if (keeps_all || self->kind == BOUNDARY)
        copy_middle(self, before, &space->others.rows);
    if (keeps_all)
        vxl_build_pyramid(&space->others);
    for (size_t row = 0; self->kind != DILATION && row < VXL_CHUNK_ROWS; row++)
        cells[row] = self->kind == EROSION ? ~cells[row] : cells[row] & ~space->others.rows.at[row];
    return VXL_OK;
}

static inline bool has_bit(const uint64_t *row, int32_t x) {
    const uint32_t bit = (uint32_t)(x + VXL_MOST_REACH);
    return row[bit / 64] >> bit % 64 & 1;
}

/* Moves a cell that the next stride reaches to the cell of this plane that it is reached from. */
static inline void step_back(const morphology *self, const uint64_t *plane, int32_t stride, int32_t cell[3]) {
    const uint64_t *row = plane + row_at(self, cell[1], cell[2]);
    if (has_bit(row, cell[0]))
        return;
    for (int32_t move = -stride; move <= stride; move += 2 * stride) {
        const int axis = has_bit(row, cell[0] + move)                             ? 0
                         : has_bit(row + (ptrdiff_t)move * WORDS_IN_ROW, cell[0]) ? 1
                         : has_bit(row + move * (ptrdiff_t)self->z_step, cell[0]) ? 2
                                                                                  : -1;
        if (axis >= 0) {
            cell[axis] += move;
            return;
        }
    }
}

/* A cube of new voxels is one leaf unless it reaches the last layer, which can be seen. */
static vxl_filling dilated_values(const vxl_editor *editor, vxl_workspace *space, const int32_t corner[3],
                                  uint32_t levels, vxl_voxel_values *values) {
    const morphology *self = (const morphology *)editor;
    if (levels > 0) {
        if (vxl_pyramid_look(&space->others, corner, levels) != VXL_FULL)
            return VXL_MIXED;
        const vxl_filling old = vxl_window_look(space->windows, corner, levels, values);
        if (old != VXL_NO_VOXEL)
            return old;
    }
    const int32_t half = (1 << levels) / 2;
    int32_t cell[3] = {corner[0] + half, corner[1] + half, corner[2] + half};
    for (size_t i = self->stride_count; i-- > 0;)
        step_back(self, space->words.at + i * self->plane_words, (int32_t)self->strides[i], cell);
    return vxl_window_look(space->windows, cell, 0, values);
}

static void plan_strides(morphology *self) {
    for (int32_t done = 0; done < self->reach; self->stride_count++) {
        const int32_t stride = vxl_max_int(1, vxl_min_int((done + 1) / 2, self->reach - 1 - done));
        assert(self->stride_count < MOST_STRIDES);
        self->strides[self->stride_count] = (uint32_t)stride;
        done += stride;
    }
}

/* The result's grid is `box`, in the operand's cells. */
static vxl_status run_pass(const vxl_editing *editing, morphology_kind kind, uint32_t steps,
                           const vxl_cell_box *box, vxl_operand **operand) {
    const size_t side = VXL_CHUNK_SIDE + 2 * (size_t)steps;
    const size_t plane_words = side * side * WORDS_IN_ROW;
    morphology self = {{judge, find_cells, kind == DILATION ? dilated_values : NULL},
                       kind,
                       (*operand)->store,
                       (int32_t)steps,
                       {box->low[0], box->low[1], box->low[2]},
                       side * WORDS_IN_ROW,
                       plane_words};
    plan_strides(&self);
    self.editor.bytes_per_thread = (self.stride_count + 1) * plane_words * sizeof(uint64_t);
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
