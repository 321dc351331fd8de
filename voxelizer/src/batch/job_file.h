/* Reading and checking a job file. */
#pragma once

#include "batch/job.h"

/* Reads `text`, or the file if that is NULL. Follow it with vxl_batch_job_free() whatever it returns. */
vxl_status vxl_batch_job_read(vxl_context *context, const char *path, const char *text, vxl_batch_job *job);
