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

typedef enum vxl_shape_flags {
    VXL_SHAPE_THIN = 1 /* the 6-separating surface: a subset of the default that is still closed */
} vxl_shape_flags;

typedef enum vxl_solid {
    VXL_SOLID_NONE = 0,
    VXL_SOLID_FILLED = 1,  /* the surface, and every cell whose centre is inside */
    VXL_SOLID_CENTRES = 2, /* only the cells whose centre is inside: an unbiased volume */
    VXL_SOLID_ENCLOSED = 3 /* as VXL_SOLID_FILLED, and whatever else the outside cannot reach */
} vxl_solid;

/* Which cells are filled. By default, those whose interior a triangle passes through. */
typedef struct vxl_shape_options {
    uint32_t struct_size;
    uint32_t flags; /* vxl_shape_flags values */
    uint32_t solid; /* a vxl_solid. A mesh that is not closed gets a warning. */
    uint32_t reserved;
} vxl_shape_options;

/* Each filled cell once, in Morton order, packed in about 5 bytes a voxel. A solid's is kept as its octree,
 * so it follows the surface too, and has that limit of 4 GiB. */
typedef struct vxl_voxels vxl_voxels;

/* `shape` may be NULL. */
VXL_API vxl_status vxl_voxelize(vxl_context *context, const vxl_scene *scene, const vxl_grid *grid,
                                const vxl_shape_options *shape, vxl_voxels **voxels);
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
