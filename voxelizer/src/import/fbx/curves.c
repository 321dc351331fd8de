/* The value of an animation curve at any time. */
#include "import/fbx/take.h"

static double chord(const vxl_fbx_key *from, const vxl_fbx_key *to) {
    return to->time > from->time ? (to->value - from->value) / (to->time - from->time) : 0;
}

/* The slope of the line through the key's neighbours, within the limits that its flags ask for. At an end of
 * the curve, the key is its own neighbour. */
static double automatic_slope(const vxl_fbx_key *before, const vxl_fbx_key *key, const vxl_fbx_key *after) {
    const double in = chord(before, key);
    const double out = chord(key, after);
    const double slope = chord(before, after);
    if ((key->flags & VXL_FBX_CLAMPED) && ((before != key && in == 0) || (after != key && out == 0)))
        return 0;
    if (!(key->flags & VXL_FBX_NO_OVERSHOOT))
        return slope;
    const double steepest = in * out > 0 ? 3 * vxl_min(fabs(in), fabs(out)) : 0;
    return vxl_clamp(slope, -steepest, steepest);
}

/* Kochanek and Bartels, "Interpolating Splines with Local Tension, Continuity, and Bias Control", 1984. */
static void tcb_slopes(const vxl_fbx_key *before, const vxl_fbx_key *key, const vxl_fbx_key *after,
                       double slopes[2]) {
    const double tension = key->slopes[0];
    const double bias = key->weights[0];
    const double span = after->time - before->time;
    for (int side = 0; side < 2; side++) {
        const double continuity = side == 0 ? -key->slopes[1] : key->slopes[1];
        const double rise = (1 + bias) * (1 + continuity) * (key->value - before->value) +
                            (1 - bias) * (1 - continuity) * (after->value - key->value);
        slopes[side] = span > 0 ? (1 - tension) * rise / span : 0;
    }
}

void vxl_fbx_complete_slopes(vxl_fbx_key *keys, size_t count) {
    double arriving = 0; /* at the next key, if it finds its own slopes */
    bool has_arriving = false;
    /* From the last, since the slope that arrives at a key is kept in the key before. */
    for (size_t i = count; i-- > 0;) {
        vxl_fbx_key *key = &keys[i];
        const vxl_fbx_key *before = i > 0 ? key - 1 : key;
        const vxl_fbx_key *after = i + 1 < count ? key + 1 : key;
        const bool is_automatic = (key->flags & VXL_FBX_CUBIC) && !(key->flags & VXL_FBX_OWN_SLOPES);
        double slopes[2] = {0, key->slopes[0]};
        if (is_automatic && (key->flags & VXL_FBX_TCB)) {
            tcb_slopes(before, key, after, slopes);
            key->weights[0] = key->weights[1] = 1.0F / 3;
            key->slopes[1] = (float)chord(key, after);
        } else if (is_automatic) {
            slopes[0] = slopes[1] = automatic_slope(before, key, after);
        }
        key->slopes[0] = (float)slopes[1];
        key->slopes[1] = has_arriving ? (float)arriving : key->slopes[1];
        arriving = slopes[0];
        has_arriving = is_automatic;
    }
}

static double bezier(double from, double first, double second, double to, double t) {
    const double u = 1 - t;
    return u * u * (u * from + 3 * t * first) + t * t * (3 * u * second + t * to);
}

/* Where the Bézier curve of time reaches that share. With weights from 0 to 1 it never goes back. */
static double parameter_at(double share, double first, double second) {
    enum { HALVINGS = 24 };
    const double third = 1.0 / 3;
    if (fabs(first - third) < 1e-6 && fabs(second - third) < 1e-6)
        return share;
    double t = 0.5;
    double step = 0.25;
    for (int i = 0; i < HALVINGS; i++, step /= 2)
        t += bezier(0, first, 1 - second, 1, t) < share ? step : -step;
    return t;
}

static double between(const vxl_fbx_key *key, double time) {
    const vxl_fbx_key *next = key + 1;
    const double span = next->time - key->time;
    const double share = (time - key->time) / span;
    if (key->flags & VXL_FBX_CONSTANT)
        return key->flags & VXL_FBX_TAKES_NEXT ? next->value : key->value;
    if (!(key->flags & VXL_FBX_CUBIC))
        return key->value + share * (next->value - key->value);
    const double first = vxl_clamp(key->weights[0], 0, 1);
    const double second = vxl_clamp(key->weights[1], 0, 1);
    return bezier(key->value, key->value + first * span * key->slopes[0],
                  next->value - second * span * key->slopes[1], next->value,
                  parameter_at(share, first, second));
}

/* The curve's value at that time. Outside the keys, the nearest key holds. */
static double within(const vxl_fbx_key *keys, size_t count, double time) {
    size_t reached = 0;
    for (size_t end = count; end - reached > 1;) {
        const size_t middle = (reached + end) / 2;
        *(keys[middle].time <= time ? &reached : &end) = middle;
    }
    return reached + 1 == count || time <= keys[reached].time ? keys[reached].value
                                                              : between(&keys[reached], time);
}

/* The slope at the curve's first key, or for `end` 1 its last. */
static double slope_at_end(const vxl_fbx_key *keys, size_t count, int end) {
    const vxl_fbx_key *key = end == 0 ? keys : keys + count - 2;
    if (key->flags & VXL_FBX_CONSTANT)
        return 0;
    return key->flags & VXL_FBX_CUBIC ? key->slopes[end] : chord(key, key + 1);
}

double vxl_fbx_curve_value(vxl_fbx_animator *take, const vxl_fbx_curve *curve, double time) {
    take->work++;
    if (curve->key_count == 0)
        return curve->value;
    const size_t count = curve->key_count;
    const vxl_fbx_key *keys = take->keys.at + curve->first_key;
    const int end = time > keys[0].time;
    const vxl_fbx_key *near = end ? keys + count - 1 : keys;
    const vxl_fbx_key *far = end ? keys : keys + count - 1;
    const double period = far->time - near->time; /* negative after the last key */
    const double periods = (near->time - time) / period;
    const char type = curve->outside[end].type;
    if (!type || !(periods > 0) || period == 0)
        return within(keys, count, time);
    if (type == 'K')
        return near->value + (time - near->time) * slope_at_end(keys, count, end);

    const double reached = vxl_min(periods, curve->outside[end].repetitions);
    const double begun = ceil(reached);  /* repetitions */
    const double left = begun - reached; /* the share of the last that is still to come */
    const bool is_reversed = type == 'M' && fmod(begun, 2) == 1;
    const double value = within(keys, count, near->time + period * (is_reversed ? 1 - left : left));
    return type == 'A' ? value + begun * (near->value - far->value) : value;
}
