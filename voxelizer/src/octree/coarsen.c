/* Coarser levels. Means are taken from the last level up, once for each block however many share it. */
#include "base/srgb.h"
#include "octree/octree.h"

#include <stdlib.h>

enum { OPAQUE = 127 };

/* Means over a cube's whole volume, in which an empty cell counts as zero. */
typedef struct cube_mean {
    float light[3]; /* linear, times alpha */
    float alpha;
    float filled;
} cube_mean;

typedef struct level_means {
    cube_mean *of_block;
    size_t first_block;
} level_means;

static const cube_mean *mean_under(const level_means *below, uint32_t parent) {
    return &below->of_block[(parent & ~VXL_NODE_PARENT) / VXL_BLOCK_NODES - below->first_block];
}

static cube_mean mean_of_leaf(const float linear[256], uint32_t leaf) {
    const float alpha = (float)(leaf >> 24 ? leaf >> 24 : OPAQUE);
    return (cube_mean){
        {alpha * linear[leaf & 0xFF], alpha * linear[leaf >> 8 & 0xFF], alpha * linear[leaf >> 16 & 0xFF]},
        alpha,
        1};
}

static cube_mean mean_of_block(const float linear[256], const uint32_t *block, const level_means *below) {
    cube_mean mean = {{0}};
    for (int child = 0; child < VXL_BLOCK_NODES; child++) {
        if (block[child] == 0)
            continue;
        const cube_mean part = block[child] & VXL_NODE_PARENT ? *mean_under(below, block[child])
                                                              : mean_of_leaf(linear, block[child]);
        for (int channel = 0; channel < 3; channel++)
            mean.light[channel] += part.light[channel] / VXL_BLOCK_NODES;
        mean.alpha += part.alpha / VXL_BLOCK_NODES;
        mean.filled += part.filled / VXL_BLOCK_NODES;
    }
    return mean;
}

static uint32_t leaf_of(const cube_mean *mean) {
    uint32_t leaf = (uint32_t)lroundf(mean->alpha / mean->filled) << 24;
    for (int channel = 0; channel < 3; channel++)
        leaf |= (uint32_t)vxl_linear_to_srgb_byte(mean->light[channel] / mean->alpha) << 8 * channel;
    return leaf;
}

/* Leaves the means of the first level that is cut off in `means`, to be freed whatever it returns. */
static vxl_status average_below(vxl_context *context, const vxl_subtree *tree, uint32_t levels,
                                level_means *means) {
    float linear[256];
    for (int byte = 0; byte < 256; byte++)
        linear[byte] = (float)vxl_srgb_to_linear(byte / 255.0);
    *means = (level_means){calloc(1, sizeof(cube_mean)), vxl_subtree_bytes(tree) / VXL_BLOCK_BYTES};
    for (uint32_t level = tree->cube.levels; level > levels && means->of_block; level--) {
        const size_t count = tree->blocks[level - 1];
        const level_means above = {calloc(count + 1, sizeof(cube_mean)), means->first_block - count};
        const uint32_t *blocks = tree->nodes + above.first_block * VXL_BLOCK_NODES;
        for (size_t i = 0; i < count && above.of_block; i++)
            above.of_block[i] = mean_of_block(linear, blocks + i * VXL_BLOCK_NODES, means);
        free(means->of_block);
        *means = above;
    }
    return means->of_block ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

/* The levels that stay are the start of the node array. Their last one's parents become leaves. */
static vxl_status cut_off(vxl_context *context, const vxl_octree *fine, uint32_t levels,
                          const level_means *means, vxl_octree **coarse) {
    const size_t count = means->first_block * VXL_BLOCK_NODES;
    uint32_t *nodes = malloc(count * sizeof *nodes);
    if (!nodes)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t i = 0; i < count; i++) {
        const uint32_t node = fine->tree.nodes[i];
        nodes[i] = node >= (VXL_NODE_PARENT | count) ? leaf_of(mean_under(means, node)) : node;
    }
    uint32_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = ((fine->size[axis] - 1) >> (fine->tree.cube.levels - levels)) + 1;
    return vxl_octree_from_nodes(context, size, nodes, (uint32_t)means->first_block, coarse);
}

vxl_status vxl_octree_coarsen(vxl_context *context, const vxl_octree *octree, uint32_t levels,
                              vxl_octree **coarse) {
    VXL_REQUIRE_TO_CREATE(context, coarse, octree);
    if (levels < 1 || levels > octree->tree.cube.levels)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the octree has levels 1 to %u, and no level %u",
                        octree->tree.cube.levels, levels);
    level_means means;
    vxl_status status = average_below(context, &octree->tree, levels, &means);
    if (status == VXL_OK)
        status = cut_off(context, octree, levels, &means, coarse);
    free(means.of_block);
    return status;
}
