/* The spaces of one cube: the sets of its empty cells that paths through their faces join. */
#pragma once

#include "voxelize/solid/beyond.h"
#include "voxelize/solid/rows.h"
#include "voxelize/solid/surface.h"

/* A run of the cells on one of a tile's sides, in an order that the opposite side has too. */
typedef struct vxl_side_run {
    uint32_t end;
    uint32_t space; /* or VXL_ABSENT */
} vxl_side_run;

typedef VXL_LIST(vxl_side_run) vxl_side;

/* Its lists keep their room from one tile to the next. */
typedef struct vxl_spaces {
    VXL_LIST(uint8_t) contacts; /* by space: its vxl_contact values */
    vxl_side sides[3][2];       /* by axis: the low one and the high one */
} vxl_spaces;

/* Zeroed, it is ready. */
typedef struct vxl_space_bench {
    vxl_rows empty;
    uint32_t first_runs[VXL_FILL_ROWS + 1]; /* by row */
    vxl_numbers spaces;                     /* by run of empty cells */
    uint32_t space_count;
} vxl_space_bench;

/* None of these leaves a message. The first is for the other two. */
vxl_status vxl_find_spaces(const vxl_tile_range *range, const vxl_rows *inside,
                           const vxl_surface_voxels *surface, vxl_space_bench *bench);
vxl_status vxl_describe_spaces(const vxl_beyond *beyond, const vxl_cube *cube, const vxl_space_bench *bench,
                               vxl_spaces *spaces);
/* Adds the cells of the spaces that are marked. */
void vxl_fill_spaces(const vxl_space_bench *bench, const uint8_t *marks, vxl_rows *inside);

void vxl_spaces_free(vxl_spaces *spaces);
