/* Which properties a take animates, in the objects of version 7 and in the Takes section of version 6. */
#include "import/fbx/take.h"

vxl_status vxl_fbx_check_work(const vxl_fbx_animator *take) {
    if (take->work > 4 * take->allowed_work)
        return VXL_FAIL(take->fbx->context, VXL_ERROR_LIMIT,
                        "its animations use the same keys over and over, and would take too long; bake them "
                        "and export it again");
    return vxl_poll(take->fbx->context);
}

/* Gives the target that a property belongs to, or VXL_ABSENT, and starts a track with its saved values. */
static uint32_t find_target(const vxl_fbx_animator *take, const vxl_fbx_object *object, vxl_word property,
                            vxl_fbx_track *track) {
    const vxl_fbx *fbx = take->fbx;
    *track = (vxl_fbx_track){(uint32_t)take->layers.count - 1, VXL_FBX_TRANSLATION, VXL_ABSENT};
    const uint32_t channel = vxl_fbx_index_get(&fbx->channels, vxl_fbx_place_of(fbx, object), property);
    if (channel != VXL_ABSENT) {
        track->curves[0].value = fbx->saved_percents.at[channel];
        return (uint32_t)fbx->nodes.count + channel;
    }
    track->vector = (vxl_fbx_vector)vxl_fbx_index_of(property, vxl_fbx_vector_names, VXL_FBX_VECTOR_COUNT);
    if (object->class != VXL_FBX_MODEL || object->number == 0 || track->vector == VXL_FBX_VECTOR_COUNT)
        return VXL_ABSENT;
    for (int axis = 0; axis < 3; axis++)
        track->curves[axis].value = fbx->nodes.at[object->number].saved.of[track->vector][axis];
    return object->number;
}

static vxl_status add_track(vxl_fbx_animator *take, uint32_t number, vxl_fbx_track *track) {
    /* A baked scale often changes only by rounding, which every descendant would have to follow. */
    for (int axis = 0; track->vector == VXL_FBX_SCALING && axis < 3; axis++) {
        vxl_fbx_curve *curve = &track->curves[axis];
        const double tolerance = VXL_FBX_TOLERANCE / 20 * fabs(curve->value);
        if (curve->key_count > 0 &&
            !vxl_fbx_keys_vary(take->keys.at + curve->first_key, curve->key_count, tolerance))
            curve->key_count = 0;
    }
    vxl_fbx_target *target = &take->targets[number];
    const uint32_t added = (uint32_t)take->tracks.count;
    VXL_TRY(VXL_APPEND(take->fbx->context, take->tracks, track, 1));
    *(target->first_track == VXL_ABSENT ? &target->first_track : &take->tracks.at[target->last_track].next) =
        added;
    target->last_track = added;
    take->work += sizeof *track / 8; /* so that the limit bounds their memory too */
    return vxl_fbx_check_work(take);
}

/* A curve node's curves are connected to the properties d|X, d|Y and d|Z, or to the only one. Those hold the
 * values of the components that have no curve. */
static vxl_status read_curve_node(vxl_fbx_animator *take, const vxl_fbx_object *node,
                                  vxl_fbx_curve curves[3]) {
    static const char *const components[] = {"d|X", "d|Y", "d|Z"};
    const vxl_fbx_objects *objects = &take->fbx->objects;
    vxl_fbx_numbers(vxl_fbx_own_property(objects, node, "d|DeformPercent"), &curves[0].value, 1);
    for (int axis = 0; axis < 3; axis++)
        vxl_fbx_numbers(vxl_fbx_own_property(objects, node, components[axis]), &curves[axis].value, 1);
    take->work += node->sources.count;
    for (size_t i = 0; i < node->sources.count; i++) {
        const vxl_fbx_link *link = &node->sources.at[i];
        if (link->other->class != VXL_FBX_CURVE)
            continue;
        const int axis = vxl_fbx_is(link->property, components[1])   ? 1
                         : vxl_fbx_is(link->property, components[2]) ? 2
                                                                     : 0;
        VXL_TRY(
            vxl_fbx_read_curve(take, link->other->record, link->other->number == VXL_ABSENT, &curves[axis]));
        link->other->number = 0;
    }
    return VXL_OK;
}

/* The scene has no channel for visibility, so its keys are only looked at. */
static vxl_status check_visibility(vxl_fbx_animator *take, const vxl_fbx_object *model,
                                   const vxl_fbx_object *node, const vxl_fbx_record *channel) {
    vxl_fbx *fbx = take->fbx;
    vxl_fbx_animator aside = {fbx, take->work, take->allowed_work};
    vxl_fbx_curve curves[3] = {{0}};
    const vxl_status status =
        node ? read_curve_node(&aside, node, curves) : vxl_fbx_read_curve(&aside, channel, true, curves);
    free(aside.keys.at);
    take->work = aside.work;
    take->allowed_work = aside.allowed_work;
    if (curves[0].key_count > 0)
        VXL_TRY(VXL_NOTE_ONCE(fbx->import,
                              "an animation shows or hides object '%.*s', but visibility stays as saved",
                              VXL_SHOWN(model->name)));
    return status;
}

static vxl_status add_tracks_of(vxl_fbx_animator *take, const vxl_fbx_object *node) {
    take->work += node->targets.count;
    for (size_t i = 0; i < node->targets.count; i++) {
        const vxl_fbx_link *link = &node->targets.at[i];
        if (link->other->class == VXL_FBX_MODEL && vxl_fbx_is(link->property, "Visibility"))
            VXL_TRY(check_visibility(take, link->other, node, NULL));
        vxl_fbx_track track;
        const uint32_t target = find_target(take, link->other, link->property, &track);
        if (target == VXL_ABSENT)
            continue;
        VXL_TRY(read_curve_node(take, node, track.curves));
        VXL_TRY(add_track(take, target, &track));
    }
    return VXL_OK;
}

static vxl_status add_layer(vxl_fbx_animator *take, const vxl_fbx_object *object) {
    const vxl_fbx_objects *objects = &take->fbx->objects;
    const bool is_base = take->layers.count == 0;
    vxl_fbx_curve weights[3] = {{.value = is_base ? 100 : vxl_fbx_number(objects, object, "Weight", 100)}};
    take->work += object->sources.count;
    for (size_t i = 0; !is_base && i < object->sources.count; i++) {
        if (object->sources.at[i].other->class == VXL_FBX_CURVE_NODE &&
            vxl_fbx_is(object->sources.at[i].property, "Weight"))
            VXL_TRY(read_curve_node(take, object->sources.at[i].other, weights));
    }
    const vxl_fbx_take_layer layer = {weights[0],
                                      !is_base && vxl_fbx_number(objects, object, "BlendMode", 0) == 0,
                                      vxl_fbx_number(objects, object, "RotationAccumulationMode", 0) == 0,
                                      vxl_fbx_number(objects, object, "ScaleAccumulationMode", 0) == 0};
    VXL_TRY(VXL_APPEND(take->fbx->context, take->layers, &layer, 1));
    if (vxl_fbx_number(objects, object, "Mute", 0) != 0)
        return VXL_OK;
    for (size_t i = 0; i < object->sources.count; i++) {
        const vxl_fbx_link *link = &object->sources.at[i];
        if (link->other->class == VXL_FBX_CURVE_NODE && link->property.length == 0)
            VXL_TRY(add_tracks_of(take, link->other));
    }
    return vxl_fbx_check_work(take);
}

vxl_status vxl_fbx_read_stack(vxl_fbx_animator *take, const vxl_fbx_object *stack) {
    const vxl_fbx *fbx = take->fbx;
    take->start = vxl_fbx_number(&fbx->objects, stack, "LocalStart", 0) / fbx->ticks_per_second;
    take->stop = vxl_fbx_number(&fbx->objects, stack, "LocalStop", 0) / fbx->ticks_per_second;
    for (size_t i = 0; i < stack->sources.count; i++) {
        if (stack->sources.at[i].other->class == VXL_FBX_LAYER)
            VXL_TRY(add_layer(take, stack->sources.at[i].other));
    }
    return VXL_OK;
}

static vxl_status read_old_curve(vxl_fbx_animator *take, const vxl_fbx_record *channel,
                                 vxl_fbx_curve *curve) {
    vxl_fbx_numbers(vxl_fbx_values_of(&take->fbx->document, vxl_fbx_child(channel, "Default")), &curve->value,
                    1);
    return vxl_fbx_read_curve(take, channel, true, curve);
}

/* A channel has the keys of a number, or the channels X, Y and Z. "Transform" has T, R and S. */
static vxl_status add_channels(vxl_fbx_animator *take, const vxl_fbx_object *object,
                               const vxl_fbx_record *parent) {
    static const char *const short_names[] = {"T", "R", "S"};
    const vxl_fbx_document *document = &take->fbx->document;
    for (const vxl_fbx_record *channel = NULL; (channel = vxl_fbx_next_named(parent, channel, "Channel"));) {
        vxl_word name = vxl_fbx_first(document, channel).text;
        if (vxl_fbx_is(name, "Transform"))
            VXL_TRY(add_channels(take, object, channel));
        if (vxl_fbx_is(name, "Visibility"))
            VXL_TRY(check_visibility(take, object, NULL, channel));
        for (int i = 0; i < 3 && vxl_fbx_is(vxl_fbx_first(document, parent).text, "Transform"); i++)
            name = vxl_fbx_is(name, short_names[i]) ? vxl_word_of(vxl_fbx_vector_names[i]) : name;
        vxl_fbx_track track;
        const uint32_t target = find_target(take, object, name, &track);
        if (target == VXL_ABSENT)
            continue;
        VXL_TRY(read_old_curve(take, channel, &track.curves[0]));
        for (const vxl_fbx_record *part = NULL; (part = vxl_fbx_next_named(channel, part, "Channel"));) {
            const vxl_word axis = vxl_fbx_first(document, part).text;
            if (axis.length == 1 && *axis.start >= 'X' && *axis.start <= 'Z')
                VXL_TRY(read_old_curve(take, part, &track.curves[*axis.start - 'X']));
        }
        VXL_TRY(add_track(take, target, &track));
    }
    return VXL_OK;
}

vxl_status vxl_fbx_read_old_take(vxl_fbx_animator *take, const vxl_fbx_record *record) {
    const vxl_fbx *fbx = take->fbx;
    double ticks[2] = {0};
    vxl_fbx_numbers(vxl_fbx_values_of(&fbx->document, vxl_fbx_child(record, "LocalTime")), ticks, 2);
    take->start = ticks[0] / fbx->ticks_per_second;
    take->stop = ticks[1] / fbx->ticks_per_second;
    VXL_TRY(VXL_APPEND(fbx->context, take->layers, &(vxl_fbx_take_layer){.percent.value = 100}, 1));
    for (const vxl_fbx_record *model = NULL; (model = vxl_fbx_next_named(record, model, "Model"));) {
        const vxl_fbx_object *object =
            vxl_fbx_find_object(&fbx->objects, vxl_fbx_first(&fbx->document, model));
        if (object)
            VXL_TRY(add_channels(take, object, model));
    }
    return VXL_OK;
}
