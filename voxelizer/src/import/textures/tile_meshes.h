/* Dividing meshes by UDIM tile, so that each part has one ordinary texture. */
#pragma once

#include "import/import.h"

typedef struct vxl_tiling {
    vxl_slot slot; /* of the UVs that decide */
    bool (*is_tiled)(void *user, const vxl_mesh *mesh);
    /* Gives a part its tile's surface. The tile may be VXL_NO_TILE. */
    vxl_status (*set_tile_texture)(void *user, uint32_t tile, vxl_mesh *part);
    void *user;
} vxl_tiling;

/* Each part's UVs are moved to tile 1001. Every instance of a mesh becomes one for each part, and the scene
 * must then be posed again. */
vxl_status vxl_divide_meshes_by_tile(vxl_import *import, const vxl_tiling *tiling);
