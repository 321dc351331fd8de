/* A take's layers, blended in their order over the saved values, at one time. */
#include "import/fbx/take.h"
#include "scene/animation.h"

static void blend_rotation(const vxl_fbx_take_layer *layer, double weight, int order, const double own[3],
                           double degrees[3]) {
    const vxl_fbx_quaternion below = vxl_fbx_from_euler(degrees, order);
    const vxl_fbx_quaternion from = layer->is_additive ? (vxl_fbx_quaternion){{0, 0, 0, 1}} : below;
    const vxl_fbx_quaternion to = vxl_fbx_from_euler(own, order);
    vxl_fbx_quaternion turn;
    vxl_blend_rotations(from.of, to.of, weight, turn.of);
    vxl_fbx_to_euler(layer->is_additive ? vxl_fbx_multiply(below, turn) : turn, order, degrees);
}

static double signed_power(double value, double exponent) {
    return copysign(pow(fabs(value), exponent), exponent == 0 ? 1 : value);
}

static void apply_track(vxl_fbx_animator *take, const vxl_fbx_track *track, double time,
                        vxl_fbx_transform *transform) {
    const vxl_fbx_take_layer *layer = &take->layers.at[track->layer];
    const double weight = vxl_clamp(vxl_fbx_curve_value(take, &layer->percent, time) / 100, 0, 1);
    const double kept = layer->is_additive ? 1 : 1 - weight;
    double *values = transform->of[track->vector];
    double own[3];
    for (int axis = 0; axis < 3; axis++)
        own[axis] = vxl_fbx_curve_value(take, &track->curves[axis], time);
    if (kept == 0) {
        memcpy(values, own, sizeof own);
    } else if (track->vector == VXL_FBX_ROTATION && layer->composes_rotations) {
        /* Maya blends an overriding layer's angles as if their order were xyz, whatever the node's is. */
        const bool is_xyz = take->fbx->is_from_maya && !layer->is_additive;
        blend_rotation(layer, weight, is_xyz ? VXL_FBX_XYZ : transform->order, own, values);
    } else {
        const bool multiplies = track->vector == VXL_FBX_SCALING && layer->multiplies_scales;
        for (int axis = 0; axis < 3; axis++)
            values[axis] = multiplies ? signed_power(values[axis], kept) * signed_power(own[axis], weight)
                                      : kept * values[axis] + weight * own[axis];
    }
}

static void apply_tracks(vxl_fbx_animator *take, uint32_t target, double time, bool only_scale,
                         vxl_fbx_transform *transform) {
    for (uint32_t i = take->targets[target].first_track; i != VXL_ABSENT; i = take->tracks.at[i].next) {
        take->work++;
        if (!only_scale || take->tracks.at[i].vector == VXL_FBX_SCALING)
            apply_track(take, &take->tracks.at[i], time, transform);
    }
}

static void scale_at(vxl_fbx_animator *take, uint32_t number, double time, double scale[3]);

static void inherit_scale(vxl_fbx_animator *take, const vxl_fbx_node *node, double time, double scale[3]) {
    double inherited[3] = {1, 1, 1};
    if (node->scale_node != VXL_ABSENT)
        scale_at(take, node->scale_node, time, inherited);
    vxl_fbx_inherit_scale(node, inherited, scale);
}

static void work_out_scale(vxl_fbx_animator *take, uint32_t number, double time, double scale[3]) {
    const vxl_fbx_node *node = &take->fbx->nodes.at[number];
    vxl_fbx_transform transform = node->saved;
    apply_tracks(take, number, time, true, &transform);
    memcpy(scale, transform.of[VXL_FBX_SCALING], sizeof(double[3]));
    inherit_scale(take, node, time, scale);
    take->work++;
}

/* Gives a node's scale at that time, with what it inherits. */
static void scale_at(vxl_fbx_animator *take, uint32_t number, double time, double scale[3]) {
    if (take->targets[number].scale_varies)
        work_out_scale(take, number, time, scale);
    else
        memcpy(scale, take->targets[number].scale, sizeof(double[3]));
}

void vxl_fbx_settle_scales(vxl_fbx_animator *take) {
    for (uint32_t number = 0; number < take->fbx->nodes.count; number++) {
        const uint32_t from = take->fbx->nodes.at[number].scale_node;
        vxl_fbx_target *target = &take->targets[number];
        target->is_rescaled = from != VXL_ABSENT && take->targets[from].is_rescaled;
        target->scale_varies = from != VXL_ABSENT && take->targets[from].scale_varies;
        for (uint32_t i = target->first_track; i != VXL_ABSENT; i = take->tracks.at[i].next) {
            const vxl_fbx_track *track = &take->tracks.at[i];
            if (track->vector != VXL_FBX_SCALING)
                continue;
            target->is_rescaled = true;
            target->scale_varies |= track->curves[0].key_count || track->curves[1].key_count ||
                                    track->curves[2].key_count ||
                                    take->layers.at[track->layer].percent.key_count;
        }
        if (!target->scale_varies)
            work_out_scale(take, number, take->start, target->scale);
    }
}

vxl_fbx_sample vxl_fbx_evaluate(vxl_fbx_animator *take, uint32_t target, double time) {
    const vxl_fbx *fbx = take->fbx;
    vxl_fbx_sample sample = {time, {{0}, {0, 0, 0, 1}, {1, 1, 1}, {1, 1, 1}}};
    if (target >= fbx->nodes.count) {
        vxl_fbx_transform percent = {{{fbx->saved_percents.at[target - fbx->nodes.count]}}};
        apply_tracks(take, target, time, false, &percent);
        sample.of[0][0] = percent.of[0][0];
        return sample;
    }
    const vxl_fbx_node *node = &fbx->nodes.at[target];
    vxl_fbx_transform transform = node->saved;
    apply_tracks(take, target, time, false, &transform);
    const vxl_trs parts = vxl_fbx_trs(&transform);
    memcpy(sample.of, parts.of, sizeof parts.of);
    inherit_scale(take, node, time, sample.of[VXL_PATH_SCALE]);
    if (node->undoes_parent_scale)
        scale_at(take, fbx->import->scene->nodes.at[target].parent, time, sample.of[VXL_FBX_UNDONE_SCALE]);
    take->work++;
    return sample;
}
