/* Shades one point of a triangle on the host, as a solid's interior needs it. */
#pragma once

#include "voxelize/footprint.h"
#include "voxelize/triangle_cursor.h"

typedef struct vxl_surface_point {
    const vxl_scene *scene;
    const vxl_shape_options *shape;
    vxl_cell_triangle triangle;
    double weights[3]; /* barycentric */
} vxl_surface_point;

/* The squared distance to a triangle. `weights` gets the barycentric coordinates of the nearest point. */
double vxl_distance_to_face(const double *const corners[3], const double point[3], double weights[3]);
/* The point nearest to `near` on one of the scene's own triangles, which are neither welded nor flipped. */
vxl_surface_point vxl_point_on_face(const vxl_placement *placement, const vxl_shape_options *shape,
                                    uint32_t instance, uint32_t face, const double near[3]);

/* The point's colour, with its emission unless the shape has that as a channel. It is never 0. */
uint32_t vxl_colour_at(const vxl_surface_point *point);
/* Writes the point's metallic, roughness and emission, as far as the shape has those channels. */
void vxl_material_at(const vxl_surface_point *point, uint32_t values[VXL_CHANNEL_COUNT]);

/* Whether those two sample the mesh's map for that slot. */
bool vxl_point_samples(const vxl_surface_point *point, vxl_slot slot);
/* The mipmap level at which they first sample it, anywhere on the triangle. They try coarser levels of the
 * colour's map if the texel there is transparent. This also writes the triangle's UVs. */
vxl_filter vxl_point_filter(const vxl_surface_point *point, vxl_slot slot, float uvs[3][2]);
