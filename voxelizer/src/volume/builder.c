#include "volume/builder.h"

#include "base/arrays.h"

typedef struct vxl_built_level built_level;
typedef struct vxl_built_channel built_channel;

void vxl_builder_begin(vxl_context *context, const vxl_cube *cube, vxl_builder *builder) {
    builder->context = context;
    builder->chunk = (vxl_chunk){*cube};
    builder->open_levels = 0;
    for (built_level *level = builder->levels; level < builder->levels + cube->levels; level++)
        level->child_masks.count = level->leaf_masks.count = level->leaf_count = 0;
    for (built_channel *own = builder->channels; own < builder->channels + VXL_CHANNEL_COUNT; own++) {
        own->varies = false;
        own->runs.count = own->all.count = 0;
    }
}

void vxl_builder_free(vxl_builder *builder) {
    for (uint32_t level = 0; level < VXL_MAX_LEVELS; level++)
        VXL_FREE_ALL(builder->levels[level].child_masks.at, builder->levels[level].leaf_masks.at);
    for (built_channel *own = builder->channels; own < builder->channels + VXL_CHANNEL_COUNT; own++) {
        for (uint32_t level = 0; level < VXL_MAX_LEVELS; level++)
            free(own->by_level[level].at);
        VXL_FREE_ALL(own->all.at, own->runs.at);
    }
    free(builder->masks.at);
}

/* Appends the masks, or zeros if `masks` is NULL. */
static vxl_status append_masks(vxl_context *context, vxl_bytes *list, const uint8_t *masks, size_t count) {
    if (masks)
        return VXL_APPEND(context, *list, masks, count);
    VXL_TRY(VXL_RESERVE(context, *list, count));
    memset(list->at + list->count, 0, count);
    list->count += count;
    return VXL_OK;
}

static vxl_status add_blocks(vxl_builder *builder, uint32_t level, const uint8_t *child_masks,
                             const uint8_t *leaf_masks, size_t count) {
    built_level *own = &builder->levels[level];
    builder->chunk.blocks[level] += (uint32_t)count;
    if (level + 1 < builder->chunk.cube.levels)
        VXL_TRY(append_masks(builder->context, &own->leaf_masks, leaf_masks, count));
    return append_masks(builder->context, &own->child_masks, child_masks, count);
}

static vxl_status append_repeated(vxl_context *context, vxl_value_list *list, uint32_t value, size_t count) {
    VXL_TRY(VXL_RESERVE(context, *list, count));
    for (size_t i = 0; i < count; i++)
        list->at[list->count + i] = value;
    list->count += count;
    return VXL_OK;
}

static bool all_are(uint32_t value, const vxl_values *values, size_t first, size_t count) {
    return values->by_leaf
               ? values->by_leaf[first] == value && vxl_are_all_equal(values->by_leaf + first, count)
               : values->uniform == value;
}

static vxl_status add_values(vxl_builder *builder, uint32_t channel, uint32_t level, const vxl_values *from,
                             size_t first, size_t count) {
    built_channel *own = &builder->channels[channel];
    uint32_t *uniform = &builder->chunk.channels[channel].uniform;
    if (builder->chunk.voxels == 0)
        *uniform = vxl_value_of_leaf(from, first);
    if (!own->varies && all_are(*uniform, from, first, count))
        return VXL_OK;
    for (uint32_t i = 0; !own->varies && i < builder->chunk.cube.levels; i++) {
        own->by_level[i].count = 0;
        VXL_TRY(
            append_repeated(builder->context, &own->by_level[i], *uniform, builder->levels[i].leaf_count));
    }
    own->varies = true;
    return from->by_leaf ? VXL_APPEND(builder->context, own->by_level[level], from->by_leaf + first, count)
                         : append_repeated(builder->context, &own->by_level[level], from->uniform, count);
}

/* Copies the values of `count` leaves, from number `first` on, to the end of the level. */
static vxl_status add_leaves(vxl_builder *builder, uint32_t level, const vxl_chunk *from, size_t first,
                             size_t count) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        const vxl_values *values = &from->channels[channel];
        if (values->by_leaf || values->uniform != builder->chunk.channels[channel].uniform ||
            builder->channels[channel].varies)
            VXL_TRY(add_values(builder, channel, level, values, first, count));
    }
    builder->levels[level].leaf_count += count;
    builder->chunk.leaf_count += (uint32_t)count;
    builder->chunk.voxels += count * vxl_cells_in(builder->chunk.cube.levels - 1 - level);
    return VXL_OK;
}

/* Copies the cube's labels, and makes the blocks above it. Afterwards `open_levels` is the level of the
 * cube's own block. */
static vxl_status open_cube(vxl_builder *builder, const vxl_cube *cube, const vxl_chunk *from) {
    const uint32_t levels = builder->chunk.cube.levels;
    assert(cube->levels <= levels && vxl_cube_holds(&builder->chunk.cube, cube->corner));
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (from->channels[channel].runs.count > 0)
            VXL_TRY(vxl_append_runs(builder->context, &builder->channels[channel].runs,
                                    from->channels[channel].runs, cube, 0));
    }
    const uint32_t shared =
        vxl_shared_ancestors(levels, builder->open_levels, builder->last_corner, cube->corner);
    memcpy(builder->last_corner, cube->corner, sizeof builder->last_corner);
    builder->open_levels = levels - cube->levels;
    for (uint32_t level = shared > 0 ? shared - 1 : 0; level < builder->open_levels; level++) {
        if (level >= shared)
            VXL_TRY(add_blocks(builder, level, NULL, NULL, 1));
        const vxl_bytes *masks = &builder->levels[level].child_masks;
        masks->at[masks->count - 1] |= (uint8_t)(1U << vxl_child_holding(cube->corner, levels - 1 - level));
    }
    return VXL_OK;
}

vxl_status vxl_builder_add_branch(vxl_builder *builder, const vxl_cube *cube, vxl_mask_cursor *cursor) {
    const vxl_chunk *from = cursor->chunk;
    VXL_TRY(open_cube(builder, cube, from));
    size_t blocks = 1;
    for (uint32_t height = cube->levels; height > 0 && blocks > 0; height--) {
        const uint32_t their_level = from->cube.levels - height;
        const uint32_t level = builder->chunk.cube.levels - height;
        const uint8_t *child_masks = from->child_masks + cursor->block[their_level];
        const uint8_t *leaf_masks =
            height > 1 && from->leaf_masks ? from->leaf_masks + cursor->block[their_level] : NULL;
        VXL_TRY(add_blocks(builder, level, child_masks, leaf_masks, blocks));
        const size_t children = vxl_count_bits_in(child_masks, blocks);
        const size_t leaves = height == 1 ? children : leaf_masks ? vxl_count_bits_in(leaf_masks, blocks) : 0;
        if (leaves > 0)
            VXL_TRY(add_leaves(builder, level, from, cursor->leaf[their_level], leaves));
        cursor->block[their_level] += blocks;
        cursor->leaf[their_level] += leaves;
        blocks = children - leaves;
    }
    return VXL_OK;
}

vxl_status vxl_builder_add_chunk(vxl_builder *builder, const vxl_chunk *chunk) {
    const vxl_cube *cube = &chunk->cube;
    if (!vxl_is_one_leaf(chunk)) {
        vxl_mask_cursor cursor = vxl_cursor_at_top(chunk);
        return vxl_builder_add_branch(builder, cube, &cursor);
    }
    assert(cube->levels < builder->chunk.cube.levels);
    VXL_TRY(open_cube(builder, cube, chunk));
    const vxl_bytes *masks = &builder->levels[builder->open_levels - 1].leaf_masks;
    if (cube->levels > 0)
        masks->at[masks->count - 1] |= (uint8_t)(1U << vxl_child_holding(cube->corner, cube->levels));
    return add_leaves(builder, builder->open_levels - 1, chunk, 0, 1);
}

vxl_status vxl_builder_finish(vxl_builder *builder) {
    vxl_chunk *chunk = &builder->chunk;
    assert(chunk->cube.levels > 0);
    const built_level *end = builder->levels + chunk->cube.levels;
    builder->masks.count = 0;
    for (const built_level *level = builder->levels; level < end; level++)
        VXL_TRY(VXL_APPEND(NULL, builder->masks, level->child_masks.at, level->child_masks.count));
    const bool has_large_leaves = chunk->leaf_count < chunk->voxels;
    for (const built_level *level = builder->levels; has_large_leaves && level < end; level++)
        VXL_TRY(VXL_APPEND(NULL, builder->masks, level->leaf_masks.at, level->leaf_masks.count));
    chunk->child_masks = builder->masks.at;
    chunk->leaf_masks = has_large_leaves ? builder->masks.at + vxl_block_count(chunk) : NULL;

    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        built_channel *own = &builder->channels[channel];
        /* Without large leaves, the last level has all the values, and they need no copy. */
        const vxl_value_list *values = has_large_leaves ? &own->all : &own->by_level[chunk->cube.levels - 1];
        for (uint32_t level = 0; own->varies && has_large_leaves && level < chunk->cube.levels; level++)
            VXL_TRY(VXL_APPEND(NULL, own->all, own->by_level[level].at, own->by_level[level].count));
        chunk->channels[channel].by_leaf = own->varies ? values->at : NULL;
        chunk->channels[channel].runs = vxl_runs_in(&own->runs);
    }
    return VXL_OK;
}
