#include "octree/join.h"

#include "base/list.h"

#include <stdlib.h>
#include <string.h>

enum { REBASE_NODES = 16384 };

/* The blocks above the subtrees are the trunk. Subtrees arrive in Morton order, so each level has one trunk
 * block open at a time, and every block's place is its level's next free one. */
typedef struct joiner {
    vxl_context *context;
    vxl_node_sink *sink; /* NULL while counting */
    uint32_t levels;
    uint32_t next_block[VXL_MAX_LEVELS];
    uint32_t open_levels;
    uint32_t open_block[VXL_MAX_LEVELS];
    uint32_t trunk[VXL_MAX_LEVELS][VXL_BLOCK_NODES];
    uint32_t last_corner[3];
    uint64_t voxels;
} joiner;

static vxl_status close_trunk_to(joiner *join, uint32_t levels) {
    while (join->open_levels > levels) {
        const uint32_t level = --join->open_levels;
        if (join->sink)
            VXL_TRY(join->sink->put(join->sink, (uint64_t)join->open_block[level] * VXL_BLOCK_NODES,
                                    join->trunk[level], VXL_BLOCK_NODES));
    }
    return VXL_OK;
}

static vxl_status extend_trunk(joiner *join, const vxl_cube *cube) {
    uint32_t differing = 0;
    for (int axis = 0; axis < 3; axis++)
        differing |= cube->corner[axis] ^ join->last_corner[axis];
    memcpy(join->last_corner, cube->corner, sizeof join->last_corner);
    uint32_t shared = 0;
    while (shared < join->open_levels && differing >> (join->levels - shared) == 0)
        shared++;
    VXL_TRY(close_trunk_to(join, shared));

    const uint32_t trunk_levels = join->levels - cube->levels;
    for (uint32_t level = shared; level <= trunk_levels; level++) {
        if (level > 0)
            join->trunk[level - 1][vxl_child_holding(cube->corner, join->levels - level)] =
                VXL_NODE_PARENT | join->next_block[level] * VXL_BLOCK_NODES;
        if (level < trunk_levels) {
            join->open_block[level] = join->next_block[level]++;
            memset(join->trunk[level], 0, sizeof join->trunk[level]);
        }
    }
    join->open_levels = trunk_levels;
    return VXL_OK;
}

/* `shift` is added to child indices, modulo 2^32. */
static vxl_status put_shifted(vxl_node_sink *sink, uint64_t first, const uint32_t *nodes, size_t count,
                              uint32_t shift) {
    if (shift == 0)
        return sink->put(sink, first, nodes, count);
    uint32_t shifted[REBASE_NODES];
    for (size_t done = 0; done < count; done += REBASE_NODES) {
        const size_t part = vxl_min_size(count - done, REBASE_NODES);
        for (size_t i = 0; i < part; i++)
            shifted[i] = nodes[done + i] + (nodes[done + i] & VXL_NODE_PARENT ? shift : 0);
        VXL_TRY(sink->put(sink, first + done, shifted, part));
    }
    return VXL_OK;
}

static vxl_status add_subtree(joiner *join, const vxl_subtree *subtree) {
    VXL_TRY(extend_trunk(join, &subtree->cube));
    uint32_t *next_block = join->next_block + join->levels - subtree->cube.levels;
    uint32_t own_block = 0;
    for (uint32_t level = 0; level < subtree->cube.levels; level++) {
        const uint32_t count = subtree->blocks[level];
        const bool is_last = level + 1 == subtree->cube.levels;
        const uint32_t shift = is_last ? 0 : next_block[level + 1] - (own_block + count);
        if (join->sink)
            VXL_TRY(put_shifted(join->sink, (uint64_t)next_block[level] * VXL_BLOCK_NODES,
                                subtree->nodes + (size_t)own_block * VXL_BLOCK_NODES,
                                (size_t)count * VXL_BLOCK_NODES, shift * VXL_BLOCK_NODES));
        next_block[level] += count;
        own_block += count;
    }
    join->voxels += subtree->voxels;
    return VXL_OK;
}

static vxl_status too_large(vxl_context *context) {
    return VXL_FAIL(
        context, VXL_ERROR_LIMIT,
        "the octree would exceed the 4 GiB limit of the .svo format; use fewer cells, or voxelize "
        "the model in parts with --bounds");
}

typedef struct held_subtree {
    vxl_subtree subtree;
    uint32_t *copy; /* NULL for the last, whose nodes the source still has */
} held_subtree;

typedef struct holdings {
    VXL_LIST(held_subtree) subtrees;
    bool complete; /* false once the limit was passed */
} holdings;

static void drop(holdings *held) {
    for (size_t i = 0; i < held->subtrees.count; i++)
        free(held->subtrees.at[i].copy);
    free(held->subtrees.at);
    *held = (holdings){0};
}

static vxl_status hold(vxl_context *context, holdings *held, const vxl_subtree *subtree, bool is_last) {
    VXL_TRY(VXL_RESERVE(context, held->subtrees, 1));
    held_subtree entry = {.subtree = *subtree};
    if (!is_last) {
        entry.copy = malloc(vxl_subtree_bytes(subtree));
        if (!entry.copy)
            return VXL_OUT_OF_MEMORY(context);
        entry.subtree.nodes = memcpy(entry.copy, subtree->nodes, vxl_subtree_bytes(subtree));
    }
    held->subtrees.at[held->subtrees.count++] = entry;
    return VXL_OK;
}

static vxl_status count_all(vxl_context *context, vxl_source *source, holdings *held, vxl_subtree *whole) {
    joiner counter = {.context = context, .levels = whole->cube.levels};
    held->complete = source->expected_bytes <= context->hold_limit;
    VXL_TRY(source->rewind(source));
    while (!source->is_spent(source)) {
        vxl_subtree subtree;
        VXL_TRY(source->next(source, held->complete ? VXL_NODES : VXL_COUNTS, &subtree));
        if (subtree.voxels == 0)
            break;
        VXL_TRY(add_subtree(&counter, &subtree));
        memcpy(whole->blocks, counter.next_block, sizeof whole->blocks);
        whole->voxels = counter.voxels;
        if (vxl_subtree_bytes(whole) > VXL_MAX_OCTREE_BYTES)
            return too_large(context);
        const bool is_last = source->is_spent(source);
        if (!is_last && vxl_subtree_bytes(whole) > context->hold_limit)
            drop(held);
        if (held->complete)
            VXL_TRY(hold(context, held, &subtree, is_last));
    }
    return whole->voxels > 0 ? VXL_OK : VXL_FAIL(context, VXL_ERROR_EMPTY, "there is no voxel to store");
}

static vxl_status add_held(joiner *join, const holdings *held) {
    for (size_t i = 0; i < held->subtrees.count; i++) {
        VXL_TRY(vxl_progress(join->context, VXL_STAGE_WRITE, (double)i / (double)held->subtrees.count));
        VXL_TRY(add_subtree(join, &held->subtrees.at[i].subtree));
    }
    return VXL_OK;
}

static vxl_status add_pulled(joiner *join, vxl_source *source) {
    VXL_TRY(source->rewind(source));
    for (;;) {
        vxl_subtree subtree;
        VXL_TRY(source->next(source, VXL_NODES, &subtree));
        if (subtree.voxels == 0)
            return VXL_OK;
        VXL_TRY(add_subtree(join, &subtree));
    }
}

static vxl_status put_all(vxl_context *context, vxl_source *source, const holdings *held, vxl_node_sink *sink,
                          const vxl_subtree *whole) {
    joiner join = {.context = context, .sink = sink, .levels = whole->cube.levels};
    uint32_t level_ends[VXL_MAX_LEVELS] = {0};
    for (uint32_t level = 0; level < join.levels; level++) {
        join.next_block[level] = level > 0 ? level_ends[level - 1] : 0;
        level_ends[level] = join.next_block[level] + whole->blocks[level];
    }
    VXL_TRY(sink->begin(sink, whole));
    VXL_TRY(held->complete ? add_held(&join, held) : add_pulled(&join, source));
    if (join.voxels != whole->voxels || memcmp(join.next_block, level_ends, sizeof level_ends) != 0)
        return VXL_FAIL(context, VXL_ERROR_DEVICE, "two passes over the model found different voxels");
    VXL_TRY(close_trunk_to(&join, 0));
    return vxl_progress(context, VXL_STAGE_WRITE, 1);
}

vxl_status vxl_join(vxl_context *context, vxl_source *source, vxl_node_sink *sink, vxl_subtree *whole) {
    bool hopeless = false;
    if (source->must_exceed)
        VXL_TRY(source->must_exceed(source, VXL_MAX_OCTREE_BYTES, &hopeless));
    if (hopeless)
        return too_large(context);

    *whole = (vxl_subtree){.cube.levels = vxl_levels_for(source->size)};
    holdings held = {0};
    vxl_status status = count_all(context, source, &held, whole);
    if (status == VXL_OK)
        status = put_all(context, source, &held, sink, whole);
    drop(&held);
    return status;
}
