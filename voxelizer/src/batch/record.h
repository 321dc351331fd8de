/* Records are the hidden files that say what a batch wrote, and from what. Each file in the destination has
 * one, and so have a tileset's plan and each of its work items. A record vouches for a result only while the
 * result has the checksum that it lists, so the two may reach the disk in either order, or not at all. */
#pragma once

#include "batch/destination.h"
#include "batch/fingerprint.h"

/* A zeroed record is empty. */
typedef struct vxl_record {
    uint64_t signature; /* a hash of the settings that the result was made with */
    VXL_LIST(vxl_fingerprint) files;
    /* The files' paths, each ending in a zero. An input's is relative to the job's folder and a result's to
     * the destination, so that all may move together. */
    VXL_LIST(char) paths;
    vxl_bytes data; /* a tileset's plan, or a work item's tiles */
    json_t *facts;  /* the source's statistics, with an "error" if it failed; may be NULL */
} vxl_record;

vxl_status vxl_record_add_file(vxl_context *context, const char *path, vxl_fingerprint fingerprint,
                               vxl_record *record);
vxl_status vxl_record_add_input(vxl_context *context, const vxl_batch_job *job, vxl_finder *finder,
                                const char *path, vxl_record *record);

/* Computes the checksum that a record's file has in its first 8 bytes. */
uint64_t vxl_record_checksum(const void *file, size_t bytes);
vxl_status vxl_record_write(vxl_context *context, const vxl_batch_job *job, const char *path,
                            const vxl_record *record);

/* Replaces `record`, whose `facts` are NULL afterwards if the file is missing or damaged. Fails only for lack
 * of memory. */
vxl_status vxl_record_load(vxl_context *context, const char *path, vxl_record *record);

typedef enum vxl_record_state { VXL_RECORD_ABSENT, VXL_RECORD_STALE, VXL_RECORD_FRESH } vxl_record_state;

/* Loads a record and compares its signature. Unless `finder` is NULL, it also checks every file that the
 * record lists. If the record is stale, the context's message says why. */
vxl_record_state vxl_record_verify(vxl_context *context, const vxl_batch_job *job, vxl_finder *finder,
                                   const char *path, uint64_t signature, vxl_record *record);
/* Leaves the record empty and usable. */
void vxl_record_free(vxl_record *record);
