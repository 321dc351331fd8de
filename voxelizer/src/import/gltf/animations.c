/* Animations, with their step and cubic keys. */
#include "import/gltf/accessor.h"
#include "scene/animation.h"

enum { MAX_COPIED_CHANNELS = 1 << 24 };

typedef struct animation_reader {
    vxl_gltf *gltf;
    vxl_float_list times, values;
    size_t copied_channels;
    bool has_other_targets;
} animation_reader;

static vxl_status read_keys(vxl_gltf *gltf, const vxl_json *sampler, const char *key,
                            vxl_float_list *floats) {
    vxl_gltf_accessor accessor;
    VXL_TRY(vxl_gltf_accessor_at(gltf, vxl_json_member(sampler, key), &accessor));
    return vxl_gltf_read_floats(gltf, &accessor, floats);
}

/* The document keeps the weights of all of a node's morph targets in one sampler. Each gets a channel. */
static vxl_status add_channels(animation_reader *reader, vxl_animation_channel channel) {
    const vxl_import *import = reader->gltf->import;
    const size_t width = vxl_path_width(channel.path);
    const size_t per_key = vxl_key_numbers(&channel) - 1;
    const size_t per_channel = per_key * channel.key_count;
    const size_t count = per_channel > 0 ? reader->values.count / per_channel : 0;
    if (count * per_channel != reader->values.count || (channel.path != VXL_PATH_WEIGHT && count > 1))
        return VXL_GLTF_FAIL(reader->gltf, "an animation's values do not fit its times");
    for (channel.morph = 0; channel.morph < count; channel.morph++) {
        double *out = NULL;
        VXL_TRY(vxl_add_channel(import->context, import->scene, channel, &out));
        for (size_t key = 0; key < channel.key_count; key++) {
            *out++ = reader->times.at[key];
            for (size_t i = key * per_key; i < (key + 1) * per_key; i++)
                *out++ = reader->values.at[(i / width * count + channel.morph) * width + i % width];
        }
    }
    return VXL_OK;
}

/* A node's copies have its weights too, so each gets the channels from `first` on, with shared keys. */
static vxl_status copy_channels(animation_reader *reader, size_t first, vxl_gltf_copies copies) {
    const vxl_import *import = reader->gltf->import;
    vxl_scene *scene = import->scene;
    const size_t count = scene->channels.count - first;
    reader->copied_channels += count * copies.count;
    if (reader->copied_channels > MAX_COPIED_CHANNELS)
        return VXL_FAIL(
            import->context, VXL_ERROR_LIMIT,
            "it animates more than 16,777,216 morph weights of instances; export fewer animations");
    VXL_TRY(VXL_RESERVE(import->context, scene->channels, count * copies.count));
    for (size_t i = 0; i < count * copies.count; i++) {
        vxl_animation_channel copied = scene->channels.at[first + i % count];
        copied.node = copies.first_node + (uint32_t)(i / count);
        scene->channels.at[scene->channels.count++] = copied;
        scene->animations.at[scene->animations.count - 1].channel_count++;
    }
    return VXL_OK;
}

/* The vxl_path of that name, or a number above VXL_PATH_WEIGHT if there is none. */
static uint32_t path_named(const char *name) {
    return vxl_index_of(name, VXL_NAMES("translation", "rotation", "scale", "weights"));
}

/* Leaves `node` NULL if the target is no node's placement or weights. KHR_animation_pointer names those as
 * "/nodes/7/scale". */
static vxl_status find_target(const vxl_gltf *gltf, const vxl_json *target, const vxl_json **node,
                              uint32_t *path) {
    const char *pointer = vxl_gltf_text(vxl_gltf_extension(target, "KHR_animation_pointer"), "pointer");
    const vxl_json *index = vxl_json_member(target, "node");
    vxl_json pointed = {.kind = VXL_JSON_INTEGER};
    *path = path_named(vxl_gltf_text(target, "path"));
    if (vxl_take_prefix(&pointer, "/nodes/")) {
        char *end = NULL;
        pointed.integer = strtoll(pointer, &end, 10);
        index = *end == '/' ? &pointed : NULL;
        *path = path_named(end + (*end == '/'));
    }
    return index && *path <= VXL_PATH_WEIGHT ? vxl_gltf_find(gltf, VXL_GLTF_NODES, index, node) : VXL_OK;
}

static vxl_status read_channel(animation_reader *reader, const vxl_json *stated, const vxl_json *samplers) {
    vxl_gltf *gltf = reader->gltf;
    const vxl_json *target = vxl_json_member(stated, "target");
    const vxl_json *node = NULL;
    vxl_animation_channel channel = {0};
    VXL_TRY(find_target(gltf, target, &node, &channel.path));
    reader->has_other_targets |= !node && vxl_json_member(target, "extensions");
    if (!node)
        return VXL_OK;
    size_t sampler_index = SIZE_MAX;
    VXL_TRY(vxl_gltf_count(gltf, stated, "sampler", &sampler_index));
    const vxl_json *sampler = vxl_json_element(samplers, sampler_index);
    VXL_TRY(vxl_gltf_check_extensions(gltf, sampler));
    VXL_TRY(read_keys(gltf, sampler, "input", &reader->times));
    VXL_TRY(read_keys(gltf, sampler, "output", &reader->values));
    const char *interpolation = vxl_gltf_text(sampler, "interpolation");
    const size_t number = vxl_gltf_number_of(gltf, VXL_GLTF_NODES, node);
    const size_t first_channel = gltf->import->scene->channels.count;
    channel.node = gltf->nodes[number];
    channel.interpolation = strcmp(interpolation, "STEP") == 0          ? VXL_STEP
                            : strcmp(interpolation, "CUBICSPLINE") == 0 ? VXL_CUBIC
                                                                        : VXL_LINEAR;
    channel.key_count = (uint32_t)reader->times.count;
    VXL_TRY(add_channels(reader, channel));
    if (channel.path == VXL_PATH_WEIGHT)
        VXL_TRY(copy_channels(reader, first_channel, gltf->copies[number]));
    return vxl_poll(gltf->context);
}

static vxl_status read_animation(animation_reader *reader, const vxl_json *stated) {
    const vxl_import *import = reader->gltf->import;
    const vxl_json *channels = vxl_json_member(stated, "channels");
    VXL_TRY(vxl_add_animation(import->context, import->scene, vxl_word_of(vxl_gltf_text(stated, "name"))));
    for (size_t i = 0; i < vxl_json_length(channels); i++)
        VXL_TRY(read_channel(reader, vxl_json_element(channels, i), vxl_json_member(stated, "samplers")));
    vxl_end_animation(import->scene);
    return VXL_OK;
}

vxl_status vxl_gltf_animations(vxl_gltf *gltf) {
    const vxl_json *animations = gltf->arrays[VXL_GLTF_ANIMATIONS];
    animation_reader reader = {gltf};
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < vxl_json_length(animations) && status == VXL_OK; i++)
        status = read_animation(&reader, vxl_json_element(animations, i));
    if (status == VXL_OK && reader.has_other_targets)
        VXL_NOTE(gltf->import,
                 "its animations also change materials, visibility or the like, which stay as saved");
    VXL_FREE_ALL(reader.times.at, reader.values.at);
    return status;
}
