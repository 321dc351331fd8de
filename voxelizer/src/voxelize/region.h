/* Regions: aligned cubes of the grid, each with the triangles that may reach it, and perhaps others. */
#pragma once

#include "volume/volume.h"
#include "voxelize/polygon.h"

enum { VXL_FACES_PER_POLL = 4096 };

typedef struct vxl_region {
    vxl_cube cube;
    vxl_spans spans;
    uint32_t gap;           /* spans this close are joined, to keep within the budget */
    uint64_t triangles;     /* how many really reach the cube */
    double expected_voxels; /* estimated, mostly from the triangles' projected areas */
    double share;           /* of the whole job, for progress */
} vxl_region;

/* Each region needs vxl_region_free(), even after a failure. Children are in Morton order, and may be
 * empty. */
vxl_status vxl_region_whole(vxl_context *context, const vxl_placement *placement, vxl_region *region);
vxl_status vxl_region_split(vxl_context *context, const vxl_placement *placement, const vxl_region *region,
                            vxl_region children[VXL_BLOCK_NODES]);
vxl_status vxl_region_without_gaps(vxl_context *context, const vxl_placement *placement,
                                   const vxl_region *region, vxl_region *tight);
void vxl_region_free(vxl_region *region);

/* The cells of the cube that may be filled, grown by `margin`. Inverted on an axis if there are none. */
vxl_box vxl_cube_box(const vxl_placement *placement, const vxl_cube *cube, double margin);

/* Snapping and the boundary rules move no triangle by this many cells. */
#define VXL_REGION_MARGIN (1.0 / 64)
/* The usual size of an octree for each voxel: a surface's blocks have about four children each. */
#define VXL_BYTES_PER_VOXEL (32.0 / 3)
