/* Reading the caller's strided arrays, whose types must have been checked. */
#pragma once

#include "base/arrays.h"

#include <voxelizer/scene.h>

static inline size_t vxl_type_bytes(uint32_t type) {
    static const size_t bytes[] = {[VXL_TYPE_FLOAT] = 4,
                                   [VXL_TYPE_DOUBLE] = 8,
                                   [VXL_TYPE_UINT8] = 1,
                                   [VXL_TYPE_UINT16] = 2,
                                   [VXL_TYPE_UINT32] = 4};
    return bytes[type];
}

/* Fills in a type and a stride that were left zero. */
static inline vxl_array vxl_with_defaults(vxl_array array, uint32_t default_type, uint32_t components) {
    if (array.type == VXL_TYPE_DEFAULT)
        array.type = default_type;
    if (array.stride == 0)
        array.stride = components * (uint32_t)vxl_type_bytes(array.type);
    return array;
}

static inline double vxl_component(const vxl_array *array, size_t element, size_t index) {
    const char *start = (const char *)array->data + element * array->stride;
    switch (array->type) {
    case VXL_TYPE_FLOAT:
        return VXL_UNALIGNED(float, start + index * sizeof(float));
    case VXL_TYPE_DOUBLE:
        return VXL_UNALIGNED(double, start + index * sizeof(double));
    case VXL_TYPE_UINT8:
        return VXL_UNALIGNED(uint8_t, start + index * sizeof(uint8_t));
    case VXL_TYPE_UINT16:
        return VXL_UNALIGNED(uint16_t, start + index * sizeof(uint16_t));
    default:
        return VXL_UNALIGNED(uint32_t, start + index * sizeof(uint32_t));
    }
}

static inline bool vxl_overlaps_itself(vxl_array array, uint32_t default_type, uint32_t components) {
    array = vxl_with_defaults(array, default_type, components);
    return array.stride < components * vxl_type_bytes(array.type);
}
