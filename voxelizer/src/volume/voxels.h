/* vxl_voxels: a volume that is held in memory. */
#pragma once

#include "volume/store.h"

#include <voxelizer/voxels.h>

struct vxl_voxels {
    vxl_store store; /* without a context or a scratch file */
    vxl_id_names id_names;
    uint64_t *voxels_before; /* by chunk */
};

/* Pulls the volume once. */
vxl_status vxl_voxels_from_volume(vxl_context *context, vxl_volume *volume, vxl_voxels **voxels);

typedef struct vxl_held_volume {
    vxl_volume volume;
    const vxl_store *store;
    size_t next;
} vxl_held_volume;

vxl_held_volume vxl_voxels_as_volume(const vxl_voxels *voxels);
