/* What decides whether a point is inside a scene.
 *
 * That is the generalized winding number, of Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
 * Segmentation using Generalized Winding Numbers" (2013). With caps over its holes the mesh is closed, so its
 * number is a whole one that changes only across a face, and is counted exactly. The mesh's own is that, less
 * the caps'. Only theirs has to be estimated, and it matters only near them. */
#pragma once

#include "solid/shell/field.h"

typedef struct vxl_fixed_corner {
    int32_t at[3];
} vxl_fixed_corner;

/* Zeroed, it is empty. It must not move. */
typedef struct vxl_shell {
    vxl_shell_mesh mesh;
    VXL_LIST(vxl_fixed_corner) fixed; /* by point, where it is within the guard band */
    /* The closed mesh, in faces that have all of their corners there. What lay beyond the band is cut off,
     * but on the low side of x it is pressed flat against it, so a ray from there still meets it. */
    vxl_numbers faces;
    vxl_clusters caps;
} vxl_shell;

/* Free it whatever this returns. */
vxl_status vxl_shell_build(vxl_context *context, const vxl_placement *placement, bool fills_cavities,
                           vxl_shell *shell);
void vxl_shell_free(vxl_shell *shell);
