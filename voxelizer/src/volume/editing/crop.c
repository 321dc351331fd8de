#include "volume/editing/crop.h"

#include "volume/editing/editor.h"
#include "volume/editing/inside_mark.h"
#include "volume/editing/regions.h"

typedef struct cropper {
    vxl_editor editor;
    const vxl_store *input;
    const int32_t *offset;
} cropper;

static vxl_status judge(const vxl_editor *editor, vxl_workspace *space, const vxl_cube *cube,
                        vxl_survey *survey) {
    const cropper *self = (const cropper *)editor;
    return vxl_survey_box(self->input, vxl_box_around(cube, self->offset, 0), &space->buffer, survey);
}

static vxl_status find_cells(const vxl_editor *editor, vxl_workspace *space,
                             const vxl_voxel_values **uniform) {
    const cropper *self = (const cropper *)editor;
    VXL_TRY(vxl_window_open(space->windows, self->input, &space->cube, self->offset, 0));
    vxl_draw_rows(space->windows, &space->cells.rows);
    *uniform = vxl_uniform_values(space->windows);
    return VXL_OK;
}

static vxl_status copy_box(const vxl_editing *editing, const vxl_cell_box *box, const vxl_operand *whole,
                           vxl_operand **part) {
    const cropper self = {{judge, find_cells}, whole->store, box->low};
    const vxl_volume like = vxl_volume_in_box(&whole->volume, box);
    return vxl_run_editor(editing, &self.editor, &like, part);
}

/* Marks an empty part of a level set if its first cell is inside. */
static vxl_status keep_side(const vxl_editing *editing, const int32_t first[3], vxl_operand **whole,
                            vxl_operand *part) {
    const vxl_cell_box cell = {{first[0], first[1], first[2]}, {first[0] + 1, first[1] + 1, first[2] + 1}};
    vxl_operand *found = NULL;
    VXL_TRY(vxl_fill_level_set(editing, whole));
    vxl_status status = copy_box(editing, &cell, *whole, &found);
    if (status == VXL_OK && found->volume.voxels > 0)
        status = vxl_mark_inside(&part->own);
    part->volume.voxels = part->own.voxels;
    vxl_operand_free(found);
    return status;
}

vxl_status vxl_crop(const vxl_editing *editing, const vxl_cell_box *box, vxl_operand **operand) {
    vxl_operand *part = NULL;
    vxl_status status = copy_box(editing, box, *operand, &part);
    if (status == VXL_OK && editing->may_be_empty && vxl_lacks_side(&part->volume, part->volume.voxels))
        status = keep_side(editing, box->low, operand, part);
    vxl_operand_free(*operand);
    *operand = part;
    return status;
}
