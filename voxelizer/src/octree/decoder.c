#include "octree/decoder.h"

#include "base/arrays.h"
#include "volume/rechunk.h"

/* A DAG is decoded in small chunks, since only whole chunks can be skipped as repeats. */
enum { DAG_CHUNK_LEVELS = 4 };

/* Returns the first leaf, or parent no larger than a chunk, that ends after `next_cell`, or 0. */
static uint32_t find_next(const vxl_octree_decoder *decoder, uint32_t node, uint64_t first_cell,
                          vxl_cube *cube) {
    if (node == 0 || first_cell + vxl_cells_in(cube->levels) <= decoder->next_cell)
        return 0;
    if (!(node & VXL_NODE_PARENT) || cube->levels <= decoder->chunk_levels)
        return node;
    const vxl_cube parent = *cube;
    uint32_t found = 0;
    for (uint32_t child = 0; child < VXL_BLOCK_NODES && found == 0; child++) {
        *cube = vxl_child_cube(&parent, child);
        found = find_next(decoder, vxl_children_of(decoder->octree, node)[child],
                          first_cell + child * vxl_cells_in(cube->levels), cube);
    }
    return found;
}

/* Decodes the blocks of the parents that have no masks yet, and lists the parents among their children. */
static inline vxl_status decode_level(vxl_octree_decoder *decoder, bool is_last) {
    const size_t first = decoder->child_masks.count;
    const size_t end = decoder->parents.count;
    VXL_TRY(VXL_RESERVE(decoder->context, decoder->child_masks, end - first));
    VXL_TRY(VXL_RESERVE(decoder->context, decoder->leaf_masks, end - first));
    VXL_TRY(VXL_RESERVE(decoder->context, decoder->parents, (end - first) * VXL_BLOCK_NODES));
    VXL_TRY(VXL_RESERVE(decoder->context, decoder->colours, (end - first) * VXL_BLOCK_NODES));
    uint32_t *parents = decoder->parents.at + end;
    uint32_t *colours = decoder->colours.at + decoder->colours.count;
    const vxl_octree_decoder lists = *decoder; /* a copy, which the stores of bytes cannot change */
    for (size_t i = first; i < end; i++) {
        const uint32_t *block = vxl_children_of(lists.octree, lists.parents.at[i]);
        uint32_t parent_mask = 0;
        uint32_t leaf_mask = 0;
#pragma GCC unroll 8
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) { /* without a branch to mispredict */
            const uint32_t node = block[child];
            const uint32_t is_leaf = (int32_t)node > 0;
            *colours = node;
            colours += is_leaf;
            leaf_mask |= is_leaf << child;
            if (is_last)
                continue;
            *parents = node;
            parents += node / VXL_NODE_PARENT;
            parent_mask |= node / VXL_NODE_PARENT << child;
        }
        lists.child_masks.at[i] = (uint8_t)(parent_mask | leaf_mask);
        lists.leaf_masks.at[i] = (uint8_t)leaf_mask;
    }
    decoder->child_masks.count = decoder->leaf_masks.count = end;
    decoder->parents.count = (size_t)(parents - decoder->parents.at);
    decoder->colours.count = (size_t)(colours - decoder->colours.at);
    return VXL_OK;
}

static vxl_status decode_parent(vxl_octree_decoder *decoder, uint32_t node, vxl_chunk *chunk) {
    vxl_value_list *colours = &decoder->colours;
    decoder->parents.count = decoder->child_masks.count = decoder->leaf_masks.count = colours->count = 0;
    VXL_TRY(VXL_APPEND(decoder->context, decoder->parents, &node, 1));
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        chunk->blocks[level] = (uint32_t)(decoder->parents.count - decoder->child_masks.count);
        VXL_TRY(level + 1 == chunk->cube.levels ? decode_level(decoder, true) : decode_level(decoder, false));
        chunk->voxels += (colours->count - chunk->leaf_count) * vxl_cells_in(chunk->cube.levels - 1 - level);
        chunk->leaf_count = (uint32_t)colours->count;
    }
    uint32_t differences = 0;
    for (size_t i = 0; i < colours->count; i++)
        differences |= colours->at[i] ^ colours->at[0];
    chunk->child_masks = decoder->child_masks.at;
    chunk->leaf_masks = chunk->leaf_count < chunk->voxels ? decoder->leaf_masks.at : NULL;
    chunk->colour = (vxl_values){differences ? colours->at : NULL, colours->at[0]};
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_octree_decoder *decoder = (vxl_octree_decoder *)volume;
    vxl_cube cube = decoder->octree->counts.cube;
    const uint32_t node = find_next(decoder, VXL_NODE_PARENT, 0, &cube);
    *chunk = (vxl_chunk){cube};
    if (node == 0)
        return VXL_OK;
    decoder->next_cell = vxl_cells_of(&cube).end;
    if (node & VXL_NODE_PARENT)
        VXL_TRY(decode_parent(decoder, node, chunk));
    else
        *chunk = vxl_leaf_chunk(&cube, node);
    chunk->id.runs = vxl_runs_in(&decoder->octree->id_runs);
    return vxl_poll(decoder->context);
}

static void skip_to(vxl_volume *volume, uint64_t cell) {
    ((vxl_octree_decoder *)volume)->next_cell = cell;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    skip_to(volume, 0);
    return VXL_OK;
}

/* A parent's key is the number of its block. The root's is 0, and it never repeats. */
static uint32_t key_of(const vxl_volume *volume, const vxl_cube *cube) {
    const uint32_t node = vxl_node_of(((const vxl_octree_decoder *)volume)->octree, cube);
    return node & VXL_NODE_PARENT ? (node & ~VXL_NODE_PARENT) / VXL_BLOCK_NODES : 0;
}

/* Counts the blocks that the DAG would have without sharing, from the last block back to the root. */
static vxl_status must_exceed(vxl_volume *volume, uint64_t bytes, bool *proven) {
    const vxl_octree_decoder *decoder = (vxl_octree_decoder *)volume;
    uint64_t *blocks_below = NULL;
    VXL_TRY(VXL_ALLOCATE(decoder->context, blocks_below, volume->key_count));
    for (size_t block = volume->key_count; block-- > 0;) {
        const uint32_t *nodes = decoder->octree->nodes + block * VXL_BLOCK_NODES;
        blocks_below[block] = 1;
        for (int child = 0; child < VXL_BLOCK_NODES; child++) {
            if (nodes[child] & VXL_NODE_PARENT)
                blocks_below[block] += blocks_below[(nodes[child] & ~VXL_NODE_PARENT) / VXL_BLOCK_NODES];
        }
    }
    *proven = blocks_below[0] * VXL_BLOCK_BYTES > bytes;
    free(blocks_below);
    return VXL_OK;
}

static bool shares_blocks(const vxl_octree *octree) {
    const size_t upper_nodes = vxl_upper_block_count(&octree->counts) * VXL_BLOCK_NODES;
    size_t parents = 0;
    for (size_t i = 0; i < upper_nodes; i++)
        parents += octree->nodes[i] / VXL_NODE_PARENT;
    return parents >= vxl_block_count(&octree->counts);
}

vxl_octree_decoder vxl_decode_octree(vxl_context *context, const vxl_octree *octree) {
    vxl_octree_decoder decoder = {vxl_describe_octree(octree), context, octree, VXL_CHUNK_LEVELS};
    decoder.volume.bytes_to_hold = UINT64_MAX;
    decoder.volume.rewind = rewind_chunks;
    decoder.volume.next = next_chunk;
    if (shares_blocks(octree)) {
        decoder.chunk_levels = DAG_CHUNK_LEVELS;
        decoder.volume.must_exceed = must_exceed;
        decoder.volume.key_count = (uint32_t)vxl_block_count(&octree->counts);
        decoder.volume.key_of = key_of;
        decoder.volume.skip_to = skip_to;
    }
    return decoder;
}

void vxl_octree_decoder_free(vxl_octree_decoder *decoder) {
    VXL_FREE_ALL(decoder->parents.at, decoder->colours.at, decoder->child_masks.at, decoder->leaf_masks.at);
}

const vxl_octree *vxl_octree_of(const vxl_volume *volume) {
    return volume->next == next_chunk ? ((const vxl_octree_decoder *)volume)->octree : NULL;
}
