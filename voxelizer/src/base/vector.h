/* Three-dimensional arithmetic in doubles. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>

#define VXL_PI 3.14159265358979323846

typedef struct vxl_affine {
    double rows[3][4];
} vxl_affine;

#define VXL_IDENTITY ((vxl_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* Unlike fmin and fmax these compile to one instruction. */
static inline double vxl_min(double a, double b) {
    return a < b ? a : b;
}

static inline double vxl_max(double a, double b) {
    return a > b ? a : b;
}

static inline double vxl_clamp(double value, double low, double high) {
    return vxl_min(vxl_max(value, low), high); /* NaN gives `low` */
}

/* The gap between neighbouring floats of this magnitude, which must not be 0. */
static inline double vxl_float_step(double size) {
    return ldexp(FLT_EPSILON, ilogb(size));
}

static inline double vxl_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void vxl_subtract(const double a[3], const double b[3], double out[3]) {
    for (int axis = 0; axis < 3; axis++)
        out[axis] = a[axis] - b[axis];
}

static inline double vxl_squared_distance(const double a[3], const double b[3]) {
    double apart[3];
    vxl_subtract(a, b, apart);
    return vxl_dot(apart, apart);
}

/* The squared distance from `point` to an edge. `share` gets where the nearest point is, from 0 at `a` to 1
 * at `b`. */
static inline double vxl_distance_to_edge(const double a[3], const double b[3], const double point[3],
                                          double *share) {
    double along[3];
    double apart[3];
    vxl_subtract(b, a, along);
    vxl_subtract(point, a, apart);
    *share = vxl_clamp(vxl_dot(along, apart) / vxl_dot(along, along), 0, 1);
    for (int axis = 0; axis < 3; axis++)
        apart[axis] -= *share * along[axis];
    return vxl_dot(apart, apart);
}

static inline void vxl_cross(const double a[3], const double b[3], double out[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

/* The normal whose length is the triangle's area. Its components are the signed areas of its projections. */
static inline void vxl_area_normal(const double a[3], const double b[3], const double c[3], double out[3]) {
    double ab[3];
    double ac[3];
    vxl_subtract(b, a, ab);
    vxl_subtract(c, a, ac);
    vxl_cross(ab, ac, out);
    for (int axis = 0; axis < 3; axis++)
        out[axis] *= 0.5;
}

static inline double vxl_sum_abs(const double a[3]) {
    return fabs(a[0]) + fabs(a[1]) + fabs(a[2]);
}

static inline double vxl_max_abs(const double a[3]) {
    return vxl_max(fabs(a[0]), vxl_max(fabs(a[1]), fabs(a[2])));
}

static inline void vxl_transform(const vxl_affine *m, const double point[3], double out[3]) {
    for (int row = 0; row < 3; row++)
        out[row] = vxl_dot(m->rows[row], point) + m->rows[row][3];
}

/* Applies `inner`, then `outer`. */
static inline vxl_affine vxl_compose(const vxl_affine *outer, const vxl_affine *inner) {
    vxl_affine result;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            const double down[3] = {inner->rows[0][column], inner->rows[1][column], inner->rows[2][column]};
            result.rows[row][column] = vxl_dot(outer->rows[row], down);
        }
        result.rows[row][3] += outer->rows[row][3];
    }
    return result;
}

static inline double vxl_determinant(const vxl_affine *m) {
    double normal[3];
    vxl_cross(m->rows[0], m->rows[1], normal);
    return vxl_dot(normal, m->rows[2]);
}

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

/* Whether it is far from flattening anything, even by rounding. */
static inline bool vxl_keeps_volume(const vxl_affine *m) {
    const double scale =
        vxl_max(vxl_max_abs(m->rows[0]), vxl_max(vxl_max_abs(m->rows[1]), vxl_max_abs(m->rows[2])));
    return scale > 1e-50 && fabs(vxl_determinant(m)) > 1e-9 * scale * scale * scale;
}
