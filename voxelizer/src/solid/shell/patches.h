/* A mesh's patches: the largest sets of faces that join at edges of just two. Each is wound one way
 * throughout. */
#pragma once

#include "solid/shell/mesh.h"

/* An edge that does not simply join two faces: it has one, or several, or two that do not belong together. */
typedef struct vxl_seam {
    uint32_t low, high; /* its points */
    uint32_t side_count;
    int32_t excess; /* how many more faces run from low to high than back */
    uint32_t some_patch;
    uint32_t apex; /* the third point of its face, or VXL_ABSENT if it has several */
} vxl_seam;

/* Where a patch runs along a seam. */
typedef struct vxl_hem {
    uint32_t seam;
    int32_t direction; /* 1 from low to high, or -1 */
    uint32_t face;
} vxl_hem;

/* An edge that more faces run along one way than the other, as the file winds them. */
typedef struct vxl_unmatched_edge {
    uint32_t low, high;
    int32_t excess;
} vxl_unmatched_edge;

/* A closed surface that is flatter may be a sheet and its back. */
#define VXL_LEAST_BODY_FULLNESS 1e-5

typedef struct vxl_patch {
    uint32_t face_count, first_hem, hem_count;
    vxl_moments moments; /* left out if all faces agree, and the mesh is not tangled */
    double majority;     /* the area that is wound as its first face is, less the rest */
    int32_t sign;        /* 1 or -1 times that winding, or 0 if it is dropped */
    bool is_two_sided;
} vxl_patch;

typedef struct vxl_patches {
    VXL_LIST(vxl_patch) all;
    VXL_LIST(vxl_seam) seams;
    VXL_LIST(vxl_hem) hems;
    VXL_LIST(vxl_unmatched_edge) unmatched;
    uint32_t *of_faces; /* its patch << 1 | whether it is wound against the first face there */
    bool is_tangled;    /* faces may lie one upon another, or meet in more than pairs */
} vxl_patches;

typedef enum vxl_joining {
    VXL_JOIN_PAIRS,
    /* Also joins the faces of an edge that has an even number, two by two in their order. Bodies are nearly
     * always listed one after another, so those that touch come apart again. */
    VXL_JOIN_BODIES
} vxl_joining;

/* A patch is wound as most of its area is. Free them whatever it returns. */
vxl_status vxl_find_patches(vxl_context *context, const vxl_shell_mesh *mesh, vxl_joining joining,
                            vxl_patches *patches);
void vxl_patches_free(vxl_patches *patches);

/* untangle.c */
/* Keeps one of each set of patches that lie one upon another. `found` gets whether there was any. */
vxl_status vxl_merge_twins(vxl_context *context, const vxl_patches *patches, bool *found);
/* Turns or drops patches where that leaves fewer edges open, and finds each seam's excess. */
vxl_status vxl_balance(vxl_context *context, const vxl_patches *patches);
/* Gives each patch the number of its part: those that are kept and share seams. Returns their count. */
uint32_t vxl_number_parts(const vxl_patches *patches, uint32_t *parts);
