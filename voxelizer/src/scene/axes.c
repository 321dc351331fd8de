#include "scene/axes.h"

#include <stdlib.h>
#include <string.h>
#include <voxelizer/grid.h>

vxl_conversion vxl_turn_upright(int up, int front) {
    if (up == 2 && front == 3)
        return (vxl_conversion){0};
    const int right = 6 - abs(up) - abs(front);
    vxl_conversion turn = {.axes = {(int8_t)right, (int8_t)up, (int8_t)front}};
    if (!vxl_is_conversion(&turn))
        turn.axes[0] = (int8_t)-right;
    return turn;
}

vxl_affine vxl_conversion_affine(const vxl_conversion *conversion) {
    const double scale = conversion->scale != 0 ? conversion->scale : 1;
    vxl_affine affine = {0};
    for (int row = 0; row < 3; row++) {
        const int axis = conversion->axes[row] != 0 ? (int)conversion->axes[row] : row + 1;
        affine.rows[row][abs(axis) - 1] = axis < 0 ? -scale : scale;
    }
    return affine;
}

/* Returns 1 if the axes make a rotation, -1 if they also mirror, and 0 unless all three differ. */
static double handedness(vxl_conversion turn) {
    turn.scale = 0;
    if (abs(turn.axes[0]) > 3 || abs(turn.axes[1]) > 3 || abs(turn.axes[2]) > 3)
        return 0;
    const vxl_affine affine = vxl_conversion_affine(&turn);
    return vxl_determinant(&affine);
}

bool vxl_can_undo(const vxl_conversion *conversion) {
    return handedness(*conversion) != 0 &&
           (conversion->scale == 0 || (conversion->scale > 0 && isnormal(conversion->scale)));
}

bool vxl_is_conversion(const vxl_conversion *conversion) {
    return vxl_can_undo(conversion) && handedness(*conversion) > 0;
}

vxl_status vxl_scene_undo_conversion(vxl_context *context, vxl_scene *scene, bool axes, bool units) {
    vxl_conversion *done = &scene->conversion;
    vxl_conversion back = {0};
    for (int row = 0; axes && row < 3; row++) {
        if (done->axes[row] != 0)
            back.axes[abs(done->axes[row]) - 1] = (int8_t)(done->axes[row] < 0 ? -row - 1 : row + 1);
        done->axes[row] = 0;
    }
    if (units && done->scale != 0) {
        back.scale = 1 / done->scale;
        scene->origin.step *= back.scale;
        done->scale = 0;
    }
    if (back.axes[0] == 0 && back.scale == 0)
        return VXL_OK;
    const vxl_affine affine = vxl_conversion_affine(&back);
    return vxl_scene_transform(context, scene, &affine);
}

void vxl_upright_bounds(const vxl_bounds *own, uint32_t up, double bounds[2][3]) {
    memcpy(bounds[0], own->low, sizeof bounds[0]);
    memcpy(bounds[1], own->high, sizeof bounds[1]);
    if (up == VXL_UP_Z) {
        bounds[0][1] = own->low[2];
        bounds[1][1] = own->high[2];
        bounds[0][2] = -own->high[1];
        bounds[1][2] = -own->low[1];
    }
}
