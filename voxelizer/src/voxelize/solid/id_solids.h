/* Each id's own solid, without colour. An object's inside depends on which faces it has, not on those around
 * it, so each id's instances are filled alone. */
#pragma once

#include "volume/store.h"
#include "voxelize/placement.h"
#include "voxelize/solid/id_groups.h"

typedef struct vxl_id_chunk {
    vxl_cell_range cells;
    uint32_t rank; /* of its id's group */
    vxl_store *store;
    size_t stored;
} vxl_id_chunk;

/* Zeroed, it is empty. */
typedef struct vxl_id_solids {
    /* In Morton order. A tie goes to the larger, and then to the lesser rank. */
    VXL_LIST(vxl_id_chunk) chunks;
    struct vxl_id_filler *fillers; /* they have the stores */
    size_t filler_count;
} vxl_id_solids;

/* Fills each group that needs it and comes near the grid of `whole`, which was made from `spec`. Follow it
 * with vxl_id_solids_free() whatever it returns. */
vxl_status vxl_fill_each_id(vxl_context *context, const vxl_volume *whole, const vxl_voxel_spec *spec,
                            const vxl_id_groups *groups, vxl_id_solids *solids);
void vxl_id_solids_free(vxl_id_solids *solids);
