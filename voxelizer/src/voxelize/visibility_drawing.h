/* Fills a visibility's depth maps and coarse grid. */
#pragma once

#include "voxelize/visibility.h"

/* Draws the scene into a planned visibility. Follow it with vxl_visibility_free() whatever it returns. */
vxl_status vxl_visibility_draw(vxl_context *context, vxl_visibility *visibility);
