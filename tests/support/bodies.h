/* Closed meshes to fill, and plain answers about what is inside them. Grids are unit grids. */
#pragma once

#include "support.h"

typedef struct body {
    triangle *at;
    size_t count;
} body;

void add_triangle(body *to, triangle added);
/* Adds two triangles that share the first and third corners. Corners go anticlockwise, seen from the front.
 */
void add_quad(body *to, const float corners[4][3]);
void add_box(body *to, const float low[3], const float high[3]);
void add_cube(body *to, float low, float high);
/* A closed, bumpy ball of 4 * rings * (rings - 1) triangles, whose coordinates are multiples of `step`. */
void add_blob(body *to, const double centre[3], double radius, int rings, double step);
/* Adds three random blobs, which overlap and may reach out of a cube with this side. */
void add_blobs(body *own, double side, int rings, double step);
/* Reverses the winding of the triangles from `first` up to but not including `end`. */
void turn_triangles(body *own, size_t first, size_t end);
void drop_triangles(body *own, size_t first, size_t count);
void shuffle_triangles(body *own);
/* Adds a reversed copy of each triangle: right after it if `alternate` is set, and otherwise at the end. */
void add_backs(body *own, bool alternate);

typedef enum flaw { NO_FLAW, DOUBLE_SIDED, SIDE_TURNED, SIDE_MISSING, SIDE_SPLIT, FLAWS } flaw;

/* Gives the last box that was added this flaw. */
void add_flaw(body *own, flaw kind);

/* Returns the winding number just beside the cell's centre, by summing every triangle's solid angle. */
double reference_winding(const body *own, uint32_t x, uint32_t y, uint32_t z);

vxl_octree *shaped_octree(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid, uint32_t flags,
                          vxl_solid solid);
vxl_octree *shaped_body(const body *own, const vxl_grid *grid, uint32_t flags, vxl_solid solid);

/* For each cell, with x the fastest: whether a path through the faces of empty cells leads to it from beyond
 * the grid. Free the result. */
bool *reached_from_outside(const vxl_octree *octree);

/* Counts the cells of a cubic grid whose centres are inside the body. Also sets `open_edges` from the
 * warning, and empties the body. */
uint64_t volume_of(body *own, uint32_t side);
extern unsigned long open_edges;

#define assert_volume(own, side, volume, edges)                                                              \
    do {                                                                                                     \
        assert_int_equal(volume_of(own, side), volume);                                                      \
        assert_int_equal(open_edges, edges);                                                                 \
    } while (0)

/* Loops over the x, y and z of every cell in a grid of this size. */
#define FOR_EACH_CELL(size)                                                                                  \
    for (uint32_t z = 0; z < (size)[2]; z++)                                                                 \
        for (uint32_t y = 0; y < (size)[1]; y++)                                                             \
            for (uint32_t x = 0; x < (size)[0]; x++)
