/* Reads the models, nodes and colours from a file's .vox chunks, and skips other .vox chunks. */
#include "base/arrays.h"
#include "base/decimal.h"
#include "formats/vox/vox.h"

#include <math.h>

enum { VALUE_BYTES = 256, OLD_GLASS = 2 };

/* A range of bytes. Reading past its end gives zeros, and sets `is_overrun`. */
typedef struct span {
    const uint8_t *at, *end;
    bool is_overrun;
} span;

typedef struct parser {
    vxl_context *context;
    vxl_vox_contents *contents;
    int32_t size[3]; /* for the next model; zeros if none has been given */
    uint32_t rgba[VXL_VOX_PALETTE];
    double clearness[VXL_VOX_PALETTE];
} parser;

static span take_span(span *from, uint64_t bytes) {
    from->is_overrun |= bytes > (size_t)(from->end - from->at);
    const uint8_t *start = from->at;
    from->at = from->is_overrun ? from->end : start + bytes;
    return (span){start, from->is_overrun ? start : from->at};
}

static uint32_t take_word(span *from) {
    uint32_t word = 0;
    const span own = take_span(from, sizeof word);
    memcpy(&word, own.at, (size_t)(own.end - own.at));
    return word;
}

static span take_string(span *from) {
    const uint32_t length = take_word(from);
    return take_span(from, length);
}

static bool spells(span text, const char *word) {
    return (size_t)(text.end - text.at) == strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

/* Returns the span of the dictionary's keys and values. */
static span take_dictionary(span *from) {
    uint64_t strings = 2 * (uint64_t)take_word(from);
    const uint8_t *start = from->at;
    for (; strings > 0 && !from->is_overrun; strings--)
        take_string(from);
    return (span){start, from->is_overrun ? start : from->at};
}

/* Returns the key's value, whose `at` is NULL if the key is absent. */
static span value_of(span pairs, const char *key) {
    while (pairs.at < pairs.end) {
        const span name = take_string(&pairs);
        const span value = take_string(&pairs);
        if (spells(name, key))
            return value;
    }
    return (span){0};
}

/* Reads the key's value, if it has one. Returns false if that is anything but `count` numbers. */
static bool read_numbers(span pairs, const char *key, double *numbers, size_t count) {
    const span value = value_of(pairs, key);
    char text[VALUE_BYTES] = "";
    if (!value.at || value.end - value.at >= VALUE_BYTES)
        return !value.at;
    const char *at = memcpy(text, value.at, (size_t)(value.end - value.at));
    return vxl_take_decimals(&at, numbers, count) && at[strspn(at, " ")] == '\0';
}

static bool is_hidden(span attributes) {
    return spells(value_of(attributes, "_hidden"), "1");
}

static vxl_status read_size(parser *state, span *chunk) {
    for (int axis = 0; axis < 3; axis++) {
        const int32_t side = state->size[axis] = (int32_t)take_word(chunk);
        if (side < 1 || side > VXL_MODEL_SIDE)
            return VXL_FAIL(state->context, VXL_ERROR_DATA, "a side of its model is %d, not from 1 to 256",
                            side);
    }
    return VXL_OK;
}

static vxl_status read_voxels(parser *state, span *chunk) {
    const int32_t *size = state->size;
    if (size[0] == 0)
        return VXL_FAIL(state->context, VXL_ERROR_DATA, "no SIZE comes before it");
    const uint32_t count = take_word(chunk);
    const span voxels = take_span(chunk, 4 * (uint64_t)count);
    if (chunk->at != chunk->end)
        return VXL_FAIL(state->context, VXL_ERROR_DATA, "it is longer than its %u voxels", count);
    for (const uint8_t *voxel = voxels.at; voxel < voxels.end; voxel += 4) {
        if (voxel[0] >= size[0] || voxel[1] >= size[1] || voxel[2] >= size[2])
            return VXL_FAIL(state->context, VXL_ERROR_DATA,
                            "a voxel at %u, %u, %u is outside its size of %dx%dx%d", voxel[0], voxel[1],
                            voxel[2], size[0], size[1], size[2]);
        if (voxel[3] == 0)
            return VXL_FAIL(state->context, VXL_ERROR_DATA, "a voxel has colour 0, but colours count from 1");
    }
    const vxl_vox_model model = {{size[0], size[1], size[2]}, count, voxels.at};
    VXL_TRY(VXL_PUSH(state->context, state->contents->models, model));
    state->size[0] = 0;
    return vxl_poll(state->context);
}

static vxl_status read_palette(parser *state, span *chunk) {
    for (int colour = 1; colour < VXL_VOX_PALETTE; colour++)
        state->rgba[colour] = take_word(chunk);
    return VXL_OK;
}

static vxl_status read_material(parser *state, span *chunk) {
    const uint32_t colour = take_word(chunk);
    const span properties = take_dictionary(chunk);
    const bool is_glass = spells(value_of(properties, "_type"), "_glass");
    if (colour >= VXL_VOX_PALETTE || !(is_glass || spells(value_of(properties, "_type"), "_blend")))
        return VXL_OK;
    /* Newer releases' keys come later, and win. */
    double *clearness = &state->clearness[colour];
    if ((is_glass && !read_numbers(properties, "_weight", clearness, 1)) ||
        !read_numbers(properties, "_alpha", clearness, 1) ||
        !read_numbers(properties, "_trans", clearness, 1))
        return VXL_FAIL(state->context, VXL_ERROR_DATA, "its transparency is not a number");
    return VXL_OK;
}

static vxl_status read_old_material(parser *state, span *chunk) {
    const uint32_t colour = take_word(chunk);
    const uint32_t type = take_word(chunk);
    const float weight = VXL_UNALIGNED(float, &(uint32_t){take_word(chunk)});
    if (colour < VXL_VOX_PALETTE && type == OLD_GLASS)
        state->clearness[colour] = weight;
    return VXL_OK;
}

static vxl_status read_layer(parser *state, span *chunk) {
    const int32_t id = (int32_t)take_word(chunk);
    return is_hidden(take_dictionary(chunk)) ? VXL_PUSH(state->context, state->contents->hidden_layers, id)
                                             : VXL_OK;
}

static vxl_vox_node begin_node(parser *state, span *chunk) {
    vxl_vox_node node = {(int32_t)take_word(chunk), .layer = -1, .transform = VXL_VOX_IDENTITY,
                         .child_count = 1};
    const span attributes = take_dictionary(chunk);
    node.is_hidden = is_hidden(attributes);
    double *grid = state->contents->grid;
    if (node.id == 0 && !read_numbers(attributes, VXL_GRID_KEY, grid, 7))
        memset(grid, 0, sizeof state->contents->grid);
    double *unit = &state->contents->metres_per_unit;
    if (node.id == 0 && !(read_numbers(attributes, VXL_UNIT_KEY, unit, 1) && *unit > 0))
        *unit = 0;
    return node;
}

/* A rotation has the first two rows' axes in two bits each, and then the three rows' signs. */
static bool read_frame(span frame, vxl_vox_transform *transform) {
    double rotation = 1 << 2;
    double translation[3] = {0};
    if (!read_numbers(frame, "_r", &rotation, 1) || !read_numbers(frame, "_t", translation, 3) ||
        rotation < 0 || rotation > INT8_MAX || rotation != floor(rotation))
        return false;
    const int bits = (int)rotation;
    const int first = bits & 3;
    const int second = bits >> 2 & 3;
    *transform = (vxl_vox_transform){{first, second, 3 - first - second}};
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(translation[axis]) > INT32_MAX || translation[axis] != floor(translation[axis]))
            return false;
        transform->signs[axis] = bits >> (4 + axis) & 1 ? -1 : 1;
        transform->offsets[axis] = (int64_t)translation[axis];
    }
    return first < 3 && second < 3 && first != second;
}

static vxl_status read_transform(parser *state, span *chunk) {
    vxl_vox_node node = begin_node(state, chunk);
    node.children = take_span(chunk, sizeof(int32_t)).at;
    take_word(chunk); /* reserved */
    node.layer = (int32_t)take_word(chunk);
    const uint32_t frames = take_word(chunk);
    state->contents->is_animated |= frames > 1;
    if (frames > 0 && !read_frame(take_dictionary(chunk), &node.transform))
        return VXL_FAIL(state->context, VXL_ERROR_DATA,
                        "its _r is no rotation, or its _t not three whole numbers");
    return VXL_PUSH(state->context, state->contents->nodes, node);
}

static vxl_status read_group(parser *state, span *chunk) {
    vxl_vox_node node = begin_node(state, chunk);
    node.child_count = take_word(chunk);
    node.children = take_span(chunk, (uint64_t)node.child_count * sizeof(int32_t)).at;
    return VXL_PUSH(state->context, state->contents->nodes, node);
}

static vxl_status read_shape(parser *state, span *chunk) {
    vxl_vox_node node = begin_node(state, chunk);
    node.is_shape = true;
    const uint32_t frames = take_word(chunk);
    state->contents->is_animated |= frames > 1;
    node.child_count = frames > 0;
    node.children = take_span(chunk, node.child_count * sizeof(int32_t)).at;
    return VXL_PUSH(state->context, state->contents->nodes, node);
}

static vxl_status read_chunk(parser *state, const uint8_t *file, span *chunks) {
    static const struct {
        const char *id;
        vxl_status (*read)(parser *state, span *chunk);
    } kinds[] = {{"SIZE", read_size},      {"XYZI", read_voxels},       {"RGBA", read_palette},
                 {"MATL", read_material},  {"MATT", read_old_material}, {"LAYR", read_layer},
                 {"nTRN", read_transform}, {"nGRP", read_group},        {"nSHP", read_shape}};
    const span id = take_span(chunks, 4);
    const uint32_t content_bytes = take_word(chunks);
    const uint32_t children_bytes = take_word(chunks);
    span content = take_span(chunks, content_bytes);
    take_span(chunks, children_bytes);
    if (chunks->is_overrun)
        return VXL_FAIL(state->context, VXL_ERROR_DATA, "the chunk at byte %td runs past the end of MAIN",
                        id.at - file);
    for (size_t i = 0; i < VXL_COUNT_OF(kinds); i++) {
        vxl_status status = spells(id, kinds[i].id) ? kinds[i].read(state, &content) : VXL_OK;
        if (content.is_overrun)
            status = VXL_FAIL(state->context, VXL_ERROR_DATA, "its content is cut short");
        if (status == VXL_ERROR_DATA)
            vxl_set_message(state->context, "in the %s chunk at byte %td, %s", kinds[i].id, id.at - file,
                            state->context->message);
        VXL_TRY(status);
    }
    return VXL_OK;
}

/* The palette of files without one: 6x6x6 colours less black, then ramps of red, green, blue and grey. */
static void set_default_palette(uint32_t rgba[VXL_VOX_PALETTE]) {
    uint32_t *next = rgba + 1;
    for (uint32_t i = 6 * 6 * 6 - 1; i > 0; i--)
        *next++ = 0x33 * (i / 36 | i / 6 % 6 << 8 | i % 6 << 16);
    for (int ramp = 0; ramp < 4; ramp++) {
        for (uint32_t level = 14; level > 0; level--) {
            if (level % 3 != 0)
                *next++ = 0x11 * level * (ramp < 3 ? 1U << 8 * ramp : 0x010101);
        }
    }
}

/* An alpha of 0 in a palette means that its writer had none to give. */
static void find_leaves(const parser *state) {
    for (int colour = 1; colour < VXL_VOX_PALETTE; colour++) {
        const uint32_t rgba = state->rgba[colour];
        const double opacity = (rgba >> 24 ? (rgba >> 24) / 255.0 : 1) * (1 - state->clearness[colour]);
        const long alpha = lround(fmin(fmax(opacity * VXL_LEAF_OPAQUE, 1), VXL_LEAF_OPAQUE));
        state->contents->leaves[colour] = (rgba & VXL_LEAF_RGB) | (uint32_t)alpha << 24;
    }
}

vxl_status vxl_parse_vox(vxl_context *context, const vxl_mapping *file, vxl_vox_contents *contents) {
    const uint8_t *start = (const uint8_t *)file->data;
    span rest = {start, start + file->bytes};
    const span magic = take_span(&rest, 4);
    if (!rest.is_overrun && !spells(magic, "VOX "))
        return VXL_FAIL(context, VXL_ERROR_DATA, "it does not start with 'VOX ', as MagicaVoxel's files do");
    const uint32_t version = take_word(&rest);
    if (!rest.is_overrun && version != 150 && version != 200)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has version %u, and only 150 and 200 are known",
                        version);
    const span id = take_span(&rest, 4);
    const uint32_t content_bytes = take_word(&rest);
    const uint32_t children_bytes = take_word(&rest);
    take_span(&rest, content_bytes);
    span chunks = take_span(&rest, children_bytes);
    if (rest.is_overrun)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is truncated");
    if (!spells(id, "MAIN"))
        return VXL_FAIL(context, VXL_ERROR_DATA, "its first chunk is not MAIN");
    contents->tail_bytes = (uint64_t)(rest.end - rest.at);

    parser state = {context, contents};
    set_default_palette(state.rgba);
    while (chunks.at < chunks.end)
        VXL_TRY(read_chunk(&state, start, &chunks));
    if (contents->models.count == 0 || state.size[0] != 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it has no model, or a SIZE without its XYZI");
    find_leaves(&state);
    return VXL_OK;
}
