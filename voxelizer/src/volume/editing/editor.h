/* An operation that makes its result cube by cube, from the stores of its inputs. */
#pragma once

#include "volume/editing/walk.h"

/* An operation is a struct that starts with this. The calls set no message, and the last two run on any
 * thread. */
typedef struct vxl_editor vxl_editor;
struct vxl_editor {
    /* Says what the result holds in a cube of a chunk's size or more, as far as surveys tell. */
    vxl_status (*judge)(const vxl_editor *editor, vxl_workspace *space, const vxl_cube *cube,
                        vxl_survey *survey);
    /* Sets the rows of the workspace's `cells` to the result's voxels in its chunk. It may point `*uniform`
     * to the values that all of them have. */
    vxl_status (*find_cells)(const vxl_editor *editor, vxl_workspace *space,
                             const vxl_voxel_values **uniform);
    /* Otherwise this gives their values, as a vxl_values_fn does. NULL takes those in the first window. */
    vxl_filling (*values_of)(const vxl_editor *editor, vxl_workspace *space, const int32_t corner[3],
                             uint32_t levels, vxl_voxel_values *values);
    size_t bytes_per_thread;
};

/* Makes the result, with the grid, channels and names of `like`. Free it even after a failure. */
vxl_status vxl_run_editor(const vxl_editing *editing, const vxl_editor *editor, const vxl_volume *like,
                          vxl_operand **result);

/* Runs an editor that reads `*operand`, and replaces that with the result. */
vxl_status vxl_replace_operand(const vxl_editing *editing, const vxl_editor *editor, const vxl_volume *like,
                               vxl_operand **operand);

static inline const vxl_voxel_values *vxl_uniform_values(const vxl_window *window) {
    return window->is_uniform ? &window->values : NULL;
}
