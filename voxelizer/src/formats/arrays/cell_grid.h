/* The cells of one standard chunk, which are set in any order and then become that chunk. */
#pragma once

#include "volume/leaves.h"
#include "volume/rechunk.h"

enum { VXL_GRID_CELLS = 1 << 3 * VXL_CHUNK_LEVELS, VXL_GRID_BLOCKS = VXL_GRID_CELLS / 4 };

/* Zeroed, it is empty. A cell's number is its Morton number within the chunk. */
typedef struct vxl_cell_grid {
    /* The masks of a whole octree. Block 1 is the root, and block b's children are 8b to 8b + 7. */
    uint8_t child_masks[VXL_GRID_BLOCKS], leaf_masks[VXL_GRID_BLOCKS];
    uint32_t *values[VXL_CHANNEL_COUNT]; /* by cell; NULL for grey, or for a channel that there is not */

    vxl_value_list blocks, leaf_values[VXL_CHANNEL_COUNT], leaves;
    vxl_bytes masks;
    vxl_run_list runs;
} vxl_cell_grid;

/* Makes room for the values of exactly these channels. */
vxl_status vxl_cell_grid_use(vxl_context *context, vxl_cell_grid *grid, vxl_channel_set channels);
void vxl_cell_grid_free(vxl_cell_grid *grid);

static inline void vxl_fill_cell(vxl_cell_grid *grid, uint32_t cell) {
    grid->child_masks[(VXL_GRID_CELLS + cell) / 8] |= (uint8_t)(1U << cell % 8);
}

/* Fills one cell of a chunk that is listed by cell, with all its values. */
void vxl_copy_cell(vxl_cell_grid *grid, const vxl_listed_chunk *listed, size_t number);

/* Makes the chunk in that cube, and empties the grid. Full cubes of one value become leaves, but the chunk
 * itself only if `may_be_leaf`. It has no voxels if no cell was filled, and it lasts until the next call. */
vxl_status vxl_take_cells(vxl_context *context, vxl_cell_grid *grid, const vxl_cube *cube, bool may_be_leaf,
                          vxl_chunk *chunk);
