/* A tileset's work, cut into work items: what one shard does, and what a resumed run need not do again. The
 * plan follows from the source and the job alone, so neither the shards nor a kill can change a file. */
#pragma once

#include "tileset/subgrids.h"

/* A range of a subgrid's cells that should fill about one pack. A subgrid's items cover all of it. */
typedef struct vxl_work_item {
    vxl_subgrid_place subgrid;
    vxl_cell_range cells;
    double cost;
} vxl_work_item;

typedef struct vxl_plan {
    vxl_layout layout;
    VXL_LIST(vxl_work_item) items; /* from the finest level up */
    uint64_t signature;            /* a hash of the plan and of the inputs, for the items' records */
} vxl_plan;

/* Appends the items to a plan whose layout is filled in. */
vxl_status vxl_plan_items(vxl_batch_worker *worker, vxl_batch_model *model, vxl_plan *plan);

/* Gives the range of items for one of a source's shards. The ranges have about equal costs, and none is empty
 * unless there are more shards than items. */
void vxl_share_of_items(const vxl_plan *plan, uint32_t rank, uint32_t shard_count, size_t *first,
                        size_t *end);

static inline vxl_status vxl_name_item_record(const vxl_batch_worker *worker, size_t item,
                                              vxl_file_name *name) {
    return vxl_name_file(worker->context, name, "%s-%zu", worker->record_path.text, item);
}
