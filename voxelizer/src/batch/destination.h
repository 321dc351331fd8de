/* Writing in a job's destination, and nowhere else. Each `path` starts with the destination and a slash. */
#pragma once

#include "batch/job.h"

/* Refuses a path that passes through a link below the destination, or is one: it could lead anywhere. */
vxl_status vxl_refuse_links(vxl_context *context, const vxl_batch_job *job, const char *path);
/* That, and makes the folders that lead to the file. */
vxl_status vxl_make_way(vxl_context *context, const vxl_batch_job *job, const char *path);

/* One that is not there is no error. */
vxl_status vxl_remove_file(vxl_context *context, const char *path);

static inline bool vxl_is_later(struct timespec one, struct timespec other) {
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

/* Whether `path` last changed no later than `other`. False if either is absent. */
bool vxl_is_no_newer(const char *path, const char *other);
