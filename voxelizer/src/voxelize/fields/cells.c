#include "voxelize/fields/cells.h"

#include "voxelize/bricks.h"

/* Sets the bits of the cells of a cube of these levels, which starts at the cell with that number. */
static void mask_cube(uint32_t first_cell, uint32_t levels, vxl_brick_masks *masks) {
    if (levels >= VXL_BRICK_LEVELS)
        memset(masks->at + first_cell / 64, UINT8_MAX, vxl_cells_in(levels) / 8);
    else
        masks->at[first_cell / 64] |= vxl_bit_range(first_cell % 64, 1U << 3 * levels);
}

void vxl_masks_of_placement(const vxl_placement *placement, const vxl_cube *cube, vxl_brick_masks *masks) {
    enum { BRICKS = VXL_CHUNK_SIDE / 4 };
    uint64_t layers[3][BRICKS] = {0}; /* by axis and brick, the cells that are in range along that axis */
    for (int axis = 0; axis < 3; axis++) {
        for (int bit = 0; bit < 64; bit++) {
            for (int32_t brick = 0; brick < BRICKS; brick++) {
                const int32_t cell = (int32_t)cube->corner[axis] + 4 * brick + vxl_cell_of_bit(bit, axis);
                layers[axis][brick] |=
                    (uint64_t)(cell >= placement->low[axis] && cell < placement->high[axis]) << bit;
            }
        }
    }
    for (uint32_t z = 0; z < BRICKS; z++) {
        for (uint32_t y = 0; y < BRICKS; y++) {
            uint64_t *row = masks->at + vxl_interleave_bits(0, y, z);
            for (uint32_t x = 0; x < BRICKS; x++)
                row[vxl_spread_brick(x)] = layers[0][x] & layers[1][y] & layers[2][z];
        }
    }
}

void vxl_masks_of_rows(const vxl_rows *rows, vxl_brick_masks *masks) {
    *masks = (vxl_brick_masks){0};
    for (uint32_t z = 0; z < VXL_CHUNK_SIDE; z += 4) {
        for (uint32_t y = 0; y < VXL_CHUNK_SIDE; y += 4) {
            const uint64_t *first = rows->at + y + VXL_CHUNK_SIDE * z;
            const vxl_bricks_in_rows bricks = vxl_sort_bricks(first);
            uint64_t *row = masks->at + vxl_interleave_bits(0, y / 4, z / 4);
            for (uint64_t left = bricks.full | bricks.mixed; left != 0; left &= left - 1) {
                const uint32_t x = vxl_lowest_bit(left);
                row[vxl_spread_brick(x / 4)] = bricks.full >> x & 1 ? UINT64_MAX : vxl_mask_in_rows(first, x);
            }
        }
    }
}

static void fill_values(uint32_t *values, size_t count, uint32_t value) {
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void take_labels(const vxl_chunk *chunk, uint32_t channel, uint32_t *values) {
    const vxl_cell_range cells = vxl_cells_of(&chunk->cube);
    const vxl_runs runs = vxl_runs_meeting(chunk->channels[channel].runs, cells);
    fill_values(values, cells.end - cells.first, 0);
    for (size_t i = 0; i < runs.count; i++) {
        const uint64_t first = runs.at[i].first > cells.first ? runs.at[i].first : cells.first;
        const uint64_t end = runs.at[i].last < cells.end ? runs.at[i].last + 1 : cells.end;
        fill_values(values + (first - cells.first), end - first, runs.at[i].value);
    }
}

vxl_status vxl_cells_from_chunk(const vxl_chunk *chunk, vxl_channel_set channels, vxl_leaves *leaves,
                                vxl_field_cells *cells) {
    for (uint32_t left = channels | VXL_WITH_COLOUR; left != 0; left &= left - 1) {
        const uint32_t channel = vxl_lowest_bit(left);
        uint32_t *values = cells->values[channel];
        if (vxl_channel_types[channel]->is_label) {
            take_labels(chunk, channel, values);
            continue;
        }
        VXL_TRY(vxl_list_leaves(NULL, chunk, channel, VXL_BY_LEAF, leaves));
        for (const vxl_listed_leaf *leaf = leaves->at; leaf < VXL_END(*leaves); leaf++) {
            const uint32_t first = vxl_place_in_chunk(leaf);
            if (channel == VXL_CHANNEL_COLOUR)
                mask_cube(first, leaf->levels, &cells->voxels);
            if (values)
                fill_values(values + first, vxl_cells_in(leaf->levels), leaf->value);
        }
    }
    return VXL_OK;
}

typedef struct packer {
    const vxl_field_cells *cells;
    vxl_channel_set varying;
    vxl_builder *builder;
} packer;

/* Whether the cube is full, and has one value in each channel. */
static bool is_one_leaf(const packer *own, uint32_t first, uint32_t levels) {
    const size_t count = vxl_cells_in(levels);
    for (size_t brick = first / 64; brick < (first + count) / 64; brick++) {
        if (own->cells->voxels.at[brick] != UINT64_MAX)
            return false;
    }
    for (uint32_t left = own->varying; left != 0; left &= left - 1) {
        if (!vxl_are_all_equal(own->cells->values[vxl_lowest_bit(left)] + first, count))
            return false;
    }
    return true;
}

/* The runs of the ids of a brick's cells. The last reaches the cube's end, so one cell can stand for a leaf.
 */
static vxl_runs runs_of(const vxl_cube *cube, uint64_t mask, const uint32_t *ids, vxl_label_run runs[64]) {
    const vxl_cell_range cells = vxl_cells_of(cube);
    size_t count = 0;
    for (; mask != 0; mask &= mask - 1) {
        const uint32_t cell = vxl_lowest_bit(mask);
        if (count == 0 || runs[count - 1].value != ids[cell])
            runs[count++] = (vxl_label_run){cells.first + cell, .value = ids[cell]};
        runs[count - 1].last = mask & (mask - 1) ? cells.first + cell : cells.end - 1;
    }
    return (vxl_runs){runs, count};
}

/* Adds a brick, or a larger cube that is one leaf. A chunk of two cells a side counts as a brick. */
static vxl_status add_part(const packer *own, const vxl_cube *cube, uint32_t first, bool is_leaf) {
    const uint64_t mask = is_leaf ? 1 : own->cells->voxels.at[first / 64];
    uint8_t masks[1 + VXL_BLOCK_NODES] = {vxl_bytes_with_any(mask)};
    uint32_t blocks = 0;
    for (uint32_t left = masks[0]; left != 0; left &= left - 1)
        masks[++blocks] = (uint8_t)(mask >> 8 * vxl_lowest_bit(left));
    vxl_chunk part = vxl_leaf_chunk(cube, 0);
    if (!is_leaf) {
        part.blocks[0] = 1;
        part.blocks[1] = cube->levels > 1 ? blocks : 0;
        part.child_masks = masks + (cube->levels == 1);
        part.voxels = vxl_count_bits(mask);
    }
    uint32_t packed[VXL_CHANNEL_COUNT][64];
    vxl_label_run runs[64];
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        part.channels[channel].uniform = own->cells->uniform.of[channel];
    for (uint32_t channels = own->varying; channels != 0; channels &= channels - 1) {
        const uint32_t channel = vxl_lowest_bit(channels);
        const uint32_t *values = own->cells->values[channel] + first;
        size_t count = 0;
        if (channel == VXL_CHANNEL_ID) {
            part.id.runs = runs_of(cube, mask, values, runs);
            continue;
        }
        for (uint64_t left = mask == UINT64_MAX ? 0 : mask; left != 0; left &= left - 1)
            packed[channel][count++] = values[vxl_lowest_bit(left)];
        part.channels[channel].by_leaf = mask == UINT64_MAX ? values : packed[channel];
    }
    return vxl_builder_add_chunk(own->builder, &part);
}

static vxl_status add_cube(const packer *own, const vxl_cube *cube, uint32_t first) {
    if (cube->levels < own->cells->cube.levels && is_one_leaf(own, first, cube->levels))
        return add_part(own, cube, first, true);
    if (cube->levels <= VXL_BRICK_LEVELS)
        return own->cells->voxels.at[first / 64] ? add_part(own, cube, first, false) : VXL_OK;
    const uint32_t bricks = 1U << 3 * (cube->levels - 1 - VXL_BRICK_LEVELS);
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++, first += 64 * bricks) {
        uint64_t any = 0;
        for (uint32_t brick = 0; brick < bricks; brick++)
            any |= own->cells->voxels.at[first / 64 + brick];
        if (any == 0)
            continue;
        const vxl_cube part = vxl_child_cube(cube, child);
        VXL_TRY(add_cube(own, &part, first));
    }
    return VXL_OK;
}

vxl_status vxl_cells_to_chunk(const vxl_field_cells *cells, vxl_builder *builder) {
    packer own = {cells, 0, builder};
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        own.varying |= (uint32_t)(cells->values[channel] != NULL) << channel;
    vxl_builder_begin(NULL, &cells->cube, builder);
    VXL_TRY(add_cube(&own, &cells->cube, 0));
    return builder->chunk.voxels > 0 ? vxl_builder_finish(builder) : VXL_OK;
}
