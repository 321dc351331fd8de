/* Reads a back end's surface voxels one cube at a time, however the back end divides them into chunks. */
#pragma once

#include "voxelize/region_walk.h"

/* A copy of one cube's voxels, since the back end's chunk lasts only until the next one is read. */
typedef struct vxl_surface_voxels {
    VXL_LIST(vxl_brick) bricks;
    size_t value_count; /* in each channel that was asked for: one for each voxel, or 0 if none was */
    vxl_value_list values[VXL_CHANNEL_COUNT];
} vxl_surface_voxels;

typedef struct vxl_surface_reader {
    vxl_region_walk walk;
    vxl_detail detail;
    vxl_channel_set channels;
    const vxl_surface_chunk *chunk; /* the back end's current chunk; NULL at the end */
    size_t next_brick, next_voxel;
} vxl_surface_reader;

/* The values of `channels` are copied, which needs the detail VXL_VOXELS. */
vxl_status vxl_surface_rewind(vxl_surface_reader *reader, vxl_detail detail, vxl_channel_set channels);
/* Whether any voxel lies in the cube. All voxels that come before the cube must have been taken. */
bool vxl_surface_reaches(const vxl_surface_reader *reader, const vxl_cube *cube);
/* Replaces `voxels` with the cube's. */
vxl_status vxl_surface_take(vxl_surface_reader *reader, const vxl_cube *cube, vxl_surface_voxels *voxels);
