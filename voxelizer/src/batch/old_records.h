/* Destinations that release 1.0 wrote. Its records have other names and no checksums, and its JSON files have
 * none. So its results are never up to date, but may be replaced. */
#pragma once

#include "batch/record.h"

/* `output` is a source's path within the destination. */
bool vxl_has_old_record(const vxl_batch_job *job, const char *output);
void vxl_remove_old_records(const vxl_batch_job *job, const char *output);

/* Whether the file of that size at `path` in the destination looks as release 1.0 left it. */
vxl_status vxl_is_old_result(vxl_context *context, const vxl_batch_job *job, const char *path, int64_t bytes,
                             bool *is_result);
