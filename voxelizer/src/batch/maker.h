/* Which job file made a result, and from which model. Several jobs may share a destination. */
#pragma once

#include "batch/record.h"
#include "batch/sources.h"

/* The key among a record's facts. It is not for the statistics. */
#define VXL_MAKER_KEY "made_by"

/* Paths lead from the destination, with links resolved, so that they hold from any working folder and when
 * all moves together. */
typedef struct vxl_job_places {
    vxl_file_name job;
    vxl_file_name sources; /* the folder that a source's name leads from; empty, or it ends in a slash */
} vxl_job_places;

/* The source and the destination must be there. */
vxl_status vxl_find_job_places(vxl_context *context, const vxl_batch_job *job, vxl_job_places *places);

/* The value for VXL_MAKER_KEY. NULL if memory ran out. */
json_t *vxl_describe_maker(const vxl_job_places *places, const vxl_batch_source *source);

typedef struct vxl_maker {
    bool is_known;
    bool is_this_job;
    bool model_exists;
    const char *name;    /* the model's path within this job's source; NULL if it lies elsewhere */
    vxl_file_name model; /* from the destination */
} vxl_maker;

/* Of a source's output, which is its path within the destination. */
vxl_status vxl_recall_maker(vxl_context *context, const vxl_batch_job *job, const vxl_job_places *places,
                            const char *output, vxl_maker *maker);
