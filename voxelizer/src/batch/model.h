/* A source in memory, with the parts that the job selects, and its voxels. */
#pragma once

#include "batch/worker.h"
#include "import/load.h"
#include "voxelize/placement.h"

/* Zeroed, there is none. It must not move. */
typedef struct vxl_batch_model {
    vxl_scene *whole;
    vxl_selection selection; /* if the job selects */
    vxl_view view;
    double least_size;
    const vxl_scene *scene;  /* the whole, or the view */
    vxl_loading *unfinished; /* if its textures wait for the grid */
    double load_seconds;
} vxl_batch_model;

/* Begins the worker's record. Follow it with vxl_batch_model_free() whatever it returns. */
vxl_status vxl_batch_model_load(vxl_batch_worker *worker, vxl_batch_model *model);
/* Decodes any textures that wait, for the subjects that the survey covers. No voxel can be made before.
 * VXL_CANCELLED if the worker is one of several, and they exceed its share of the memory. */
vxl_status vxl_batch_model_finish(vxl_batch_worker *worker, vxl_batch_model *model, vxl_texel_survey survey);
/* Makes `scene` the selected parts of at least that size. There may be none. */
vxl_status vxl_batch_model_cull(const vxl_batch_worker *worker, vxl_batch_model *model, double least_size);
void vxl_batch_model_free(vxl_batch_model *model);

/* VXL_CANCELLED if the worker is one of several, and the model at this voxel size deserves all threads. */
vxl_status vxl_defer_if_large(vxl_batch_worker *worker, const vxl_batch_model *model, double voxel_size);

/* It may be called again, on another device. */
typedef vxl_status (*vxl_voxels_fn)(void *user, vxl_volume *source);

/* The spec is of the model's `scene`. The source has ids if the job's format keeps any. */
vxl_status vxl_pull_voxels(vxl_batch_worker *worker, const vxl_batch_model *model, const vxl_voxel_spec *spec,
                           vxl_voxels_fn take, void *user);
