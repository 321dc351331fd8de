/* A back end's surface voxels, handed out cube by cube whatever parts they come in. */
#pragma once

#include "base/bits.h"
#include "voxelize/region_walk.h"

/* Zeroed, there are none. */
typedef struct vxl_surface_voxels {
    VXL_LIST(vxl_brick) bricks;
    VXL_LIST(uint32_t) colours; /* empty if they were not asked for */
} vxl_surface_voxels;

typedef struct vxl_surface_reader {
    vxl_region_walk walk;
    vxl_detail detail;
    const vxl_surface_chunk *chunk; /* the back end's chunk that is being handed out; NULL at the end */
    size_t next_brick, next_colour;
} vxl_surface_reader;

vxl_status vxl_surface_rewind(vxl_surface_reader *reader, vxl_detail detail);
/* Whether any voxel lies in the cube. All that come before it must have been taken. */
bool vxl_surface_reaches(const vxl_surface_reader *reader, const vxl_cube *cube);
/* Replaces `voxels` with the cube's. */
vxl_status vxl_surface_take(vxl_surface_reader *reader, const vxl_cube *cube, vxl_surface_voxels *voxels);
void vxl_surface_voxels_free(vxl_surface_voxels *voxels);
