/* The sides of a mesh's faces, sorted so that those of one edge lie together. */
#pragma once

#include "voxelize/solid/shell/mesh.h"

/* Its higher point << 32 | its face << 1 | whether it runs to that point. */
typedef uint64_t vxl_half_edge;

typedef struct vxl_edges {
    vxl_half_edge *halves;
    uint32_t *ends;       /* of the sides that have this lower point */
    bool is_non_manifold; /* edges of more than two faces */
    bool *is_on_odd_edge; /* by point: on one with an odd number of faces. NULL if there is none. */
} vxl_edges;

/* Free them whatever it returns. */
vxl_status vxl_find_edges(vxl_context *context, const vxl_shell_mesh *mesh, vxl_edges *edges);
void vxl_edges_free(vxl_edges *edges);

/* How many faces have an edge between these points, counting up to 3. */
uint32_t vxl_faces_between(const vxl_edges *edges, uint32_t a, uint32_t b);

static inline uint32_t vxl_higher_point(vxl_half_edge half) {
    return (uint32_t)(half >> 32);
}

static inline uint32_t vxl_face_of(vxl_half_edge half) {
    return (uint32_t)half >> 1;
}

/* The point of its face that is not on it. */
static inline uint32_t vxl_apex_of(const vxl_shell_mesh *mesh, uint32_t lower_point, vxl_half_edge half) {
    const uint32_t *corners = mesh->faces.at[vxl_face_of(half)].corners;
    return corners[0] ^ corners[1] ^ corners[2] ^ lower_point ^ vxl_higher_point(half);
}

/* How many sides, from `first` on, are those of one edge of this lower point. */
static inline uint32_t vxl_edge_valence(const vxl_edges *edges, size_t point, uint32_t first) {
    uint32_t end = first + 1;
    while (end < edges->ends[point] &&
           vxl_higher_point(edges->halves[end]) == vxl_higher_point(edges->halves[first]))
        end++;
    return end - first;
}
