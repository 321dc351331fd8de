/* Slow, plain answers that share no code or method with the library. Grids are unit grids. */
#pragma once

#include "support.h"

typedef struct cell_set {
    uint64_t *codes; /* Morton codes, ascending */
    size_t count, capacity;
} cell_set;

/* The cells whose interior, grown by `margin` 2^-20ths of a cell, a triangle enters: the separating-axis test
 * on all 13 axes in 128-bit integers. Coordinates are rounded to 2^-20. A face in a boundary enters nothing.
 */
cell_set reference_cells(const triangle *triangles, size_t count, const vxl_grid *grid, int margin);
bool set_has(const cell_set *set, uint64_t code);

/* The area of the triangle within a cell, and the barycentric weights of that part's centroid. */
double reference_piece(const triangle *t, const uint32_t cell[3], double weights[3]);

double linear_of(double srgb_byte);
double srgb_byte_of(double linear);
