/* What a back end does: voxelize one region at a time, hold its voxels, and hand them over as a list or as
 * nodes. The pipeline decides everything else, so that all back ends fill the same cells. */
#pragma once

#include "pipeline/region.h"

/* 4x4x4 cells. The address is as in rules.h, with no tier or triangle; the mask is in Morton order. */
typedef struct vxl_brick {
    uint32_t address[2];
    uint32_t mask[2];
} vxl_brick;

/* A region's voxel list: its bricks in Morton order, and a colour for each bit that is set. */
typedef struct vxl_packed_voxels {
    vxl_cube cube;
    uint32_t brick_count, voxel_count;
    vxl_brick *bricks;
    uint32_t *colours;
} vxl_packed_voxels;

typedef struct vxl_backend vxl_backend;

typedef struct vxl_backend_calls {
    /* Waits until the device has started, and fills in the name and the limits. */
    vxl_status (*ready)(vxl_context *context, vxl_backend *backend);
    /* The scene of the regions to come. It must last until they are done. */
    vxl_status (*set_scene)(vxl_context *context, vxl_backend *backend, const vxl_placement *placement);

    /* These two replace the voxels held, and give their counts. VXL_COUNTS leaves out the colours, and with
     * them the two calls below. VXL_ERROR_LIMIT from `voxelize` asks for a smaller region. */
    vxl_status (*voxelize)(vxl_context *context, vxl_backend *backend, const vxl_region *region,
                           vxl_detail detail, vxl_subtree *counts);
    vxl_status (*restore)(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels,
                          vxl_subtree *counts);

    /* Fills the two arrays, which the caller has sized from the counts. */
    vxl_status (*get_voxels)(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels);
    /* The nodes last until the next call. */
    vxl_status (*get_nodes)(vxl_context *context, vxl_backend *backend, const uint32_t **nodes);
    void (*destroy)(vxl_backend *backend);
} vxl_backend_calls;

struct vxl_backend {
    const vxl_backend_calls *calls;
    const char *name;
    /* A region that is expected to have more is split without trying. */
    uint64_t region_voxels, region_triangles;
};

/* A brick is a block of the last level but one, unless the whole tree is a single level. */
static inline uint32_t vxl_brick_count(const vxl_subtree *counts) {
    return counts->blocks[counts->cube.levels > 1 ? counts->cube.levels - VXL_BRICK_LEVELS : 0];
}
