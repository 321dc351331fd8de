/* Making work items: their files, which are packs of tiles or a mesh for each tile, and then a record of each
 * item that lists its tiles. */
#pragma once

#include "tileset/plan.h"

/* A tile, as its work item's record stores it. */
typedef struct vxl_made_tile {
    uint32_t level, at[3]; /* in tiles from the tree's corner */
    uint32_t item, file;   /* the numbers of its work item, and of its file among that item's */
    uint32_t number;       /* within its pack */
    uint32_t voxels, blocks;
} vxl_made_tile;

/* A tile's file within the tileset's folder, from its level, item, file and extension. */
#define VXL_TILE_FILE "L%u/%u-%u%s"

/* Makes the plan's items with these numbers, which must be in ascending order. */
vxl_status vxl_make_items(vxl_batch_worker *worker, vxl_batch_model *model, const vxl_plan *plan,
                          const size_t *numbers, size_t count);
