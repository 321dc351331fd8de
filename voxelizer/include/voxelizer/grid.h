/* Grids: where the cells lie in the model's space. */
#ifndef VOXELIZER_GRID_H
#define VOXELIZER_GRID_H

#include <voxelizer/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VXL_MAX_SIDE 65536

typedef enum vxl_fit {
    VXL_FIT_HEIGHT = 0,  /* `height` cells span the y side, or the longest side of a flat model */
    VXL_FIT_LONGEST = 1, /* `height` cells span the longest side */
    VXL_FIT_CUBE = 2     /* a cube of `height` cells a side, centred, spanning the longest side */
} vxl_fit;

typedef enum vxl_up {
    VXL_UP_Y = 0,
    VXL_UP_Z = 1 /* (x, y, z) becomes (x, z, -y) first; bounds and origin are in the turned space */
} vxl_up;

/* Lengths that are in metres, and not in the model's units. The scene must then know its unit. */
typedef enum vxl_metres_flags {
    VXL_METRES_VOXEL_SIZE = 1,
    VXL_METRES_FIRST_BOUND = 2, /* bounds[0]; shift it left by i for bounds[i] */
    VXL_METRES_BOUNDS = 126     /* all six */
} vxl_metres_flags;

typedef enum vxl_grid_flags {
    /* With VXL_CHANNEL_DISTANCE, a job whose `pad` is 0 pads its grid by the band, unless it has this flag,
     * `bounds` or VXL_FIT_CUBE. vxl_grid_fit() knows of no band, and pads only by `pad`. */
    VXL_GRID_FIXED_PAD = 1
} vxl_grid_flags;

/* The coordinates that change sign. */
typedef enum vxl_mirror_flags { VXL_MIRROR_X = 1, VXL_MIRROR_Y = 2, VXL_MIRROR_Z = 4 } vxl_mirror_flags;

/* Set either `height` or `voxel_size`. */
typedef struct vxl_grid_options {
    uint32_t struct_size;
    uint32_t height;      /* 1 to VXL_MAX_SIDE */
    uint32_t fit;         /* a vxl_fit; goes with `height` */
    uint32_t up;          /* a vxl_up */
    double voxel_size;    /* model units. Without `bounds`, cell corners lie on its multiples. */
    const double *bounds; /* optional x0, y0, z0, x1, y1, z1 to use in place of the model's bounds */
    uint32_t in_metres;   /* vxl_metres_flags values */
    uint32_t reserved;
    uint32_t
        pad; /* empty cells on every side. VXL_FIT_CUBE keeps its side, and the others their voxel size. */
    uint32_t flags; /* vxl_grid_flags values */
    /* The model is turned by `up`, then mirrored, and then rotated about the x, y and z axes in that order.
     * The bounds and the origin are in the space that results. The scene itself does not change. */
    double rotate[3]; /* degrees, anticlockwise as seen from the axis's positive end */
    uint32_t mirror;  /* vxl_mirror_flags values */
    uint32_t reserved_2;
} vxl_grid_options;

/* Cell (x, y, z) starts at origin + (x, y, z) * voxel_size. Fill one in yourself, or use vxl_grid_fit(). */
typedef struct vxl_grid {
    uint32_t struct_size;
    uint32_t size[3];
    double origin[3];
    double voxel_size;
    uint32_t up;        /* a vxl_up */
    uint32_t margin[3]; /* cells kept empty at both ends of each axis: `pad`, and a cube's around `bounds` */
    double rotate[3];   /* these two are as in vxl_grid_options */
    uint32_t mirror;
    uint32_t reserved;
} vxl_grid;

/* Fits a grid to the scene. Without `bounds`, it warns if a few stray triangles far from the rest decide the
 * size of the grid. */
VXL_API vxl_status vxl_grid_fit(vxl_context *context, const vxl_scene *scene, const vxl_grid_options *options,
                                vxl_grid *grid);

#ifdef __cplusplus
}
#endif
#endif
