/* A solid, as a volume. A back end gives its surface and colours, and the host decides the rest, so every
 * device fills the same cells. */
#pragma once

#include "voxelize/solid/scheduler.h"

/* It points into itself, so it must not move. */
typedef struct vxl_solid_volume {
    vxl_volume volume;
    vxl_solid kind;
    vxl_surface_reader surface;
    vxl_shell shell;
    vxl_borders borders;
    vxl_voids voids;
    vxl_fill_scheduler scheduler;
    bool is_prepared, is_rewound, found_voxels, may_be_empty;
    double seconds; /* spent voxelizing so far */
} vxl_solid_volume;

/* The back end may still be starting. Follow it with vxl_solid_end() whatever it returns. */
vxl_status vxl_solid_begin(vxl_context *context, vxl_backend *backend, const vxl_voxel_spec *spec,
                           vxl_solid_volume *solid);
void vxl_solid_end(vxl_solid_volume *solid);
