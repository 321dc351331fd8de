/* Labels the connected components of a set of one chunk's cells, which connect through their faces. All of
 * this runs on any thread, so it sets no message. */
#pragma once

#include "base/table.h"
#include "volume/rows.h"

/* One thread's working memory, which holds the labels of its current chunk. It starts zeroed, and its owner
 * frees `components.at`. */
typedef struct vxl_labels {
    vxl_rows cells;
    uint32_t first_runs[VXL_CHUNK_ROWS + 1]; /* by row: the number of its first run of cells */
    vxl_value_list components;               /* by run */
    uint32_t component_count;
} vxl_labels;

/* Labels the `cells`, which the caller has set. */
vxl_status vxl_label_cells(vxl_labels *labels);
/* Adds the cells of the marked components to `rows`. */
void vxl_add_marked_cells(const vxl_labels *labels, const uint8_t *marks, vxl_rows *rows);

/* A run of cells on one of a chunk's six sides. Opposite sides number their 4,096 cells in the same order. */
typedef struct vxl_side_run {
    uint32_t end;
    uint32_t component; /* VXL_ABSENT if they are not in the set */
} vxl_side_run;

typedef VXL_LIST(vxl_side_run) vxl_side;

/* What joining a chunk's components to its neighbours' needs. Its lists are reused from chunk to chunk. */
typedef struct vxl_components {
    vxl_bytes marks;      /* by component: flags of the caller's own */
    vxl_side sides[3][2]; /* by axis: the low one and the high one */
} vxl_components;

/* Describes the sides, and gives each component a mark of 0. */
vxl_status vxl_describe_labels(const vxl_labels *labels, vxl_components *components);
void vxl_components_free(vxl_components *components);
