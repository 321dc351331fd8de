/* Volumes: the filled cells of a grid, each with a value in every channel. */
#ifndef VOXELIZER_VOLUME_H
#define VOXELIZER_VOLUME_H

#include <voxelizer/octree.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vxl_channel {
    VXL_CHANNEL_COLOUR = 0, /* as in <voxelizer/octree.h> */
    VXL_CHANNEL_ID = 1      /* of the object that the voxel belongs to, from 1; 0 is none */
} vxl_channel;

#ifdef __cplusplus
}
#endif
#endif
