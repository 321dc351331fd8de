/* An octree in memory. */
#pragma once

#include "volume/ids.h"

/* Always valid, with only blocks in use, level after level, and no empty block but perhaps the first. */
struct vxl_octree {
    uint32_t size[3];
    vxl_lattice lattice;
    vxl_chunk tree;
    uint32_t *storage; /* what tree.nodes points to */
    vxl_ids *ids;      /* NULL if it has none */
};

vxl_status vxl_octree_from_volume(vxl_context *context, vxl_volume *volume, vxl_octree **octree);

/* Validates nodes in any order and puts them in ours. Takes `nodes`, from malloc, even if it fails. */
vxl_status vxl_octree_from_nodes(vxl_context *context, const uint32_t size[3], uint32_t *nodes,
                                 uint32_t block_count, vxl_octree **octree);

/* Fills in the caller's struct. The volume must know its voxels. */
vxl_status vxl_report_info(vxl_context *context, const vxl_volume *volume, uint64_t node_bytes,
                           const uint32_t *nodes, vxl_octree_info *info);

typedef enum vxl_sum { VXL_SUM_BLOCKS, VXL_SUM_VOXELS } vxl_sum;

/* For each block, what its chunk holds, a shared one counting each time. Free the result. */
vxl_status vxl_sum_chunks(vxl_context *context, const vxl_octree *octree, vxl_sum what, uint64_t **sums);

/* The tree as it is, as one chunk. */
typedef struct vxl_stored_volume {
    vxl_volume volume;
    vxl_context *context;
    const vxl_octree *octree;
    bool spent;
} vxl_stored_volume;

vxl_stored_volume vxl_octree_as_volume(const vxl_octree *octree);
/* The same, for dicing: it has `must_exceed` if blocks are shared, and that counts them for each parent. */
vxl_stored_volume vxl_octree_to_chunks(vxl_context *context, const vxl_octree *octree);
