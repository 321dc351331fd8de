#include "volume/editing/crop.h"

#include "volume/editing/editor.h"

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

vxl_status vxl_crop(const vxl_editing *editing, const vxl_cell_box *box, vxl_operand **operand) {
    const cropper self = {{judge, find_cells}, (*operand)->store, box->low};
    const vxl_volume like = vxl_volume_in_box(&(*operand)->volume, box);
    return vxl_replace_operand(editing, &self.editor, &like, operand);
}
