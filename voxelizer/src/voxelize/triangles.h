/* Triangles as back ends take them: in fixed point, with the boundary rules already applied, so that a back
 * end fills exactly the cells whose interior a triangle enters. */
#pragma once

#include "voxelize/polygon.h"
#include "voxelize/snap.h"

/* With a shading or an alpha test, the edge from a to b is the longest. No side of its bounds exceeds 2^25.
 * Both layouts are also GLSL's. */
typedef struct vxl_triangle_shape {
    int32_t a[3];
    float area; /* before rounding */
    int32_t b[3];
    float sharpness_u; /* of its texture: 1 over the width of a tap, in texels */
    int32_t c[3];
    float sharpness_v;
} vxl_triangle_shape;

typedef struct vxl_triangle_shading {
    uint16_t of_a_and_b[3][2]; /* linear colour, by channel */
    uint16_t of_c[4];
    uint32_t
        first_texel;  /* of the mipmap level that suits a cell, or with an alpha test one of its samples */
    uint16_t size[2]; /* of that level */
    uint8_t sampling; /* see rules.h */
    uint8_t transparencies[3]; /* of the corners, in 255ths */
    float uvs[3][2];
    float tap_step[2];
} vxl_triangle_shading;

/* Where a triangle has surface: at the samples where its alphas times its textures' reach 1. */
typedef struct vxl_alpha_test {
    float alphas[3]; /* of the corners, over the cutoff */
    uint32_t rule;   /* see rules.h */
    struct vxl_alpha_test_layer {
        float uvs[3][2];
        uint32_t first_texel;
        uint16_t size[2]; /* 0 if there is no such texture */
    } layers[2];
} vxl_alpha_test;

/* Arrays side by side. All but the shapes may be NULL. */
typedef struct vxl_triangle_arrays {
    vxl_triangle_shape *shapes;
    vxl_triangle_shading *shadings;
    vxl_alpha_test *alpha_tests;
    uint32_t *ids;
} vxl_triangle_arrays;

/* One triangle of the scene gives at most this many. */
enum { VXL_MAX_SUBTRIANGLES = VXL_POLYGON_CORNERS - 2 };

/* What is left of a triangle once its parts far outside the largest grid are cut off. */
void vxl_guarded_polygon(const vxl_cell_triangle *triangle, vxl_polygon *polygon);

/* Takes at most `capacity` faces from the cursor while there is room, and returns how many triangles it made.
 * A face needs room for VXL_MAX_SUBTRIANGLES. Those that their alpha cuts away whole are left out. */
size_t vxl_prepare_triangles(vxl_triangle_cursor *cursor, vxl_snap_fn snap, size_t capacity,
                             vxl_triangle_arrays out);

/* The part of a triangle between these corners. */
typedef struct vxl_subtriangle {
    const vxl_scene *scene;
    const vxl_cell_triangle *triangle;
    const vxl_polygon_corner *corners[3];
} vxl_subtriangle;

/* The triangle of the polygon's fan that ends at corner `last`, from 2 on, with its longest edge first. */
vxl_subtriangle vxl_subtriangle_of(const vxl_scene *scene, const vxl_cell_triangle *triangle,
                                   const vxl_polygon *polygon, int last);

/* shading.c */
/* The float at this offset in each corner's vertex. */
void vxl_read_corners(const vxl_scene *scene, const vxl_cell_triangle *triangle, uint32_t offset,
                      double values[3]);
/* The surface's own linear red, green, blue or alpha, times the vertices'. */
void vxl_read_corner_colours(const vxl_scene *scene, const vxl_cell_triangle *triangle, uint32_t channel,
                             double values[3]);
bool vxl_is_cut_away(const vxl_scene *scene, const vxl_cell_triangle *triangle);
void vxl_set_up_shading(const vxl_subtriangle *sub, vxl_triangle_shape *shape, vxl_triangle_shading *shading);
void vxl_set_up_alpha_test(const vxl_subtriangle *sub, vxl_alpha_test *alpha_test);
