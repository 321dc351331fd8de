/* Accessors of any component type, sparse ones too, as floats. */
#include "import/gltf/gltf.h"

#include <string.h>

enum { INT8 = 5120, UINT8, INT16, UINT16, UINT32 = 5125 };

static size_t bytes_of(size_t type) {
    static const size_t bytes[] = {1, 1, 2, 2, 0, 4, 4};
    return type >= INT8 && type <= VXL_GLTF_FLOAT ? bytes[type - INT8] : 0;
}

static size_t width_of(const char *shape) {
    static const char *const shapes[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    size_t width = sizeof shapes / sizeof shapes[0] - 1;
    while (width > 0 && !(shapes[width] && strcmp(shapes[width], shape) == 0))
        width--;
    return width;
}

/* From the "bufferView" and "byteOffset" of `owner`, for an accessor whose other fields are set. */
static vxl_status find_data(const vxl_gltf *gltf, const json_t *owner, vxl_gltf_accessor *accessor) {
    const json_t *index = json_object_get(owner, "bufferView");
    const size_t element_bytes = accessor->width * bytes_of(accessor->type);
    json_t *view = NULL;
    vxl_gltf_bytes bytes;
    size_t offset = 0;
    accessor->stride = 0;
    VXL_TRY(vxl_gltf_view(gltf, index, &bytes));
    VXL_TRY(vxl_gltf_item(gltf, "bufferViews", index, &view));
    VXL_TRY(vxl_gltf_count(gltf, view, "byteStride", &accessor->stride));
    VXL_TRY(vxl_gltf_count(gltf, owner, "byteOffset", &offset));
    accessor->stride = accessor->stride ? accessor->stride : element_bytes;
    if (element_bytes == 0 || accessor->stride < element_bytes ||
        (accessor->count > 0 &&
         (offset + element_bytes > bytes.count ||
          accessor->count - 1 > (bytes.count - offset - element_bytes) / accessor->stride)))
        return VXL_GLTF_FAIL(gltf, "an accessor does not fit bufferViews[%lld]", json_integer_value(index));
    accessor->data = bytes.data + vxl_min_size(offset, bytes.count);
    accessor->suits_assimp = accessor->type == VXL_GLTF_FLOAT &&
                             accessor->count * accessor->stride <= bytes.count &&
                             !json_object_get(owner, "sparse");
    return VXL_OK;
}

vxl_status vxl_gltf_accessor_at(const vxl_gltf *gltf, const json_t *index, vxl_gltf_accessor *accessor) {
    json_t *json = NULL;
    VXL_TRY(vxl_gltf_item(gltf, "accessors", index, &json));
    *accessor = (vxl_gltf_accessor){.json = json,
                                    .width = width_of(vxl_gltf_text(json, "type")),
                                    .normalized = json_is_true(json_object_get(json, "normalized"))};
    VXL_TRY(vxl_gltf_count(gltf, json, "count", &accessor->count));
    VXL_TRY(vxl_gltf_count(gltf, json, "componentType", &accessor->type));
    if (accessor->width == 0 || bytes_of(accessor->type) == 0 || accessor->count > UINT32_MAX)
        return VXL_GLTF_FAIL(gltf, "accessors[%lld] has no valid type or count", json_integer_value(index));
    return json_object_get(json, "bufferView") ? find_data(gltf, json, accessor) : VXL_OK;
}

static double value_at(const vxl_gltf_accessor *accessor, size_t element, size_t component) {
    union {
        int8_t int8;
        int16_t int16;
        uint32_t natural;
        float real;
    } value = {.natural = 0};
    const size_t bytes = bytes_of(accessor->type);
    memcpy(&value, accessor->data + element * accessor->stride + component * bytes, bytes);
    if (accessor->type == VXL_GLTF_FLOAT)
        return value.real;
    const bool is_signed = accessor->type == INT8 || accessor->type == INT16;
    const double whole = accessor->type == INT8    ? value.int8
                         : accessor->type == INT16 ? value.int16
                                                   : (double)value.natural;
    return accessor->normalized ? vxl_max(whole / (double)((1ULL << (8 * bytes - is_signed)) - 1), -1)
                                : whole;
}

static vxl_status apply_sparse(const vxl_gltf *gltf, const vxl_gltf_accessor *accessor, const json_t *sparse,
                               float *floats) {
    vxl_gltf_accessor values = *accessor;
    vxl_gltf_accessor places = {.width = 1};
    VXL_TRY(vxl_gltf_count(gltf, sparse, "count", &places.count));
    values.count = places.count;
    VXL_TRY(vxl_gltf_count(gltf, json_object_get(sparse, "indices"), "componentType", &places.type));
    VXL_TRY(find_data(gltf, json_object_get(sparse, "indices"), &places));
    VXL_TRY(find_data(gltf, json_object_get(sparse, "values"), &values));
    for (size_t i = 0; i < places.count; i++) {
        const double place = value_at(&places, i, 0);
        if (!(place >= 0 && place < (double)accessor->count))
            return VXL_GLTF_FAIL(gltf, "a sparse accessor's index is out of range");
        for (size_t k = 0; k < accessor->width; k++)
            floats[(size_t)place * accessor->width + k] = (float)value_at(&values, i, k);
    }
    return VXL_OK;
}

vxl_status vxl_gltf_read_floats(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, vxl_float_list *floats) {
    const size_t total = accessor->count * accessor->width;
    if (!accessor->data && total > gltf->zeros_allowed)
        return VXL_GLTF_FAIL(gltf,
                             "its accessors without data announce far more values than the file could need");
    gltf->zeros_allowed -= accessor->data ? 0 : total;
    VXL_TRY(VXL_RESERVE(gltf->import->context, *floats, total + 1));
    float *out = floats->at + floats->count;
    floats->count += total;
    const bool is_packed = accessor->data && accessor->type == VXL_GLTF_FLOAT &&
                           accessor->stride == accessor->width * sizeof(float);
    if (is_packed)
        memcpy(out, accessor->data, total * sizeof(float));
    for (size_t i = 0; i < accessor->count && !is_packed; i++) {
        for (size_t k = 0; k < accessor->width; k++)
            out[i * accessor->width + k] = accessor->data ? (float)value_at(accessor, i, k) : 0;
    }
    const json_t *sparse = json_object_get(accessor->json, "sparse");
    return sparse ? apply_sparse(gltf, accessor, sparse, out) : VXL_OK;
}

static inline uint32_t read_indices(const vxl_gltf_accessor *accessor, size_t bytes, size_t stride,
                                    size_t count, uint32_t *indices) {
    const char *data = accessor->data;
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = bytes > 0 ? 0 : (uint32_t)i;
        if (bytes > 0)
            memcpy(&index, data + i * stride, bytes);
        indices[i] = index;
        highest = index > highest ? index : highest;
    }
    return highest;
}

uint32_t vxl_gltf_read_indices(const vxl_gltf_accessor *accessor, size_t count, uint32_t *indices) {
    const size_t bytes = accessor->data ? bytes_of(accessor->type) : 0;
    const size_t packed_bytes = accessor->stride == bytes ? bytes : 0;
    /* The usual layouts get loops of their own, which compilers vectorize. */
    return packed_bytes == 4   ? read_indices(accessor, 4, 4, count, indices)
           : packed_bytes == 2 ? read_indices(accessor, 2, 2, count, indices)
                               : read_indices(accessor, bytes, accessor->stride, count, indices);
}
