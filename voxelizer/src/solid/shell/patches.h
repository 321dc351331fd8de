/* A mesh's patches: the largest sets of faces that join at edges of just two. Each is wound one way
 * throughout. */
#pragma once

#include "solid/shell/mesh.h"

/* An edge that does not simply join two faces: it has one, or several, or two that cannot be wound alike. */
typedef struct vxl_seam {
    uint32_t low, high; /* its points */
    uint32_t side_count;
    int32_t excess; /* how many more faces run from low to high than back */
    uint32_t some_patch;
} vxl_seam;

/* Where a patch runs along a seam. */
typedef struct vxl_hem {
    uint32_t seam;
    int32_t direction; /* 1 from low to high, or -1 */
    uint32_t face;
} vxl_hem;

typedef struct vxl_patch {
    uint32_t first_hem, hem_count;
    vxl_moments moments; /* left out if all faces agree, and only meet in pairs */
    double majority;     /* the one-sided area that is wound as its first face is, less the rest */
    int32_t sign;        /* 1 or -1 times that winding, or 0 if it is dropped */
    bool is_two_sided;
} vxl_patch;

/* In a face's `part`, until the parts are known: it stands for faces of both windings. */
enum { VXL_TWO_SIDED = 1 };

typedef struct vxl_patches {
    VXL_LIST(vxl_patch) all;
    VXL_LIST(vxl_seam) seams;
    VXL_LIST(vxl_hem) hems;
    uint32_t *of_faces; /* its patch << 1 | whether it is wound against the first face there */
    bool has_junctions;
} vxl_patches;

/* A patch is wound as most of its area is. Free them whatever it returns. */
vxl_status vxl_find_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches);
void vxl_patches_free(vxl_patches *patches);
