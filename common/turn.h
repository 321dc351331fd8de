/* How a grid turns its model, for the library and the viewer. */
#pragma once

#include <math.h>
#include <voxelizer/grid.h>

/* The fields of that name in a vxl_grid or its options. */
typedef struct vxl_turn {
    uint32_t up, mirror;
    double rotate[3];
} vxl_turn;

#define VXL_TURN_OF(grid)                                                                                    \
    ((vxl_turn){(grid)->up, (grid)->mirror, {(grid)->rotate[0], (grid)->rotate[1], (grid)->rotate[2]}})

static inline bool vxl_is_valid_turn(vxl_turn turn) {
    return turn.mirror < 2 * VXL_MIRROR_Z && isfinite(turn.rotate[0]) && isfinite(turn.rotate[1]) &&
           isfinite(turn.rotate[2]);
}

/* Whether it does more than name the up axis. */
static inline bool vxl_moves_model(vxl_turn turn) {
    return turn.mirror != 0 || turn.rotate[0] != 0 || turn.rotate[1] != 0 || turn.rotate[2] != 0;
}

/* Rotates a vector about an axis. Whole quarter turns only swap and negate, so they are exact. */
static inline void vxl_rotate_about(int axis, double degrees, double vector[3]) {
    int quarters = 0;
    const double rest = remquo(degrees, 90, &quarters) * (3.14159265358979323846 / 180);
    double *u = &vector[(axis + 1) % 3];
    double *v = &vector[(axis + 2) % 3];
    if (rest != 0) {
        const double before = *u;
        *u = before * cos(rest) - *v * sin(rest);
        *v = before * sin(rest) + *v * cos(rest);
    }
    for (int i = 0; i < (quarters % 4 + 4) % 4; i++) {
        const double before = *u;
        *u = 0 - *v;
        *v = before;
    }
}

/* Takes a point or a direction from the model's space to the grid's. */
static inline void vxl_turn_vector(vxl_turn turn, double vector[3]) {
    vxl_rotate_about(0, turn.up == VXL_UP_Z ? -90 : 0, vector);
    for (int axis = 0; axis < 3; axis++)
        vector[axis] = turn.mirror >> axis & 1 ? 0 - vector[axis] : vector[axis];
    for (int axis = 0; axis < 3; axis++)
        vxl_rotate_about(axis, turn.rotate[axis], vector);
}
