/* The ids of one standard chunk's voxels. They are kept by bricks of 4x4x4 cells, and cell by cell only in a
 * brick where ids meet. */
#pragma once

#include "volume/rechunk.h"

enum { VXL_ID_BRICK_CELLS = 64, VXL_ID_BRICKS = (1 << 3 * VXL_CHUNK_LEVELS) / VXL_ID_BRICK_CELLS };

/* Bricks, and the cells and bits of each, are in Morton order. */
typedef struct vxl_id_bricks {
    uint64_t voxels[VXL_ID_BRICKS]; /* masks of the filled cells */
    uint32_t of_bricks[VXL_ID_BRICKS];
    bool is_mixed[VXL_ID_BRICKS]; /* its ids are in `of_cells`, and not in `of_bricks` */
    uint32_t of_cells[VXL_ID_BRICKS][VXL_ID_BRICK_CELLS];
} vxl_id_bricks;

/* Takes the chunk's voxels, and gives them all one id. */
void vxl_id_bricks_start(vxl_id_bricks *bricks, const vxl_chunk *chunk, uint32_t id);
/* Gives the id to the voxels that `part` has too. It must be a chunk of the same cube. */
void vxl_id_bricks_set(vxl_id_bricks *bricks, const vxl_chunk *part, uint32_t id);

/* Gets the id of the first of these voxels of a brick, and returns those before the first with another id. */
static inline uint64_t vxl_first_id_among(const vxl_id_bricks *bricks, uint32_t brick, uint64_t voxels,
                                          uint32_t *id) {
    if (!bricks->is_mixed[brick]) {
        *id = bricks->of_bricks[brick];
        return voxels;
    }
    const uint32_t *cells = bricks->of_cells[brick];
    *id = cells[vxl_lowest_bit(voxels)];
    uint64_t rest = voxels;
    while (rest != 0 && cells[vxl_lowest_bit(rest)] == *id)
        rest &= rest - 1;
    return voxels ^ rest;
}
