/* Animations, with their step and cubic keys. */
#include "import/gltf/accessor.h"
#include "scene/animation.h"

#include <stdlib.h>

typedef struct animation_reader {
    vxl_gltf *gltf;
    vxl_float_list times, values;
} animation_reader;

static vxl_status read_keys(vxl_gltf *gltf, const vxl_json *sampler, const char *key,
                            vxl_float_list *floats) {
    vxl_gltf_accessor accessor;
    VXL_TRY(vxl_gltf_accessor_at(gltf, vxl_json_member(sampler, key), &accessor));
    return vxl_gltf_read_floats(gltf, &accessor, floats);
}

/* The document keeps the weights of all of a node's morph targets in one sampler. Each gets a channel. */
static vxl_status add_channels(animation_reader *reader, vxl_channel channel) {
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

/* Targets that an extension defines are left out. */
static vxl_status read_channel(animation_reader *reader, const vxl_json *stated, const vxl_json *samplers) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    vxl_gltf *gltf = reader->gltf;
    const vxl_json *target = vxl_json_member(stated, "target");
    vxl_channel channel = {0};
    while (channel.path <= VXL_PATH_WEIGHT && strcmp(vxl_gltf_text(target, "path"), paths[channel.path]) != 0)
        channel.path++;
    if (channel.path > VXL_PATH_WEIGHT || !vxl_json_member(target, "node"))
        return VXL_OK;
    const vxl_json *node = NULL;
    size_t sampler_index = SIZE_MAX;
    VXL_TRY(vxl_gltf_find(gltf, VXL_GLTF_NODES, vxl_json_member(target, "node"), &node));
    VXL_TRY(vxl_gltf_count(gltf, stated, "sampler", &sampler_index));
    const vxl_json *sampler = vxl_json_element(samplers, sampler_index);
    VXL_TRY(vxl_gltf_check_extensions(gltf, sampler));
    VXL_TRY(read_keys(gltf, sampler, "input", &reader->times));
    VXL_TRY(read_keys(gltf, sampler, "output", &reader->values));
    const char *interpolation = vxl_gltf_text(sampler, "interpolation");
    channel.node = gltf->nodes[vxl_gltf_number_of(gltf, VXL_GLTF_NODES, node)];
    channel.interpolation = strcmp(interpolation, "STEP") == 0          ? VXL_STEP
                            : strcmp(interpolation, "CUBICSPLINE") == 0 ? VXL_CUBIC
                                                                        : VXL_LINEAR;
    channel.key_count = (uint32_t)reader->times.count;
    return add_channels(reader, channel);
}

static vxl_status read_animation(animation_reader *reader, const vxl_json *stated) {
    const vxl_import *import = reader->gltf->import;
    const vxl_json *channels = vxl_json_member(stated, "channels");
    VXL_TRY(vxl_add_animation(import->context, import->scene, vxl_gltf_text(stated, "name")));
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
    free(reader.times.at);
    free(reader.values.at);
    return status;
}
