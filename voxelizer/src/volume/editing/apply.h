/* The operations that users list, on any volume. */
#pragma once

#include "volume/editing/operand.h"

/* Refuses a list that is wrong for any volume, so that a job can do so before its slow part. */
vxl_status vxl_check_operations(vxl_context *context, const vxl_operation *operations, uint64_t count);
/* The channels that would be wrong after these operations. */
vxl_channel_set vxl_channels_spoilt_by(const vxl_operation *operations, uint64_t count);
/* Pulls the input once, and applies them in order. The result knows its voxels, and no longer needs the
 * input. It is NULL if there is no operation. Otherwise it must be closed, even after a failure. */
vxl_status vxl_apply_operations(const vxl_editing *editing, const vxl_operation *operations, uint64_t count,
                                vxl_volume *input, vxl_volume **result);
