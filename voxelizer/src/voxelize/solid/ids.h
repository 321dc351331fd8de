/* The id channel of a solid. A voxel has the least id whose own solid holds it. An object's inside depends on
 * which faces it has, not on those around it, so each id's instances are filled alone, without colour. */
#pragma once

#include "volume/store.h"
#include "voxelize/placement.h"

typedef struct vxl_solid_ids {
    vxl_volume volume;
    vxl_context *context; /* NULL before vxl_solid_ids_begin() */
    vxl_rechunker chunks; /* of the whole solid */
    vxl_store store;      /* the chunks of every id's solid */
    /* The same chunks in Morton order. A tie goes to the larger, and then to the lesser id. */
    VXL_LIST(struct vxl_id_chunk) id_chunks;
    size_t next_id_chunk;
    /* The one-leaf chunks that hold the current cell, each within the one before and of a lesser id. */
    struct vxl_enclosing_leaf {
        uint64_t end;  /* the Morton number after its last cell */
        uint32_t rank; /* its id less 1 */
    } enclosing[VXL_MAX_LEVELS + 1];
    size_t enclosing_count;
    vxl_chunk waiting[VXL_BLOCK_NODES * VXL_MAX_LEVELS]; /* a stack of the parts of a large leaf */
    size_t waiting_count;
    vxl_leaves own_leaves, id_leaves;
    uint32_t *cell_ids; /* of one chunk, by Morton number */
    vxl_run_list runs;
} vxl_solid_ids;

/* Adds ids to `solid`, which was made from `spec`. Follow it with vxl_solid_ids_end() whatever it returns. */
vxl_status vxl_solid_ids_begin(vxl_context *context, vxl_volume *solid, const vxl_voxel_spec *spec,
                               vxl_solid_ids *ids);
/* This may also be called on a zeroed struct. */
void vxl_solid_ids_end(vxl_solid_ids *ids);
