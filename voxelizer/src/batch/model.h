/* Loading a source's model, selecting its parts, and voxelizing it. */
#pragma once

#include "batch/worker.h"
#include "import/load.h"
#include "voxelize/placement.h"

/* It starts zeroed, and must not move. */
typedef struct vxl_batch_model {
    vxl_scene *whole;
    vxl_selection selection; /* empty unless the job selects parts */
    vxl_view view;           /* the selected parts of at least `least_size` */
    double least_size;
    const vxl_scene *scene;  /* what to voxelize: `whole`, or the view's scene */
    vxl_loading *unfinished; /* not NULL while its textures wait for the grid */
    double load_seconds;
} vxl_batch_model;

/* Loads the worker's source, and adds its files to the record, which must have been begun. Follow it with
 * vxl_batch_model_free() whatever it returns. */
vxl_status vxl_batch_model_load(vxl_batch_worker *worker, vxl_batch_model *model);
/* Decodes the texels that `survey` asks for, which must be done before voxelizing. If the worker runs in
 * parallel with others and they exceed its share of the memory, it defers the source and returns
 * VXL_CANCELLED. */
vxl_status vxl_batch_model_finish(vxl_batch_worker *worker, vxl_batch_model *model, vxl_texel_survey survey);
/* Makes `scene` the selected parts of at least that size. There may be none. */
vxl_status vxl_batch_model_cull(const vxl_batch_worker *worker, vxl_batch_model *model, double least_size);
void vxl_batch_model_free(vxl_batch_model *model);

/* If the worker runs in parallel with others and the model is large, defers it and returns VXL_CANCELLED. */
vxl_status vxl_defer_if_large(vxl_batch_worker *worker, const vxl_batch_model *model, double voxel_size);

/* Consumes a model's voxels. It is called again if the device fails and another takes over. */
typedef vxl_status (*vxl_voxels_fn)(void *user, vxl_volume *volume);

/* Voxelizes a spec of the model's `scene`, with ids if the job has a keep list or "ids", and calls `take`. */
vxl_status vxl_pull_voxels(vxl_batch_worker *worker, const vxl_batch_model *model, const vxl_voxel_spec *spec,
                           vxl_voxels_fn take, void *user);
