/* The winding number of some faces, which need not be closed: at one point, or at the centres of a cube's
 * cells. Far faces are taken in clusters, as dipoles, after Barill, Dickson, Schmidt, Levin and Jacobson,
 * "Fast Winding Numbers for Soups and Clouds" (2018). */
#pragma once

#include "octree/source.h"
#include "solid/shell/mesh.h"

typedef struct vxl_cluster {
    double centre[3];
    float radius, area, normal[3];
    uint32_t link; /* VXL_ONE_FACE | a face, or its second child. The first follows it. */
} vxl_cluster;

#define VXL_ONE_FACE 0x80000000U

typedef struct vxl_clusters {
    const vxl_shell_mesh *mesh;
    VXL_LIST(vxl_cluster) all; /* the root first, unless no face has an area */
} vxl_clusters;

/* clusters.c: of the mesh's faces from `first_face` on. Free them whatever it returns. */
vxl_status vxl_clusters_build(vxl_context *context, const vxl_shell_mesh *mesh, size_t first_face,
                              vxl_clusters *clusters);
/* The same for faces without area, to be searched by their spheres. */
vxl_status vxl_clusters_of_lines(vxl_context *context, const vxl_shell_mesh *lines, vxl_clusters *clusters);
void vxl_clusters_free(vxl_clusters *clusters);

/* To within a few hundredths. Counts the clusters that it visits. */
double vxl_winding_at(const vxl_clusters *clusters, const double point[3], uint64_t *visits);

typedef VXL_LIST(uint32_t) vxl_numbers;

/* What is known of the winding number within a cube. */
typedef struct vxl_field {
    double far[VXL_BLOCK_NODES]; /* the part that is smooth there, at the centres of its corner cells */
    bool is_settled;             /* it has the same whole turns in every cell */
    int32_t turns;
} vxl_field;

/* The whole turns in a winding number. They count only from 0.6 on, not from a half, which is what a flat cap
 * has on its own surface. So the error of an estimate never moves one, and a sheet has no inside. */
static inline int32_t vxl_whole_turns(double winding) {
    return (int32_t)vxl_clamp(winding + copysign(0.4, winding), -1e9, 1e9);
}

/* The smooth part within a child of the cube. */
vxl_field vxl_field_of_child(const vxl_field *field, const vxl_cube *cube, uint32_t child);

/* Takes up the clusters that were near the cube's parent. Those that are still near are put in `near`, and a
 * cube of two cells a side leaves none. Leaves no message. */
vxl_status vxl_field_narrow(const vxl_clusters *clusters, const vxl_numbers *near_parent,
                            const vxl_cube *cube, vxl_field *field, vxl_numbers *near);
