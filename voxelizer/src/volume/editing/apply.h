/* The operations that users name, on any volume. Each call pulls its inputs once and does all the work. Its
 * result knows its voxels, does not need the inputs any more, and must be closed unless it is NULL, even
 * after a failure. */
#pragma once

#include "volume/editing/operand.h"

/* Refuses a list that is wrong for any volume, so that a job can do so before its slow part. */
vxl_status vxl_check_operations(vxl_context *context, const vxl_operation *operations, uint64_t count);
/* Applies them in order. With none, the result is NULL. */
vxl_status vxl_apply_operations(const vxl_editing *editing, const vxl_operation *operations, uint64_t count,
                                vxl_volume *input, vxl_volume **result);

/* `names` are the inputs', for messages. Inputs without a placement are matched by their cells if
 * `may_lack_placement` is set, and both lack it and have the same size. */
typedef struct vxl_combining {
    vxl_combination how;
    vxl_volume *inputs[2];
    const char *names[2];
    bool may_lack_placement;
} vxl_combining;

vxl_status vxl_combine_volumes(const vxl_editing *editing, const vxl_combining *wanted, vxl_volume **result);
