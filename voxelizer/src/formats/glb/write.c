/* Binary glTF 2.0: one mesh, with a primitive for the opaque voxels and one for the translucent. Positions
 * are in cells, which floats hold exactly, and the node places them, in metres if the unit is known. */
#include "formats/formats.h"
#include "formats/glb/faces.h"
#include "formats/glb/features.h"

#include <srgb.h>
#include <stdlib.h>

typedef struct vertex {
    float position[3], normal[3];
    uint16_t colour[4]; /* linear */
    float id, row;      /* left out if there are no ids; the row is in the property table */
} vertex;

enum { CORNERS = 4, INDICES = 6, JSON_TAG_OFFSET = 16 };
enum { MOST_QUADS = 28000000, MOST_QUADS_WITH_IDS = 23000000, HEADERS_BYTES = 28, QUADS_AT_ONCE = 1024 };
#define MOST_DATA_BYTES (UINT32_MAX - 65536) /* which leaves room for the JSON */
enum { GL_USHORT = 5123, GL_UINT = 5125, GL_FLOAT = 5126, VERTEX_TARGET = 34962, INDEX_TARGET = 34963 };

typedef struct primitive {
    uint32_t quads;
    int32_t low[3], high[3];
} primitive;

typedef struct glb_writer {
    vxl_store *store;
    vxl_stream *stream;
    vxl_spool quads;
    uint32_t vertex_bytes, quad_bytes;
    primitive primitives[2]; /* the translucent one second */
    primitive *open;
    vxl_features features;
    uint32_t last_id, last_row; /* of the face before, since most have the same */
    uint16_t linear[256];
} glb_writer;

static inline void find_extent(const vxl_quad *quad, int32_t low[3], int32_t high[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const bool is_flat = axis == quad->axis;
        low[axis] = quad->cell[axis] + (is_flat && quad->faces_up);
        high[axis] = low[axis] + (is_flat ? 0 : quad->more[axis != (quad->axis + 1) % 3] + 1);
    }
}

static vxl_status keep_quad(void *user, const vxl_quad *quad) {
    glb_writer *glb = user;
    const size_t most =
        vxl_has_channel(glb->store->channels, VXL_CHANNEL_ID) ? MOST_QUADS_WITH_IDS : MOST_QUADS;
    if (vxl_spool_bytes(&glb->quads) == most * sizeof *quad)
        return VXL_FAIL(
            glb->store->context, VXL_ERROR_LIMIT,
            "the mesh would exceed the 4 GiB limit of a .glb, which is %zu million rectangles; use "
            "fewer cells, or " VXL_NAME("solid") " to leave out the inner side of the surface",
            most / 1000000);
    if (quad->id > 1 << 24)
        return VXL_FAIL(glb->store->context, VXL_ERROR_LIMIT,
                        "a .glb keeps ids as floats, so they must not exceed 16,777,216");
    primitive *own = glb->open;
    int32_t low[3];
    int32_t high[3];
    find_extent(quad, low, high);
    for (int axis = 0; axis < 3; axis++) {
        own->low[axis] = own->quads ? vxl_min_int(own->low[axis], low[axis]) : low[axis];
        own->high[axis] = vxl_max_int(own->high[axis], high[axis]);
    }
    own->quads++;
    if (quad->id != glb->last_id)
        VXL_TRY(vxl_add_feature(glb->store->context, &glb->features, quad->id, own != glb->primitives));
    glb->last_id = quad->id;
    return vxl_spool_append(&glb->quads, quad, sizeof *quad);
}

/* Appends the items of `more` to the array of that name. Takes `more`. */
static bool append(json_t *object, const char *name, json_t *more) {
    const bool appended = json_array_extend(json_object_get(object, name), more) == 0;
    json_decref(more);
    return appended;
}

/* Returns the accessor of a vertex's normal, colour, id or row, which is at that offset. */
static json_t *accessor_of(const primitive *own, json_int_t number, size_t offset, const char *type) {
    const bool is_colour = offset == offsetof(vertex, colour);
    return json_pack("{sI si si so* sI ss}", "bufferView", 2 * number, "byteOffset", (int)offset,
                     "componentType", is_colour ? GL_USHORT : GL_FLOAT, "normalized",
                     is_colour ? json_true() : NULL, "count", (json_int_t)own->quads * CORNERS, "type", type);
}

static bool describe_primitive(json_t *document, const glb_writer *glb, bool translucent, json_int_t offset) {
    const primitive *own = &glb->primitives[translucent];
    const json_int_t number = (json_int_t)json_array_size(json_object_get(document, "materials"));
    const json_int_t vertices = (json_int_t)own->quads * CORNERS;
    const json_int_t indices = (json_int_t)own->quads * INDICES;
    const json_int_t vertex_bytes = vertices * glb->vertex_bytes;
    const int32_t *low = own->low;
    const int32_t *high = own->high;
    json_t *mesh = json_array_get(json_object_get(document, "meshes"), 0);
    return append(document, "bufferViews",
                  json_pack("[{si sI sI si si} {si sI sI si}]", "buffer", 0, "byteOffset", offset,
                            "byteLength", vertex_bytes, "byteStride", (int)glb->vertex_bytes, "target",
                            VERTEX_TARGET, "buffer", 0, "byteOffset", offset + vertex_bytes, "byteLength",
                            indices * (json_int_t)sizeof(uint32_t), "target", INDEX_TARGET)) &&
           append(document, "accessors",
                  json_pack("[{sI si sI ss s[iii] s[iii]} o o {sI si sI ss}]", "bufferView", 2 * number,
                            "componentType", GL_FLOAT, "count", vertices, "type", "VEC3", "min", low[0],
                            low[1], low[2], "max", high[0], high[1], high[2],
                            accessor_of(own, number, offsetof(vertex, normal), "VEC3"),
                            accessor_of(own, number, offsetof(vertex, colour), "VEC4"), "bufferView",
                            2 * number + 1, "componentType", GL_UINT, "count", indices, "type", "SCALAR")) &&
           append(document, "materials",
                  json_pack("[{ss ss s{si}}]", "name", translucent ? "translucent" : "opaque", "alphaMode",
                            translucent ? "BLEND" : "OPAQUE", "pbrMetallicRoughness", "metallicFactor", 0)) &&
           append(mesh, "primitives",
                  json_pack("[{s{sI sI sI} sI sI}]", "attributes", "POSITION", 4 * number, "NORMAL",
                            4 * number + 1, "COLOR_0", 4 * number + 2, "indices", 4 * number + 3, "material",
                            number));
}

static bool describe_feature_id(json_t *document, json_t *described, const char *name, json_t *accessor) {
    json_t *accessors = json_object_get(document, "accessors");
    const json_int_t number = (json_int_t)json_array_size(accessors);
    return json_array_append_new(accessors, accessor) == 0 &&
           json_object_set_new(json_object_get(described, "attributes"), name, json_integer(number)) == 0;
}

/* The accessors of the ids and the rows follow all others. `number` is the primitive's in the file. */
static bool describe_ids(json_t *document, const glb_writer *glb, bool translucent, size_t number) {
    const primitive *own = &glb->primitives[translucent];
    json_t *mesh = json_array_get(json_object_get(document, "meshes"), 0);
    json_t *described = json_array_get(json_object_get(mesh, "primitives"), number);
    return describe_feature_id(document, described, "_FEATURE_ID_0",
                               accessor_of(own, (json_int_t)number, offsetof(vertex, id), "SCALAR")) &&
           (glb->features.ids.count == 0 ||
            describe_feature_id(document, described, "_FEATURE_ID_1",
                                accessor_of(own, (json_int_t)number, offsetof(vertex, row), "SCALAR"))) &&
           json_object_set_new(described, "extensions",
                               vxl_describe_feature_ids(&glb->features, translucent)) == 0;
}

/* Returns the JSON text, from malloc(), or NULL if memory ran out. */
static char *describe(const glb_writer *glb, json_int_t data_bytes) {
    if (data_bytes == 0) /* a mesh or a buffer may not be empty, but a scene may */
        return vxl_strdup(
            "{\"asset\":{\"version\":\"2.0\",\"generator\":\"voxelizer\"},\"scene\":0,\"scenes\":[{}]}");
    const vxl_lattice *lattice = &glb->store->lattice;
    const double metres = lattice->metres_per_unit > 0 ? lattice->metres_per_unit : 1;
    const double origin[3] = {lattice->origin[0] * metres, lattice->origin[1] * metres,
                              lattice->origin[2] * metres};
    const double size = lattice->voxel_size * metres;
    json_t *document = json_pack(
        "{s{ss ss} si s[{s[i]}] s[{ss si s[fff] s[fff]}] s[{s[]}] s[] s[] s[] s[{sI}]}", "asset", "version",
        "2.0", "generator", "voxelizer", "scene", 0, "scenes", "nodes", 0, "nodes", "name", "voxels", "mesh",
        0, "translation", origin[0], origin[1], origin[2], "scale", size, size, size, "meshes", "primitives",
        "materials", "accessors", "bufferViews", "buffers", "byteLength", data_bytes);
    bool is_whole = document;
    json_int_t offset = 0;
    for (int i = 0; i < 2 && is_whole; offset += (json_int_t)glb->primitives[i++].quads * glb->quad_bytes)
        is_whole = glb->primitives[i].quads == 0 || describe_primitive(document, glb, i, offset);
    if (vxl_has_channel(glb->store->channels, VXL_CHANNEL_ID)) {
        for (size_t i = 0, number = 0; i < 2 && is_whole; i++)
            is_whole = glb->primitives[i].quads == 0 || describe_ids(document, glb, i, number++);
        is_whole = is_whole && vxl_describe_features(document, &glb->features, offset);
    }
    char *text = is_whole ? vxl_json_print(document, JSON_COMPACT) : NULL;
    json_decref(document);
    return text;
}

static void put_vertices(glb_writer *glb, const vxl_quad *quad) {
    if (quad->id != glb->last_id)
        glb->last_row = vxl_row_of_id(&glb->features, glb->last_id = quad->id);
    const uint32_t rgba = vxl_rgba_of_leaf(quad->colour);
    vertex own = {.colour = {glb->linear[rgba & 0xFF], glb->linear[rgba >> 8 & 0xFF],
                             glb->linear[rgba >> 16 & 0xFF], (uint16_t)((rgba >> 24) * 0x101)},
                  .id = (float)quad->id,
                  .row = (float)glb->last_row};
    own.normal[quad->axis] = quad->faces_up ? 1 : -1;
    uint8_t *out = vxl_stream_claim(glb->stream, CORNERS * sizeof own);
    int32_t low[3];
    int32_t high[3];
    find_extent(quad, low, high);
    /* Counter-clockwise from outside: the second corner is far along u if it faces up, else along v. */
    const int second_axis = (quad->axis + (quad->faces_up ? 1 : 2)) % 3;
    for (int corner = 0; corner < CORNERS; corner++, out += glb->vertex_bytes) {
        memcpy(out, &own, sizeof own);
        for (int axis = 0; axis < 3; axis++) {
            const bool is_far = corner == 2 || corner == (axis == second_axis ? 1 : 3);
            memcpy(out + axis * (int)sizeof(float), &(float){(float)(is_far ? high : low)[axis]},
                   sizeof(float));
        }
    }
    vxl_stream_end_claim(glb->stream, out);
}

static vxl_status put_primitive(glb_writer *glb, size_t first, size_t count, vxl_pass pass) {
    for (size_t done = 0; done < count; done += QUADS_AT_ONCE) {
        vxl_quad quads[QUADS_AT_ONCE];
        const size_t part = vxl_min_size(count - done, QUADS_AT_ONCE);
        VXL_TRY(vxl_spool_read(&glb->quads, (first + done) * sizeof *quads, quads, part * sizeof *quads));
        for (size_t i = 0; i < part; i++)
            put_vertices(glb, &quads[i]);
        VXL_TRY(glb->stream->status);
        VXL_TRY(vxl_pass_progress(glb->store->context, pass, first + done,
                                  vxl_spool_bytes(&glb->quads) / sizeof *quads));
    }
    for (uint32_t at = 0; at < count * CORNERS; at += CORNERS) {
        const uint32_t indices[INDICES] = {at, at + 1, at + 2, at, at + 2, at + 3};
        memcpy(vxl_stream_claim(glb->stream, sizeof indices), indices, sizeof indices);
    }
    return glb->stream->status;
}

/* Puts all that comes before the buffer, which a property table needs to start at a multiple of 8 bytes. */
static vxl_status put_headers(const glb_writer *glb, uint64_t data_bytes) {
    vxl_context *context = glb->store->context;
    if (data_bytes > MOST_DATA_BYTES)
        return VXL_FAIL(
            context, VXL_ERROR_LIMIT,
            "the mesh and the names of its ids would exceed the 4 GiB limit of a .glb; use fewer cells");
    char *text = describe(glb, (json_int_t)data_bytes);
    if (!text)
        return VXL_OUT_OF_MEMORY(context);
    uint32_t text_bytes = (uint32_t)(strlen(text) + 3) / 4 * 4;
    text_bytes += glb->features.ids.count > 0 ? (HEADERS_BYTES + text_bytes) % 8 : 0;
    const uint32_t file_bytes =
        text_bytes + (data_bytes > 0 ? HEADERS_BYTES + (uint32_t)data_bytes : JSON_TAG_OFFSET + 4);
    vxl_put(glb->stream, "glTF", 4);
    vxl_put(glb->stream, (const uint32_t[]){2, file_bytes, text_bytes}, 3 * sizeof(uint32_t));
    vxl_put_text(glb->stream, "JSON%-*s", (int)text_bytes, text);
    free(text);
    if (data_bytes == 0)
        return VXL_OK;
    vxl_put_number(glb->stream, data_bytes, sizeof(uint32_t));
    vxl_put(glb->stream, "BIN", 4);
    return vxl_output_reserve(context, glb->stream->output, file_bytes);
}

static vxl_status write_all(glb_writer *glb) {
    vxl_context *context = glb->store->context;
    vxl_pass pass = {0, glb->store->has_alpha ? 3 : 2};
    for (; pass.number + 1 < pass.count; pass.number++) {
        glb->open = &glb->primitives[pass.number];
        glb->last_id = 0;
        VXL_TRY(vxl_find_faces(glb->store, pass.number == 1, pass, keep_quad, glb));
    }
    VXL_TRY(vxl_pack_features(context, &glb->features, glb->store->id_names));
    const uint64_t data_bytes =
        (uint64_t)(glb->primitives[0].quads + glb->primitives[1].quads) * glb->quad_bytes +
        glb->features.data.count;
    VXL_TRY(put_headers(glb, data_bytes));
    glb->last_row = vxl_row_of_id(&glb->features, glb->last_id = 0);
    VXL_TRY(put_primitive(glb, 0, glb->primitives[0].quads, pass));
    VXL_TRY(put_primitive(glb, glb->primitives[0].quads, glb->primitives[1].quads, pass));
    if (glb->features.data.count > 0)
        vxl_put(glb->stream, glb->features.data.at, glb->features.data.count);
    return glb->stream->status;
}

static vxl_status export_glb(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    glb_writer glb = {store, stream, vxl_spool_beside(store->context, stream->output),
                      vxl_has_channel(store->channels, VXL_CHANNEL_ID) ? sizeof(vertex)
                                                                       : offsetof(vertex, id)};
    glb.quad_bytes = CORNERS * glb.vertex_bytes + INDICES * (uint32_t)sizeof(uint32_t);
    for (int byte = 0; byte < 256; byte++)
        glb.linear[byte] = (uint16_t)lround(UINT16_MAX * vxl_srgb_to_linear(byte / 255.0));
    const vxl_status status = write_all(&glb);
    vxl_spool_free(&glb.quads);
    vxl_features_free(&glb.features);
    return status;
}

/* A program that edits the file names itself as its generator. */
static bool is_ours(const vxl_file_start *start) {
    static const char mark[] = "JSON{\"asset\":{\"version\":\"2.0\",\"generator\":\"voxelizer\"}";
    return start->bytes > JSON_TAG_OFFSET && memcmp(start->data, "glTF", 4) == 0 &&
           strncmp(start->data + JSON_TAG_OFFSET, mark, strlen(mark)) == 0;
}

const vxl_format vxl_glb_format = {
    ".glb",
    .export = export_glb,
    .channels = VXL_WITH_COLOUR | VXL_WITH_ID,
    .limits = {.most_leaves = 1 << 30, .name = "the limit of 1,073,741,824 surface voxels for a .glb"},
    .needs_placement = true,
    .is_ours = is_ours};
