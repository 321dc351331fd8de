/* Which of the faces on one edge are neighbours on one surface. */
#pragma once

#include "voxelize/solid/shell/half_edges.h"

typedef struct vxl_face_pairing {
    vxl_context *context;
    const vxl_scene *scene;
    vxl_shell_mesh *mesh;
    vxl_edges edges;
    uint32_t *links;   /* by face: signed sets */
    uint32_t *ranges;  /* by face, as vxl_find_closed_runs() gives them; NULL if there is no junction */
    bool has_branches; /* among the edges so far */
} vxl_face_pairing;

/* Unites neighbours, and adds the other sides to the rim, with their faces in place of their parts. An edge
 * is plain if one surface, single or double, ends there or goes on; any other is a fork. Call it twice for
 * each edge. The first time it lists the contacts, and joins at a plain edge. The second, at a fork. */
vxl_status vxl_pair_faces(vxl_face_pairing *join, uint32_t low_point, const vxl_half_edge *halves,
                          uint32_t count, bool at_branches);
