/* A level may exceed the largest grid, so it is voxelized in subgrids: cubes of VXL_MAX_SIDE cells a side. */
#pragma once

#include "batch/model.h"
#include "tileset/layout.h"

typedef struct vxl_subgrid_place {
    uint32_t level, at[3]; /* in subgrids from the tree's corner */
} vxl_subgrid_place;

typedef VXL_LIST(vxl_subgrid_place) vxl_subgrid_places;

/* Culls the model for a level, and replaces `places` with the level's subgrids in which it may fill a cell.
 */
vxl_status vxl_find_subgrids(const vxl_batch_worker *worker, vxl_batch_model *model, const vxl_layout *layout,
                             uint32_t level, vxl_subgrid_places *places);

/* `spec` points to the other fields, so the struct must not move. */
typedef struct vxl_subgrid_spec {
    vxl_voxel_spec spec;
    vxl_grid grid;
    vxl_subgrid subgrid;
    vxl_wanted_cells wanted; /* the caller sets its ranges */
} vxl_subgrid_spec;

void vxl_spec_of_subgrid(const vxl_batch_job *job, const vxl_layout *layout, const vxl_subgrid_place *place,
                         const vxl_scene *scene, vxl_subgrid_spec *made);
