/* The faces that bound a store's voxels, merged into rectangles of one colour and one id. */
#pragma once

#include "volume/store.h"

/* A rectangle of faces. Its axes u and v are the two that follow `axis`, so u x v points along `axis`. */
typedef struct vxl_quad {
    uint16_t cell[3]; /* the first cell that it lies on */
    uint16_t more[2]; /* cells after that, along u and v */
    uint8_t axis;
    bool faces_up;
    uint32_t colour, id;
} vxl_quad;

typedef vxl_status (*vxl_quad_fn)(void *user, const vxl_quad *quad);

/* Finds the faces of the opaque voxels or of the translucent ones, as if the others were not there. So each
 * surface is closed, and what lies behind glass has faces. */
vxl_status vxl_find_faces(vxl_store *store, bool translucent, vxl_pass pass, vxl_quad_fn put, void *user);
