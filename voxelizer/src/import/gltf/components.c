/* From the components that an accessor has in memory to floats or indices. */
#include "import/gltf/accessor.h"

/* `type` is a parameter so that each gets a loop of its own. */
static inline double value_at(const char *element, size_t component, size_t type, bool normalized) {
    union {
        int8_t int8;
        int16_t int16;
        uint32_t natural;
        float real;
    } value = {.natural = 0};
    const size_t bytes = vxl_gltf_component_bytes(type);
    memcpy(&value, element + component * bytes, bytes);
    if (type == VXL_GLTF_FLOAT)
        return value.real;
    const bool is_signed = type == VXL_GLTF_INT8 || type == VXL_GLTF_INT16;
    const double whole = type == VXL_GLTF_INT8    ? value.int8
                         : type == VXL_GLTF_INT16 ? value.int16
                                                  : (double)value.natural;
    return normalized ? vxl_max(whole / (double)((1ULL << (8 * bytes - is_signed)) - 1), -1) : whole;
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

static void copy_floats(const vxl_gltf_accessor *accessor, const vxl_gltf_subset *subset, float *out,
                        size_t step) {
    const size_t width = accessor->width;
    if (accessor->type == VXL_GLTF_FLOAT && width == 3)
        convert(accessor, VXL_GLTF_FLOAT, 3, subset, out, step);
    else if (accessor->type == VXL_GLTF_FLOAT && width == 2)
        convert(accessor, VXL_GLTF_FLOAT, 2, subset, out, step);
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
    for (size_t i = 0; accessor->flips_v && i < subset->count; i++)
        out[i * step + 1] = 1 - out[i * step + 1];
}

static inline void widen(const char *data, size_t bytes, size_t stride, size_t count, uint32_t *indices) {
    for (size_t i = 0; i < count; i++) {
        uint32_t index = 0;
        memcpy(&index, data + i * stride, bytes);
        indices[i] = index;
    }
}

static void copy_indices(const vxl_gltf_accessor *accessor, size_t count, uint32_t *indices) {
    const size_t bytes = vxl_gltf_component_bytes(accessor->type);
    if (bytes == 4 && accessor->stride == 4)
        memcpy(indices, accessor->data, count * sizeof *indices);
    else if (bytes == 2 && accessor->stride == 2)
        widen(accessor->data, 2, 2, count, indices);
    else
        widen(accessor->data, bytes, accessor->stride, count, indices);
}

void vxl_gltf_copy_values(const vxl_gltf_accessor *accessor, const vxl_gltf_subset *subset,
                          const vxl_gltf_destination *out, size_t first) {
    if (out->indices)
        copy_indices(accessor, subset->count, out->indices + first);
    if (out->floats)
        copy_floats(accessor, subset, out->floats + first * out->step, out->step);
}

void vxl_gltf_write_zeros(const vxl_gltf_accessor *accessor, size_t count, const vxl_gltf_destination *out) {
    if (out->indices)
        memset(out->indices, 0, count * sizeof *out->indices);
    const float zeros[16] = {0, accessor->flips_v};
    for (size_t i = 0; out->floats && i < count; i++)
        memcpy(out->floats + i * out->step, zeros, accessor->width * sizeof(float));
}
