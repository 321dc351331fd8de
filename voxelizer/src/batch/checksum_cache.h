/* A cache of the checksums of large results, so that a run with nothing to do need not read them again. Each
 * entry is a small file beside the result's record. */
#pragma once

#include "batch/destination.h"
#include "batch/fingerprint.h"

/* Computes the fingerprint of the file that is now at `path` in the destination, unless it is cached. */
vxl_status vxl_fingerprint_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                                  vxl_fingerprint *fingerprint);
void vxl_forget_checksum(const vxl_batch_job *job, const char *path);
