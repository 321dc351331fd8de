/* From takes to the scene's animations, whose time starts at the take's start. */
#include "import/fbx/take.h"
#include "scene/animation.h"

enum { WORK_FOR_ANY_FILE = 1 << 24 };

typedef struct animation_writer {
    vxl_fbx_animator take;
    vxl_fbx_sampler sampler;
    double *world_scales; /* of each node, as saved */
    double size;          /* the radius of the largest mesh, in the world */
    VXL_LIST(double) keys;
} animation_writer;

static vxl_status measure(animation_writer *writer) {
    const vxl_fbx *fbx = writer->take.fbx;
    const vxl_scene *scene = fbx->import->scene;
    VXL_TRY(VXL_ALLOCATE(fbx->context, writer->world_scales, scene->nodes.count));
    VXL_TRY(VXL_ALLOCATE(fbx->context, writer->take.targets, fbx->nodes.count + fbx->saved_percents.count));
    writer->world_scales[0] = 1;
    for (size_t i = 1; i < scene->nodes.count; i++) {
        const double own = vxl_max_abs(scene->nodes.at[i].parts.of[VXL_PATH_SCALE]);
        writer->world_scales[i] = writer->world_scales[scene->nodes.at[i].parent] * (own > 1e-9 ? own : 1);
    }
    for (const vxl_instance *instance = scene->instances.at; instance != VXL_END(scene->instances);
         instance++) {
        const vxl_mesh *mesh =
            &scene->meshes.at[instance->rest_mesh == VXL_ABSENT ? instance->mesh : instance->rest_mesh];
        writer->size = vxl_max(mesh->bounds.radius * writer->world_scales[instance->node], writer->size);
    }
    return VXL_OK;
}

/* Appends a key. If three keys in a row have one value, the middle one is dropped. */
static vxl_status add_key(animation_writer *writer, double time, const double *value, size_t width) {
    const size_t stride = 1 + width;
    const double *end = VXL_END(writer->keys);
    if (writer->keys.count >= 2 * stride && memcmp(end - width, value, width * sizeof *value) == 0 &&
        memcmp(end - width - stride, value, width * sizeof *value) == 0)
        writer->keys.count -= stride;
    time -= writer->take.start;
    VXL_TRY(VXL_APPEND(writer->take.fbx->context, writer->keys, &time, 1));
    return VXL_APPEND(writer->take.fbx->context, writer->keys, value, width);
}

static vxl_status write_channel(animation_writer *writer, vxl_animation_channel channel) {
    const vxl_fbx *fbx = writer->take.fbx;
    double *keys = NULL;
    channel.key_count = (uint32_t)(writer->keys.count / vxl_key_numbers(&channel));
    VXL_TRY(vxl_add_channel(fbx->context, fbx->import->scene, channel, &keys));
    memcpy(keys, writer->keys.at, writer->keys.count * sizeof *keys);
    writer->take.work += writer->keys.count;
    writer->keys.count = 0;
    return vxl_fbx_check_work(&writer->take);
}

static vxl_status write_path(animation_writer *writer, int path, vxl_animation_channel channel) {
    for (const vxl_fbx_sample *sample = writer->sampler.samples.at;
         sample != VXL_END(writer->sampler.samples); sample++)
        VXL_TRY(add_key(writer, sample->time, sample->of[path], vxl_path_width(channel.path)));
    return write_channel(writer, channel);
}

static vxl_status write_node(animation_writer *writer, uint32_t node) {
    const vxl_fbx_animator *take = &writer->take;
    const uint32_t parent = take->fbx->import->scene->nodes.at[node].parent;
    const bool undoes_scale = take->fbx->nodes.at[node].undoes_parent_scale;
    if (take->targets[node].first_track == VXL_ABSENT && !(undoes_scale && take->targets[parent].is_rescaled))
        return VXL_OK;
    writer->sampler.target = node;
    writer->sampler.tolerance =
        writer->size > 0 ? VXL_FBX_TOLERANCE * writer->size / writer->world_scales[parent] : HUGE_VAL;
    VXL_TRY(vxl_fbx_sample_target(&writer->sampler));
    const double *undone = take->targets[parent].scale;
    if (undoes_scale &&
        (take->targets[parent].scale_varies || undone[0] != 1 || undone[1] != 1 || undone[2] != 1))
        VXL_TRY(write_path(writer, VXL_FBX_UNDONE_SCALE,
                           (vxl_animation_channel){node, VXL_PATH_SCALE, VXL_UNDOES_SCALE}));
    for (uint32_t path = VXL_PATH_TRANSLATION; path <= VXL_PATH_SCALE; path++)
        VXL_TRY(write_path(writer, (int)path, (vxl_animation_channel){node, path}));
    return VXL_OK;
}

/* A shape's weight bends where the percentage passes its own or a neighbour's, so keys go there too. */
static vxl_status add_weights(animation_writer *writer, const vxl_fbx_shape *shape) {
    const double bends[3] = {shape->neighbours[0], shape->percent, shape->neighbours[1]};
    const vxl_fbx_sample *samples = writer->sampler.samples.at;
    for (size_t i = 0; i < writer->sampler.samples.count; i++) {
        const vxl_fbx_sample *before = &samples[i > 0 ? i - 1 : 0];
        const double from = before->of[0][0];
        const double to = samples[i].of[0][0];
        for (int k = 0; k < 3 && from != to; k++) {
            const double bend = bends[to > from ? k : 2 - k];
            const double share = (bend - from) / (to - from);
            const double weight = vxl_fbx_shape_weight(shape, bend);
            if (share > 0 && share < 1)
                VXL_TRY(add_key(writer, before->time + share * (samples[i].time - before->time), &weight, 1));
        }
        VXL_TRY(add_key(writer, samples[i].time, (double[]){vxl_fbx_shape_weight(shape, to)}, 1));
    }
    writer->take.work += writer->sampler.samples.count;
    return VXL_OK;
}

static vxl_status write_weights(animation_writer *writer, const vxl_fbx_use *use) {
    const vxl_fbx *fbx = writer->take.fbx;
    const vxl_fbx_geometry *geometry = &fbx->geometries.at[use->geometry];
    writer->take.work += 1 + geometry->shape_count;
    for (uint32_t morph = 0; morph < geometry->shape_count; morph++) {
        const vxl_fbx_shape *shape = &fbx->shapes.at[geometry->first_shape + morph];
        writer->sampler.target = (uint32_t)fbx->nodes.count + shape->channel;
        writer->sampler.tolerance = 100 * VXL_FBX_TOLERANCE;
        if (writer->take.targets[writer->sampler.target].first_track == VXL_ABSENT)
            continue;
        if (morph == 0 || shape[-1].channel != shape->channel)
            VXL_TRY(vxl_fbx_sample_target(&writer->sampler));
        VXL_TRY(add_weights(writer, shape));
        VXL_TRY(write_channel(writer, (vxl_animation_channel){use->node, VXL_PATH_WEIGHT, morph}));
    }
    return VXL_OK;
}

static void empty_take(vxl_fbx_animator *take) {
    const size_t targets = take->fbx->nodes.count + take->fbx->saved_percents.count;
    take->keys.count = take->layers.count = take->tracks.count = 0;
    take->first = HUGE_VAL;
    take->last = -HUGE_VAL;
    take->has_keys = take->goes_on = false;
    take->work += targets;
    for (size_t i = 0; i < targets; i++)
        take->targets[i].first_track = VXL_ABSENT;
}

/* A take without keys for any node or blend shape is not listed. */
static vxl_status write_animation(animation_writer *writer, vxl_word name) {
    vxl_fbx_animator *take = &writer->take;
    vxl_fbx *fbx = take->fbx;
    vxl_scene *scene = fbx->import->scene;
    if (!take->has_keys || take->tracks.count == 0)
        return vxl_fbx_check_work(take);
    VXL_TRY(vxl_add_animation(fbx->context, scene, vxl_up_to_zero(name)));
    vxl_fbx_unescape_name(fbx, scene->animations.at[scene->animations.count - 1].name);
    /* A take that states no span has that of its keys, and one that outlasts its keys ends with them. */
    if (!(take->stop > take->start && isfinite(take->stop - take->start))) {
        take->start = take->first;
        take->stop = take->last;
    } else if (!take->goes_on) {
        take->stop = vxl_clamp(take->last, take->start, take->stop);
    }
    vxl_fbx_settle_scales(take);
    for (uint32_t node = 1; node < fbx->nodes.count; node++)
        VXL_TRY(write_node(writer, node));
    for (size_t i = 0; i < fbx->uses.count; i++)
        VXL_TRY(write_weights(writer, &fbx->uses.at[i]));
    vxl_end_animation(scene);
    return VXL_OK;
}

/* Version 7 has a Takes section too, but without models in it. */
static vxl_status write_animations(animation_writer *writer) {
    const vxl_fbx *fbx = writer->take.fbx;
    VXL_TRY(measure(writer));
    for (const vxl_fbx_object *stack = fbx->objects.all.at; stack != VXL_END(fbx->objects.all); stack++) {
        if (stack->class != VXL_FBX_STACK)
            continue;
        empty_take(&writer->take);
        VXL_TRY(vxl_fbx_read_stack(&writer->take, stack));
        VXL_TRY(write_animation(writer, stack->name));
    }
    const vxl_fbx_record *takes = vxl_fbx_child(fbx->document.records.at, "Takes");
    for (const vxl_fbx_record *record = NULL; (record = vxl_fbx_next_named(takes, record, "Take"));) {
        empty_take(&writer->take);
        VXL_TRY(vxl_fbx_read_old_take(&writer->take, record));
        VXL_TRY(write_animation(writer, vxl_fbx_first(&fbx->document, record).text));
    }
    return VXL_OK;
}

vxl_status vxl_fbx_read_animations(vxl_fbx *fbx) {
    animation_writer writer = {
        {fbx, .allowed_work = WORK_FOR_ANY_FILE + 4 * (uint64_t)fbx->document.file->bytes}, {&writer.take}};
    const vxl_status status = write_animations(&writer);
    VXL_FREE_ALL(writer.take.keys.at, writer.take.layers.at, writer.take.tracks.at, writer.take.targets,
                 writer.sampler.times.at, writer.sampler.merged.at, writer.sampler.samples.at,
                 writer.world_scales, writer.keys.at);
    return status;
}
