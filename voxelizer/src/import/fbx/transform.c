#include "import/fbx/fbx.h"

#include "scene/animation.h"

const char *const vxl_fbx_vector_names[VXL_FBX_VECTOR_COUNT] = {
    "Lcl Translation", "Lcl Rotation", "Lcl Scaling", "RotationOffset", "RotationPivot",
    "ScalingOffset",   "ScalingPivot", "PreRotation", "PostRotation"};

static const int axes_in_order[VXL_FBX_ORDER_COUNT][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                                          {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

vxl_fbx_quaternion vxl_fbx_multiply(vxl_fbx_quaternion outer, vxl_fbx_quaternion inner) {
    vxl_fbx_quaternion product;
    vxl_cross(outer.of, inner.of, product.of);
    for (int axis = 0; axis < 3; axis++)
        product.of[axis] += outer.of[3] * inner.of[axis] + inner.of[3] * outer.of[axis];
    product.of[3] = outer.of[3] * inner.of[3] - vxl_dot(outer.of, inner.of);
    return product;
}

vxl_fbx_quaternion vxl_fbx_from_euler(const double degrees[3], int order) {
    vxl_fbx_quaternion turn = {{0, 0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        const int axis = axes_in_order[order][i];
        if (degrees[axis] == 0)
            continue;
        vxl_fbx_quaternion step = {{0, 0, 0, cos(degrees[axis] * (VXL_PI / 360))}};
        step.of[axis] = sin(degrees[axis] * (VXL_PI / 360));
        turn = vxl_fbx_multiply(step, turn);
    }
    return turn;
}

void vxl_fbx_to_euler(vxl_fbx_quaternion turn, int order, double degrees[3]) {
    const vxl_affine m = vxl_rotation_of(turn.of);
    const int i = axes_in_order[order][0];
    const int j = axes_in_order[order][1];
    const int k = axes_in_order[order][2];
    const double sign = j == (i + 1) % 3 ? 1 : -1;
    const double cosine = hypot(m.rows[i][i], m.rows[j][i]);
    const bool is_locked = cosine < 1e-9; /* the first and the last axis coincide */
    degrees[i] =
        is_locked ? atan2(-sign * m.rows[j][k], m.rows[j][j]) : atan2(sign * m.rows[k][j], m.rows[k][k]);
    degrees[j] = atan2(-sign * m.rows[k][i], cosine);
    degrees[k] = is_locked ? 0 : atan2(sign * m.rows[j][i], m.rows[i][i]);
    for (int axis = 0; axis < 3; axis++)
        degrees[axis] *= 180 / VXL_PI;
}

/* A point is scaled about the scaling pivot and moved by the scaling offset. It is then turned about the
 * rotation pivot, by the inverse of the post-rotation, the rotation and the pre-rotation. Last it is moved by
 * the rotation offset and the translation. */
vxl_trs vxl_fbx_trs(const vxl_fbx_transform *transform) {
    const double(*of)[3] = transform->of;
    vxl_fbx_quaternion turn = vxl_fbx_from_euler(of[VXL_FBX_POST_ROTATION], VXL_FBX_XYZ);
    for (int axis = 0; axis < 3; axis++)
        turn.of[axis] = -turn.of[axis];
    turn = vxl_fbx_multiply(vxl_fbx_from_euler(of[VXL_FBX_ROTATION], transform->order), turn);
    turn = vxl_fbx_multiply(vxl_fbx_from_euler(of[VXL_FBX_PRE_ROTATION], VXL_FBX_XYZ), turn);

    vxl_trs parts = VXL_IDENTITY_TRS;
    memcpy(parts.of[VXL_PATH_ROTATION], turn.of, sizeof turn.of);
    const vxl_affine rotation = vxl_affine_of(&parts);
    double from_pivot[3];
    for (int axis = 0; axis < 3; axis++)
        from_pivot[axis] = of[VXL_FBX_SCALING_PIVOT][axis] * (1 - of[VXL_FBX_SCALING][axis]) +
                           of[VXL_FBX_SCALING_OFFSET][axis] - of[VXL_FBX_ROTATION_PIVOT][axis];
    for (int axis = 0; axis < 3; axis++) {
        parts.of[VXL_PATH_TRANSLATION][axis] =
            of[VXL_FBX_TRANSLATION][axis] + of[VXL_FBX_ROTATION_OFFSET][axis] +
            (of[VXL_FBX_ROTATION_PIVOT][axis] + vxl_dot(rotation.rows[axis], from_pivot));
        parts.of[VXL_PATH_SCALE][axis] = of[VXL_FBX_SCALING][axis];
    }
    return parts;
}
