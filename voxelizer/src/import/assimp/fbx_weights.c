/* The saved weights of an FBX's morph targets, which Assimp reads and then replaces with 1. Each stands soon
 * after the words that start its channel, in the binary form as in the text one, so no parser is needed. */
#include "base/text.h"
#include "import/assimp/assimp.h"

enum { LONGEST_NAME = 1024, FARTHEST_WEIGHT = 4096 };
#define CHANNEL "BlendShapeChannel"

/* "S", a length, the name and its class; then "S" and the length of CHANNEL. */
static bool find_binary_name(const char *file, const char *channel, vxl_word *name) {
    static const char between[] = "\0\1SubDeformerS\x11\0\0";
    const char *end = channel - sizeof between;
    if (memcmp(end, between, sizeof between) != 0)
        return false;
    for (size_t length = 0; length < LONGEST_NAME && end - length >= file + 5; length++) {
        uint32_t stated = 0;
        memcpy(&stated, end - length - sizeof stated, sizeof stated);
        *name = (vxl_word){end - length, length};
        if (stated == length + sizeof between - 5 && name->start[-5] == 'S')
            return true;
    }
    return false;
}

/* "SubDeformer::name", "BlendShapeChannel" */
static bool find_text_name(const char *file, const char *channel, vxl_word *name) {
    static const char start[] = "\"SubDeformer::";
    const size_t reach = vxl_min_size((size_t)(channel - file), LONGEST_NAME);
    const char *line = memrchr(channel - reach, '\n', reach);
    const char *found = line ? memmem(line, (size_t)(channel - line), start, strlen(start)) : NULL;
    if (found)
        *name = (vxl_word){found + strlen(start), strcspn(found + strlen(start), "\"\n")};
    return found;
}

/* The same word among the channel's properties has other bytes after it. */
static float find_weight(const char *at, const char *end) {
    static const char key[] = "DeformPercent";
    double percent = 0;
    while ((at = memmem(at, (size_t)(end - at), key, strlen(key)))) {
        at += strlen(key);
        if (*at == 'D')
            memcpy(&percent, at + 1, sizeof percent);
        if (*at == 'D' || (*at == ':' && vxl_read_number(vxl_skip_blanks(at + 1), &percent)))
            break;
    }
    return (float)vxl_clamp(percent / 100, -1e9, 1e9);
}

static uint32_t bits_of(float weight) {
    uint32_t bits = 0;
    memcpy(&bits, &weight, sizeof bits);
    return bits;
}

static vxl_status find_weights(vxl_context *context, const vxl_mapping *file, vxl_table *weights) {
    const char *end = file->data + file->bytes;
    const char *past_header = file->data + vxl_min_size(file->bytes, 32);
    for (const char *next = memmem(past_header, (size_t)(end - past_header), CHANNEL, strlen(CHANNEL));
         next;) {
        const char *channel = next;
        next = memmem(channel + 1, (size_t)(end - channel - 1), CHANNEL, strlen(CHANNEL));
        vxl_word name;
        if (!find_binary_name(file->data, channel, &name) && !find_text_name(file->data, channel, &name))
            continue;
        const uint32_t weight = bits_of(find_weight(
            channel, channel + vxl_min_size((size_t)((next ? next : end) - channel), FARTHEST_WEIGHT)));
        const uint32_t earlier = vxl_table_get(weights, name.start, name.length);
        VXL_TRY(vxl_table_set(context, weights, name.start, name.length,
                              earlier == VXL_ABSENT || earlier == weight ? weight : bits_of(NAN)));
    }
    return VXL_OK;
}

vxl_status vxl_find_fbx_weights(const vxl_import *import, vxl_table *weights) {
    vxl_mapping file;
    VXL_TRY(vxl_map_input(import->context, &import->file, &file));
    const vxl_status status = find_weights(import->context, &file, weights);
    vxl_unmap(&file);
    return status;
}

float vxl_fbx_weight(const vxl_table *weights, const struct aiString *name) {
    const uint32_t bits = vxl_assimp_find(weights, name); /* VXL_ABSENT is a NaN too */
    float weight = 0;
    memcpy(&weight, &bits, sizeof weight);
    return weight;
}
