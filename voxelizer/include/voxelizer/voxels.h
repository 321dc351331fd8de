/* Voxel lists: the stage between a scene on a grid and an octree. */
#ifndef VOXELIZER_VOXELS_H
#define VOXELIZER_VOXELS_H

#include <voxelizer/grid.h>
#include <voxelizer/octree.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vxl_voxel {
    uint16_t x, y, z;
    uint16_t reserved;
    uint32_t colour; /* as in <voxelizer/octree.h> */
} vxl_voxel;

/* Each filled cell once, in Morton order, packed in about 5 bytes a voxel. */
typedef struct vxl_voxels vxl_voxels;

VXL_API vxl_status vxl_voxelize(vxl_context *context, const vxl_scene *scene, const vxl_grid *grid,
                                vxl_voxels **voxels);
VXL_API void vxl_voxels_destroy(vxl_voxels *voxels);

VXL_API uint64_t vxl_voxels_count(const vxl_voxels *voxels);
/* Unpacks up to `count` voxels from number `first` on, and returns how many. */
VXL_API uint64_t vxl_voxels_read(const vxl_voxels *voxels, uint64_t first, uint64_t count, vxl_voxel *out);

/* Refuses an octree of more than 4 GiB. */
VXL_API vxl_status vxl_octree_build(vxl_context *context, const vxl_voxels *voxels, vxl_octree **octree);

#ifdef __cplusplus
}
#endif
#endif
