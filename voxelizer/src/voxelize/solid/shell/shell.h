/* The shell: a closed, weighted mesh that decides whether a point is inside a scene.
 *
 * The mesh is split into parts, each part is closed, and those that are only sheets are dropped. The winding
 * number of what remains is a whole number that changes only across a face, so it is counted exactly. */
#pragma once

#include "voxelize/solid/shell/mesh.h"

typedef struct vxl_fixed_corner {
    int32_t at[3];
} vxl_fixed_corner;

/* Zeroed, it is empty. */
typedef struct vxl_shell {
    vxl_shell_mesh mesh;
    VXL_LIST(vxl_fixed_corner)
    fixed; /* by point, if that is within the guard band */
    /* The faces to count, all within the guard band. What lay beyond the band is cut off, but on the low side
     * of x it is flattened onto the band's border, so that a ray from there still crosses it. */
    vxl_numbers faces;
    size_t uncut_face_count; /* the mesh's later faces are pieces of those that reach beyond the band */
} vxl_shell;

enum {
    VXL_SHELL_FILLS_CAVITIES = 1,
    VXL_SHELL_KEEPS_SHEETS = 2 /* their faces stay in the mesh, with a weight of 0 */
};

/* Warns if the mesh is not closed. Follow it with vxl_shell_free() whatever it returns. */
vxl_status vxl_shell_build(vxl_context *context, const vxl_placement *placement, uint32_t flags,
                           vxl_shell *shell);
void vxl_shell_free(vxl_shell *shell);

/* Whether a point with this weighted winding number is inside. Where a closed part passes through itself and
 * is inside out, it is filled too. Where a cap passes through its own part, that space is not. */
static inline bool vxl_is_inside(int32_t winding) {
    return winding > 0 || winding < -VXL_CLOSED_WEIGHT / 2;
}
