/* A solid, as a volume. A back end gives its surface, and the host fills it, so all devices agree. */
#pragma once

#include "voxelize/solid/scheduler.h"

/* The back end may still be starting. Follow it with vxl_solid_end() whatever it returns. */
vxl_status vxl_solid_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                           vxl_solid_volume *solid);
/* Builds the shell and finds the voids, which otherwise waits until the first chunk is pulled. */
vxl_status vxl_solid_prepare(vxl_solid_volume *solid);
void vxl_solid_end(vxl_solid_volume *solid);

/* Finds the voids that VXL_SOLID_ENCLOSED fills, without warnings. If there are any, `*cells` gets them in
 * the colour VXL_PROXY_INTERIOR, and the surface in VXL_PROXY_SURFACE. */
vxl_status vxl_find_void_cells(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                               vxl_octree **cells);
