/* The whole scene as one welded mesh in cell space, and the steps that make it bound a solid. */
#pragma once

#include "pipeline/triangles.h"

#include <string.h>

/* For a function that only prefetches, whose calls GCC would drop as having no effect. */
#define VXL_PREFETCHER __attribute__((always_inline)) static inline

typedef struct vxl_point {
    double at[3];
} vxl_point;

typedef struct vxl_shell_face {
    uint32_t corners[3];
    uint32_t instance, face; /* in the scene. A cap's instance is VXL_ABSENT. */
    uint32_t part;           /* a closed body, or faces that share edges */
    int16_t extra_weight;    /* how many times it counts, beyond once */
    bool is_two_sided;       /* it stands for faces of both windings */
} vxl_shell_face;

/* An edge that more faces run along in this direction than in the other: once for each. */
typedef struct vxl_rim_edge {
    uint32_t from, to, part;
    uint32_t apex; /* the third point of its face, or VXL_ABSENT if it has several */
    bool is_repeat;
} vxl_rim_edge;

typedef struct vxl_shell_mesh {
    VXL_LIST(vxl_point) points;
    VXL_LIST(vxl_shell_face) faces;
    VXL_LIST(vxl_rim_edge) rim;
    size_t part_count;
    uint64_t open_edges;
    double weld_step; /* in cells */
} vxl_shell_mesh;

/* The steps, in their order. */
vxl_status vxl_weld(vxl_context *context, const vxl_placement *placement, vxl_shell_mesh *mesh);
/* Winds neighbours alike, drops doubled faces and inner walls, and finds the parts and the rim. */
vxl_status vxl_orient(vxl_context *context, vxl_shell_mesh *mesh);
/* Joins parts across cracks, and drops flat sheets. */
vxl_status vxl_stitch(vxl_context *context, vxl_shell_mesh *mesh);
/* Drops parts of which no face is seen, turns those that are inside out, and weights the closed ones. */
vxl_status vxl_settle_parts(vxl_context *context, const vxl_placement *placement, bool fills_cavities,
                            vxl_shell_mesh *mesh);
/* Appends faces that close every hole. Counts the edges around those that have an area. */
vxl_status vxl_add_caps(vxl_context *context, vxl_shell_mesh *mesh);

static inline const double *vxl_corner_of(const vxl_shell_mesh *mesh, size_t face, int corner) {
    return mesh->points.at[mesh->faces.at[face].corners[corner]].at;
}

static inline void vxl_copy_corners(const vxl_shell_mesh *mesh, size_t face, vxl_cell_triangle *triangle) {
    for (int k = 0; k < 3; k++)
        memcpy(triangle->corners[k], vxl_corner_of(mesh, face, k), sizeof triangle->corners[k]);
}

/* Returns the area. */
static inline double vxl_face_normal(const vxl_shell_mesh *mesh, size_t face, double normal[3]) {
    vxl_area_normal(vxl_corner_of(mesh, face, 0), vxl_corner_of(mesh, face, 1), vxl_corner_of(mesh, face, 2),
                    normal);
    return sqrt(vxl_dot(normal, normal));
}

static inline double vxl_face_middle(const vxl_shell_mesh *mesh, size_t face, int axis) {
    return (vxl_corner_of(mesh, face, 0)[axis] + vxl_corner_of(mesh, face, 1)[axis] +
            vxl_corner_of(mesh, face, 2)[axis]) *
           (1.0 / 3);
}

/* Whether it is the scene's, and its material and vertices leave it any alpha. */
static inline bool vxl_is_seen(const vxl_scene *scene, const vxl_shell_face *face) {
    return face->instance != VXL_ABSENT &&
           !vxl_is_cut_away(scene, &(vxl_cell_triangle){
                                       .mesh = &scene->meshes.at[scene->instances.at[face->instance].mesh],
                                       .face = face->face});
}

static inline void vxl_turn_face(vxl_shell_face *face) {
    const uint32_t second = face->corners[1];
    face->corners[1] = face->corners[2];
    face->corners[2] = second;
}

/* A part's fate is its new number << 1 | whether it is turned, or VXL_ABSENT if it is dropped. */
static inline void vxl_apply_fates(vxl_shell_mesh *mesh, const uint32_t *fates) {
    size_t kept = 0;
    for (size_t i = 0; i < mesh->faces.count; i++) {
        vxl_shell_face face = mesh->faces.at[i];
        const uint32_t fate = fates[face.part];
        face.part = fate >> 1;
        if (fate & 1)
            vxl_turn_face(&face);
        mesh->faces.at[kept] = face;
        kept += fate != VXL_ABSENT;
    }
    mesh->faces.count = kept;
    kept = 0;
    for (size_t i = 0; i < mesh->rim.count; i++) {
        const vxl_rim_edge edge = mesh->rim.at[i];
        const uint32_t fate = fates[edge.part];
        mesh->rim.at[kept] = (vxl_rim_edge){fate & 1 ? edge.to : edge.from, fate & 1 ? edge.from : edge.to,
                                            fate >> 1, edge.apex, edge.is_repeat};
        kept += fate != VXL_ABSENT;
    }
    mesh->rim.count = kept;
}

/* Sums over some faces. Zeroed, there are none. */
typedef struct vxl_moments {
    double area, normal[3];
    double origin[3]; /* a corner of the first, from which the next two are measured */
    double middles[3], flux;
} vxl_moments;

/* `sign` is -1 for a face that counts as turned. Returns its area. */
static inline double vxl_moments_add(vxl_moments *sums, const vxl_shell_mesh *mesh, size_t face,
                                     double sign) {
    if (sums->area == 0)
        *sums = (vxl_moments){.origin = {vxl_corner_of(mesh, face, 0)[0], vxl_corner_of(mesh, face, 0)[1],
                                         vxl_corner_of(mesh, face, 0)[2]}};
    double normal[3];
    const double area = vxl_face_normal(mesh, face, normal);
    for (int axis = 0; axis < 3; axis++) {
        const double middle = vxl_face_middle(mesh, face, axis) - sums->origin[axis];
        sums->normal[axis] += sign * normal[axis];
        sums->middles[axis] += area * middle;
        sums->flux += sign * normal[axis] * middle;
    }
    sums->area += area;
    return area;
}

/* The signed volume about their own centre, against their area: 0.094 for a ball, and 0 for what is flat. */
static inline double vxl_fullness(const vxl_moments *sums) {
    if (sums->area == 0)
        return 0;
    return (sums->flux - vxl_dot(sums->normal, sums->middles) / sums->area) / 3 / sums->area /
           sqrt(sums->area);
}
