#include "volume/rechunk.h"

typedef struct vxl_open_block open_block;
typedef struct vxl_branch branch;

static vxl_status rewind_chunks(vxl_volume *volume) {
    vxl_rechunker *chunks = (vxl_rechunker *)volume;
    chunks->voxels_done = 0;
    chunks->has_ended = false;
    chunks->depth = 0;
    chunks->waiting.node = 0;
    return chunks->whole->rewind(chunks->whole);
}

static bool is_spent(const vxl_volume *volume) {
    return ((const vxl_rechunker *)volume)->has_ended;
}

static vxl_status must_exceed(vxl_volume *volume, uint64_t bytes, bool *proven) {
    vxl_volume *whole = ((vxl_rechunker *)volume)->whole;
    return whole->must_exceed(whole, bytes, proven);
}

static void open_waiting(vxl_rechunker *chunks) {
    const vxl_chunk *region = &chunks->region;
    open_block block = {chunks->waiting.cube, .first_node = chunks->waiting.node & ~VXL_NODE_PARENT};
    if (region->nodes) {
        for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
            block.children_left |= (uint32_t)(region->nodes[block.first_node + child] != 0) << child;
    } else {
        const size_t index = chunks->cursor.block[chunks->depth]++;
        block.children_left = region->child_masks[index];
        block.leaf_mask = vxl_leaf_mask_of(region, chunks->depth, index);
    }
    chunks->path[chunks->depth++] = block;
    chunks->waiting.node = 0;
}

static void take_child(vxl_rechunker *chunks) {
    open_block *block = &chunks->path[chunks->depth - 1];
    if (block->children_left == 0) {
        chunks->depth--;
        return;
    }
    const uint32_t child = vxl_lowest_bit(block->children_left);
    block->children_left &= block->children_left - 1;
    chunks->waiting = (branch){vxl_child_cube(&block->cube, child), VXL_NODE_PARENT};
    if (chunks->region.nodes)
        chunks->waiting.node = chunks->region.nodes[block->first_node + child];
    else if (block->leaf_mask >> child & 1)
        chunks->waiting.node = vxl_take_leaf(&chunks->cursor, chunks->depth - 1);
}

static vxl_status take_region(vxl_rechunker *chunks) {
    vxl_chunk *region = &chunks->region;
    *region = (vxl_chunk){0};
    if (!chunks->whole->is_spent(chunks->whole))
        VXL_TRY(chunks->whole->next(chunks->whole, VXL_VOXELS, region));
    chunks->has_ended = region->voxels == 0;
    if (!chunks->has_ended)
        chunks->waiting = (branch){region->cube, vxl_is_one_leaf(region) ? region->only_leaf : VXL_NODE_PARENT};
    chunks->cursor = vxl_cursor_at_top(region);
    return VXL_OK;
}

/* Leaves a leaf waiting, or a parent no larger than a chunk, unless the volume has ended. */
static vxl_status find_branch(vxl_rechunker *chunks) {
    while (!chunks->has_ended) {
        if (chunks->waiting.node & VXL_NODE_PARENT && chunks->waiting.cube.levels > chunks->levels)
            open_waiting(chunks);
        else if (chunks->waiting.node)
            break;
        else if (chunks->depth > 0)
            take_child(chunks);
        else
            VXL_TRY(take_region(chunks));
    }
    return VXL_OK;
}

static vxl_status add_waiting(vxl_rechunker *chunks) {
    const branch taken = chunks->waiting;
    chunks->waiting.node = 0;
    if (!(taken.node & VXL_NODE_PARENT))
        return vxl_builder_add_leaf(&chunks->builder, &taken.cube, taken.node);
    return chunks->region.nodes ? vxl_builder_add_nodes(&chunks->builder, &taken.cube, chunks->region.nodes,
                                                      taken.node & ~VXL_NODE_PARENT)
                              : vxl_builder_add_masks(&chunks->builder, &taken.cube, &chunks->cursor);
}

static vxl_status gather(vxl_rechunker *chunks, vxl_chunk *chunk) {
    const vxl_cube cube = vxl_cube_around(chunks->waiting.cube.corner, chunks->levels);
    const bool is_whole = chunks->waiting.cube.levels == chunks->levels;
    vxl_builder_begin(chunks->context, &cube, &chunks->builder);
    do {
        VXL_TRY(add_waiting(chunks));
        if (!is_whole)
            VXL_TRY(find_branch(chunks));
    } while (chunks->waiting.node && vxl_cube_holds(&cube, chunks->waiting.cube.corner));
    if (vxl_builder_finish(&chunks->builder) != VXL_OK)
        return VXL_OUT_OF_MEMORY(chunks->context);
    *chunk = chunks->builder.tree;
    return VXL_OK;
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    (void)detail;
    vxl_rechunker *chunks = (vxl_rechunker *)volume;
    *chunk = (vxl_chunk){0};
    VXL_TRY(find_branch(chunks));
    if (chunks->has_ended)
        return VXL_OK;
    const branch *first = &chunks->waiting;
    const bool is_parent = first->node & VXL_NODE_PARENT;
    if (first->cube.levels < chunks->levels || (is_parent && (chunks->depth > 0 || chunks->region.nodes))) {
        VXL_TRY(gather(chunks, chunk));
    } else {
        *chunk = is_parent ? chunks->region : vxl_leaf_chunk(&first->cube, first->node);
        chunks->waiting.node = 0;
    }
    chunks->voxels_done += chunk->voxels;
    return volume->voxels == 0
               ? VXL_OK
               : vxl_progress(chunks->context, chunks->stage, (double)chunks->voxels_done / (double)volume->voxels);
}

vxl_rechunker vxl_rechunk(vxl_context *context, vxl_volume *whole, vxl_stage stage) {
    vxl_rechunker chunks = {*whole, context, whole, stage, vxl_chunk_levels(whole->size)};
    chunks.volume.bytes_to_hold = UINT64_MAX;
    chunks.volume.rewind = rewind_chunks;
    chunks.volume.next = next_chunk;
    chunks.volume.is_spent = is_spent;
    chunks.volume.must_exceed = whole->must_exceed ? must_exceed : NULL;
    return chunks;
}

void vxl_rechunker_free(vxl_rechunker *chunks) {
    vxl_builder_free(&chunks->builder);
}
