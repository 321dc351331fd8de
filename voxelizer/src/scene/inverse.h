/* Inverting an affine transform. */
#pragma once

#include "base/vector.h"

/* The matrix of cofactors of the linear part: its inverse transpose, times its determinant. */
static inline vxl_affine vxl_cofactors(const vxl_affine *affine) {
    vxl_affine cofactors = {0};
    for (int row = 0; row < 3; row++)
        vxl_cross(affine->rows[(row + 1) % 3], affine->rows[(row + 2) % 3], cofactors.rows[row]);
    return cofactors;
}

static inline vxl_affine vxl_inverse(const vxl_affine *affine) {
    const vxl_affine cofactors = vxl_cofactors(affine);
    const double determinant = vxl_determinant(affine);
    vxl_affine inverse = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            inverse.rows[row][column] = cofactors.rows[column][row] / determinant;
            inverse.rows[row][3] -= inverse.rows[row][column] * affine->rows[column][3];
        }
    }
    return inverse;
}
