/* The steps that vxl_find_parts() takes to join faces into parts. */
#pragma once

#include "voxelize/solid/shell/half_edges.h"

typedef struct vxl_face_pairing {
    vxl_context *context;
    const vxl_scene *scene;
    vxl_shell_mesh *mesh;
    vxl_edges edges;
    uint32_t *links;   /* by face: signed union-find, whose sign says whether the face must be flipped */
    uint32_t *ranges;  /* by face: its closed range. NULL if no edge is non-manifold. */
    bool has_branches; /* among the edges so far */
} vxl_face_pairing;

/* Sets `ranges`: each face's closed range, or VXL_ABSENT. That is the shortest stretch of the face list whose
 * edges cancel in pairs, once the closed ranges within it are taken out. */
vxl_status vxl_find_closed_ranges(vxl_face_pairing *join);
/* Appends a back face for each face of every connected surface that is mostly walls between rooms. Faces in
 * closed ranges are left alone. */
vxl_status vxl_add_back_faces(const vxl_face_pairing *join);
/* Unites the neighbours among one edge's faces, and adds the unpaired half-edges to the boundary, with their
 * faces in place of their parts. An edge is simple if one surface, single- or double-sided, ends there or
 * goes on; any other is a branch. The first call for an edge lists its overlaps and pairs a simple edge. The
 * second, with `at_branches`, pairs a branch. */
vxl_status vxl_pair_faces(vxl_face_pairing *join, uint32_t low_point, const vxl_half_edge *halves,
                          uint32_t count, bool at_branches);
