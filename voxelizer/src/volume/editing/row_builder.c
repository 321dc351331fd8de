/* A block is added after its children, since only then is it known whether they merge. Each level's blocks
 * still come in Morton order. */
#include "volume/editing/row_builder.h"

#include "base/arrays.h"

/* Where a level starts in `any` and `all`. */
static const uint16_t level_starts[VXL_CHUNK_LEVELS + 1] = {0, 0, 1024, 1280, 1344, 1360, 1364};

void vxl_build_pyramid(vxl_row_pyramid *pyramid) {
    const uint64_t *any = pyramid->rows.at;
    const uint64_t *all = any;
    for (uint32_t levels = 1; levels <= VXL_CHUNK_LEVELS; levels++) {
        const size_t side = (size_t)VXL_CHUNK_SIDE >> levels;
        uint64_t *unions = pyramid->any + level_starts[levels];
        uint64_t *intersections = pyramid->all + level_starts[levels];
        for (size_t z = 0; z < side; z++) {
            for (size_t y = 0; y < side; y++) {
                const size_t low = 2 * y + 4 * side * z;
                const size_t high = low + 2 * side;
                unions[y + side * z] = any[low] | any[low + 1] | any[high] | any[high + 1];
                intersections[y + side * z] = all[low] & all[low + 1] & all[high] & all[high + 1];
            }
        }
        any = unions;
        all = intersections;
    }
}

vxl_filling vxl_pyramid_look(const vxl_row_pyramid *pyramid, const int32_t corner[3], uint32_t levels) {
    const size_t index = level_starts[levels] + ((size_t)corner[1] >> levels) +
                         ((size_t)corner[2] >> levels << (VXL_CHUNK_LEVELS - levels));
    const uint64_t bits = vxl_bit_range((uint32_t)corner[0], 1U << levels);
    if (!((levels > 0 ? pyramid->any : pyramid->rows.at)[index] & bits))
        return VXL_NO_VOXEL;
    return levels == 0 || (pyramid->all[index] & bits) == bits ? VXL_FULL : VXL_MIXED;
}

typedef struct row_builder {
    vxl_row_source source;
    vxl_builder *out;
    vxl_channel_set by_leaf, labels; /* the channels that are listed as the leaves come */
    uint64_t first_cell;
    vxl_status status;
} row_builder;

static vxl_status add_block(const row_builder *build, uint32_t levels, uint32_t mask, uint32_t leaves,
                            const vxl_voxel_values children[VXL_BLOCK_NODES]) {
    vxl_builder *out = build->out;
    const uint32_t level = out->chunk.cube.levels - levels;
    struct vxl_built_level *own = &out->levels[level];
    if (own->child_masks.count == own->child_masks.capacity)
        VXL_TRY(VXL_RESERVE(NULL, own->child_masks, 1));
    own->child_masks.at[own->child_masks.count++] = (uint8_t)mask;
    if (levels > 1)
        VXL_TRY(VXL_PUSH(NULL, own->leaf_masks, (uint8_t)leaves));
    const uint32_t count = vxl_count_bits(leaves);
    out->chunk.blocks[level]++;
    out->chunk.leaf_count += count;
    out->chunk.voxels += count * vxl_cells_in(levels - 1);
    for (uint32_t channels = build->by_leaf; channels != 0; channels &= channels - 1) {
        const uint32_t channel = vxl_lowest_bit(channels);
        vxl_value_list *values = &out->channels[channel].by_level[level];
        if (values->capacity - values->count < VXL_BLOCK_NODES)
            VXL_TRY(VXL_RESERVE(NULL, *values, VXL_BLOCK_NODES));
        for (uint32_t left = leaves; left != 0; left &= left - 1)
            values->at[values->count++] = children[vxl_lowest_bit(left)].of[channel];
    }
    return VXL_OK;
}

static vxl_status add_labels(const row_builder *build, const int32_t corner[3], uint32_t levels,
                             const vxl_voxel_values *values) {
    const uint64_t first = build->first_cell +
                           vxl_interleave_bits((uint32_t)corner[0], (uint32_t)corner[1], (uint32_t)corner[2]);
    for (uint32_t left = build->labels; left != 0; left &= left - 1)
        VXL_TRY(vxl_append_run(
            NULL, &build->out->channels[vxl_lowest_bit(left)].runs,
            (vxl_label_run){first, first + vxl_cells_in(levels) - 1, values->of[vxl_lowest_bit(left)]}));
    return VXL_OK;
}

/* Labels may differ within a leaf. */
static bool may_merge(const row_builder *build, const vxl_voxel_values children[VXL_BLOCK_NODES]) {
    for (uint32_t left = build->by_leaf; left != 0; left &= left - 1) {
        for (uint32_t child = 1; child < VXL_BLOCK_NODES; child++) {
            if (children[child].of[vxl_lowest_bit(left)] != children[0].of[vxl_lowest_bit(left)])
                return false;
        }
    }
    return true;
}

/* Which children of a cube have a cell in the rows. */
static uint32_t children_of(const vxl_row_pyramid *cells, const int32_t corner[3], uint32_t levels) {
    assert(levels > 0);
    const uint32_t below = levels - 1;
    const size_t side = (size_t)VXL_CHUNK_SIDE >> below;
    const uint64_t *rows = (below > 0 ? cells->any + level_starts[below] : cells->rows.at) +
                           ((size_t)corner[1] >> below) + ((size_t)corner[2] >> below) * side;
    const uint64_t low = vxl_bit_range((uint32_t)corner[0], 1U << below);
    const uint64_t high = low << (1U << below);
    uint32_t mask = 0;
    for (uint32_t pair = 0; pair < 4; pair++) {
        const uint64_t row = rows[pair % 2 + pair / 2 * side];
        mask |= ((uint32_t)((row & low) != 0) | (uint32_t)((row & high) != 0) << 1) << 2 * pair;
    }
    return mask;
}

static vxl_filling build_cube(row_builder *build, const int32_t corner[3], uint32_t levels,
                              vxl_voxel_values *values);

/* Returns VXL_UNIFORM if the cube's children merge into a leaf, and VXL_MIXED if it adds a block. */
static vxl_filling divide_cube(row_builder *build, const int32_t corner[3], uint32_t levels,
                               vxl_voxel_values *values) {
    vxl_voxel_values children[VXL_BLOCK_NODES];
    uint32_t mask = children_of(build->source.cells, corner, levels);
    uint32_t leaves = levels == 1 && build->source.uniform ? mask : 0;
    for (uint32_t left = mask & ~leaves; left != 0; left &= left - 1) {
        const int32_t child = (int32_t)vxl_lowest_bit(left);
        const int32_t half = 1 << (levels - 1);
        const int32_t inner[3] = {corner[0] + (child & 1) * half, corner[1] + (child >> 1 & 1) * half,
                                  corner[2] + (child >> 2) * half};
        const vxl_filling filling = build_cube(build, inner, levels - 1, &children[child]);
        mask &= ~((uint32_t)(filling == VXL_NO_VOXEL) << child);
        leaves |= (uint32_t)(filling == VXL_UNIFORM) << child;
    }
    const bool is_root = build->source.is_root && levels == build->out->chunk.cube.levels;
    if (leaves == UINT8_MAX && !is_root && !build->source.uniform && may_merge(build, children)) {
        *values = children[0];
        return VXL_UNIFORM;
    }
    if (mask != 0 && build->status == VXL_OK)
        build->status = add_block(build, levels, mask, leaves, children);
    return mask != 0 ? VXL_MIXED : VXL_NO_VOXEL;
}

/* The cube must have a cell in the rows. */
static vxl_filling build_cube(row_builder *build, const int32_t corner[3], uint32_t levels,
                              vxl_voxel_values *values) {
    const vxl_row_source *source = &build->source;
    if (levels > 0 && vxl_pyramid_look(source->cells, corner, levels) != VXL_FULL)
        return divide_cube(build, corner, levels, values);
    if (source->uniform)
        return VXL_UNIFORM;
    const vxl_filling filling = source->values_of(source->user, corner, levels, values);
    if (filling == VXL_UNIFORM && build->labels && build->status == VXL_OK)
        build->status = add_labels(build, corner, levels, values);
    assert(levels > 0 || filling <= VXL_UNIFORM);
    return filling <= VXL_UNIFORM || levels == 0 ? filling : divide_cube(build, corner, levels, values);
}

static void begin(row_builder *build, const vxl_cube *cube) {
    vxl_builder_begin(NULL, cube, build->out);
    for (uint32_t left = build->source.channels; left != 0; left &= left - 1) {
        const uint32_t channel = vxl_lowest_bit(left);
        struct vxl_built_channel *own = &build->out->channels[channel];
        const bool is_label = vxl_channel_types[channel]->is_label;
        own->varies = !is_label && !build->source.uniform;
        build->labels |= (uint32_t)is_label << channel;
        build->by_leaf |= (uint32_t)own->varies << channel;
        for (uint32_t level = 0; level < cube->levels; level++)
            own->by_level[level].count = 0;
    }
}

vxl_status vxl_build_from_rows(const vxl_row_source *source, const vxl_cube *cube, vxl_builder *builder,
                               vxl_chunk *chunk) {
    const int32_t corner[3] = {0};
    *chunk = (vxl_chunk){*cube};
    if (vxl_pyramid_look(source->cells, corner, cube->levels) == VXL_NO_VOXEL)
        return VXL_OK;
    row_builder build = {*source, builder, .first_cell = vxl_morton_number(cube->corner)};
    begin(&build, cube);
    vxl_voxel_values values = source->uniform ? *source->uniform : (vxl_voxel_values){{0}};
    if (source->uniform)
        VXL_TRY(add_labels(&build, corner, cube->levels, &values));
    const vxl_filling filling = (source->is_root && cube->levels > 0 ? divide_cube : build_cube)(
        &build, corner, cube->levels, &values);
    if (build.status != VXL_OK || filling == VXL_NO_VOXEL)
        return build.status;
    VXL_TRY(filling == VXL_UNIFORM ? VXL_OK : vxl_builder_finish(builder));
    *chunk = filling == VXL_UNIFORM ? vxl_leaf_chunk(cube, 0) : builder->chunk;
    for (uint32_t left = source->channels; left != 0; left &= left - 1) {
        const uint32_t channel = vxl_lowest_bit(left);
        vxl_values *own = &chunk->channels[channel];
        if (vxl_has_channel(build.labels, channel))
            own->runs = vxl_runs_in(&builder->channels[channel].runs);
        else if (!own->by_leaf)
            own->uniform = values.of[channel];
        else if (vxl_are_all_equal(own->by_leaf, vxl_count_leaves(chunk)))
            *own = (vxl_values){.uniform = own->by_leaf[0]};
    }
    return VXL_OK;
}
