/* A primitive as Assimp reads it rightly. It takes every attribute's bytes for floats, whatever they are. */
#include "import/gltf/extract.h"

#include <string.h>

enum { TRIANGLES = 4, TRIANGLE_FAN = 6 };

static const struct attribute_kind {
    const char *prefix;
    size_t least_width, most_width;
    enum { ANY_NUMBERS, SHARES, JOINT_NUMBERS, DIRECTIONS } values;
} kinds[] = {{"POSITION", 3, 3, ANY_NUMBERS}, {"TEXCOORD_", 2, 2, ANY_NUMBERS}, {"COLOR_0", 3, 4, SHARES},
             {"WEIGHTS_", 4, 4, SHARES},      {"JOINTS_", 4, 4, JOINT_NUMBERS}, {"NORMAL", 3, 3, DIRECTIONS},
             {"TANGENT", 4, 4, DIRECTIONS}};

static const struct attribute_kind *kind_of(const char *name) {
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        if (strncmp(name, kinds[i].prefix, strlen(kinds[i].prefix)) == 0)
            return &kinds[i];
    }
    return NULL;
}

/* Makes the top-level array if there is none. */
static json_int_t append_to(json_t *root, const char *key, json_t *item) {
    if (!json_is_array(json_object_get(root, key)))
        json_object_set_new(root, key, json_array());
    json_t *array = json_object_get(root, key);
    return json_array_append_new(array, item) == 0 ? (json_int_t)json_array_size(array) - 1 : -1;
}

json_t *vxl_gltf_add_accessor(vxl_gltf_extract *extract, size_t first, size_t count, const char *shape,
                              int type) {
    json_t *root = extract->gltf->root;
    const json_int_t view =
        append_to(root, "bufferViews",
                  json_pack("{sI sI sI}", "buffer", (json_int_t)extract->gltf->buffers.count, "byteOffset",
                            (json_int_t)(first * sizeof(float)), "byteLength",
                            (json_int_t)((extract->floats.count - first) * sizeof(float))));
    const json_int_t accessor = append_to(root, "accessors",
                                          json_pack("{sI si sI ss}", "bufferView", view, "componentType",
                                                    type, "count", (json_int_t)count, "type", shape));
    return view < 0 || accessor < 0 ? NULL : json_integer(accessor);
}

static vxl_status widen(vxl_gltf_extract *extract, const json_t *index, const vxl_gltf_accessor *accessor,
                        json_t **widened) {
    vxl_context *context = extract->gltf->import->context;
    const json_int_t key = json_integer_value(index);
    const uint32_t earlier = vxl_table_get(&extract->widened, &key, sizeof key);
    const size_t first = extract->floats.count;
    if (earlier == VXL_ABSENT)
        VXL_TRY(vxl_gltf_read_floats(extract->gltf, accessor, &extract->floats));
    *widened = earlier != VXL_ABSENT
                   ? json_integer(earlier)
                   : vxl_gltf_add_accessor(extract, first, accessor->count,
                                           vxl_gltf_text(accessor->json, "type"), VXL_GLTF_FLOAT);
    return *widened ? vxl_table_set(context, &extract->widened, &key, sizeof key,
                                    (uint32_t)json_integer_value(*widened))
                    : VXL_OUT_OF_MEMORY(context);
}

typedef struct primitive_facts {
    size_t vertices;
    bool is_compressed;
    vxl_gltf_piece *piece;
} primitive_facts;

/* As 16 bits, since Assimp takes all sets to be as wide as the first. They are packed over their own floats.
 */
static vxl_status pack_joints(vxl_gltf_extract *extract, const vxl_gltf_accessor *accessor,
                              vxl_gltf_piece *piece, json_t **packed) {
    const size_t first = extract->floats.count;
    VXL_TRY(vxl_gltf_read_floats(extract->gltf, accessor, &extract->floats));
    float *values = extract->floats.at + first;
    for (size_t i = 0; i < 4 * accessor->count; i++) {
        const uint16_t joint = (uint16_t)vxl_clamp(values[i], 0, UINT16_MAX);
        piece->joints = vxl_max_size(piece->joints, (size_t)joint + 1);
        memcpy((char *)values + i * sizeof joint, &joint, sizeof joint);
    }
    extract->floats.count = first + 2 * accessor->count;
    *packed = vxl_gltf_add_accessor(extract, first, accessor->count, "VEC4", VXL_GLTF_UINT16);
    return VXL_OK;
}

/* Assimp aborts on sets that do not pair up. */
static vxl_status check_skin_sets(const vxl_gltf *gltf, json_t *attributes, size_t mesh) {
    ptrdiff_t surplus = 0;
    for (void *entry = json_object_iter(attributes); entry; entry = json_object_iter_next(attributes, entry))
        surplus += (strncmp(json_object_iter_key(entry), "JOINTS_", 7) == 0) -
                   (strncmp(json_object_iter_key(entry), "WEIGHTS_", 8) == 0);
    return surplus == 0 ? VXL_OK
                        : VXL_GLTF_FAIL(gltf, "the JOINTS and WEIGHTS of meshes[%zu] do not pair up", mesh);
}

/* Voxels need no directions, so faulty ones are left out and not refused. Draco's values reach only Assimp.
 */
static vxl_status add_attribute(vxl_gltf_extract *extract, primitive_facts facts, const char *name,
                                json_t *index, json_t *attributes) {
    const vxl_gltf *gltf = extract->gltf;
    const struct attribute_kind *kind = kind_of(name);
    if (!kind)
        return VXL_OK;
    vxl_gltf_accessor accessor;
    const vxl_status status = vxl_gltf_accessor_at(gltf, index, &accessor);
    const bool fits = status == VXL_OK && accessor.count == facts.vertices &&
                      accessor.width >= kind->least_width && accessor.width <= kind->most_width;
    const bool is_garbled = fits && facts.is_compressed && accessor.type != VXL_GLTF_FLOAT &&
                            kind->values != JOINT_NUMBERS && name[0] != 'C';
    if (kind->values == DIRECTIONS && (!fits || is_garbled || gltf->import->for_voxels_only))
        return VXL_OK;
    VXL_TRY(status);
    if (!fits)
        return VXL_GLTF_FAIL(gltf, "a primitive's %s has the wrong type, or another count than its POSITION",
                             name);
    if (is_garbled)
        return VXL_GLTF_FAIL(
            gltf,
            "its %s is both quantized (KHR_mesh_quantization) and compressed (" VXL_GLTF_DRACO
            "); export it with only one",
            name);
    accessor.normalized |= kind->values == SHARES;
    json_t *used = NULL;
    vxl_status widened = VXL_OK;
    if (kind->values == JOINT_NUMBERS && !facts.is_compressed)
        widened = pack_joints(extract, &accessor, facts.piece, &used);
    else if (accessor.suits_assimp || facts.is_compressed)
        used = json_incref(index);
    else
        widened = widen(extract, index, &accessor, &used);
    const int failed = json_object_set_new(attributes, name, used);
    VXL_TRY(widened);
    VXL_JSON_TRY(extract, failed);
    return VXL_OK;
}

static vxl_status add_targets(vxl_gltf_extract *extract, const json_t *targets, primitive_facts facts,
                              json_t *made) {
    facts.is_compressed = false; /* Draco never holds morph targets */
    if (json_array_size(targets) > 0)
        VXL_JSON_TRY(extract, json_object_set_new(made, "targets", json_array()));
    for (size_t i = 0; i < json_array_size(targets); i++) {
        json_t *moves = json_object_get(json_array_get(targets, i), "POSITION");
        json_t *target = json_object();
        VXL_JSON_TRY(extract, json_array_append_new(json_object_get(made, "targets"), target));
        if (moves)
            VXL_TRY(add_attribute(extract, facts, "POSITION", moves, target));
    }
    return VXL_OK;
}

/* Assimp fills in the accessors that the extension lists, and fails on any that the primitive lacks. */
static vxl_status add_compression(vxl_gltf_extract *extract, const json_t *draco, json_t *made) {
    json_t *listed = json_object();
    VXL_JSON_TRY(extract,
                 json_object_set_new(made, "extensions",
                                     json_pack("{s{sO* so}}", VXL_GLTF_DRACO, "bufferView",
                                               json_object_get(draco, "bufferView"), "attributes", listed)));
    const char *name = NULL;
    json_t *number = NULL;
    json_object_foreach(json_object_get(draco, "attributes"), name, number) {
        if (json_object_get(json_object_get(made, "attributes"), name))
            VXL_JSON_TRY(extract, json_object_set(listed, name, number));
    }
    return VXL_OK;
}

static vxl_status describe(const vxl_gltf *gltf, const json_t *primitive, size_t mode, vxl_gltf_piece *piece,
                           size_t *vertices) {
    const json_t *attributes = json_object_get(primitive, "attributes");
    vxl_gltf_accessor accessor;
    VXL_TRY(vxl_gltf_accessor_at(gltf, json_object_get(attributes, "POSITION"), &accessor));
    *vertices = accessor.count;
    if (json_object_get(primitive, "indices")) {
        VXL_TRY(vxl_gltf_accessor_at(gltf, json_object_get(primitive, "indices"), &accessor));
        piece->is_plain &= accessor.data && !json_object_get(accessor.json, "sparse");
        if (accessor.width != 1 || accessor.type == VXL_GLTF_FLOAT)
            return VXL_GLTF_FAIL(gltf, "the indices of meshes[%zu] are not whole numbers", piece->mesh);
    }
    if (mode == TRIANGLES && accessor.count % 3 != 0)
        vxl_log(gltf->import->context, VXL_LOG_WARNING,
                "%s: meshes[%zu] ends within a triangle, which is left out", gltf->import->path, piece->mesh);
    piece->triangles = accessor.count < 3 ? 0 : mode == TRIANGLES ? accessor.count / 3 : accessor.count - 2;
    if (json_object_get(attributes, "COLOR_0")) {
        VXL_TRY(vxl_gltf_accessor_at(gltf, json_object_get(attributes, "COLOR_0"), &accessor));
        piece->colours_have_alpha = accessor.width == 4;
    }
    const json_t *material = json_object_get(primitive, "material");
    json_t *unused = NULL;
    piece->material = material ? (uint32_t)json_integer_value(material) : VXL_ABSENT;
    return material ? vxl_gltf_item(gltf, "materials", material, &unused) : VXL_OK;
}

vxl_status vxl_gltf_extract_primitive(vxl_gltf_extract *extract, const json_t *primitive, size_t mesh,
                                      json_t *list) {
    json_t *attributes = json_object_get(primitive, "attributes");
    const json_t *draco = vxl_gltf_extension(primitive, VXL_GLTF_DRACO);
    size_t mode = TRIANGLES;
    VXL_TRY(vxl_gltf_count(extract->gltf, primitive, "mode", &mode));
    if (mode > TRIANGLE_FAN)
        return VXL_GLTF_FAIL(extract->gltf, "meshes[%zu] has a mode that glTF lacks", mesh);
    vxl_gltf_piece piece = {.mesh = mesh,
                            .primitive = primitive,
                            .is_plain =
                                mode == TRIANGLES && !draco && !json_object_get(primitive, "targets")};
    primitive_facts facts = {.is_compressed = draco != NULL, .piece = &piece};
    if (mode >= TRIANGLES && json_object_get(attributes, "POSITION"))
        VXL_TRY(describe(extract->gltf, primitive, mode, &piece, &facts.vertices));
    if (piece.triangles == 0)
        return VXL_OK;
    VXL_TRY(check_skin_sets(extract->gltf, attributes, mesh));

    json_t *made = json_pack("{s{} si sO*}", "attributes", "mode", (int)mode, "indices",
                             json_object_get(primitive, "indices"));
    VXL_JSON_TRY(extract, json_array_append_new(list, made));
    const char *name = NULL;
    json_t *index = NULL;
    json_object_foreach(attributes, name, index)
        VXL_TRY(add_attribute(extract, facts, name, index, json_object_get(made, "attributes")));
    VXL_TRY(add_targets(extract, json_object_get(primitive, "targets"), facts, made));
    if (draco)
        VXL_TRY(add_compression(extract, draco, made));
    VXL_TRY(VXL_RESERVE(extract->gltf->import->context, extract->pieces, 1));
    extract->pieces.at[extract->pieces.count++] = piece;
    return VXL_OK;
}
