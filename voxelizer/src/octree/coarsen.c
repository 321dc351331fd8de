/* Coarser levels. Means are taken from the last level up, once for each block however many share it. */
#include "volume/coarsen.h"
#include "octree/octree.h"

#include <stdlib.h>

typedef struct level_means {
    vxl_mean *of_block;
    size_t first_block;
} level_means;

static const vxl_mean *mean_under(const level_means *below, uint32_t parent) {
    return &below->of_block[(parent & ~VXL_NODE_PARENT) / VXL_BLOCK_NODES - below->first_block];
}

static vxl_mean mean_of_block(const float linear[256], const uint32_t *block, const level_means *below) {
    vxl_mean mean = {{0}};
    for (int child = 0; child < VXL_BLOCK_NODES; child++) {
        if (block[child] != 0)
            vxl_add_eighth(&mean, block[child] & VXL_NODE_PARENT ? *mean_under(below, block[child])
                                                                 : vxl_mean_of_leaf(linear, block[child]));
    }
    return mean;
}

/* Leaves the means of the first level that is cut off in `means`, to be freed whatever it returns. */
static vxl_status average_below(vxl_context *context, const float linear[256], const vxl_chunk *tree,
                                uint32_t levels, level_means *means) {
    *means = (level_means){calloc(1, sizeof(vxl_mean)), vxl_block_count(tree)};
    for (uint32_t level = tree->cube.levels; level > levels && means->of_block; level--) {
        const size_t count = tree->blocks[level - 1];
        const level_means above = {calloc(count + 1, sizeof(vxl_mean)), means->first_block - count};
        const uint32_t *blocks = tree->nodes + above.first_block * VXL_BLOCK_NODES;
        for (size_t i = 0; i < count && above.of_block; i++)
            above.of_block[i] = mean_of_block(linear, blocks + i * VXL_BLOCK_NODES, means);
        free(means->of_block);
        *means = above;
    }
    return means->of_block ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

/* The levels that stay are the start of the node array. Their last one's parents become leaves. */
static vxl_status cut_off(vxl_context *context, const vxl_transfer *transfer, const vxl_octree *fine,
                          uint32_t levels, const level_means *means, vxl_octree **coarse) {
    const size_t count = means->first_block * VXL_BLOCK_NODES;
    uint32_t *nodes = reallocarray(NULL, count, sizeof *nodes);
    if (!nodes)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = fine->tree.nodes[i];
        nodes[i] =
            node >= (VXL_NODE_PARENT | count) ? vxl_leaf_of_mean(transfer, mean_under(means, node)) : node;
    }
    const vxl_volume whole = vxl_octree_as_volume(fine).volume;
    const vxl_volume grid = vxl_coarser_grid(&whole, levels);
    VXL_TRY(vxl_octree_from_nodes(context, grid.size, nodes, (uint32_t)means->first_block, coarse));
    (*coarse)->lattice = grid.lattice;
    vxl_id_reader ids = vxl_read_ids(context, &grid);
    const vxl_status status = vxl_take_all_ids(&ids, levels, &(*coarse)->ids);
    if (status != VXL_OK) {
        vxl_octree_destroy(*coarse);
        *coarse = NULL;
    }
    return status;
}

vxl_status vxl_octree_coarsen(vxl_context *context, const vxl_octree *octree, uint32_t level,
                              vxl_octree **coarse) {
    VXL_REQUIRE_TO_CREATE(context, coarse, octree);
    VXL_TRY(vxl_check_level(context, octree->size, level));
    vxl_transfer transfer;
    vxl_tabulate_transfer(&transfer);
    level_means means;
    vxl_status status = average_below(context, transfer.linear, &octree->tree, level, &means);
    if (status == VXL_OK)
        status = cut_off(context, &transfer, octree, level, &means, coarse);
    free(means.of_block);
    return status;
}
