/* What becomes of a distance's band on a coarser grid. A coarse cell's mean is its distance only if all its
 * fine cells were in the band, so the coarse band is narrower, and values beyond it are clamped. */
#pragma once

#include "volume/volume.h"

/* Turns the fine band that `coarse` has into its own. If less than a cell is left, it drops the distance with
 * a warning. */
void vxl_coarsen_band(vxl_context *context, const char *name, uint32_t dropped_levels, vxl_volume *coarse);
/* Clamps the chunk's distances, which then lie in `values`. */
vxl_status vxl_clamp_to_band(vxl_context *context, const vxl_volume *coarse, vxl_value_list *values,
                             vxl_chunk *chunk);
