/* Which job file made a result, and from which model. Several jobs may share a destination. */
#pragma once

#include "batch/job.h"

/* The provenance has this key among a record's facts. It is left out of the statistics. */
#define VXL_PROVENANCE_KEY "made_by"

/* These paths are relative to the destination, with links resolved, so that they hold from any working folder
 * and when all moves together. */
typedef struct vxl_job_paths {
    vxl_file_name job;
    vxl_file_name sources; /* the folder that sources' names are relative to; empty, or ending in a slash */
} vxl_job_paths;

/* Fails unless the job's source and destination exist. */
vxl_status vxl_find_job_paths(vxl_context *context, const vxl_batch_job *job, vxl_job_paths *paths);

/* Makes the value of VXL_PROVENANCE_KEY for the source of that name. NULL if memory ran out. */
json_t *vxl_describe_provenance(const vxl_job_paths *paths, const char *name);

typedef struct vxl_provenance {
    bool is_known, is_this_job, model_exists;
    const char *name;    /* the model's path within this job's source; NULL if it lies elsewhere */
    vxl_file_name model; /* the model's path from the working folder */
} vxl_provenance;

/* Reads the provenance from the record of `output`, which is a path within the destination. */
vxl_status vxl_load_provenance(vxl_context *context, const vxl_batch_job *job, const vxl_job_paths *paths,
                               const char *output, vxl_provenance *provenance);
