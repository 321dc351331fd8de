/* The spaces of one cube: the sets of its empty cells that paths through their faces join. */
#pragma once

#include "voxelize/solid/borders.h"
#include "voxelize/solid/scanlines.h"
#include "voxelize/solid/surface_reader.h"

/* A run of the cells on one of a tile's sides, in an order that the opposite side has too. */
typedef struct vxl_side_run {
    uint32_t end;
    uint32_t component; /* or VXL_ABSENT */
} vxl_side_run;

typedef VXL_LIST(vxl_side_run) vxl_side;

/* Its lists keep their room from one tile to the next. */
typedef struct vxl_components {
    VXL_LIST(uint8_t) contacts; /* by space: its vxl_contact values */
    vxl_side sides[3][2];       /* by axis: the low one and the high one */
} vxl_components;

/* Zeroed, it is ready. */
typedef struct vxl_component_scratch {
    vxl_rows empty;
    uint32_t first_runs[VXL_FILL_ROWS + 1]; /* by row */
    vxl_numbers components;                 /* by run of empty cells */
    uint32_t component_count;
} vxl_component_scratch;

/* None of these leaves a message. The first is for the other two. */
vxl_status vxl_label_components(const vxl_fill_range *range, const vxl_rows *inside,
                                const vxl_surface_voxels *surface, vxl_component_scratch *scratch);
vxl_status vxl_describe_components(const vxl_borders *borders, const vxl_cube *cube,
                                   const vxl_component_scratch *scratch, vxl_components *components);
/* Adds the cells of the spaces that are marked. */
void vxl_fill_components(const vxl_component_scratch *scratch, const uint8_t *marks, vxl_rows *inside);

void vxl_components_free(vxl_components *components);
