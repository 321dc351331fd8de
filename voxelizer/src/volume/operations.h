/* The table of operations, which make a volume of another as it is pulled. A voxel file that is read goes
 * through each row in turn, after those of editing/apply.h that the user has listed. */
#pragma once

#include "volume/volume.h"

/* Sets `*result` if the options ask for this operation, and otherwise leaves it NULL. The result needs its
 * `close`, even after a failure, and the input must outlast it. `name` is the input's, for messages. */
typedef vxl_status vxl_operation_fn(vxl_context *context, const char *name, const vxl_level_options *options,
                                    vxl_volume *input, vxl_volume **result);

/* A row NAME stands for `vxl_NAME_volume`, which the operation's own file defines. */
#define VXL_OPERATIONS(X) X(coarsen)

#define VXL_DECLARE_OPERATION(name) vxl_operation_fn vxl_##name##_volume;
VXL_OPERATIONS(VXL_DECLARE_OPERATION)
