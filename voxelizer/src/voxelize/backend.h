/* What a back end does: voxelize one region at a time, and hand its voxels over part by part, as a list or as
 * a tree. The pipeline decides everything else, so that all back ends fill the same cells. */
#pragma once

#include "voxelize/region.h"

/* 4x4x4 cells. The address is as in rules.h, with no tier or triangle; the mask is in Morton order. */
typedef struct vxl_brick {
    uint32_t address[2];
    uint32_t mask[2];
} vxl_brick;

/* A cube's voxel list: its bricks in Morton order, and a colour for each bit that is set. */
typedef struct vxl_packed_voxels {
    vxl_cube cube;
    uint32_t brick_count, voxel_count;
    vxl_brick *bricks;
    uint32_t *colours;
} vxl_packed_voxels;

typedef struct vxl_backend vxl_backend;

typedef struct vxl_backend_calls {
    /* Waits until the device has started, and fills in the name. */
    vxl_status (*ready)(vxl_context *context, vxl_backend *backend);
    /* The scene of the regions to come. It must last until they are done. Fills in the limits. */
    vxl_status (*set_scene)(vxl_context *context, vxl_backend *backend, const vxl_placement *placement);

    /* Takes up a region, perhaps in the background. The region must last until `stop`. VXL_COUNTS leaves out
     * the colours, and with them the tree. A tree from `get_tree` outlasts this call and `stop`. */
    void (*start)(vxl_backend *backend, const vxl_region *region, vxl_detail detail);
    /* Holds the region's next part, in Morton order, and gives its counts. It may be empty. `done` is the
     * share of the region that is then over, and 1 only for the last part. VXL_ERROR_LIMIT, which only the
     * first call can return, asks for a smaller region. */
    vxl_status (*next)(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done);
    /* Abandons what is left of the region, and returns when nothing runs. The part held stays. */
    void (*stop)(vxl_backend *backend);
    /* Holds these voxels instead, which must last while they are held. */
    vxl_status (*restore)(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels,
                          vxl_chunk *counts);

    /* Fills the two arrays, which the caller has sized from the counts. `colours` may be NULL. */
    vxl_status (*get_voxels)(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels);
    /* Adds the arrays to the counts. They last until `next` or `restore`. */
    vxl_status (*get_tree)(vxl_context *context, vxl_backend *backend, vxl_chunk *counts);
    void (*destroy)(vxl_backend *backend);
} vxl_backend_calls;

struct vxl_backend {
    const vxl_backend_calls *calls;
    const char *name;
    bool gives_masks; /* rather than nodes */
    /* A region that is expected to have more is split without trying. */
    uint64_t region_voxels, region_triangles;
};

static inline uint64_t vxl_brick_mask(const vxl_brick *brick) {
    return (uint64_t)brick->mask[1] << 32 | brick->mask[0];
}

/* Its first cell. */
static inline uint32_t vxl_brick_corner(const vxl_brick *brick, int axis) {
    return 4 * (brick->address[axis / 2] >> (axis == 1 ? VXL_ADDRESS_BITS : 0) & VXL_ADDRESS_MASK);
}

/* Where in its brick a mask bit's cell lies along an axis, from 0 to 3. */
static inline int vxl_cell_of_bit(int bit, int axis) {
    return (bit >> axis & 1) | (bit >> (axis + 2) & 2);
}

/* A brick is a block of the last level but one, unless the whole tree is a single level. */
static inline uint32_t vxl_brick_count(const vxl_chunk *counts) {
    return counts->blocks[counts->cube.levels > 1 ? counts->cube.levels - VXL_BRICK_LEVELS : 0];
}
