/* Files nearly always list one body after another, so consecutive faces that close each other are one body.
 */
#pragma once

#include "voxelize/solid/shell/mesh.h"

/* Gives each face the number of its run: the shortest stretch of the list whose edges run along each other
 * in pairs, once the runs within it are taken out. Faces in none get VXL_ABSENT. */
vxl_status vxl_find_closed_ranges(vxl_context *context, const vxl_shell_mesh *mesh, uint32_t *ranges);
