/* The hidden files that say what a batch wrote, and from what. Each file in the destination has one, and so
 * have a tileset's plan and its units. A record vouches for a result only while that has the checksum which
 * it lists, so the two may reach the disk in either order, or not at all. */
#pragma once

#include "batch/destination.h"
#include "batch/stamp.h"

/* Zeroed, it is empty. */
typedef struct vxl_record {
    uint64_t signature;
    VXL_LIST(vxl_stamp) stamps;
    /* Of those. An input's leads from the job's folder and a result's from the destination, so that all may
     * move together. */
    VXL_LIST(char) paths;
    vxl_bytes data; /* its owner's */
    json_t *facts;  /* for the statistics; with an "error" if the source failed. May be NULL for none. */
} vxl_record;

/* Of a file or a tileset's folder, by its path within the destination. */
vxl_status vxl_name_record(vxl_context *context, const vxl_batch_job *job, const char *output,
                           vxl_file_name *name);

vxl_status vxl_add_stamp(vxl_context *context, const char *path, vxl_stamp stamp, vxl_record *record);
vxl_status vxl_stamp_input(vxl_context *context, const vxl_batch_job *job, vxl_finder *finder,
                           const char *path, vxl_record *record);

/* Of a whole file, whose first 8 bytes it is. */
uint64_t vxl_record_checksum(const void *file, size_t bytes);
vxl_status vxl_record_write(vxl_context *context, const vxl_batch_job *job, const char *path,
                            const vxl_record *record);

/* Replaces `record`, whose `facts` are NULL afterwards if it is missing or damaged. Fails only for lack of
 * memory. */
vxl_status vxl_record_load(vxl_context *context, const char *path, vxl_record *record);

typedef enum vxl_record_state { VXL_RECORD_ABSENT, VXL_RECORD_STALE, VXL_RECORD_FRESH } vxl_record_state;

/* Loads it and compares its signature. If it is stale, the context's message says why. */
vxl_record_state vxl_record_read(vxl_context *context, const char *path, uint64_t signature,
                                 vxl_record *record);
/* The same, and also compares every file that it lists. */
vxl_record_state vxl_record_verify(vxl_context *context, const vxl_batch_job *job, vxl_finder *finder,
                                   const char *path, uint64_t signature, vxl_record *record);
/* Leaves it empty. */
void vxl_record_free(vxl_record *record);
