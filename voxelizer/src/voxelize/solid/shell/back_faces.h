/* Rooms that share walls of no thickness cannot all be closed with faces that count once, and no one winding
 * fits them. With a back to every face, each room and the outside have a closed surface of their own. */
#pragma once

#include "voxelize/solid/shell/half_edges.h"

/* Appends the back of each face of every connected surface that is mostly such walls. Faces in closed runs
 * belong to none. */
vxl_status vxl_add_back_faces(vxl_context *context, const vxl_edges *edges, const uint32_t *ranges,
                              vxl_shell_mesh *mesh);
