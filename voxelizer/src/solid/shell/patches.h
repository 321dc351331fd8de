/* A mesh's edges, and its patches: the largest sets of faces that join at edges of just two. Each is wound
 * one way throughout. Side 3f + k runs from corner k of face f to the next. */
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
} vxl_hem;

typedef struct vxl_patch {
    uint32_t first_face, face_count; /* in the order */
    uint32_t first_hem, hem_count;
    vxl_moments moments;
    int32_t sign; /* 1 or -1 times the winding in which it was found, or 0 if it is dropped */
    bool is_two_sided;
} vxl_patch;

/* What is noted of a face. */
enum { VXL_FOUND = 1, VXL_TURNED = 2 };
/* In a face's `part`, until the parts are known: it stands for faces of both windings. */
enum { VXL_TWO_SIDED = 1 };

typedef struct vxl_patches {
    VXL_LIST(vxl_patch) all;
    VXL_LIST(vxl_seam) seams;
    VXL_LIST(vxl_hem) hems;
    uint32_t *order;    /* the faces, patch by patch */
    uint8_t *notes;     /* by face */
    uint32_t *across;   /* by side: the one that it joins, or VXL_AT_SEAM | its seam */
    bool has_junctions; /* seams of more than two faces */
} vxl_patches;

#define VXL_AT_SEAM 0x80000000U

/* edges.c: `across` and the seams. */
vxl_status vxl_find_edges(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches);
/* patches.c: all of it. A patch is wound as most of its area is. Free them whatever it returns. */
vxl_status vxl_find_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_patches *patches);
void vxl_patches_free(vxl_patches *patches);

static inline uint32_t vxl_side_point(const vxl_shell_mesh *mesh, uint32_t side, uint32_t steps_on) {
    return mesh->faces.at[side / 3].corners[(side + steps_on) % 3];
}

/* As its face is listed. */
static inline bool vxl_side_rises(const vxl_shell_mesh *mesh, uint32_t side) {
    return vxl_side_point(mesh, side, 0) < vxl_side_point(mesh, side, 1);
}
