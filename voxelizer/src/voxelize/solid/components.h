/* Labels the connected components of one chunk's empty cells, which connect through their faces. */
#pragma once

#include "voxelize/solid/borders.h"
#include "voxelize/solid/scanlines.h"
#include "voxelize/solid/surface_reader.h"

/* A run of cells on one of a chunk's six sides. Opposite sides number their 4,096 cells in the same order. */
typedef struct vxl_side_run {
    uint32_t end;
    uint32_t component; /* VXL_ABSENT if they are filled */
} vxl_side_run;

typedef VXL_LIST(vxl_side_run) vxl_side;

/* What the search for voids needs to know of a chunk. Its lists are reused from chunk to chunk. */
typedef struct vxl_components {
    vxl_bytes contacts;   /* by component: its vxl_contact flags */
    vxl_side sides[3][2]; /* by axis: the low one and the high one */
} vxl_components;

/* One thread's working memory, which holds the labels of its current chunk. It starts zeroed. */
typedef struct vxl_component_scratch {
    vxl_rows empty;
    uint32_t first_runs[VXL_FILL_ROWS + 1]; /* by row: the number of its first run of empty cells */
    vxl_numbers components;                 /* by run of empty cells */
    uint32_t component_count;
} vxl_component_scratch;

/* These run on any thread, so they set no message. The first leaves the labels that the other two read. */
vxl_status vxl_label_components(const vxl_fill_range *range, const vxl_rows *inside,
                                const vxl_surface_voxels *surface, vxl_component_scratch *scratch);
vxl_status vxl_describe_components(const vxl_borders *borders, const vxl_cube *cube,
                                   const vxl_component_scratch *scratch, vxl_components *components);
/* Adds the cells of the marked components to `inside`. */
void vxl_fill_components(const vxl_component_scratch *scratch, const uint8_t *marks, vxl_rows *inside);
