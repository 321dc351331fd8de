/* Paths in a job's destination, outside of which a batch writes nothing. Each `path` starts with the
 * destination and a slash, and each `output` is the rest of such a path. */
#pragma once

#include "batch/job.h"
#include "platform/folder.h"

#include <assert.h>

static inline const char *vxl_output_of_path(const vxl_batch_job *job, const char *path) {
    assert(strncmp(path, job->destination, strlen(job->destination)) == 0);
    return path + strlen(job->destination) + 1;
}

/* Gives the path of the record of a file or of a tileset's folder, with `suffix` at its end. */
vxl_status vxl_name_record(vxl_context *context, const vxl_batch_job *job, const char *output,
                           const char *suffix, vxl_file_name *name);

/* Refuses a path that passes through a link below the destination, or is one: it could lead anywhere. */
vxl_status vxl_refuse_links(vxl_context *context, const vxl_batch_job *job, const char *path);
/* Refuses such links too, and then makes the folders that lead to the file. */
vxl_status vxl_make_folders_for(vxl_context *context, const vxl_batch_job *job, const char *path);

/* Succeeds if the file is absent. */
vxl_status vxl_remove_file(vxl_context *context, const char *path);

/* Whether a path within a tileset's folder has the form of a pack's or a mesh's, such as L0/3-1.svoz. */
bool vxl_is_tile_name(const char *name);

static inline bool vxl_is_later(struct timespec one, struct timespec other) {
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

/* Whether `path` last changed no later than `other`. False if either is absent. */
bool vxl_is_no_newer(const char *path, const char *other);
