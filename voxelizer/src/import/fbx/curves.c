/* Animation curves: their value at any time, and their keys as the two versions store them. */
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

/* Works out the slopes that the file leaves open. */
static void complete_slopes(vxl_fbx_key *keys, size_t count) {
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

#define THIRD (1.0F / 3)

enum { WORK_FOR_A_KEY = 1024 };
enum { TIMES, VALUES, FLAGS, ATTRIBUTES, REPEATS, CURVE_ARRAYS };

/* Four floats: the two slopes, then the two weights in 16 bits each. A TCB key has its tension, continuity
 * and bias there instead, which complete_slopes() takes from the slopes and the first weight. */
static void set_attributes(vxl_fbx_key *key, const char *attributes) {
    const float whole_weight = 9999;
    uint16_t weights[2];
    memcpy(key->slopes, attributes, sizeof key->slopes);
    memcpy(weights, attributes + sizeof key->slopes, sizeof weights);
    for (int end = 0; end < 2; end++)
        key->weights[end] =
            key->flags & (uint32_t)VXL_FBX_WEIGHTED << end ? (float)weights[end] / whole_weight : THIRD;
    if (key->flags & VXL_FBX_TCB)
        memcpy(key->weights, weights, sizeof weights);
}

/* A run of keys shares its flags and attributes. A curve that has none is linear. */
static vxl_status add_keys(vxl_fbx_animator *take, vxl_fbx_array *arrays) {
    const vxl_fbx *fbx = take->fbx;
    for (int i = 0; i < CURVE_ARRAYS; i++)
        VXL_TRY(vxl_fbx_read_array(&fbx->document, &arrays[i]));
    const uint32_t count = arrays[TIMES].count;
    const uint32_t runs = arrays[FLAGS].count;
    if (arrays[VALUES].count != count)
        return VXL_FBX_DAMAGED(fbx->context, "an animation curve has %u values for %u times",
                               arrays[VALUES].count, count);
    VXL_TRY(VXL_RESERVE(fbx->context, take->keys, count));
    for (uint32_t i = 0, run = 0, in_run = 0; i < count; i++, in_run++) {
        for (; run + 1 < runs && run < arrays[REPEATS].count &&
               in_run >= (uint32_t)arrays[REPEATS].integers[run];
             run++)
            in_run = 0;
        vxl_fbx_key key = {arrays[TIMES].doubles[i], arrays[VALUES].doubles[i], .weights = {THIRD, THIRD},
                           runs > 0 ? (uint32_t)arrays[FLAGS].integers[run] : VXL_FBX_LINEAR};
        if (run < arrays[ATTRIBUTES].count / 4)
            set_attributes(&key, (const char *)arrays[ATTRIBUTES].data + run * sizeof(float[4]));
        take->keys.at[take->keys.count++] = key;
    }
    return VXL_OK;
}

static vxl_status read_keys(vxl_fbx_animator *take, const vxl_fbx_record *curve) {
    const vxl_fbx_document *document = &take->fbx->document;
    /* From version 7.2 on, text has the bits of the attributes' floats as integers. */
    const bool has_floats = document->is_binary || (document->version > 0 && document->version < 7200);
    vxl_fbx_array arrays[CURVE_ARRAYS] = {
        {vxl_fbx_child(curve, "KeyTime"), VXL_FBX_DOUBLES},
        {vxl_fbx_child(curve, "KeyValueFloat"), VXL_FBX_DOUBLES},
        {vxl_fbx_child(curve, "KeyAttrFlags"), VXL_FBX_INTEGERS},
        {vxl_fbx_child(curve, "KeyAttrDataFloat"), has_floats ? VXL_FBX_FLOATS : VXL_FBX_INTEGERS},
        {vxl_fbx_child(curve, "KeyAttrRefCount"), VXL_FBX_INTEGERS}};
    const vxl_status status = add_keys(take, arrays);
    for (int i = 0; i < CURVE_ARRAYS; i++)
        free(arrays[i].data);
    return status;
}

/* Takes a letter. Returns 0, and takes nothing, if the next value is something else. */
static int take_letter(vxl_fbx_values *values) {
    vxl_fbx_values rest = *values;
    const vxl_fbx_value value = vxl_fbx_take(&rest);
    if (value.kind != VXL_FBX_LETTER)
        return 0;
    *values = rest;
    return (int)value.number;
}

static bool take_float(vxl_fbx_values *values, float *number) {
    const vxl_fbx_value value = vxl_fbx_take(values);
    *number = (float)value.number;
    return value.kind == VXL_FBX_NUMBER;
}

/* A letter says how the slopes are found: s and b have the two, t has tension, continuity and bias, and a has
 * nothing. Then one says which weights follow: n for none, r the first, l the second, and a both. */
static bool take_tangents(vxl_fbx_values *values, vxl_fbx_key *key) {
    const int slopes = take_letter(values);
    key->flags = VXL_FBX_CUBIC | (slopes == 't'   ? VXL_FBX_TCB
                                  : slopes == 'a' ? VXL_FBX_NO_OVERSHOOT
                                                  : VXL_FBX_OWN_SLOPES);
    if (slopes == 0 ||
        (slopes != 'a' && !(take_float(values, &key->slopes[0]) && take_float(values, &key->slopes[1]))))
        return false;
    if (slopes == 't')
        return take_float(values, &key->weights[0]);
    const int weights = take_letter(values);
    return ((weights != 'a' && weights != 'r') || take_float(values, &key->weights[0])) &&
           ((weights != 'a' && weights != 'l') || take_float(values, &key->weights[1]));
}

/* Takes a key of version 6: its time, its value, and C (constant), L (linear) or U (cubic). */
static bool take_old_key(vxl_fbx_values *values, vxl_fbx_key *key) {
    const vxl_fbx_value time = vxl_fbx_take(values);
    const vxl_fbx_value value = vxl_fbx_take(values);
    const int interpolation = take_letter(values);
    *key = (vxl_fbx_key){time.number, value.number, .weights = {THIRD, THIRD}, VXL_FBX_LINEAR};
    if (interpolation == 'C')
        key->flags = VXL_FBX_CONSTANT | (take_letter(values) == 'n' ? VXL_FBX_TAKES_NEXT : 0);
    return time.kind == VXL_FBX_NUMBER && value.kind == VXL_FBX_NUMBER &&
           (interpolation == 'C' || interpolation == 'L' ||
            (interpolation == 'U' && take_tangents(values, key)));
}

static vxl_status read_old_keys(vxl_fbx_animator *take, const vxl_fbx_record *list) {
    vxl_context *context = take->fbx->context;
    for (vxl_fbx_values values = vxl_fbx_values_of(&take->fbx->document, list); values.at != values.end;) {
        vxl_fbx_key key;
        if (!take_old_key(&values, &key))
            return VXL_FAIL(
                context, VXL_ERROR_DATA,
                "an animation has a kind of key that is not read; export it again as FBX 2011 to 2020");
        VXL_TRY(VXL_APPEND(context, take->keys, &key, 1));
    }
    return VXL_OK;
}

static void read_extrapolation(const vxl_fbx_document *document, const vxl_fbx_record *record,
                               vxl_fbx_curve *curve) {
    for (int end = 0; end < 2; end++) {
        const vxl_fbx_record *outside =
            vxl_fbx_child(record, end == 0 ? "Pre-Extrapolation" : "Post-Extrapolation");
        const vxl_fbx_value type = vxl_fbx_field(document, outside, "Type");
        const vxl_fbx_value count = vxl_fbx_field(document, outside, "Repetition");
        const int letter = type.kind == VXL_FBX_LETTER ? (int)type.number : 0;
        curve->outside[end].type = (char)(letter && strchr("RAMK", letter) ? letter : 0);
        curve->outside[end].repetitions =
            count.kind == VXL_FBX_NUMBER && count.number >= 0 ? count.number : HUGE_VAL;
    }
}

bool vxl_fbx_keys_vary(const vxl_fbx_key *keys, size_t count, double tolerance) {
    bool found = false;
    for (const vxl_fbx_key *key = keys; key + 1 < keys + count; key++) {
        const double slope = key->flags & VXL_FBX_CUBIC ? fabsf(key->slopes[0]) + fabsf(key->slopes[1]) : 0;
        found |= !(fabs(key[1].value - keys[0].value) + slope * (key[1].time - key->time) <= tolerance);
    }
    return found;
}

vxl_status vxl_fbx_read_curve(vxl_fbx_animator *take, const vxl_fbx_record *record, bool is_new,
                              vxl_fbx_curve *curve) {
    const vxl_fbx_record *old_keys = vxl_fbx_child(record, "Key");
    const size_t first = take->keys.count;
    VXL_TRY(old_keys ? read_old_keys(take, old_keys) : read_keys(take, record));
    const size_t count = take->keys.count - first;
    take->work += count + 1;
    VXL_TRY(vxl_fbx_check_work(take));
    take->allowed_work += is_new ? (count + 1) * WORK_FOR_A_KEY : 0;
    if (count == 0)
        return VXL_OK;
    vxl_fbx_key *keys = take->keys.at + first;
    /* The times go from ticks to seconds, and are kept from going back. */
    const double longest = 1e9;
    for (size_t i = 0; i < count; i++)
        keys[i].time = vxl_clamp(keys[i].time / take->fbx->ticks_per_second,
                                 i > 0 ? keys[i - 1].time : -longest, longest);
    complete_slopes(keys, count);
    *curve = (vxl_fbx_curve){first, vxl_fbx_keys_vary(keys, count, 0) ? (uint32_t)count : 0, keys[0].value};
    read_extrapolation(&take->fbx->document, record, curve);

    take->first = vxl_min(take->first, keys[0].time);
    take->last = vxl_max(take->last, keys[count - 1].time);
    take->has_keys = true;
    take->goes_on |= curve->key_count > 0 && (curve->outside[0].type || curve->outside[1].type);
    take->keys.count = first + curve->key_count;
    return VXL_OK;
}
