#include "scene/skinning.h"

#include <string.h>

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

static void blend_dual_quaternions(const vxl_skeleton *skeleton, const influence_list *list,
                                   const double position[3], double blend[3]) {
    vxl_dual_joint sum = {0};
    for (const float *pair = list->first; pair < list->end; pair += 2) {
        if (holds(list, pair))
            vxl_add_dual_joint(&sum, &skeleton->dual_joints[(uint32_t)pair[0]], pair[1]);
    }
    vxl_apply_dual_joint(&sum, position, blend);
}

static void skin_vertex(const vxl_skeleton *skeleton, const influence_list *list, double dual_share,
                        double position[3]) {
    double moved[3] = {0};
    if (!blend_linearly(skeleton, list, position, moved)) {
        vxl_transform(skeleton->unheld, position, moved);
    } else if (dual_share > 0) {
        double dual[3];
        blend_dual_quaternions(skeleton, list, position, dual);
        for (int axis = 0; axis < 3; axis++)
            moved[axis] += dual_share * (dual[axis] - moved[axis]);
    }
    memcpy(position, moved, sizeof moved);
}

void vxl_skin(const vxl_scene *scene, const vxl_mesh *mesh, vxl_skeleton skeleton, double *positions) {
    const uint32_t last = mesh->joint_count - 1;
    const uint32_t flags = scene->joints.at[mesh->first_joint + last].flags;
    const bool has_shares = flags & VXL_HAS_DUAL_SHARES && mesh->influence_count > 0;
    for (uint32_t i = 0; flags & VXL_MOVES_SKIN && i < last; i++)
        skeleton.joints[i] = vxl_compose(&skeleton.joints[last], &skeleton.joints[i]);
    for (uint32_t i = 0; has_shares && i <= last; i++)
        skeleton.dual_joints[i] = vxl_dual_joint_of(&skeleton.joints[i]);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const float *first = vxl_vertex_of(scene, mesh, vertex) + mesh->offsets[VXL_SLOT_INFLUENCES];
        const influence_list list = {first, first + 2 * ((size_t)mesh->influence_count - has_shares),
                                     mesh->joint_count};
        skin_vertex(&skeleton, &list, has_shares ? list.end[1] : 0, positions + 3 * vertex);
    }
}
