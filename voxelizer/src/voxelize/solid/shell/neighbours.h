/* Which of the faces on one edge are neighbours on one surface. */
#pragma once

#include "voxelize/solid/shell/edges.h"

typedef struct vxl_joiner {
    vxl_context *context;
    const vxl_scene *scene;
    vxl_shell_mesh *mesh;
    vxl_edges edges;
    uint32_t *links; /* by face: signed sets */
    uint32_t *runs;  /* by face, as vxl_find_closed_runs() gives them; NULL if there is no junction */
    bool has_forks;  /* among the edges so far */
} vxl_joiner;

/* Unites neighbours, and adds the other sides to the rim, with their faces in place of their parts. An edge
 * is plain if one surface, single or double, ends there or goes on; any other is a fork. Call it twice for
 * each edge. The first time it lists the contacts, and joins at a plain edge. The second, at a fork. */
vxl_status vxl_join_neighbours(vxl_joiner *join, uint32_t low_point, const vxl_face_side *sides,
                               uint32_t count, bool takes_forks);
