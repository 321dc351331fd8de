/* The sides of a mesh's faces, sorted so that those of one edge lie together. */
#pragma once

#include "solid/shell/mesh.h"

/* Its higher point << 32 | its face << 1 | whether it runs to that point. */
typedef uint64_t vxl_face_side;

typedef struct vxl_edges {
    vxl_face_side *sides;
    uint32_t *ends;     /* of the sides that have this lower point */
    bool has_junctions; /* edges of more than two faces */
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
