/* Putting results in place and removing them, without losing a file. One is replaced or removed only if a
 * batch wrote it and it has not changed since, if it holds the very bytes that would replace it, or with
 * "forceUpdate". Each `path` starts with the destination and a slash. */
#pragma once

#include "batch/record.h"

/* Makes its folders too. Follow it with vxl_result_close() whatever it returns. */
vxl_status vxl_result_open(vxl_context *context, const vxl_batch_job *job, const char *path,
                           vxl_output *output);
/* Puts the file in place if `status` is VXL_OK, else discards it. `record` gets the file's stamp as its last,
 * and is written as the file's record. Returns the final status. */
vxl_status vxl_result_close(vxl_context *context, const vxl_batch_job *job, vxl_output *output,
                            vxl_record *record, vxl_status status);

/* A file that says the same is left alone. Takes the document, which may be NULL for lack of memory. `facts`
 * are for its record, and may be NULL. Adds the file's size to `bytes`. */
vxl_status vxl_write_json(vxl_context *context, const vxl_batch_job *job, const char *path, json_t *document,
                          size_t flags, json_t *facts, uint64_t *bytes);

/* With its record. A file that is missing or may not be removed is no error. */
vxl_status vxl_remove_result(vxl_context *context, const vxl_batch_job *job, const char *path);

vxl_status vxl_is_unchanged_result(vxl_context *context, const vxl_batch_job *job, const char *path,
                                   bool *is_result);
/* Whether a batch has written, or begun to write, that path within the destination. */
bool vxl_has_record(const vxl_batch_job *job, const char *output);
