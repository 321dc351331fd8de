/* The sides of a mesh's faces, sorted so that those of one edge lie together. */
#pragma once

#include "solid/shell/mesh.h"

/* Its higher point << 32 | its face << 1 | whether it runs to that point. */
typedef uint64_t vxl_face_side;

typedef struct vxl_edges {
    vxl_face_side *sides;
    uint32_t *ends;              /* of the sides that have this lower point */
    bool has_junctions;          /* edges of more than two faces */
    bool is_closed_at_junctions; /* it has some, and as many faces run each way along every edge */
} vxl_edges;

/* Free them whatever it returns. */
vxl_status vxl_find_edges(vxl_context *context, const vxl_shell_mesh *mesh, vxl_edges *edges);
void vxl_edges_free(vxl_edges *edges);

static inline uint32_t vxl_higher_point(vxl_face_side side) {
    return (uint32_t)(side >> 32);
}

static inline uint32_t vxl_face_of(vxl_face_side side) {
    return (uint32_t)side >> 1;
}

/* How many sides, from `first` on, are those of one edge of this lower point. */
static inline uint32_t vxl_sides_of_edge(const vxl_edges *edges, size_t point, uint32_t first) {
    uint32_t end = first + 1;
    while (end < edges->ends[point] &&
           vxl_higher_point(edges->sides[end]) == vxl_higher_point(edges->sides[first]))
        end++;
    return end - first;
}

/* How many more of an edge's sides run to its higher point than from it. */
static inline int32_t vxl_excess_of(const vxl_face_side *sides, uint32_t count) {
    int32_t excess = 0;
    for (uint32_t i = 0; i < count; i++)
        excess += 2 * (int32_t)(sides[i] & 1) - 1;
    return excess;
}
