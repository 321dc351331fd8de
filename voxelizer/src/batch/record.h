/* The hidden files that say what a result was made from. One is written after its result, and removed before
 * that is touched, so a run may be killed at any moment. Any that cannot be read only means work to do. */
#pragma once

#include "batch/destination.h"

typedef struct vxl_stamp {
    int64_t bytes;       /* -1 if there is no such file */
    int64_t nanoseconds; /* of its last change; 0 for a result, which may have been copied */
} vxl_stamp;

/* Zeroed, it is empty. */
typedef struct vxl_record {
    uint64_t signature;
    VXL_LIST(vxl_stamp) stamps;
    VXL_LIST(char) paths; /* of those, from the job's folder, so that all may move together */
    vxl_bytes data;       /* its owner's */
    json_t *facts;        /* for the statistics; with an "error" if the source failed */
} vxl_record;

/* Of a source's output, which is its path within the destination. */
vxl_status vxl_name_record(vxl_context *context, const vxl_batch_job *job, const char *output,
                           vxl_file_name *name);

vxl_status vxl_stamp_input(vxl_context *context, const vxl_batch_job *job, const char *path,
                           vxl_record *record);
/* `path` is within the destination. */
vxl_status vxl_stamp_result(vxl_context *context, const char *path, uint64_t bytes, vxl_record *record);

/* Of a whole file, whose first 8 bytes it is. */
uint64_t vxl_record_checksum(const void *file, size_t bytes);
vxl_status vxl_record_write(vxl_context *context, const vxl_batch_job *job, const char *path,
                            const vxl_record *record);

typedef enum vxl_record_state { VXL_RECORD_ABSENT, VXL_RECORD_STALE, VXL_RECORD_FRESH } vxl_record_state;

/* Replaces `record`. If it is stale, the context's message says why. */
vxl_record_state vxl_record_read(vxl_context *context, const vxl_batch_job *job, const char *path,
                                 uint64_t signature, vxl_record *record);
/* Leaves it empty. */
void vxl_record_free(vxl_record *record);
