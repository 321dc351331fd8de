/* What a job's output may replace: an earlier result, but no file that the job reads and no model of the
 * user's. VXL_SAVE_FORCE lifts each refusal. Files are compared by identity, so a link hides nothing. */
#pragma once

#include "formats/formats.h"

#include <voxelizer/model.h>

/* Refuses an output that is `input`, which may be NULL. Where that is forced, the destination becomes
 * durable, since the output may then be the only copy. */
vxl_status vxl_spare_input(vxl_context *context, const char *input, vxl_destination *destination);
/* Calls vxl_spare_input() for each file that the scene was read from. */
vxl_status vxl_spare_scene(vxl_context *context, const vxl_scene *scene, vxl_destination *destination);
/* Calls vxl_spare_input() for the files that the destination's options name. Also refuses to replace a file
 * of a format that models have too, unless we wrote it or it is empty. */
vxl_status vxl_spare_others(vxl_context *context, vxl_destination *destination);
