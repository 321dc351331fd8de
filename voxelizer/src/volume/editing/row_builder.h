/* Makes a chunk of rows of cells. A cube that is full, and whose voxels agree, becomes one leaf. It runs on
 * any thread, so it sets no message. */
#pragma once

#include "volume/editing/survey.h"
#include "volume/rows.h"

/* Rows, and above them their unions and intersections over squares of 2, 4 and up to 64 rows a side. */
typedef struct vxl_row_pyramid {
    vxl_rows rows;
    uint64_t any[VXL_CHUNK_ROWS / 3], all[VXL_CHUNK_ROWS / 3];
} vxl_row_pyramid;

/* Fills in the levels above `rows`. */
void vxl_build_pyramid(vxl_row_pyramid *pyramid);
/* Says whether an aligned cube has VXL_NO_VOXEL, or is VXL_FULL or VXL_MIXED. */
vxl_filling vxl_pyramid_look(const vxl_row_pyramid *pyramid, const int32_t corner[3], uint32_t levels);

/* Is asked for cubes that the rows fill, from the largest down. It answers VXL_UNIFORM and gives the values,
 * or VXL_NO_VOXEL to leave the cube out after all, or else is asked for the cube's children. */
typedef vxl_filling (*vxl_values_fn)(const void *user, const int32_t corner[3], uint32_t levels,
                                     vxl_voxel_values *values);

typedef struct vxl_row_source {
    const vxl_row_pyramid *cells;
    vxl_channel_set channels;
    const vxl_voxel_values *uniform; /* of all voxels; if it is NULL, `values_of` is asked */
    vxl_values_fn values_of;
    const void *user;
    bool is_root; /* which is never one leaf */
} vxl_row_source;

/* The chunk may have no voxel. Its arrays are the builder's. */
vxl_status vxl_build_from_rows(const vxl_row_source *source, const vxl_cube *cube, vxl_builder *builder,
                               vxl_chunk *chunk);
