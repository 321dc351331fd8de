#include "formats/arrays/cell_grid.h"

#include "base/arrays.h"
#include "volume/colour.h"

enum { LEVELS = VXL_CHUNK_LEVELS };

vxl_status vxl_cell_grid_use(vxl_context *context, vxl_cell_grid *grid, vxl_channel_set channels) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        free(grid->values[channel]);
        grid->values[channel] = NULL;
        if (vxl_has_channel(channels, channel))
            VXL_TRY(VXL_ALLOCATE(context, grid->values[channel], VXL_GRID_CELLS));
    }
    return VXL_OK;
}

void vxl_cell_grid_free(vxl_cell_grid *grid) {
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        VXL_FREE_ALL(grid->values[channel], grid->leaf_values[channel].at);
    VXL_FREE_ALL(grid->blocks.at, grid->leaves.at, grid->masks.at, grid->runs.at);
}

void vxl_copy_cell(vxl_cell_grid *grid, const vxl_listed_chunk *listed, size_t number) {
    const uint32_t cell = vxl_place_in_chunk(&listed->leaves.at[number]);
    vxl_fill_cell(grid, cell);
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (grid->values[channel])
            grid->values[channel][cell] = vxl_listed_value(listed, channel, number);
    }
}

/* The first block whose children have these levels. */
static uint32_t first_block(uint32_t levels) {
    return VXL_GRID_CELLS >> 3 * (levels + 1);
}

static uint32_t first_cell(uint32_t block, uint32_t child, uint32_t levels) {
    return ((8 * block + child) << 3 * levels) - VXL_GRID_CELLS;
}

static uint32_t leaf_mask(const vxl_cell_grid *grid, uint32_t block, uint32_t levels) {
    return levels == 0 ? grid->child_masks[block] : grid->leaf_masks[block];
}

static bool is_one_leaf(const vxl_cell_grid *grid, uint32_t block, uint32_t levels) {
    if (leaf_mask(grid, block, levels) != UINT8_MAX)
        return false;
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (!grid->values[channel] || channel == VXL_CHANNEL_ID)
            continue;
        const uint32_t *values = grid->values[channel] + first_cell(block, 0, levels);
        for (uint32_t child = 1; child < VXL_BLOCK_NODES; child++) {
            if (values[child << 3 * levels] != values[0])
                return false;
        }
    }
    return true;
}

static void find_upper_masks(vxl_cell_grid *grid) {
    for (uint32_t levels = 1; levels < LEVELS; levels++) {
        for (uint32_t block = first_block(levels); block < 2 * first_block(levels); block++) {
            const uint8_t children =
                vxl_bytes_with_any(VXL_UNALIGNED(uint64_t, grid->child_masks + (size_t)8 * block));
            uint32_t leaves = 0;
            for (uint32_t left = children; left != 0; left &= left - 1)
                leaves |= (uint32_t)is_one_leaf(grid, 8 * block + vxl_lowest_bit(left), levels - 1)
                          << vxl_lowest_bit(left);
            grid->child_masks[block] = children;
            grid->leaf_masks[block] = (uint8_t)leaves;
        }
    }
}

/* Lists the blocks and the leaves' first cells, level after level. */
static vxl_status list_tree(vxl_context *context, vxl_cell_grid *grid, vxl_chunk *chunk) {
    vxl_value_list *blocks = &grid->blocks;
    blocks->count = grid->leaves.count = 0;
    VXL_TRY(VXL_PUSH(context, *blocks, first_block(chunk->cube.levels - 1)));
    size_t next = 0;
    for (uint32_t level = 0; level < chunk->cube.levels; level++) {
        const uint32_t levels = chunk->cube.levels - 1 - level;
        const size_t end = blocks->count;
        const size_t leaves_before = grid->leaves.count;
        chunk->blocks[level] = (uint32_t)(end - next);
        VXL_TRY(VXL_RESERVE(context, *blocks, levels > 0 ? VXL_BLOCK_NODES * (end - next) : 0));
        VXL_TRY(VXL_RESERVE(context, grid->leaves, VXL_BLOCK_NODES * (end - next)));
        for (; next < end; next++) {
            const uint32_t block = blocks->at[next];
            const uint32_t leaves = leaf_mask(grid, block, levels);
            for (uint32_t left = leaves; left != 0; left &= left - 1)
                grid->leaves.at[grid->leaves.count++] = first_cell(block, vxl_lowest_bit(left), levels);
            for (uint32_t left = grid->child_masks[block] & ~leaves; left != 0; left &= left - 1)
                blocks->at[blocks->count++] = 8 * block + vxl_lowest_bit(left);
        }
        chunk->voxels += (grid->leaves.count - leaves_before) * vxl_cells_in(levels);
    }
    return VXL_OK;
}

static vxl_status list_masks(vxl_context *context, vxl_cell_grid *grid, vxl_chunk *chunk) {
    const size_t count = grid->blocks.count;
    VXL_TRY(VXL_RESERVE(context, grid->masks, 2 * count));
    for (size_t i = 0; i < count; i++) {
        grid->masks.at[i] = grid->child_masks[grid->blocks.at[i]];
        grid->masks.at[count + i] = grid->leaf_masks[grid->blocks.at[i]];
    }
    chunk->child_masks = grid->masks.at;
    chunk->leaf_count = (uint32_t)grid->leaves.count;
    chunk->leaf_masks = chunk->leaf_count < chunk->voxels ? grid->masks.at + count : NULL;
    return VXL_OK;
}

static vxl_status list_values(vxl_context *context, vxl_cell_grid *grid, uint32_t channel,
                              vxl_values *listed) {
    const size_t count = grid->leaves.count;
    VXL_TRY(VXL_RESERVE(context, grid->leaf_values[channel], count));
    uint32_t *values = grid->leaf_values[channel].at;
    for (size_t i = 0; i < count; i++)
        values[i] = grid->values[channel][grid->leaves.at[i]];
    *listed = (vxl_values){vxl_are_all_equal(values, count) ? NULL : values, values[0]};
    return VXL_OK;
}

/* Each run goes on up to the next, and together they cover the cube. */
static vxl_status list_runs(vxl_context *context, vxl_cell_grid *grid, vxl_chunk *chunk) {
    const vxl_cell_range cells = vxl_cells_of(&chunk->cube);
    const uint32_t *ids = grid->values[VXL_CHANNEL_ID];
    vxl_run_list *runs = &grid->runs;
    runs->count = 0;
    for (uint32_t first = 0; first < VXL_GRID_CELLS; first += 64) {
        for (uint64_t left = VXL_UNALIGNED(uint64_t, grid->child_masks + (VXL_GRID_CELLS + first) / 8);
             left != 0; left &= left - 1) {
            const uint32_t cell = first + vxl_lowest_bit(left);
            if (runs->count > 0 && runs->at[runs->count - 1].value == ids[cell])
                continue;
            const uint64_t start = runs->count > 0 ? cells.first + cell : cells.first;
            if (runs->count > 0)
                runs->at[runs->count - 1].last = start - 1;
            VXL_TRY(VXL_PUSH(context, *runs, (vxl_label_run){start, cells.end - 1, ids[cell]}));
        }
    }
    chunk->id.runs = vxl_runs_in(runs);
    return VXL_OK;
}

vxl_status vxl_take_cells(vxl_context *context, vxl_cell_grid *grid, const vxl_cube *cube, bool may_be_leaf,
                          vxl_chunk *chunk) {
    *chunk = (vxl_chunk){*cube, .colour.uniform = VXL_GREY_LEAF};
    find_upper_masks(grid);
    if (grid->child_masks[1] == 0)
        return VXL_OK;
    if (may_be_leaf && is_one_leaf(grid, 1, LEVELS - 1)) {
        *chunk = vxl_leaf_chunk(cube, VXL_GREY_LEAF);
        grid->leaves.count = 0;
        VXL_TRY(VXL_PUSH(context, grid->leaves, 0));
    } else {
        VXL_TRY(list_tree(context, grid, chunk));
        VXL_TRY(list_masks(context, grid, chunk));
    }
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        if (grid->values[channel])
            VXL_TRY(channel == VXL_CHANNEL_ID
                        ? list_runs(context, grid, chunk)
                        : list_values(context, grid, channel, &chunk->channels[channel]));
    }
    memset(grid->child_masks + first_block(0), 0, first_block(0));
    return VXL_OK;
}
