#include "volume/voxels.h"

#include "base/arrays.h"

void vxl_voxels_destroy(vxl_voxels *voxels) {
    if (!voxels)
        return;
    vxl_store_free(&voxels->store);
    vxl_id_names_free(&voxels->id_names);
    VXL_FREE_ALL(voxels->chunks, voxels->voxels_before, voxels->index, voxels->names, voxels);
}

/* The voxels in a block whose cube has these levels. */
static inline uint32_t voxels_in(const vxl_chunk *chunk, const vxl_block_index *index, size_t block,
                                 uint32_t levels) {
    return levels == 1   ? vxl_count_bits(chunk->child_masks[block])
           : levels == 2 ? index[block].brick.voxels
                         : index[block].voxels;
}

/* It goes backwards, so that a block's children are counted before it. */
static void index_blocks(const vxl_chunk *chunk, vxl_block_index *index) {
    size_t block = vxl_upper_block_count(chunk);
    size_t child = vxl_block_count(chunk);
    size_t leaf = chunk->leaf_masks ? vxl_count_bits_in(chunk->leaf_masks, block) : 0;
    size_t leaf_below = vxl_count_leaves(chunk);
    for (uint32_t levels = 2; levels <= chunk->cube.levels; levels++) {
        for (uint32_t left = chunk->blocks[chunk->cube.levels - levels]; left > 0; left--) {
            block--;
            const uint32_t leaves = chunk->leaf_masks ? vxl_count_bits(chunk->leaf_masks[block]) : 0;
            size_t voxels = 0;
            for (uint32_t parents = vxl_count_bits(chunk->child_masks[block]) - leaves; parents > 0;
                 parents--)
                voxels += voxels_in(chunk, index, --child, levels - 1);
            leaf -= leaves;
            leaf_below -= levels == 2 ? voxels : 0;
            voxels += leaves * vxl_cells_in(levels - 1);
            index[block] = levels == 2 ? (vxl_block_index){.brick = {voxels & 0x7F, leaf_below & 0x1FFFFFF}}
                                       : (vxl_block_index){.voxels = (uint32_t)voxels};
            index[block].first_block = (uint16_t)child;
            index[block].first_leaf = (uint16_t)leaf;
        }
    }
}

static vxl_status index_chunks(vxl_context *context, vxl_voxels *voxels) {
    const vxl_store *store = &voxels->store;
    VXL_TRY(VXL_ALLOCATE(context, voxels->chunks, store->chunks.count + 1));
    VXL_TRY(VXL_ALLOCATE(context, voxels->voxels_before, store->chunks.count + 1));
    size_t blocks = 0;
    for (size_t i = 0; i < store->chunks.count; i++) {
        voxels->chunks[i].chunk = vxl_chunk_in_memory(store, &store->chunks.at[i]);
        voxels->voxels_before[i + 1] = voxels->voxels_before[i] + voxels->chunks[i].chunk.voxels;
        blocks += vxl_upper_block_count(&voxels->chunks[i].chunk);
    }
    VXL_TRY(VXL_ALLOCATE(context, voxels->index, blocks + 1));
    vxl_block_index *index = voxels->index;
    for (vxl_held_chunk *held = voxels->chunks; held < voxels->chunks + store->chunks.count; held++) {
        index_blocks(&held->chunk, held->index = index);
        index += vxl_upper_block_count(&held->chunk);
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

static vxl_status hold(vxl_context *context, vxl_volume *volume, vxl_voxels *voxels) {
    VXL_TRY(vxl_store_fill(&voxels->store, volume, &(vxl_store_limits){0}));
    voxels->store.context = voxels->store.spool.context = NULL;
    voxels->description.voxels = voxels->store.voxels;
    const vxl_id_names *names = voxels->description.id_names = &voxels->id_names;
    VXL_TRY(vxl_copy_id_names(context, volume->id_names, &voxels->id_names));
    VXL_TRY(VXL_ALLOCATE(context, voxels->names, names->all.count + 1));
    for (size_t i = 0; i < names->all.count; i++)
        voxels->names[i] =
            (vxl_named_id){names->all.at[i].id, .name = names->text.at + names->all.at[i].text};
    return index_chunks(context, voxels);
}

vxl_status vxl_voxels_from_volume(vxl_context *context, vxl_volume *volume, vxl_voxels **voxels) {
    vxl_voxels *made = NULL;
    VXL_TRY(VXL_ALLOCATE(context, made, 1));
    *made = (vxl_voxels){vxl_volume_like(volume), vxl_store_for(context, volume, volume->channels, NULL)};
    const vxl_status status = hold(context, volume, made);
    if (status == VXL_OK)
        *voxels = made;
    else
        vxl_voxels_destroy(made);
    return status;
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    ((vxl_held_volume *)volume)->next = 0;
    return VXL_OK;
}

/* After the last chunk there is one that is zeroed, which ends the pass. */
static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_held_volume *held = (vxl_held_volume *)volume;
    *chunk = held->voxels->chunks[held->next].chunk;
    held->next += chunk->voxels > 0;
    return VXL_OK;
}

vxl_held_volume vxl_voxels_as_volume(const vxl_voxels *voxels) {
    vxl_held_volume held = {voxels->description, voxels};
    held.volume.bytes_to_hold = UINT64_MAX;
    held.volume.rewind = rewind_chunks;
    held.volume.next = next_chunk;
    return held;
}

const vxl_voxels *vxl_voxels_of(const vxl_volume *volume) {
    return volume->next == next_chunk ? ((const vxl_held_volume *)volume)->voxels : NULL;
}

uint64_t vxl_voxels_count(const vxl_voxels *voxels) {
    return voxels ? voxels->description.voxels : 0;
}

vxl_status vxl_voxels_get_info(vxl_context *context, const vxl_voxels *voxels, vxl_voxels_info *info) {
    VXL_REQUIRE(context, voxels && info);
    const vxl_volume *volume = &voxels->description;
    vxl_voxels_info facts = {.voxel_size = volume->lattice.voxel_size,
                             .metres_per_unit = volume->lattice.metres_per_unit,
                             .voxels = volume->voxels,
                             .channels = volume->channels,
                             .name_count = (uint32_t)voxels->id_names.all.count,
                             .names = voxels->names,
                             .band = volume->band};
    memcpy(facts.size, volume->size, sizeof facts.size);
    memcpy(facts.origin, volume->lattice.origin, sizeof facts.origin);
    return vxl_struct_write(context, "vxl_voxels_info", info, &facts, sizeof facts);
}

vxl_tree_node vxl_node_of_chunks(const vxl_voxels *voxels, size_t first, size_t end, uint32_t levels) {
    const vxl_chunk *chunk = &voxels->chunks[first].chunk;
    if (first == end || chunk->cube.levels < levels)
        return (vxl_tree_node){first == end ? 0 : VXL_NODE_PARENT | (uint32_t)end, (uint32_t)first};
    return (vxl_tree_node){vxl_is_one_leaf(chunk) ? chunk->colour.uniform : VXL_NODE_PARENT, (uint32_t)first,
                           .voxels = (uint32_t)chunk->voxels};
}

static uint32_t split_above_chunks(const vxl_voxels *voxels, vxl_tree_node node, uint32_t levels,
                                   vxl_tree_node *children) {
    uint32_t mask = 0;
    for (size_t first = node.chunk, end = node.word & ~VXL_NODE_PARENT; first < end;) {
        const uint32_t child = vxl_child_holding(voxels->store.chunks.at[first].cube.corner, levels - 1);
        size_t last = first;
        for (size_t after = end; after - last > 1;) {
            const size_t middle = (last + after) / 2;
            const uint32_t *corner = voxels->store.chunks.at[middle].cube.corner;
            *(vxl_child_holding(corner, levels - 1) == child ? &last : &after) = middle;
        }
        children[child] = vxl_node_of_chunks(voxels, first, last + 1, levels - 1);
        mask |= 1U << child;
        first = last + 1;
    }
    return mask;
}

uint32_t vxl_split_node(const vxl_voxels *voxels, vxl_tree_node node, uint32_t levels,
                        vxl_tree_node children[VXL_BLOCK_NODES]) {
    assert(node.word != 0 && levels > 0);
    if (!(node.word & VXL_NODE_PARENT)) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
            children[child] = node;
        return UINT8_MAX;
    }
    if (levels > VXL_CHUNK_LEVELS)
        return split_above_chunks(voxels, node, levels, children);
    const vxl_chunk *chunk = &voxels->chunks[node.chunk].chunk;
    const vxl_block_index *index = voxels->chunks[node.chunk].index;
    const uint32_t own = node.word & ~VXL_NODE_PARENT;
    const uint32_t leaf_mask = vxl_leaf_mask_of(chunk, chunk->cube.levels - levels, own);
    uint32_t leaf = levels > 1 ? index[own].first_leaf : node.leaf;
    uint32_t block = levels > 1 ? index[own].first_block : 0;
    uint32_t leaf_below = levels == 2 ? index[own].brick.first_leaf_below : 0;
    for (uint32_t left = chunk->child_masks[own]; left != 0; left &= left - 1) {
        const uint32_t child = vxl_lowest_bit(left);
        if (leaf_mask >> child & 1) {
            children[child] = (vxl_tree_node){vxl_value_of_leaf(&chunk->colour, leaf), node.chunk, leaf};
            leaf++;
        } else {
            const uint32_t count = voxels_in(chunk, index, block, levels - 1);
            children[child] = (vxl_tree_node){VXL_NODE_PARENT | block++, node.chunk, leaf_below, count};
            leaf_below += count;
        }
    }
    return chunk->child_masks[own];
}

vxl_status vxl_voxels_rename_ids(vxl_context *context, const vxl_voxels *voxels, const vxl_named_id *names,
                                 uint64_t count, vxl_voxels **renamed) {
    VXL_REQUIRE_TO_CREATE(context, renamed, voxels);
    if (count > 0 && !(voxels->description.channels & VXL_WITH_ID))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "names need the id channel");
    vxl_id_names own = {0};
    vxl_held_volume held = vxl_voxels_as_volume(voxels);
    held.volume.id_names = &own;
    vxl_status status = vxl_take_named_ids(context, names, count, &own);
    if (status == VXL_OK)
        status = vxl_voxels_from_volume(context, &held.volume, renamed);
    vxl_id_names_free(&own);
    return status;
}
