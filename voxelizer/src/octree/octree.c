/* An octree's life, and its two ends as a sink and as a source. */
#include "octree/octree.h"

#include "octree/join.h"
#include "octree/masks.h"

#include <stdlib.h>
#include <string.h>

void vxl_octree_destroy(vxl_octree *octree) {
    if (!octree)
        return;
    if (octree->ids)
        vxl_ids_free(octree->ids);
    free(octree->ids);
    free(octree->storage);
    free(octree);
}

vxl_status vxl_report_info(vxl_context *context, const vxl_source *source, uint64_t node_bytes,
                           const uint32_t *nodes, vxl_octree_info *info) {
    vxl_octree_info facts = {.levels = vxl_levels_for(source->size),
                             .ids = source->ids ? (uint32_t)source->ids->names.all.count : 0,
                             .voxels = source->voxels,
                             .node_count = node_bytes / sizeof *nodes,
                             .nodes = nodes,
                             .voxel_size = source->lattice.voxel_size,
                             .metres_per_unit = source->lattice.metres_per_unit};
    memcpy(facts.size, source->size, sizeof facts.size);
    memcpy(facts.origin, source->lattice.origin, sizeof facts.origin);
    return vxl_struct_write(context, "vxl_octree_info", info, &facts, sizeof facts);
}

vxl_status vxl_octree_get_info(vxl_context *context, const vxl_octree *octree, vxl_octree_info *info) {
    VXL_REQUIRE(context, octree && info);
    const vxl_stored_source stored = vxl_octree_as_source(octree);
    return vxl_report_info(context, &stored.source, vxl_subtree_bytes(&octree->tree), octree->tree.nodes,
                           info);
}

vxl_status vxl_sum_subtrees(vxl_context *context, const vxl_octree *octree, vxl_sum what, uint64_t **sums) {
    const vxl_subtree *tree = &octree->tree;
    size_t block = vxl_block_count(tree);
    *sums = calloc(block + 1, sizeof **sums);
    if (!*sums)
        return VXL_OUT_OF_MEMORY(context);
    for (uint32_t height = 0; height < tree->cube.levels; height++) {
        const uint64_t of_leaf = what == VXL_SUM_VOXELS ? (uint64_t)1 << 3 * height : 0;
        for (uint32_t left = tree->blocks[tree->cube.levels - 1 - height]; left > 0; left--) {
            const uint32_t *nodes = tree->nodes + --block * VXL_BLOCK_NODES;
            uint64_t sum = what == VXL_SUM_BLOCKS;
            for (int child = 0; child < VXL_BLOCK_NODES; child++) {
                if (nodes[child] & VXL_NODE_PARENT)
                    sum += (*sums)[(nodes[child] & ~VXL_NODE_PARENT) / VXL_BLOCK_NODES];
                else if (nodes[child])
                    sum += of_leaf;
            }
            (*sums)[block] = sum;
        }
    }
    return VXL_OK;
}

static bool shares_blocks(const vxl_octree *octree) {
    const size_t upper_nodes = vxl_upper_block_count(&octree->tree) * VXL_BLOCK_NODES;
    size_t parents = 0;
    for (size_t i = 0; i < upper_nodes; i++)
        parents += octree->tree.nodes[i] / VXL_NODE_PARENT;
    return parents >= vxl_block_count(&octree->tree);
}

typedef struct memory_sink {
    vxl_node_sink sink;
    vxl_context *context;
    vxl_octree *octree;
} memory_sink;

static vxl_status allocate_nodes(vxl_node_sink *sink, const vxl_subtree *whole) {
    memory_sink *memory = (memory_sink *)sink;
    memory->octree->storage =
        malloc(vxl_subtree_bytes(whole)); // NOLINT(clang-analyzer-optin.portability.UnixAPI): never 0
    return memory->octree->storage ? VXL_OK : VXL_OUT_OF_MEMORY(memory->context);
}

static vxl_status copy_nodes(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count) {
    const memory_sink *memory = (memory_sink *)sink;
    memcpy(memory->octree->storage + first_node, nodes, count * sizeof *nodes);
    return VXL_OK;
}

vxl_status vxl_octree_from_source(vxl_context *context, vxl_source *source, vxl_octree **octree) {
    memory_sink memory = {{allocate_nodes, copy_nodes}, context, calloc(1, sizeof(vxl_octree))};
    if (!memory.octree)
        return VXL_OUT_OF_MEMORY(context);
    vxl_id_reader ids = vxl_read_ids(context, source);
    vxl_status status = vxl_join(context, source, &memory.sink, &memory.octree->tree);
    if (status == VXL_OK)
        status = vxl_take_all_ids(&ids, vxl_levels_for(source->size), &memory.octree->ids);
    if (status != VXL_OK) {
        vxl_octree_destroy(memory.octree);
        return status;
    }
    memcpy(memory.octree->size, source->size, sizeof source->size);
    memory.octree->lattice = source->lattice;
    memory.octree->tree.nodes = memory.octree->storage;
    *octree = memory.octree;
    return VXL_OK;
}

static vxl_status rewind_stored(vxl_source *source) {
    ((vxl_stored_source *)source)->spent = false;
    return VXL_OK;
}

static vxl_status next_stored(vxl_source *source, vxl_detail detail, vxl_subtree *subtree) {
    (void)detail;
    vxl_stored_source *stored = (vxl_stored_source *)source;
    *subtree = stored->spent ? (vxl_subtree){0} : stored->octree->tree;
    stored->spent = true;
    return VXL_OK;
}

static bool stored_is_spent(const vxl_source *source) {
    return ((const vxl_stored_source *)source)->spent;
}

vxl_stored_source vxl_octree_as_source(const vxl_octree *octree) {
    vxl_stored_source stored = {.source = {.lattice = octree->lattice,
                                           .voxels = octree->tree.voxels,
                                           .ids = octree->ids,
                                           .rewind = rewind_stored,
                                           .next = next_stored,
                                           .is_spent = stored_is_spent},
                                .octree = octree};
    memcpy(stored.source.size, octree->size, sizeof octree->size);
    return stored;
}

static vxl_status unshared_must_exceed(vxl_source *source, uint64_t bytes, bool *proven) {
    const vxl_stored_source *stored = (vxl_stored_source *)source;
    uint64_t *blocks_below = NULL;
    VXL_TRY(vxl_sum_subtrees(stored->context, stored->octree, VXL_SUM_BLOCKS, &blocks_below));
    *proven = blocks_below[0] * VXL_BLOCK_BYTES > bytes;
    free(blocks_below);
    return VXL_OK;
}

vxl_stored_source vxl_octree_to_dice(vxl_context *context, const vxl_octree *octree) {
    vxl_stored_source stored = vxl_octree_as_source(octree);
    stored.context = context;
    stored.source.must_exceed = shares_blocks(octree) ? unshared_must_exceed : NULL;
    return stored;
}
