/* The names of UDIM tiles. Tile 1001 covers u and v from 0 to 1, each step in u adds 1, and each in v 10. */
#pragma once

#include "import/import.h"

/* Here tiles count from 0. */
enum { VXL_TILE_COLUMNS = 10, VXL_TILE_ROWS = 100, VXL_TILE_COUNT = 1000, VXL_FIRST_UDIM = 1001 };
enum { VXL_NO_TILE = VXL_TILE_COUNT }; /* for what lies beyond them */

typedef enum vxl_tile_naming {
    VXL_NOT_TILED,
    VXL_TILE_PATTERN, /* a.<UDIM>.png, or the like */
    VXL_FIRST_TILE    /* a.1001.png, which may as well be an ordinary image */
} vxl_tile_naming;

vxl_tile_naming vxl_tile_naming_of(const vxl_import *import, uint32_t image);

/* Adds the file of one tile to the import's images, for an image with either of those namings. */
vxl_status vxl_add_tile_image(vxl_import *import, uint32_t image, uint32_t tile, uint32_t *added);
