#include "octree/unshare.h"

#include <stdlib.h>
#include <string.h>

/* A full subtree of these levels takes 150 KB. */
enum { SUBTREE_LEVELS = 5 };

bool vxl_shares_blocks(const vxl_octree *octree) {
    const size_t blocks = vxl_subtree_bytes(&octree->tree) / VXL_BLOCK_BYTES;
    const size_t upper_blocks = blocks - octree->tree.blocks[octree->tree.cube.levels - 1];
    size_t parents = 0;
    for (size_t i = 0; i < upper_blocks * VXL_BLOCK_NODES; i++)
        parents += octree->tree.nodes[i] / VXL_NODE_PARENT;
    return parents >= blocks;
}

static vxl_status rewind_unshared(vxl_source *source) {
    vxl_unshared_source *unshared = (vxl_unshared_source *)source;
    unshared->path[0] = (struct vxl_open_block){unshared->octree->tree.cube};
    unshared->depth = 1;
    unshared->voxels_done = 0;
    return VXL_OK;
}

static bool is_spent(const vxl_source *source) {
    return ((const vxl_unshared_source *)source)->depth == 0;
}

/* Points `node` to a copy of its block. The room is there. */
static void copy_child(vxl_unshared_source *unshared, uint32_t *node) {
    memcpy(unshared->nodes.at + unshared->nodes.count,
           unshared->octree->tree.nodes + (*node & ~VXL_NODE_PARENT), VXL_BLOCK_BYTES);
    *node = VXL_NODE_PARENT | (uint32_t)unshared->nodes.count;
    unshared->nodes.count += VXL_BLOCK_NODES;
}

static vxl_status copy_subtree(vxl_unshared_source *unshared, uint32_t parent, vxl_subtree *subtree) {
    unshared->nodes.count = 0;
    VXL_TRY(VXL_RESERVE(unshared->context, unshared->nodes, 2 << 3 * SUBTREE_LEVELS));
    copy_child(unshared, &parent);
    uint32_t *node = unshared->nodes.at;
    for (uint32_t level = 0; level < subtree->cube.levels; level++) {
        const uint32_t *end = unshared->nodes.at + unshared->nodes.count;
        subtree->blocks[level] = (uint32_t)(end - node) / VXL_BLOCK_NODES;
        for (; node < end; node++) {
            if (*node & VXL_NODE_PARENT)
                copy_child(unshared, node);
            else
                subtree->voxels += (uint64_t)(*node != 0) << 3 * (subtree->cube.levels - 1 - level);
        }
    }
    subtree->nodes = unshared->nodes.at;
    return VXL_OK;
}

static vxl_status next_unshared(vxl_source *source, vxl_detail detail, vxl_subtree *subtree) {
    vxl_unshared_source *unshared = (vxl_unshared_source *)source;
    const vxl_subtree *tree = &unshared->octree->tree;
    *subtree = (vxl_subtree){0};
    while (unshared->depth > 0 && subtree->voxels == 0) {
        struct vxl_open_block *block = &unshared->path[unshared->depth - 1];
        if (block->next_child == VXL_BLOCK_NODES) {
            unshared->depth--;
            continue;
        }
        const uint32_t node = tree->nodes[block->first_node + block->next_child];
        const vxl_cube cube = vxl_child_cube(&block->cube, block->next_child++);
        if (node & VXL_NODE_PARENT && cube.levels > SUBTREE_LEVELS) {
            unshared->path[unshared->depth++] = (struct vxl_open_block){cube, node & ~VXL_NODE_PARENT};
        } else if (node & VXL_NODE_PARENT) {
            subtree->cube = cube;
            VXL_TRY(copy_subtree(unshared, node, subtree));
        } else if (node) {
            *subtree = vxl_leaf_subtree(&cube, node);
        }
    }
    unshared->voxels_done += subtree->voxels;
    return vxl_progress(unshared->context, detail == VXL_COUNTS ? VXL_STAGE_COUNT : VXL_STAGE_WRITE,
                        (double)unshared->voxels_done / (double)tree->voxels);
}

static vxl_status must_exceed(vxl_source *source, uint64_t bytes, bool *proven) {
    const vxl_unshared_source *unshared = (vxl_unshared_source *)source;
    uint64_t *blocks_below = NULL;
    VXL_TRY(vxl_sum_subtrees(unshared->context, unshared->octree, VXL_SUM_BLOCKS, &blocks_below));
    *proven = blocks_below[0] * VXL_BLOCK_BYTES > bytes;
    free(blocks_below);
    return VXL_OK;
}

vxl_unshared_source vxl_octree_unshared(vxl_context *context, const vxl_octree *octree) {
    vxl_unshared_source unshared = {.source = {.bytes_to_hold = UINT64_MAX,
                                               .rewind = rewind_unshared,
                                               .next = next_unshared,
                                               .is_spent = is_spent,
                                               .must_exceed = must_exceed},
                                    .context = context,
                                    .octree = octree};
    memcpy(unshared.source.size, octree->size, sizeof octree->size);
    return unshared;
}

void vxl_unshared_free(vxl_unshared_source *unshared) {
    free(unshared->nodes.at);
}
