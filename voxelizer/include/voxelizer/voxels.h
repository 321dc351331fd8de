/* Voxelizing: from a scene on a grid to a volume. */
#ifndef VOXELIZER_VOXELS_H
#define VOXELIZER_VOXELS_H

#include <voxelizer/grid.h>
#include <voxelizer/volume.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vxl_shape_flags {
    VXL_SHAPE_THIN = 1 /* the 6-separating surface: a subset of the default that is still closed */
} vxl_shape_flags;

typedef enum vxl_solid {
    VXL_SOLID_NONE = 0,
    VXL_SOLID_FILLED = 1,  /* the surface, and every cell whose centre is inside */
    VXL_SOLID_CENTRES = 2, /* only the cells whose centre is inside: an unbiased volume */
    VXL_SOLID_ENCLOSED = 3 /* as VXL_SOLID_FILLED, and whatever else the outside cannot reach */
} vxl_solid;

/* How the surface in a cell becomes one colour. The other channels are weighted as the colour is. */
typedef enum vxl_colour_mode {
    VXL_COLOUR_SEEN = 0,    /* the mean of the surface that can be seen: a decal hides its wall */
    VXL_COLOUR_MEAN = 1,    /* the mean of all the surface, by area */
    VXL_COLOUR_DOMINANT = 2 /* the colour that covers most of what is seen, never a blend of unlike ones */
} vxl_colour_mode;

/* Which cells are filled, and with what. By default, those whose interior a triangle passes through. */
typedef struct vxl_shape_options {
    uint32_t struct_size;
    uint32_t flags;  /* vxl_shape_flags values */
    uint32_t solid;  /* a vxl_solid. A mesh that is not closed gets a warning. */
    uint32_t colour; /* a vxl_colour_mode */
    /* Bit c asks for channel c, as in 1 << VXL_CHANNEL_NORMAL. The colour's bit and the id's are ignored. The
     * colour includes the emission unless that is a channel of its own. */
    uint32_t channels;
    uint32_t reserved;
    /* With VXL_CHANNEL_DISTANCE, the voxels are the cells whose centres lie within this many cells of the
     * surface. It is at least 1, or INFINITY for every cell of the grid. By default it is 3, but vxl_run()
     * then gives a dense array the distance of every cell. */
    double band;
} vxl_shape_options;

/* `shape` may be NULL. The volume is empty if the scene fills no cell, and has ids if any mesh has one. */
VXL_API vxl_status vxl_voxelize(vxl_context *context, const vxl_scene *scene, const vxl_grid *grid,
                                const vxl_shape_options *shape, vxl_voxels **voxels);

#ifdef __cplusplus
}
#endif
#endif
