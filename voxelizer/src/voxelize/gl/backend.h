/* The OpenGL back end. */
#pragma once

#include "voxelize/gl/engine.h"

/* Runs on the calling thread, in the GL context that is current there. */
typedef struct vxl_gl_backend {
    vxl_backend backend;
    vxl_engine engine;
    const vxl_region *region;
    vxl_detail detail;
    vxl_surface_chunk read_back;
} vxl_gl_backend;

/* Whatever this returns, follow it with the back end's `destroy`, which does not free the struct itself. */
vxl_status vxl_gl_backend_open(vxl_context *context, vxl_gl_loader loader, vxl_gl_backend *gl);
