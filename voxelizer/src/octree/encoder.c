#include "octree/encoder.h"

#include "octree/decoder.h"

#include <stdlib.h>
#include <string.h>

/* The blocks above the chunks are the trunk. Chunks arrive in Morton order, so each level has one trunk
 * block open at a time, and every block's place is its level's next free one. */
typedef struct encoder {
    vxl_context *context;
    vxl_level_writer *writer; /* NULL while counting */
    uint32_t levels;
    uint32_t next_block[VXL_MAX_LEVELS];
    uint32_t level_ends[VXL_MAX_LEVELS];
    uint32_t open_levels;
    uint32_t trunk[VXL_MAX_LEVELS][VXL_BLOCK_NODES];
    uint32_t last_corner[3];
    uint64_t voxels;
} encoder;

static vxl_status close_trunk_to(encoder *tree, uint32_t levels) {
    while (tree->open_levels > levels) {
        const uint32_t level = --tree->open_levels;
        if (tree->writer)
            VXL_TRY(vxl_levels_add_block(tree->writer, level, tree->trunk[level]));
    }
    return VXL_OK;
}

static vxl_status extend_trunk(encoder *tree, const vxl_chunk *chunk) {
    const vxl_cube *cube = &chunk->cube;
    const uint32_t shared =
        vxl_shared_ancestors(tree->levels, tree->open_levels, tree->last_corner, cube->corner);
    memcpy(tree->last_corner, cube->corner, sizeof tree->last_corner);
    VXL_TRY(close_trunk_to(tree, shared));

    const uint32_t trunk_levels = tree->levels - cube->levels;
    for (uint32_t level = shared; level <= trunk_levels; level++) {
        if (level > 0)
            tree->trunk[level - 1][vxl_child_holding(cube->corner, tree->levels - level)] =
                level == trunk_levels && vxl_is_one_leaf(chunk)
                    ? chunk->colour.uniform
                    : VXL_NODE_PARENT | tree->next_block[level] * VXL_BLOCK_NODES;
        if (level < trunk_levels) {
            tree->next_block[level]++;
            memset(tree->trunk[level], 0, sizeof tree->trunk[level]);
        }
    }
    tree->open_levels = trunk_levels;
    return VXL_OK;
}

static vxl_status passes_differ(vxl_context *context) {
    return VXL_FAIL(context, VXL_ERROR_DEVICE, "two passes over the model found different voxels");
}

static vxl_status add_chunk(encoder *tree, const vxl_chunk *chunk) {
    VXL_TRY(extend_trunk(tree, chunk));
    const uint32_t top_level = tree->levels - chunk->cube.levels;
    uint32_t first_blocks[VXL_MAX_LEVELS] = {0};
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        first_blocks[level] = tree->next_block[top_level + level];
        tree->next_block[top_level + level] += chunk->blocks[level];
    }
    tree->voxels += chunk->voxels;
    if (!tree->writer)
        return VXL_OK;
    for (uint32_t level = 0; level < tree->levels; level++) {
        if (tree->next_block[level] > tree->level_ends[level])
            return passes_differ(tree->context);
    }
    vxl_run_list *id_runs = tree->writer->sink->id_runs;
    if (id_runs)
        VXL_TRY(vxl_append_runs(tree->context, id_runs, chunk->id.runs, &chunk->cube, 0));
    return vxl_levels_add_chunk(tree->writer, top_level, chunk, first_blocks);
}

/* Gives a tree without any voxel its one empty block. */
static vxl_status end_tree(encoder *tree) {
    if (tree->voxels == 0) {
        tree->next_block[0]++;
        tree->open_levels = 1;
    }
    return close_trunk_to(tree, 0);
}

/* The chunks of the counting pass, kept so that there need be no second pass. */
typedef struct held_chunks {
    VXL_LIST(void *) packed;
    uint64_t bytes;
    bool is_complete; /* false once the budget was passed */
} held_chunks;

static void drop(held_chunks *held) {
    for (size_t i = 0; i < held->packed.count; i++)
        free(held->packed.at[i]);
    free(held->packed.at);
    *held = (held_chunks){0};
}

static vxl_status hold(vxl_context *context, held_chunks *held, const vxl_chunk *chunk) {
    const size_t bytes = vxl_packed_bytes(chunk);
    held->bytes += bytes + 4 * sizeof(void *);
    if (held->bytes > context->budget.held) {
        drop(held);
        return VXL_OK;
    }
    VXL_TRY(VXL_RESERVE(context, held->packed, 1));
    void *copy = malloc(bytes);
    if (!copy)
        return VXL_OUT_OF_MEMORY(context);
    vxl_pack_chunk(chunk, copy);
    held->packed.at[held->packed.count++] = copy;
    return VXL_OK;
}

static vxl_status count_all(vxl_context *context, vxl_volume *volume, held_chunks *held, vxl_chunk *counts) {
    encoder counter = {.context = context, .levels = counts->cube.levels};
    held->is_complete = volume->bytes_to_hold <= context->budget.held;
    VXL_TRY(volume->rewind(volume));
    for (;;) {
        vxl_chunk chunk;
        VXL_TRY(volume->next(volume, held->is_complete ? VXL_VOXELS : VXL_COUNTS, &chunk));
        VXL_TRY(chunk.voxels > 0 ? add_chunk(&counter, &chunk) : end_tree(&counter));
        memcpy(counts->blocks, counter.next_block, sizeof counts->blocks);
        counts->voxels = counter.voxels;
        if (vxl_node_bytes(counts) > VXL_MAX_OCTREE_BYTES)
            return vxl_octree_too_large(context);
        if (chunk.voxels == 0)
            return VXL_OK;
        if (held->is_complete)
            VXL_TRY(hold(context, held, &chunk));
    }
}

static vxl_status add_held(encoder *tree, const held_chunks *held) {
    for (size_t i = 0; i < held->packed.count; i++) {
        VXL_TRY(vxl_progress(tree->context, VXL_STAGE_WRITE, (double)i / (double)held->packed.count));
        const vxl_chunk chunk = vxl_unpack_chunk(held->packed.at[i]);
        VXL_TRY(add_chunk(tree, &chunk));
    }
    return VXL_OK;
}

static vxl_status add_pulled(encoder *tree, vxl_volume *volume) {
    VXL_TRY(volume->rewind(volume));
    for (;;) {
        vxl_chunk chunk;
        VXL_TRY(volume->next(volume, VXL_VOXELS, &chunk));
        if (chunk.voxels == 0)
            return VXL_OK;
        VXL_TRY(add_chunk(tree, &chunk));
    }
}

static vxl_status add_all(vxl_level_writer *writer, vxl_volume *volume, const held_chunks *held,
                          vxl_chunk *counts) {
    encoder tree = {.context = writer->context, .writer = writer, .levels = counts->cube.levels};
    for (uint32_t level = 0; level < tree.levels; level++) {
        tree.next_block[level] = level > 0 ? tree.level_ends[level - 1] : 0;
        tree.level_ends[level] = tree.next_block[level] + counts->blocks[level];
    }
    VXL_TRY(held->is_complete ? add_held(&tree, held) : add_pulled(&tree, volume));
    VXL_TRY(end_tree(&tree));
    if ((counts->voxels > 0 && tree.voxels != counts->voxels) ||
        memcmp(tree.next_block, tree.level_ends, sizeof tree.level_ends) != 0)
        return passes_differ(tree.context);
    counts->voxels = tree.voxels;
    return VXL_OK;
}

static vxl_status put_all(vxl_context *context, vxl_volume *volume, const held_chunks *held,
                          vxl_node_sink *sink, vxl_chunk *counts) {
    vxl_level_writer writer;
    vxl_status status = vxl_levels_open(context, sink, counts, &writer);
    if (status == VXL_OK)
        status = add_all(&writer, volume, held, counts);
    return vxl_levels_close(&writer, status);
}

/* An octree that shares no block is its own encoding. */
static vxl_status copy_nodes(vxl_context *context, const vxl_octree *octree, vxl_node_sink *sink,
                             vxl_chunk *counts) {
    enum { NODES_AT_ONCE = 1 << 20 };
    *counts = octree->counts;
    const size_t count = vxl_block_count(counts) * VXL_BLOCK_NODES;
    VXL_TRY(sink->begin(sink, counts));
    for (size_t done = 0; done < count; done += NODES_AT_ONCE) {
        VXL_TRY(vxl_progress(context, VXL_STAGE_WRITE, (double)done / (double)count));
        VXL_TRY(sink->put(sink, done, octree->nodes + done, vxl_min_size(count - done, NODES_AT_ONCE)));
    }
    return VXL_OK;
}

static vxl_status encode_chunks(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink,
                                vxl_chunk *counts) {
    bool is_too_large = vxl_known_bytes(volume, VXL_MAX_LEVELS) > VXL_MAX_OCTREE_BYTES;
    if (volume->must_exceed)
        VXL_TRY(volume->must_exceed(volume, VXL_MAX_OCTREE_BYTES, &is_too_large));
    if (is_too_large)
        return vxl_octree_too_large(context);

    *counts = (vxl_chunk){.cube.levels = vxl_levels_for(volume->size)};
    for (uint32_t level = 0; level < counts->cube.levels; level++)
        counts->blocks[level] = (uint32_t)volume->blocks[level];
    held_chunks held = {0};
    const bool knows_blocks = volume->blocks[0] > 0 && !volume->key_of;
    vxl_status status = knows_blocks ? VXL_OK : count_all(context, volume, &held, counts);
    if (status == VXL_OK)
        status = put_all(context, volume, &held, sink, counts);
    drop(&held);
    return status;
}

vxl_status vxl_encode_octree(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink,
                             vxl_chunk *counts) {
    const vxl_octree *plain = sink->id_runs ? NULL : vxl_plain_octree_of(volume);
    VXL_TRY(plain ? copy_nodes(context, plain, sink, counts) : encode_chunks(context, volume, sink, counts));
    return vxl_progress(context, VXL_STAGE_WRITE, 1);
}
