/* A chunk as arrays with an element for each brick or cell, in Morton order, and the ways to and from a
 * chunk. */
#pragma once

#include "volume/builder.h"
#include "volume/leaves.h"
#include "voxelize/solid/scanlines.h"

enum { VXL_FIELD_CELLS = VXL_FILL_BRICKS * 64 };

typedef struct vxl_brick_masks {
    uint64_t at[VXL_FILL_BRICKS];
} vxl_brick_masks;

typedef struct vxl_field_cells {
    vxl_cube cube;
    vxl_brick_masks voxels;
    /* NULL for a channel that does not vary. Only the voxels' elements are valid. */
    uint32_t *values[VXL_CHANNEL_COUNT];
    vxl_voxel_values uniform; /* for the other channels */
} vxl_field_cells;

/* The centre of the cell with that number, in cell space. */
static inline void vxl_centre_in_cube(const vxl_cube *cube, uint32_t cell, double centre[3]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t at = 0;
        for (uint32_t bit = 0; bit < VXL_CHUNK_LEVELS; bit++)
            at |= (cell >> (3 * bit + axis) & 1) << bit;
        centre[axis] = cube->corner[axis] + at + 0.5;
    }
}

/* These replace the masks. The first gives the cube's cells that the placement may fill. */
void vxl_masks_of_placement(const vxl_placement *placement, const vxl_cube *cube, vxl_brick_masks *masks);
void vxl_masks_of_rows(const vxl_rows *rows, vxl_brick_masks *masks);

/* These run on any thread, so they set no message. The first takes the voxels of a chunk in the same cube,
 * with their values in `channels`. `leaves` is working memory. In the second, bricks that agree become larger
 * leaves. */
vxl_status vxl_cells_from_chunk(const vxl_chunk *chunk, vxl_channel_set channels, vxl_leaves *leaves,
                                vxl_field_cells *cells);
vxl_status vxl_cells_to_chunk(const vxl_field_cells *cells, vxl_builder *builder);
