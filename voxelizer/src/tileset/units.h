/* Making units: their files, and then a record of each that lists its tiles. */
#pragma once

#include "tileset/plan.h"

typedef struct vxl_made_tile {
    uint32_t level, at[3]; /* in tiles from the tree's corner */
    uint32_t unit, file;
    uint32_t number; /* in a pack */
    uint32_t voxels, blocks;
} vxl_made_tile;

/* From the tileset's folder. */
#define VXL_TILE_FILE "L%u/%u-%u%s"

vxl_status vxl_name_unit_record(const vxl_batch_worker *worker, size_t unit, vxl_file_name *name);
/* If it is not fresh, the context's message says why. Without `verifies`, its files are taken on trust. */
bool vxl_recall_unit(vxl_batch_worker *worker, const vxl_plan *plan, size_t unit, bool verifies,
                     vxl_record *record);

typedef VXL_LIST(size_t) vxl_unit_numbers;

/* The numbers are in order. */
vxl_status vxl_make_units(vxl_batch_worker *worker, vxl_batch_model *model, const vxl_plan *plan,
                          const vxl_unit_numbers *numbers);

/* A subgrid's units on their way to files, in content.c. */
typedef struct vxl_unit_run {
    vxl_batch_worker *worker;
    const vxl_plan *plan;
    const size_t *numbers;
    size_t count;
    uint64_t tiles_made; /* with the earlier runs' */
} vxl_unit_run;

vxl_status vxl_write_units(void *run, vxl_volume *source);
