/* The numbers of UDIM tiles, and the names of their images. */
#pragma once

#include "import/import.h"

/* UDIM tile 1001 covers u and v from 0 to 1. Each step in u adds 1, and each in v 10. The code counts them
 * from 0. */
enum { VXL_UDIM_COLUMNS = 10, VXL_UDIM_ROWS = 100, VXL_UDIM_COUNT = 1000, VXL_FIRST_UDIM = 1001 };
enum { VXL_NO_UDIM = VXL_UDIM_COUNT }; /* for UVs beyond all UDIM tiles */

typedef enum vxl_udim_naming {
    VXL_NOT_UDIM,
    VXL_UDIM_PATTERN, /* a.<UDIM>.png, or the like */
    VXL_UDIM_1001     /* a.1001.png, which may as well be an ordinary image */
} vxl_udim_naming;

vxl_udim_naming vxl_udim_naming_of(const vxl_import *import, uint32_t image);

/* Adds the file of one UDIM tile to the import's images. `image` has a pattern or 1001 in its name. */
vxl_status vxl_add_udim_image(vxl_import *import, uint32_t image, uint32_t udim, uint32_t *added);
