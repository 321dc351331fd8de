/* From a scene's points to the tallies of their cells. */
#pragma once

#include "voxelize/placement.h"
#include "voxelize/points/runs.h"

/* Reads every cloud once, on all threads, and adds runs of the tallies. `placement` is the spec's. Progress
 * goes from 0 to `share`. */
vxl_status vxl_bin_points(vxl_context *context, const vxl_voxel_spec *spec, const vxl_placement *placement,
                          double share, vxl_tally_runs *runs);
