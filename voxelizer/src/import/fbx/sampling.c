/* Sampling a take, whose layers are blended in their order over the saved values. */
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

static void work_out_scale(vxl_fbx_animator *take, uint32_t number, double time, double scale[3]);

/* Gives a node's scale at that time, with what it inherits. */
static void scale_at(vxl_fbx_animator *take, uint32_t number, double time, double scale[3]) {
    if (take->targets[number].scale_varies)
        work_out_scale(take, number, time, scale);
    else
        memcpy(scale, take->targets[number].scale, sizeof(double[3]));
}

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

static vxl_fbx_sample evaluate(vxl_fbx_animator *take, uint32_t target, double time) {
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

/* The scene's channels join their keys with straight lines, which Euler angles, pivots and cubic curves do
 * not follow. So a target is sampled at its keys' times, and each span is halved until a line is close
 * enough. */
enum { MAX_HALVINGS = 20, MAX_REPETITIONS = 4096 };
static const double instant = 1e-9; /* between the samples on the two sides of a step, in seconds */

/* `merged` gets the earlier times before this one, and then this one unless it is too close to the last. */
static void merge_time(vxl_fbx_sampler *sampler, size_t *earlier, double time) {
    double *merged = sampler->merged.at;
    size_t *count = &sampler->merged.count;
    while (*earlier < sampler->times.count && sampler->times.at[*earlier] <= time + instant / 4)
        merged[(*count)++] = sampler->times.at[(*earlier)++];
    if (*count > 0 && time > merged[*count - 1] + instant / 4 && time < sampler->take->stop)
        merged[(*count)++] = time;
}

/* Merges a key's time, with the instants beside it where the curve may step. In a repetition that may be
 * anywhere. */
static void merge_key(vxl_fbx_sampler *sampler, size_t *earlier, const vxl_fbx_key *key, bool is_first,
                      bool repeats, double time) {
    if (repeats || (!is_first && ((key[-1].flags & VXL_FBX_CONSTANT) || key[-1].time == key->time)))
        merge_time(sampler, earlier, time - instant);
    merge_time(sampler, earlier, time);
    if (repeats || ((key->flags & VXL_FBX_CONSTANT) && (key->flags & VXL_FBX_TAKES_NEXT)))
        merge_time(sampler, earlier, time + instant);
}

/* How often a curve repeats over that distance from one of its ends. */
static int repetitions_within(const vxl_fbx_curve *curve, int end, double distance, double period) {
    const bool repeats = curve->outside[end].type && curve->outside[end].type != 'K' && period > 0;
    return repeats ? (int)vxl_clamp(ceil(vxl_min(distance / period, curve->outside[end].repetitions)), 0,
                                    MAX_REPETITIONS)
                   : 0;
}

static vxl_status add_curve_times(vxl_fbx_sampler *sampler, const vxl_fbx_curve *curve) {
    const vxl_fbx_animator *take = sampler->take;
    const size_t count = curve->key_count;
    if (count == 0)
        return VXL_OK;
    const vxl_fbx_key *keys = take->keys.at + curve->first_key;
    const double first = keys[0].time;
    const double period = keys[count - 1].time - first;
    const int before = repetitions_within(curve, 0, first - take->start, period);
    const int after = repetitions_within(curve, 1, take->stop - first - period, period);
    size_t earlier = 0;
    const size_t more = 3 * count * (size_t)(before + 1 + after);
    sampler->merged.count = 0;
    sampler->take->work += more + sampler->times.count / 8;
    VXL_TRY(vxl_fbx_check_work(sampler->take));
    VXL_TRY(VXL_RESERVE(sampler->take->fbx->context, sampler->merged, sampler->times.count + more));
    for (int round = -before; round <= after; round++) {
        const bool is_reversed = round % 2 != 0 && curve->outside[round > 0].type == 'M';
        for (size_t i = 0; i < count; i++) {
            const vxl_fbx_key *key = &keys[is_reversed ? count - 1 - i : i];
            const double time = is_reversed ? 2 * first + period - key->time : key->time;
            merge_key(sampler, &earlier, key, key == keys, round != 0, time + round * period);
        }
    }
    merge_time(sampler, &earlier, HUGE_VAL);
    const __typeof__(sampler->times) spare = sampler->times;
    sampler->times = sampler->merged;
    sampler->merged = spare;
    return VXL_OK;
}

static vxl_status add_track_times(vxl_fbx_sampler *sampler, uint32_t target, bool only_scale) {
    vxl_fbx_animator *take = sampler->take;
    for (uint32_t i = take->targets[target].first_track; i != VXL_ABSENT; i = take->tracks.at[i].next) {
        const vxl_fbx_track *track = &take->tracks.at[i];
        take->work++;
        if (only_scale && track->vector != VXL_FBX_SCALING)
            continue;
        VXL_TRY(add_curve_times(sampler, &take->layers.at[track->layer].percent));
        for (int axis = 0; axis < 3; axis++)
            VXL_TRY(add_curve_times(sampler, &track->curves[axis]));
    }
    return VXL_OK;
}

/* Lists the times to sample: the take's two ends, the target's keys, and those of the scales that a node
 * takes out or inherits. */
static vxl_status find_times(vxl_fbx_sampler *sampler) {
    const vxl_fbx_animator *take = sampler->take;
    const vxl_fbx *fbx = take->fbx;
    sampler->times.count = 0;
    VXL_TRY(VXL_APPEND(fbx->context, sampler->times, ((double[]){take->start, take->stop}),
                       take->stop > take->start ? 2 : 1));
    VXL_TRY(add_track_times(sampler, sampler->target, false));
    if (sampler->target >= fbx->nodes.count || !fbx->nodes.at[sampler->target].undoes_parent_scale)
        return VXL_OK;
    for (uint32_t node = fbx->import->scene->nodes.at[sampler->target].parent;
         node != VXL_ABSENT && take->targets[node].scale_varies; node = fbx->nodes.at[node].scale_node)
        VXL_TRY(add_track_times(sampler, node, true));
    return VXL_OK;
}

/* What is not finite counts as close, since more samples would not help. */
static bool is_close(const vxl_fbx_sampler *sampler, const vxl_fbx_sample *from, const vxl_fbx_sample *to,
                     double share) {
    const vxl_fbx_sample exact =
        evaluate(sampler->take, sampler->target, from->time + share * (to->time - from->time));
    for (int path = 0; path < VXL_FBX_SAMPLED_PATHS; path++) {
        const double *wanted = exact.of[path];
        double line[4];
        for (int i = 0; i < 4; i++)
            line[i] = from->of[path][i] + share * (to->of[path][i] - from->of[path][i]);
        double tolerance = path == VXL_PATH_TRANSLATION
                               ? sampler->tolerance
                               : VXL_FBX_TOLERANCE * vxl_max(vxl_max_abs(wanted), 1e-3);
        double sign = 1; /* a quaternion and its negative are the same rotation */
        if (path == VXL_PATH_ROTATION) {
            vxl_blend_rotations(from->of[path], to->of[path], share, line);
            sign = vxl_quaternion_dot(line, wanted) < 0 ? -1 : 1;
            tolerance = VXL_FBX_TOLERANCE / 2;
        }
        for (int i = 0; i < 4; i++) {
            if (fabs(sign * line[i] - wanted[i]) > tolerance)
                return false;
        }
    }
    return true;
}

/* Adds the samples after `from`, up to `to`. The line is tried at two uneven places, since a symmetric curve
 * or a number of whole turns agrees with it in the middle. */
static vxl_status refine(vxl_fbx_sampler *sampler, const vxl_fbx_sample *from, const vxl_fbx_sample *to,
                         int halvings) {
    vxl_fbx_animator *take = sampler->take;
    const bool is_done = halvings == MAX_HALVINGS || to->time - from->time < 4 * instant ||
                         (is_close(sampler, from, to, 0.2764) && is_close(sampler, from, to, 0.618));
    if (!is_done && take->work > take->allowed_work)
        VXL_TRY(VXL_WARN_ONCE(take->fbx->import, "its animations change so much between keys that poses "
                                                 "there may be off; bake them and export it again"));
    if (is_done || take->work > take->allowed_work) {
        take->work += sizeof *to / 8; /* so that the limit bounds their memory too */
        return VXL_APPEND(take->fbx->context, sampler->samples, to, 1);
    }
    const vxl_fbx_sample middle = evaluate(take, sampler->target, (from->time + to->time) / 2);
    VXL_TRY(refine(sampler, from, &middle, halvings + 1));
    return refine(sampler, &middle, to, halvings + 1);
}

vxl_status vxl_fbx_sample_target(vxl_fbx_sampler *sampler) {
    VXL_TRY(find_times(sampler));
    vxl_fbx_sample from = evaluate(sampler->take, sampler->target, sampler->times.at[0]);
    sampler->samples.count = 0;
    VXL_TRY(VXL_APPEND(sampler->take->fbx->context, sampler->samples, &from, 1));
    for (size_t i = 1; i < sampler->times.count; i++) {
        const vxl_fbx_sample to = evaluate(sampler->take, sampler->target, sampler->times.at[i]);
        VXL_TRY(refine(sampler, &from, &to, 0));
        VXL_TRY(vxl_fbx_check_work(sampler->take));
        from = to;
    }
    return VXL_OK;
}
