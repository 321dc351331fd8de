/* A tileset's work, cut into units: what one shard does, and what a resumed run need not do again. The plan
 * follows from the source and the job alone, so neither the shards nor a kill can change a file. */
#pragma once

#include "batch/model.h"
#include "tileset/layout.h"

/* A run of a subgrid's cells that should fill about one pack. A subgrid's units cover all of it. */
typedef struct vxl_unit {
    vxl_subgrid_place subgrid;
    vxl_cell_range cells;
    double cost;
} vxl_unit;

typedef struct vxl_plan {
    vxl_layout layout;
    VXL_LIST(vxl_unit) units; /* from the finest level up */
    uint64_t signature;       /* for the units' records: of all this and the inputs */
} vxl_plan;

/* The layout must be there. */
vxl_status vxl_plan_units(vxl_batch_worker *worker, vxl_batch_model *model, vxl_plan *plan);

/* The units of one of a source's shards. They are a run, of about equal cost, and at least one if any is
 * left. */
void vxl_share_of_units(const vxl_plan *plan, uint32_t rank, uint32_t shard_count, size_t *first,
                        size_t *end);

/* subgrids.c: appends those of a level in which the scene may fill a cell. */
typedef VXL_LIST(vxl_subgrid_place) vxl_subgrid_places;
vxl_status vxl_find_subgrids(vxl_context *context, const vxl_batch_job *job, const vxl_layout *layout,
                             uint32_t level, const vxl_scene *scene, vxl_subgrid_places *places);
