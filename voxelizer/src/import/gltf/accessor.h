/* Accessors of any component type, sparse ones too. */
#pragma once

#include "import/gltf/gltf.h"

enum {
    VXL_GLTF_INT8 = 5120,
    VXL_GLTF_UINT8,
    VXL_GLTF_INT16,
    VXL_GLTF_UINT16,
    VXL_GLTF_UINT32 = 5125,
    VXL_GLTF_FLOAT
};

typedef struct vxl_gltf_accessor {
    const char *data; /* NULL for zeros */
    const vxl_json *sparse;
    size_t count, width, stride;
    size_t type;
    bool normalized;
} vxl_gltf_accessor;

/* Some of an accessor's elements. */
typedef struct vxl_gltf_subset {
    const uint32_t *elements; /* NULL for the first `count` */
    size_t count;
    const uint32_t *places; /* for each of the accessor's, its place among those counted from 1, or 0 */
} vxl_gltf_subset;

typedef VXL_LIST(float) vxl_float_list;

/* Checks that it lies within its buffer. */
vxl_status vxl_gltf_accessor_at(vxl_gltf *gltf, const vxl_json *index, vxl_gltf_accessor *accessor);
/* Refuses one without data that is larger than the file could need. */
vxl_status vxl_gltf_check_zeros(const vxl_gltf *gltf, const vxl_gltf_accessor *accessor);
/* Writes the elements `step` floats apart. */
vxl_status vxl_gltf_read_subset(vxl_gltf *gltf, const vxl_gltf_accessor *accessor,
                                const vxl_gltf_subset *subset, float *out, size_t step);
/* Replaces the list's content with all of the accessor's values. */
vxl_status vxl_gltf_read_floats(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, vxl_float_list *floats);
/* The first `count` of an accessor of single whole numbers, and the highest of them. */
vxl_status vxl_gltf_read_indices(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, size_t count,
                                 uint32_t *indices, uint32_t *highest);
