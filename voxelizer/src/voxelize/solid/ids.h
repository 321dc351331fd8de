/* The id channel of a solid. A voxel has the id of least rank whose own solid holds it. If none does, it has
 * no id, or with automatic ids the one that nearest_id.h gives it. */
#pragma once

#include "voxelize/solid/id_bricks.h"
#include "voxelize/solid/id_solids.h"
#include "voxelize/solid/nearest_id.h"

typedef struct vxl_solid_ids {
    vxl_volume volume;
    vxl_context *context; /* NULL before vxl_solid_ids_begin() */
    vxl_rechunker chunks; /* of the whole solid */
    vxl_id_groups groups;
    vxl_id_boxes boxes;
    vxl_id_solids solids;
    uint32_t only_id;        /* if not 0, it is automatic and the scene has no other, so every voxel has it */
    vxl_nearest_ids nearest; /* its context is NULL unless the ids are automatic */
    size_t next_id_chunk;
    /* The one-leaf chunks that hold the current cell, each within the one before and of a lesser rank. */
    struct vxl_enclosing_leaf {
        uint64_t end; /* the Morton number after its last cell */
        uint32_t rank;
    } enclosing[VXL_MAX_LEVELS + 1];
    size_t enclosing_count;
    vxl_chunk waiting[VXL_BLOCK_NODES * VXL_MAX_LEVELS]; /* a stack of the parts of a large leaf */
    size_t waiting_count;
    vxl_id_bricks *bricks;
    vxl_run_list runs;
} vxl_solid_ids;

/* Adds ids to `solid`, the volume of a vxl_solid_volume that was made from `spec`. Follow it with
 * vxl_solid_ids_end() whatever it returns. */
vxl_status vxl_solid_ids_begin(vxl_context *context, vxl_volume *solid, const vxl_voxel_spec *spec,
                               vxl_solid_ids *ids);
/* This may also be called on a zeroed struct. */
void vxl_solid_ids_end(vxl_solid_ids *ids);
