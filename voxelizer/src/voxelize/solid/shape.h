/* A subject's voxels as a volume: its surface or its solid, whichever it asks for. */
#pragma once

#include "voxelize/solid/solid.h"

/* It must not move. */
typedef struct vxl_shape {
    vxl_volume *volume;
    const double *seconds;  /* spent voxelizing so far */
    vxl_solid_volume solid; /* whose walk is the surface */
} vxl_shape;

/* The back end may still be starting. Follow it with vxl_shape_end() whatever it returns. */
static inline vxl_status vxl_shape_begin(vxl_context *context, vxl_backend *backend,
                                         const vxl_subject *subject, vxl_shape *shape) {
    vxl_walk *walk = &shape->solid.surface.walk;
    const bool is_surface = subject->shape.solid == VXL_SOLID_NONE;
    shape->volume = is_surface ? &walk->volume : &shape->solid.volume;
    shape->seconds = is_surface ? &walk->voxelize_seconds : &shape->solid.seconds;
    return is_surface ? vxl_walk_begin(context, backend, subject, walk)
                      : vxl_solid_begin(context, backend, subject, &shape->solid);
}

static inline void vxl_shape_end(vxl_shape *shape) {
    if (shape->volume == &shape->solid.volume)
        vxl_solid_end(&shape->solid);
    else
        vxl_walk_end(&shape->solid.surface.walk);
}
