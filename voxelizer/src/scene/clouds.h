/* A scene's point clouds. They are no instances, and have no nodes or materials. */
#pragma once

#include "scene/points.h"
#include "scene/records.h"

#include <voxelizer/scene.h>

/* A voxel's sums note the cloud in 16 bits. */
enum { VXL_MAX_CLOUDS = 1 << 16 };

#define VXL_MAX_POINTS (1ULL << 40) /* in one cloud */

typedef struct vxl_cloud {
    vxl_point_source *source; /* owned */
    char *name;               /* owned: its file's path, or NULL; the source may point to it */
    vxl_affine to_world;
    uint32_t id;       /* for the id channel, or 0 */
    float full_colour; /* the value of a colour's component at its brightest; 0 if colours are ignored */
    bool is_linear;    /* its colours are linear light, and not sRGB */
    bool has_floats;   /* its file has positions in single precision */
    float brightest;   /* vxl_measure_cloud() sets this and the next three */
    uint64_t points;   /* those that are not ignored */
    vxl_bounds bounds; /* in the world */
    double float_step; /* the coarsest rounding of a coordinate, in world units */
    double cell_size;  /* in world units, if its points are the centres of cells; otherwise 0 */
} vxl_cloud;

typedef VXL_LIST(vxl_cloud) vxl_clouds;

/* cloud_bounds.c */
/* Reads all points of a new cloud, whose transform must keep the axes. It sets the pass's `take` and `user`.
 */
vxl_status vxl_measure_cloud(vxl_context *context, vxl_cloud *cloud, vxl_point_pass *pass);
/* The bounds of a box after a transform. An empty box stays empty. */
vxl_bounds vxl_transform_bounds(const vxl_affine *transform, const vxl_bounds *box);
/* Moves the clouds. A turn by other than right angles reads their points again, for their bounds. */
vxl_status vxl_clouds_transform(vxl_context *context, vxl_clouds *clouds, const vxl_affine *transform);
/* Adds their bounds and their rounding to the totals. */
void vxl_clouds_include(const vxl_clouds *clouds, vxl_totals *totals);

/* caller_points.c. Gives the cloud a source that holds a copy of the arrays, which must have been checked. */
vxl_status vxl_cloud_of_arrays(vxl_context *context, const vxl_points_desc *desc, vxl_cloud *cloud);

/* clouds.c */
void vxl_cloud_free(vxl_cloud *cloud);
/* Appends the cloud, and zeroes the caller's copy. If it fails, the caller still owns the cloud. */
vxl_status vxl_clouds_add(vxl_context *context, vxl_clouds *clouds, vxl_cloud *cloud);
uint64_t vxl_count_points(const vxl_clouds *clouds);
bool vxl_clouds_have_ids(const vxl_clouds *clouds);
/* Fails if there is a cloud, saying that `what` is only for meshes. */
vxl_status vxl_refuse_clouds(vxl_context *context, const vxl_clouds *clouds, const char *what,
                             const char *way_out);
void vxl_clouds_free(vxl_clouds *clouds);

/* Rounding may move a coordinate of this many cells by the result, in cells. A point that lies this little
 * below a cell's boundary counts as on it, so that 0.3 is in cell 3 of 0.1. */
static inline double vxl_point_rounding(double cells) {
    return vxl_min(4 * DBL_EPSILON * cells, 1.0 / 1024);
}

/* Widens the bounds of points to the cells that hold them, on the lattice of multiples of the voxel size. */
void vxl_widen_to_cells(double bounds[2][3], double voxel_size);
