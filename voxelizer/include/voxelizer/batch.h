/* Batch jobs: a folder of models, each to a file or to a tileset. docs/batch.md describes the job file. */
#ifndef VOXELIZER_BATCH_H
#define VOXELIZER_BATCH_H

#include <voxelizer/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VXL_MAX_SHARDS 1048576

typedef enum vxl_batch_flags {
    /* Voxelize nothing: check that the shards are done, and write the hierarchy and the statistics. */
    VXL_BATCH_FINISH = 1,
    VXL_BATCH_ISOLATED = 2 /* as VXL_LOAD_ISOLATED, so that no source can end the run */
} vxl_batch_flags;

typedef struct vxl_batch_options {
    uint32_t struct_size;
    uint32_t flags;              /* vxl_batch_flags values */
    uint32_t shard, shard_count; /* do only this share, counted from 0. A count of 0 is the whole job. */
    /* Optional: the job as JSON. No job file is then read, and `job_path` only names the job in messages and
     * gives the folder that its paths lead from. */
    const char *text;
} vxl_batch_options;

typedef struct vxl_batch_report {
    uint32_t struct_size;
    uint32_t tile_content; /* a vxl_tile_content: what a tileset's tiles are, or 0 if the job makes none */
    /* Sources, of which a shard counts only its own. `missing` ones are those that finishing did not find. If
     * the job lists several formats, a source counts once for each. */
    uint64_t written, skipped, failed, missing;
    uint64_t voxels, bytes; /* of the results, written or skipped, on all levels */
    double total_seconds;
    const char *statistics; /* as JSON; lasts until the context's next batch */
} vxl_batch_report;

/* A source that fails is logged as VXL_LOG_FAILURE, and the others go on. The call then returns
 * VXL_ERROR_INCOMPLETE, and fills in the report all the same. It does likewise if the master tileset or the
 * statistics cannot be written. The job's `device`, `threads` and `memory` apply where the context has the
 * default. `options` and `report` may be NULL. */
VXL_API vxl_status vxl_run_batch(vxl_context *context, const char *job_path, const vxl_batch_options *options,
                                 vxl_batch_report *report);

#ifdef __cplusplus
}
#endif
#endif
