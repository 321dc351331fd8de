#include "import/gltf/accessor.h"

static size_t bytes_of(size_t type) {
    static const size_t bytes[] = {1, 1, 2, 2, 0, 4, 4};
    return type >= VXL_GLTF_INT8 && type <= VXL_GLTF_FLOAT ? bytes[type - VXL_GLTF_INT8] : 0;
}

static size_t width_of(const char *shape) {
    if (strncmp(shape, "VEC", 3) == 0)
        return shape[3] >= '2' && shape[3] <= '4' && !shape[4] ? (size_t)(shape[3] - '0') : 0;
    return strcmp(shape, "SCALAR") == 0 ? 1 : strcmp(shape, "MAT4") == 0 ? 16 : 0;
}

/* From the "bufferView" and "byteOffset" of `owner`, for an accessor whose other fields are set. */
static vxl_status find_data(vxl_gltf *gltf, const vxl_json *owner, vxl_gltf_accessor *accessor) {
    const size_t element_bytes = accessor->width * bytes_of(accessor->type);
    const vxl_json *view = NULL;
    vxl_gltf_bytes bytes;
    size_t offset = 0;
    accessor->stride = 0;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_VIEWS, vxl_json_member(owner, "bufferView"), &view));
    VXL_TRY(vxl_gltf_view(gltf, view, &bytes));
    VXL_TRY(vxl_gltf_count(gltf, view, "byteStride", &accessor->stride));
    VXL_TRY(vxl_gltf_count(gltf, owner, "byteOffset", &offset));
    accessor->stride = accessor->stride ? accessor->stride : element_bytes;
    if (element_bytes == 0 || accessor->stride < element_bytes ||
        (accessor->count > 0 &&
         (offset + element_bytes > bytes.count ||
          accessor->count - 1 > (bytes.count - offset - element_bytes) / accessor->stride)))
        return VXL_GLTF_FAIL(gltf, "an accessor does not fit bufferViews[%zu]",
                             vxl_gltf_number_of(gltf, VXL_GLTF_VIEWS, view));
    accessor->data = bytes.data + vxl_min_size(offset, bytes.count);
    return VXL_OK;
}

vxl_status vxl_gltf_accessor_at(vxl_gltf *gltf, const vxl_json *index, vxl_gltf_accessor *accessor) {
    const vxl_json *json = NULL;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_ACCESSORS, index, &json));
    *accessor =
        (vxl_gltf_accessor){.sparse = vxl_json_member(json, "sparse"),
                            .width = width_of(vxl_gltf_text(json, "type")),
                            .normalized = vxl_json_is(vxl_json_member(json, "normalized"), VXL_JSON_TRUE)};
    VXL_TRY(vxl_gltf_count(gltf, json, "count", &accessor->count));
    VXL_TRY(vxl_gltf_count(gltf, json, "componentType", &accessor->type));
    if (accessor->width == 0 || bytes_of(accessor->type) == 0 || accessor->count > UINT32_MAX)
        return VXL_GLTF_FAIL(gltf, "accessors[%zu] has no valid type or count",
                             vxl_gltf_number_of(gltf, VXL_GLTF_ACCESSORS, json));
    return vxl_json_member(json, "bufferView") ? find_data(gltf, json, accessor) : VXL_OK;
}

vxl_status vxl_gltf_check_zeros(const vxl_gltf *gltf, const vxl_gltf_accessor *accessor) {
    if (!accessor->data && accessor->count * accessor->width > gltf->zeros_allowed)
        return VXL_GLTF_FAIL(gltf,
                             "an accessor without data announces far more values than the file could need");
    return VXL_OK;
}

/* `type` is a parameter so that each gets a loop of its own. */
static inline double value_at(const char *element, size_t component, size_t type, bool normalized) {
    union {
        int8_t int8;
        int16_t int16;
        uint32_t natural;
        float real;
    } value = {.natural = 0};
    const size_t bytes = bytes_of(type);
    memcpy(&value, element + component * bytes, bytes);
    if (type == VXL_GLTF_FLOAT)
        return value.real;
    const bool is_signed = type == VXL_GLTF_INT8 || type == VXL_GLTF_INT16;
    const double whole = type == VXL_GLTF_INT8    ? value.int8
                         : type == VXL_GLTF_INT16 ? value.int16
                                                  : (double)value.natural;
    return normalized ? vxl_max(whole / (double)((1ULL << (8 * bytes - is_signed)) - 1), -1) : whole;
}

static inline double component_of(const vxl_gltf_accessor *accessor, size_t element, size_t component) {
    return value_at(accessor->data + element * accessor->stride, component, accessor->type,
                    accessor->normalized);
}

/* The elements that a sparse accessor replaces, and their values. */
typedef struct replacements {
    vxl_gltf_accessor elements, values;
} replacements;

/* Their count is 0 if the accessor is not sparse. */
static vxl_status find_replacements(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, replacements *found) {
    *found = (replacements){{.width = 1}, *accessor};
    if (!accessor->sparse)
        return VXL_OK;
    const vxl_json *indices = vxl_json_member(accessor->sparse, "indices");
    VXL_TRY(vxl_gltf_count(gltf, accessor->sparse, "count", &found->elements.count));
    found->values.count = found->elements.count;
    VXL_TRY(vxl_gltf_count(gltf, indices, "componentType", &found->elements.type));
    VXL_TRY(find_data(gltf, indices, &found->elements));
    VXL_TRY(find_data(gltf, vxl_json_member(accessor->sparse, "values"), &found->values));
    for (size_t i = 0; i < found->elements.count; i++) {
        const double element = component_of(&found->elements, i, 0);
        if (!(element >= 0 && element < (double)accessor->count))
            return VXL_GLTF_FAIL(gltf, "a sparse accessor's index is out of range");
    }
    return VXL_OK;
}

/* Adding 0 makes -0 the same vertex as 0. */
static inline void convert(const vxl_gltf_accessor *accessor, size_t type, size_t width,
                           const vxl_gltf_subset *subset, float *out, size_t step) {
    const vxl_gltf_accessor from = *accessor;
    for (size_t i = 0; i < subset->count; i++, out += step) {
        const char *element = from.data + (subset->elements ? subset->elements[i] : i) * from.stride;
        for (size_t k = 0; k < width; k++)
            out[k] = (float)value_at(element, k, type, from.normalized) + 0.0F;
    }
}

static void convert_any(const vxl_gltf_accessor *accessor, const vxl_gltf_subset *subset, float *out,
                        size_t step) {
    const size_t width = accessor->width;
    if (accessor->type == VXL_GLTF_FLOAT && width == 3)
        convert(accessor, VXL_GLTF_FLOAT, 3, subset, out, step);
    else if (accessor->type == VXL_GLTF_FLOAT)
        convert(accessor, VXL_GLTF_FLOAT, width, subset, out, step);
    else if (accessor->type == VXL_GLTF_INT16)
        convert(accessor, VXL_GLTF_INT16, width, subset, out, step);
    else if (accessor->type == VXL_GLTF_UINT16)
        convert(accessor, VXL_GLTF_UINT16, width, subset, out, step);
    else if (accessor->type == VXL_GLTF_UINT8)
        convert(accessor, VXL_GLTF_UINT8, width, subset, out, step);
    else
        convert(accessor, accessor->type, width, subset, out, step);
}

static vxl_status spend_zeros(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, size_t elements) {
    VXL_TRY(vxl_gltf_check_zeros(gltf, accessor));
    gltf->zeros_allowed -= accessor->data ? 0 : elements * accessor->width;
    return VXL_OK;
}

vxl_status vxl_gltf_read_subset(vxl_gltf *gltf, const vxl_gltf_accessor *accessor,
                                const vxl_gltf_subset *subset, float *out, size_t step) {
    replacements sparse;
    VXL_TRY(find_replacements(gltf, accessor, &sparse));
    VXL_TRY(spend_zeros(gltf, accessor, subset->count));
    if (accessor->data)
        convert_any(accessor, subset, out, step);
    for (size_t i = 0; !accessor->data && i < subset->count; i++)
        memset(out + i * step, 0, accessor->width * sizeof *out);
    for (size_t i = 0; i < sparse.elements.count; i++) {
        const size_t element = (size_t)component_of(&sparse.elements, i, 0);
        const size_t place = subset->elements ? (size_t)subset->places[element] - 1 : element;
        for (size_t k = 0; place < subset->count && k < accessor->width; k++)
            out[place * step + k] = (float)component_of(&sparse.values, i, k) + 0.0F;
    }
    return VXL_OK;
}

vxl_status vxl_gltf_read_floats(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, vxl_float_list *floats) {
    floats->count = 0;
    VXL_TRY(vxl_gltf_check_zeros(gltf, accessor));
    VXL_TRY(VXL_RESERVE(gltf->import->context, *floats, accessor->count * accessor->width + 1));
    floats->count = accessor->count * accessor->width;
    return vxl_gltf_read_subset(gltf, accessor, &(vxl_gltf_subset){.count = accessor->count}, floats->at,
                                accessor->width);
}

static inline uint32_t copy_indices(const char *data, size_t bytes, size_t stride, size_t count,
                                    uint32_t *indices) {
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 0;
        if (bytes > 0)
            memcpy(&index, data + i * stride, bytes);
        indices[i] = index;
        highest = index > highest ? index : highest;
    }
    return highest;
}

/* The usual layouts get loops of their own, which compilers vectorize. */
static uint32_t copy_any_indices(const vxl_gltf_accessor *accessor, size_t count, uint32_t *indices) {
    const size_t bytes = accessor->data ? bytes_of(accessor->type) : 0;
    const size_t packed_bytes = accessor->stride == bytes ? bytes : 0;
    return packed_bytes == 4   ? copy_indices(accessor->data, 4, 4, count, indices)
           : packed_bytes == 2 ? copy_indices(accessor->data, 2, 2, count, indices)
                               : copy_indices(accessor->data, bytes, accessor->stride, count, indices);
}

vxl_status vxl_gltf_read_indices(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, size_t count,
                                 uint32_t *indices, uint32_t *highest) {
    replacements sparse;
    VXL_TRY(find_replacements(gltf, accessor, &sparse));
    VXL_TRY(spend_zeros(gltf, accessor, count));
    *highest = copy_any_indices(accessor, count, indices);
    if (sparse.elements.count == 0)
        return VXL_OK;
    for (size_t i = 0; i < sparse.elements.count; i++) {
        const size_t element = (size_t)component_of(&sparse.elements, i, 0);
        if (element < count)
            copy_indices(sparse.values.data + i * sparse.values.stride, bytes_of(accessor->type), 0, 1,
                         &indices[element]);
    }
    *highest = copy_indices((const char *)indices, sizeof *indices, sizeof *indices, count, indices);
    return VXL_OK;
}
