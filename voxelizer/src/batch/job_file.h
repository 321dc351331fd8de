/* Reading and checking a job file. */
#pragma once

#include "batch/job.h"

/* Follow it with vxl_batch_job_free() whatever it returns. */
vxl_status vxl_batch_job_read(vxl_context *context, const char *path, vxl_batch_job *job);
