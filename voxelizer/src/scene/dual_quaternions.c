#include "scene/dual_quaternions.h"

#include "scene/animation.h"

#include <string.h>

/* Of the matrix whose columns have been made unit vectors, and negated if it mirrors. The row of 4 q qᵀ with
 * the largest diagonal entry loses least to rounding. */
static void find_rotation(const vxl_affine *transform, double q[4]) {
    const double sign = vxl_determinant(transform) < 0 ? -1 : 1;
    double m[3][3];
    for (int column = 0; column < 3; column++) {
        const double length =
            hypot(hypot(transform->rows[0][column], transform->rows[1][column]), transform->rows[2][column]);
        for (int row = 0; row < 3; row++)
            m[row][column] = length > 0 ? sign * transform->rows[row][column] / length : 0;
    }
    double products[4][4] = {[3][3] = 1 + m[0][0] + m[1][1] + m[2][2]};
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        products[i][i] = 1 + m[i][i] - m[j][j] - m[k][k];
        products[i][j] = products[j][i] = m[i][j] + m[j][i];
        products[i][3] = products[3][i] = m[k][j] - m[j][k];
    }
    int largest = 0;
    for (int i = 1; i < 4; i++)
        largest = products[i][i] > products[largest][largest] ? i : largest;
    const double *row = products[largest];
    const double length = sqrt(vxl_dot(row, row) + row[3] * row[3]);
    for (int i = 0; i < 4; i++)
        q[i] = row[i] / length;
}

static vxl_affine rotation_of(const double q[4]) {
    vxl_parts parts = VXL_UNMOVED;
    memcpy(parts.of[VXL_PATH_ROTATION], q, sizeof(double[4]));
    return vxl_affine_of(&parts);
}

vxl_dual_joint vxl_dual_joint_of(const vxl_affine *transform) {
    vxl_dual_joint joint = {.weight = 1};
    find_rotation(transform, joint.real);
    const double half_move[3] = {transform->rows[0][3] / 2, transform->rows[1][3] / 2,
                                 transform->rows[2][3] / 2};
    vxl_cross(half_move, joint.real, joint.dual);
    for (int axis = 0; axis < 3; axis++)
        joint.dual[axis] += joint.real[3] * half_move[axis];
    joint.dual[3] = -vxl_dot(half_move, joint.real);

    const vxl_affine back =
        rotation_of((double[]){joint.real[0], joint.real[1], joint.real[2], -joint.real[3]});
    const vxl_affine stretch = vxl_compose(&back, transform);
    for (int row = 0; row < 3; row++)
        memcpy(joint.stretch[row], stretch.rows[row], sizeof joint.stretch[row]);
    return joint;
}

void vxl_add_dual_joint(vxl_dual_joint *sum, const vxl_dual_joint *joint, double weight) {
    const double short_way =
        vxl_dot(sum->real, joint->real) + sum->real[3] * joint->real[3] < 0 ? -weight : weight;
    for (int i = 0; i < 4; i++) {
        sum->real[i] += short_way * joint->real[i];
        sum->dual[i] += short_way * joint->dual[i];
    }
    for (int i = 0; i < 9; i++)
        sum->stretch[i / 3][i % 3] += weight * joint->stretch[i / 3][i % 3];
    sum->weight += weight;
}

void vxl_apply_dual_joint(const vxl_dual_joint *sum, const double point[3], double out[3]) {
    const double length_squared = vxl_dot(sum->real, sum->real) + sum->real[3] * sum->real[3];
    vxl_affine rigid = rotation_of(sum->real);
    double across[3];
    double stretched[3];
    vxl_cross(sum->real, sum->dual, across);
    for (int axis = 0; axis < 3; axis++) {
        rigid.rows[axis][3] =
            2 * (sum->real[3] * sum->dual[axis] - sum->dual[3] * sum->real[axis] + across[axis]) /
            length_squared;
        stretched[axis] = vxl_dot(sum->stretch[axis], point) / sum->weight;
    }
    vxl_transform(&rigid, stretched, out);
}
