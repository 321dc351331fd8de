/* The formats of a job, and the keys that only one format takes. */
#pragma once

#include "batch/job.h"

/* Reads "format", which is one format or a list, and for tiles "content". */
vxl_status vxl_read_formats(vxl_context *context, vxl_batch_job *job);

/* Returns the index of the job's format that takes this option, or `format_count` if there is none. */
size_t vxl_format_taking(const vxl_batch_job *job, const vxl_option *option);

/* Refuses the job unless each of its formats holds its channels and ids. */
vxl_status vxl_check_job_channels(vxl_context *context, const vxl_batch_job *job);

/* Sets each format's signature: `start`, hashed with the keys of a job that has only that format. So a file
 * stays up to date when other formats and their options come and go. */
vxl_status vxl_sign_formats(vxl_context *context, vxl_batch_job *job, uint64_t start);
