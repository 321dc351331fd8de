/* The checksums of large results as they were last read, so that a run with nothing to do need not read them
 * again. Each is kept in a small file beside the result's record. */
#pragma once

#include "batch/record.h"

/* Of what is now at `path`, which starts with the destination and a slash. It has -1 bytes if nothing is. */
vxl_status vxl_stamp_of_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                               vxl_stamp *stamp);
void vxl_forget_reading(const vxl_batch_job *job, const char *path);
