/* A mesh's half-edges, which are the sides of its faces, sorted so that those of one edge lie together. Of an
 * edge's two points, the lower and the higher are so called by their numbers. */
#pragma once

#include "voxelize/solid/shell/mesh.h"

/* Its higher point << 32 | its face << 1 | whether it runs towards the higher point. */
typedef uint64_t vxl_half_edge;

typedef struct vxl_edges {
    vxl_half_edge *halves;
    uint32_t *ends;       /* by point: the end of the half-edges whose lower point it is */
    bool is_non_manifold; /* some edge has more than two faces */
    bool *is_on_odd_edge; /* by point: whether an edge of it has an odd number of faces. NULL if none has. */
} vxl_edges;

/* Follow it with vxl_edges_free() whatever it returns. */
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

/* The corner of the half-edge's face that lies opposite it. */
static inline uint32_t vxl_apex_of(const vxl_shell_mesh *mesh, uint32_t lower_point, vxl_half_edge half) {
    const uint32_t *corners = mesh->faces.at[vxl_face_of(half)].corners;
    return corners[0] ^ corners[1] ^ corners[2] ^ lower_point ^ vxl_higher_point(half);
}

/* How many faces share the edge whose half-edges start at `first`, and whose lower point is `point`. */
static inline uint32_t vxl_edge_valence(const vxl_edges *edges, size_t point, uint32_t first) {
    uint32_t end = first + 1;
    while (end < edges->ends[point] &&
           vxl_higher_point(edges->halves[end]) == vxl_higher_point(edges->halves[first]))
        end++;
    return end - first;
}
