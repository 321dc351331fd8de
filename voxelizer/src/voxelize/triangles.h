/* Triangles as back ends take them: in fixed point, with the boundary rules already applied, so that a back
 * end fills exactly the cells whose interior a triangle enters. */
#pragma once

#include "voxelize/shading.h"
#include "voxelize/snap.h"

/* Parallel arrays, by triangle. All but the shapes may be NULL. */
typedef struct vxl_triangle_arrays {
    vxl_triangle_shape *shapes;
    vxl_triangle_shading *shadings;
    vxl_alpha_test *alpha_tests;
    uint32_t *ids;
    vxl_triangle_plane *planes;
    vxl_channel_shading *channels; /* each triangle has one for each of the placement's `sampled` channels */
} vxl_triangle_arrays;

/* The same arrays, from that triangle on. */
static inline vxl_triangle_arrays vxl_triangles_from(const vxl_placement *placement, vxl_triangle_arrays all,
                                                     size_t first) {
    return (vxl_triangle_arrays){all.shapes + first,
                                 all.shadings ? all.shadings + first : NULL,
                                 all.alpha_tests ? all.alpha_tests + first : NULL,
                                 all.ids ? all.ids + first : NULL,
                                 all.planes ? all.planes + first : NULL,
                                 all.channels ? all.channels + first * vxl_count_bits(placement->sampled)
                                              : NULL};
}

/* Allocates the arrays that the placement needs. Free them whatever it returns. A failure sets no message. */
bool vxl_allocate_triangles(const vxl_placement *placement, size_t capacity, vxl_triangle_arrays *arrays);
void vxl_free_triangles(const vxl_triangle_arrays *arrays);

/* Clipping turns one triangle of the scene into at most this many. */
enum { VXL_MAX_SUBTRIANGLES = VXL_POLYGON_CORNERS - 2 };

/* Clips a triangle to the guard band, which lies far outside the largest grid. */
void vxl_guarded_polygon(const vxl_cell_triangle *triangle, vxl_polygon *polygon);

/* Takes at most `capacity` faces from the cursor while there is room, and returns how many triangles it made.
 * A face needs room for VXL_MAX_SUBTRIANGLES. Those that their alpha cuts away whole are left out. */
size_t vxl_prepare_triangles(vxl_triangle_cursor *cursor, vxl_snap_fn snap, size_t capacity,
                             vxl_triangle_arrays out);

/* The triangle of the polygon's fan that ends at corner `last`, from 2 on, with its longest edge first. */
vxl_subtriangle vxl_subtriangle_of(const vxl_scene *scene, const vxl_cell_triangle *triangle,
                                   const vxl_polygon *polygon, int last);
