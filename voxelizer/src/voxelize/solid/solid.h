/* A solid, as a volume. A back end gives its surface, and the host fills it, so all devices agree. */
#pragma once

#include "voxelize/solid/scheduler.h"

/* The back end may still be starting. Follow it with vxl_solid_end() whatever it returns. */
vxl_status vxl_solid_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                           vxl_solid_volume *solid);
void vxl_solid_end(vxl_solid_volume *solid);

/* Voxelizes the spec's scene as VXL_SOLID_ENCLOSED, without warnings, and with VXL_PROXY_SURFACE and
 * VXL_PROXY_INTERIOR for colours. */
vxl_status vxl_mark_enclosed(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                             vxl_octree **marked);
