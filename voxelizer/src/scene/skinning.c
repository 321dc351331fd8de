/* Linear blend skinning, and skinning that keeps a twisted limb's volume: Kavan et al., "Geometric Skinning
 * with Approximate Dual Quaternion Blending", 2008. What is not rigid in a joint's transform is blended
 * linearly, and applied first. */
#include "scene/skinning.h"
#include "scene/animation.h"

#include <string.h>

/* Finds the quaternion of the matrix, with its columns normalized and any mirroring taken out. The row of 4 q
 * qᵀ with the largest diagonal entry loses least to rounding. */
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
    const double length = sqrt(vxl_quaternion_dot(row, row));
    for (int i = 0; i < 4; i++)
        q[i] = row[i] / length;
}

static vxl_dual_joint dual_joint_of(const vxl_affine *transform) {
    vxl_dual_joint joint = {.weight = 1};
    find_rotation(transform, joint.real);
    const double half_move[3] = {transform->rows[0][3] / 2, transform->rows[1][3] / 2,
                                 transform->rows[2][3] / 2};
    vxl_cross(half_move, joint.real, joint.dual);
    for (int axis = 0; axis < 3; axis++)
        joint.dual[axis] += joint.real[3] * half_move[axis];
    joint.dual[3] = -vxl_dot(half_move, joint.real);

    const vxl_affine back =
        vxl_rotation_of((double[]){joint.real[0], joint.real[1], joint.real[2], -joint.real[3]});
    const vxl_affine stretch = vxl_compose(&back, transform);
    for (int row = 0; row < 3; row++)
        memcpy(joint.stretch[row], stretch.rows[row], sizeof joint.stretch[row]);
    return joint;
}

static void add_dual_joint(vxl_dual_joint *sum, const vxl_dual_joint *joint, double weight) {
    const double short_way = vxl_quaternion_dot(sum->real, joint->real) < 0 ? -weight : weight;
    for (int i = 0; i < 4; i++) {
        sum->real[i] += short_way * joint->real[i];
        sum->dual[i] += short_way * joint->dual[i];
    }
    for (int i = 0; i < 9; i++)
        sum->stretch[i / 3][i % 3] += weight * joint->stretch[i / 3][i % 3];
    sum->weight += weight;
}

static void apply_dual_joint(const vxl_dual_joint *sum, const double point[3], double out[3]) {
    const double length_squared = vxl_quaternion_dot(sum->real, sum->real);
    vxl_affine rigid = vxl_rotation_of(sum->real);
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

/* Pairs of a joint's number and its weight. */
typedef struct influence_list {
    const float *first, *end;
    uint32_t joint_count;
} influence_list;

static bool holds(const influence_list *list, const float pair[2]) {
    return pair[1] > 0 && pair[0] >= 0 && pair[0] < (double)list->joint_count;
}

/* Returns whether any joint holds the vertex. */
static bool blend_linearly(const vxl_skeleton *skeleton, const influence_list *list, const double position[3],
                           double blend[3]) {
    double sum[3] = {0};
    double total = 0;
    for (const float *pair = list->first; pair < list->end; pair += 2) {
        if (!holds(list, pair))
            continue;
        double moved[3];
        vxl_transform(&skeleton->joints[(uint32_t)pair[0]], position, moved);
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += pair[1] * moved[axis];
        total += pair[1];
    }
    for (int axis = 0; total != 0 && axis < 3; axis++)
        blend[axis] = sum[axis] / total;
    return total != 0;
}

static vxl_dual_joint blend_dual_quaternions(const vxl_skeleton *skeleton, const influence_list *list) {
    vxl_dual_joint sum = {0};
    for (const float *pair = list->first; pair < list->end; pair += 2) {
        if (holds(list, pair))
            add_dual_joint(&sum, &skeleton->dual_joints[(uint32_t)pair[0]], pair[1]);
    }
    return sum;
}

static void skin_position(const vxl_skeleton *skeleton, const influence_list *list, double dual_share,
                          double position[3]) {
    double moved[3] = {0};
    if (!blend_linearly(skeleton, list, position, moved)) {
        vxl_transform(skeleton->unheld, position, moved);
    } else if (dual_share > 0) {
        const vxl_dual_joint sum = blend_dual_quaternions(skeleton, list);
        double dual[3];
        apply_dual_joint(&sum, position, dual);
        for (int axis = 0; axis < 3; axis++)
            moved[axis] += dual_share * (dual[axis] - moved[axis]);
    }
    memcpy(position, moved, sizeof moved);
}

/* The matrix that skin_position() applies to a vertex, but for its translation and a positive factor. */
static vxl_affine blend_matrices(const vxl_skeleton *skeleton, const influence_list *list,
                                 double dual_share) {
    vxl_affine blend = {0};
    bool is_held = false;
    for (const float *pair = list->first; pair < list->end; pair += 2) {
        if (!holds(list, pair))
            continue;
        const vxl_affine *joint = &skeleton->joints[(uint32_t)pair[0]];
        for (int row = 0; row < 3; row++) {
            for (int column = 0; column < 3; column++)
                blend.rows[row][column] += pair[1] * joint->rows[row][column];
        }
        is_held = true;
    }
    if (!is_held || !(dual_share > 0))
        return is_held ? blend : *skeleton->unheld;
    const vxl_dual_joint sum = blend_dual_quaternions(skeleton, list);
    const vxl_affine rotation = vxl_rotation_of(sum.real);
    for (int i = 0; i < 9; i++) {
        const double stretch[3] = {sum.stretch[0][i % 3], sum.stretch[1][i % 3], sum.stretch[2][i % 3]};
        double *entry = &blend.rows[i / 3][i % 3];
        *entry += dual_share * (vxl_dot(rotation.rows[i / 3], stretch) - *entry);
    }
    return blend;
}

/* The matrix of cofactors turns a normal as it does the cross product of a face's edges. */
static void skin_normal(const vxl_skeleton *skeleton, const influence_list *list, double dual_share,
                        double normal[3]) {
    const vxl_affine blend = blend_matrices(skeleton, list, dual_share);
    const vxl_affine cofactors = vxl_cofactors(&blend);
    const double before[3] = {normal[0], normal[1], normal[2]};
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = vxl_dot(cofactors.rows[axis], before);
}

void vxl_skin(const vxl_scene *scene, const vxl_mesh *mesh, vxl_skeleton skeleton, double *positions,
              double *normals) {
    assert(mesh->joint_count > 0);
    const uint32_t last = mesh->joint_count - 1;
    const uint32_t flags = scene->joints.at[mesh->first_joint + last].flags;
    const bool has_shares = flags & VXL_HAS_DUAL_SHARES && mesh->influence_count > 0;
    for (uint32_t i = 0; flags & VXL_MOVES_SKIN && i < last; i++)
        skeleton.joints[i] = vxl_compose(&skeleton.joints[last], &skeleton.joints[i]);
    for (uint32_t i = 0; has_shares && i <= last; i++)
        skeleton.dual_joints[i] = dual_joint_of(&skeleton.joints[i]);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const float *first = vxl_vertex_of(scene, mesh, vertex) + mesh->offsets[VXL_SLOT_INFLUENCES];
        const influence_list list = {first, first + 2 * ((size_t)mesh->influence_count - has_shares),
                                     mesh->joint_count};
        const double dual_share = has_shares ? list.end[1] : 0;
        skin_position(&skeleton, &list, dual_share, positions + 3 * vertex);
        if (normals)
            skin_normal(&skeleton, &list, dual_share, normals + 3 * vertex);
    }
}
