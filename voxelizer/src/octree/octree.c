/* An octree's life, and its two ends as a sink and as a volume. */
#include "octree/octree.h"

#include "octree/join.h"
#include "volume/masks.h"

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

vxl_status vxl_report_info(vxl_context *context, const vxl_volume *volume, uint64_t node_bytes,
                           const uint32_t *nodes, vxl_octree_info *info) {
    vxl_octree_info facts = {.levels = vxl_levels_for(volume->size),
                             .ids = volume->ids ? (uint32_t)volume->ids->names.all.count : 0,
                             .voxels = volume->voxels,
                             .node_count = node_bytes / sizeof *nodes,
                             .nodes = nodes,
                             .voxel_size = volume->lattice.voxel_size,
                             .metres_per_unit = volume->lattice.metres_per_unit};
    memcpy(facts.size, volume->size, sizeof facts.size);
    memcpy(facts.origin, volume->lattice.origin, sizeof facts.origin);
    return vxl_struct_write(context, "vxl_octree_info", info, &facts, sizeof facts);
}

vxl_status vxl_octree_get_info(vxl_context *context, const vxl_octree *octree, vxl_octree_info *info) {
    VXL_REQUIRE(context, octree && info);
    const vxl_stored_volume stored = vxl_octree_as_volume(octree);
    return vxl_report_info(context, &stored.volume, vxl_node_bytes(&octree->tree), octree->tree.nodes,
                           info);
}

vxl_status vxl_sum_chunks(vxl_context *context, const vxl_octree *octree, vxl_sum what, uint64_t **sums) {
    const vxl_chunk *tree = &octree->tree;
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

static vxl_status allocate_nodes(vxl_node_sink *sink, const vxl_chunk *whole) {
    memory_sink *memory = (memory_sink *)sink;
    memory->octree->storage =
        malloc(vxl_node_bytes(whole)); // NOLINT(clang-analyzer-optin.portability.UnixAPI): never 0
    return memory->octree->storage ? VXL_OK : VXL_OUT_OF_MEMORY(memory->context);
}

static vxl_status copy_nodes(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count) {
    const memory_sink *memory = (memory_sink *)sink;
    memcpy(memory->octree->storage + first_node, nodes, count * sizeof *nodes);
    return VXL_OK;
}

vxl_status vxl_octree_from_volume(vxl_context *context, vxl_volume *volume, vxl_octree **octree) {
    memory_sink memory = {{allocate_nodes, copy_nodes}, context, calloc(1, sizeof(vxl_octree))};
    if (!memory.octree)
        return VXL_OUT_OF_MEMORY(context);
    vxl_id_reader ids = vxl_read_ids(context, volume);
    vxl_status status = vxl_join(context, volume, &memory.sink, &memory.octree->tree);
    if (status == VXL_OK)
        status = vxl_take_all_ids(&ids, vxl_levels_for(volume->size), &memory.octree->ids);
    if (status != VXL_OK) {
        vxl_octree_destroy(memory.octree);
        return status;
    }
    memcpy(memory.octree->size, volume->size, sizeof volume->size);
    memory.octree->lattice = volume->lattice;
    memory.octree->tree.nodes = memory.octree->storage;
    *octree = memory.octree;
    return VXL_OK;
}

static vxl_status rewind_stored(vxl_volume *volume) {
    ((vxl_stored_volume *)volume)->spent = false;
    return VXL_OK;
}

static vxl_status next_stored(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_stored_volume *stored = (vxl_stored_volume *)volume;
    *chunk = stored->spent ? (vxl_chunk){0} : stored->octree->tree;
    stored->spent = true;
    return VXL_OK;
}

static bool stored_is_spent(const vxl_volume *volume) {
    return ((const vxl_stored_volume *)volume)->spent;
}

vxl_stored_volume vxl_octree_as_volume(const vxl_octree *octree) {
    vxl_stored_volume stored = {.volume = {.lattice = octree->lattice,
                                           .voxels = octree->tree.voxels,
                                           .ids = octree->ids,
                                           .rewind = rewind_stored,
                                           .next = next_stored,
                                           .is_spent = stored_is_spent},
                                .octree = octree};
    memcpy(stored.volume.size, octree->size, sizeof octree->size);
    return stored;
}

static vxl_status unshared_must_exceed(vxl_volume *volume, uint64_t bytes, bool *proven) {
    const vxl_stored_volume *stored = (vxl_stored_volume *)volume;
    uint64_t *blocks_below = NULL;
    VXL_TRY(vxl_sum_chunks(stored->context, stored->octree, VXL_SUM_BLOCKS, &blocks_below));
    *proven = blocks_below[0] * VXL_BLOCK_BYTES > bytes;
    free(blocks_below);
    return VXL_OK;
}

vxl_stored_volume vxl_octree_to_chunks(vxl_context *context, const vxl_octree *octree) {
    vxl_stored_volume stored = vxl_octree_as_volume(octree);
    stored.context = context;
    stored.volume.must_exceed = shares_blocks(octree) ? unshared_must_exceed : NULL;
    return stored;
}
