/* Bodies that are closed although their faces do not meet corner to corner, as where faces were merged. */
#pragma once

#include "solid/shell/patches.h"

/* Unless `count` gets 0, `bodies` gets each point's body, or VXL_ABSENT. Free it whatever it returns. */
vxl_status vxl_find_seamless_bodies(vxl_context *context, const vxl_shell_mesh *mesh,
                                    const vxl_patches *patches, uint32_t **bodies, uint32_t *count);
