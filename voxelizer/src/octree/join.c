#include "octree/join.h"

#include "base/list.h"
#include "volume/masks.h"

#include <stdlib.h>
#include <string.h>

/* The blocks above the chunks are the trunk. Subtrees arrive in Morton order, so each level has one trunk
 * block open at a time, and every block's place is its level's next free one. */
typedef struct joiner {
    vxl_context *context;
    vxl_level_writer *writer; /* NULL while counting */
    uint32_t levels;
    uint32_t next_block[VXL_MAX_LEVELS];
    uint32_t level_ends[VXL_MAX_LEVELS];
    uint32_t open_levels;
    uint32_t trunk[VXL_MAX_LEVELS][VXL_BLOCK_NODES];
    uint32_t last_corner[3];
    uint64_t voxels;
} joiner;

static vxl_status close_trunk_to(joiner *join, uint32_t levels) {
    while (join->open_levels > levels) {
        const uint32_t level = --join->open_levels;
        if (join->writer)
            VXL_TRY(vxl_levels_add_block(join->writer, level, join->trunk[level]));
    }
    return VXL_OK;
}

static vxl_status extend_trunk(joiner *join, const vxl_chunk *chunk) {
    const vxl_cube *cube = &chunk->cube;
    const uint32_t shared =
        vxl_shared_ancestors(join->levels, join->open_levels, join->last_corner, cube->corner);
    memcpy(join->last_corner, cube->corner, sizeof join->last_corner);
    VXL_TRY(close_trunk_to(join, shared));

    const uint32_t trunk_levels = join->levels - cube->levels;
    for (uint32_t level = shared; level <= trunk_levels; level++) {
        if (level > 0)
            join->trunk[level - 1][vxl_child_holding(cube->corner, join->levels - level)] =
                level == trunk_levels && vxl_is_one_leaf(chunk)
                    ? chunk->only_leaf
                    : VXL_NODE_PARENT | join->next_block[level] * VXL_BLOCK_NODES;
        if (level < trunk_levels) {
            join->next_block[level]++;
            memset(join->trunk[level], 0, sizeof join->trunk[level]);
        }
    }
    join->open_levels = trunk_levels;
    return VXL_OK;
}

static vxl_status passes_differ(vxl_context *context) {
    return VXL_FAIL(context, VXL_ERROR_DEVICE, "two passes over the model found different voxels");
}

static vxl_status add_chunk(joiner *join, const vxl_chunk *chunk) {
    VXL_TRY(extend_trunk(join, chunk));
    const uint32_t top_level = join->levels - chunk->cube.levels;
    uint32_t first_blocks[VXL_MAX_LEVELS] = {0};
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        first_blocks[level] = join->next_block[top_level + level];
        join->next_block[top_level + level] += chunk->blocks[level];
    }
    join->voxels += chunk->voxels;
    if (!join->writer)
        return VXL_OK;
    for (uint32_t level = 0; level < join->levels; level++) {
        if (join->next_block[level] > join->level_ends[level])
            return passes_differ(join->context);
    }
    return vxl_levels_add_chunk(join->writer, top_level, chunk, first_blocks);
}

typedef struct held_chunk {
    vxl_chunk chunk;
    void *copy; /* NULL for the last, whose arrays the volume still has */
} held_chunk;

typedef struct holdings {
    VXL_LIST(held_chunk) chunks;
    uint64_t bytes;
    bool complete; /* false once the budget was passed */
} holdings;

static void drop(holdings *held) {
    for (size_t i = 0; i < held->chunks.count; i++)
        free(held->chunks.at[i].copy);
    free(held->chunks.at);
    *held = (holdings){0};
}

static vxl_status copy_arrays(vxl_context *context, held_chunk *entry) {
    entry->copy = malloc(vxl_packed_bytes(&entry->chunk) + 1);
    if (!entry->copy)
        return VXL_OUT_OF_MEMORY(context);
    vxl_pack_arrays(&entry->chunk, entry->copy);
    vxl_use_packed(&entry->chunk, entry->copy);
    return VXL_OK;
}

static vxl_status hold(vxl_context *context, holdings *held, const vxl_chunk *chunk, bool is_last) {
    held->bytes += 2 * sizeof(held_chunk) + vxl_packed_bytes(chunk);
    if (!is_last && held->bytes > context->budget.held) {
        drop(held);
        return VXL_OK;
    }
    VXL_TRY(VXL_RESERVE(context, held->chunks, 1));
    held_chunk *entry = &held->chunks.at[held->chunks.count++];
    *entry = (held_chunk){*chunk};
    return is_last ? VXL_OK : copy_arrays(context, entry);
}

static vxl_status count_all(vxl_context *context, vxl_volume *volume, holdings *held, vxl_chunk *whole) {
    joiner counter = {.context = context, .levels = whole->cube.levels};
    held->complete = volume->bytes_to_hold <= context->budget.held;
    VXL_TRY(volume->rewind(volume));
    while (!volume->is_spent(volume)) {
        vxl_chunk chunk;
        VXL_TRY(volume->next(volume, held->complete ? VXL_VOXELS : VXL_COUNTS, &chunk));
        if (chunk.voxels == 0)
            break;
        VXL_TRY(add_chunk(&counter, &chunk));
        memcpy(whole->blocks, counter.next_block, sizeof whole->blocks);
        whole->voxels = counter.voxels;
        if (vxl_node_bytes(whole) > VXL_MAX_OCTREE_BYTES)
            return vxl_octree_too_large(context);
        if (held->complete)
            VXL_TRY(hold(context, held, &chunk, volume->is_spent(volume)));
    }
    return whole->voxels > 0 ? VXL_OK : VXL_FAIL(context, VXL_ERROR_EMPTY, "there is no voxel to store");
}

static vxl_status add_held(joiner *join, const holdings *held) {
    for (size_t i = 0; i < held->chunks.count; i++) {
        VXL_TRY(vxl_progress(join->context, VXL_STAGE_WRITE, (double)i / (double)held->chunks.count));
        VXL_TRY(add_chunk(join, &held->chunks.at[i].chunk));
    }
    return VXL_OK;
}

static vxl_status add_pulled(joiner *join, vxl_volume *volume) {
    VXL_TRY(volume->rewind(volume));
    for (;;) {
        vxl_chunk chunk;
        VXL_TRY(volume->next(volume, VXL_VOXELS, &chunk));
        if (chunk.voxels == 0)
            return VXL_OK;
        VXL_TRY(add_chunk(join, &chunk));
    }
}

static vxl_status add_all(vxl_level_writer *writer, vxl_volume *volume, const holdings *held,
                          vxl_chunk *whole) {
    joiner join = {.context = writer->context, .writer = writer, .levels = whole->cube.levels};
    for (uint32_t level = 0; level < join.levels; level++) {
        join.next_block[level] = level > 0 ? join.level_ends[level - 1] : 0;
        join.level_ends[level] = join.next_block[level] + whole->blocks[level];
    }
    VXL_TRY(held->complete ? add_held(&join, held) : add_pulled(&join, volume));
    if ((whole->voxels > 0 && join.voxels != whole->voxels) ||
        memcmp(join.next_block, join.level_ends, sizeof join.level_ends) != 0)
        return passes_differ(join.context);
    whole->voxels = join.voxels;
    return close_trunk_to(&join, 0);
}

static vxl_status put_all(vxl_context *context, vxl_volume *volume, const holdings *held, vxl_node_sink *sink,
                          vxl_chunk *whole) {
    vxl_level_writer writer;
    vxl_status status = vxl_levels_open(context, sink, whole, &writer);
    if (status == VXL_OK)
        status = add_all(&writer, volume, held, whole);
    VXL_TRY(vxl_levels_close(&writer, status));
    return vxl_progress(context, VXL_STAGE_WRITE, 1);
}

vxl_status vxl_join(vxl_context *context, vxl_volume *volume, vxl_node_sink *sink, vxl_chunk *whole) {
    bool hopeless = vxl_known_bytes(volume, VXL_MAX_LEVELS) > VXL_MAX_OCTREE_BYTES;
    if (volume->must_exceed)
        VXL_TRY(volume->must_exceed(volume, VXL_MAX_OCTREE_BYTES, &hopeless));
    if (hopeless)
        return vxl_octree_too_large(context);

    *whole = (vxl_chunk){.cube.levels = vxl_levels_for(volume->size)};
    holdings held = {0};
    for (uint32_t level = 0; level < whole->cube.levels; level++)
        whole->blocks[level] = (uint32_t)volume->blocks[level];
    vxl_status status = volume->blocks[0] > 0 ? VXL_OK : count_all(context, volume, &held, whole);
    if (status == VXL_OK)
        status = put_all(context, volume, &held, sink, whole);
    drop(&held);
    return status;
}
