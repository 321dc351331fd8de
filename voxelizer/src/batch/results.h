/* Putting results in place and removing them, without losing a file. A file is replaced or removed only if a
 * batch wrote it and it has not changed since, if it holds the very bytes that would replace it, or with
 * "forceUpdate". Each `path` starts with the destination and a slash. */
#pragma once

#include "batch/record.h"

/* Makes the file's folders and opens it. Follow it with vxl_result_close() whatever it returns. */
vxl_status vxl_result_open(vxl_context *context, const vxl_batch_job *job, const char *path,
                           vxl_output *output);
/* Puts the file in place if `status` is VXL_OK, else discards it. The file is appended to `record`, which is
 * then written as its record. Returns the final status. */
vxl_status vxl_result_close(vxl_context *context, const vxl_batch_job *job, vxl_output *output,
                            vxl_record *record, vxl_status status);

/* Writes `document` as a result, unless the file already has that text, and adds its size to `bytes`. Takes
 * over the document, which may be NULL for lack of memory. `facts` go into the record, and may be NULL. */
vxl_status vxl_write_json(vxl_context *context, const vxl_batch_job *job, const char *path, json_t *document,
                          size_t flags, json_t *facts, uint64_t *bytes);

/* Removes a result and its record. A file that is missing or may not be removed is no error. */
vxl_status vxl_remove_result(vxl_context *context, const vxl_batch_job *job, const char *path);

vxl_status vxl_is_unchanged_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                                   bool *is_result);
/* Whether a batch has written, or begun to write, that path within the destination. */
bool vxl_has_record(const vxl_batch_job *job, const char *output);
