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
    const char *data;               /* NULL for zeros */
    const vxl_lazy_copy *unfetched; /* NULL, or the copy in which `data` must be fetched before use */
    const vxl_json *json, *sparse;
    size_t count, width, stride;
    size_t type;
    bool normalized;
    bool flips_v; /* as floats, an element's second value is taken from 1 */
} vxl_gltf_accessor;

/* A choice among an accessor's elements. */
typedef struct vxl_gltf_subset {
    const uint32_t *elements; /* NULL for the first `count` */
    size_t count;
    const uint32_t *places; /* for each of the accessor's, its place among those counted from 1, or 0 */
} vxl_gltf_subset;

typedef VXL_LIST(float) vxl_float_list;

/* The elements that a sparse accessor replaces, which are in range, and their values. Both are fetched. */
typedef struct vxl_gltf_replacements {
    vxl_gltf_accessor elements, values;
    bool is_rising; /* as glTF demands of the elements, though not all exporters comply */
} vxl_gltf_replacements;

/* The size of a component of that type, or 0 for a type that glTF lacks. */
static inline size_t vxl_gltf_component_bytes(size_t type) {
    static const size_t bytes[] = {1, 1, 2, 2, 0, 4, 4};
    return type >= VXL_GLTF_INT8 && type <= VXL_GLTF_FLOAT ? bytes[type - VXL_GLTF_INT8] : 0;
}

/* The bytes from the start of the first of `count` elements to the end of the last. */
static inline size_t vxl_gltf_span(const vxl_gltf_accessor *accessor, size_t count) {
    return count > 0
               ? (count - 1) * accessor->stride + accessor->width * vxl_gltf_component_bytes(accessor->type)
               : 0;
}

/* Reads an element of a fetched accessor of single whole numbers. */
static inline uint32_t vxl_gltf_index_at(const vxl_gltf_accessor *accessor, size_t element) {
    uint32_t index = 0;
    memcpy(&index, accessor->data + element * accessor->stride, vxl_gltf_component_bytes(accessor->type));
    return index;
}

/* accessor.c */
/* Looks up an accessor, and checks that it lies within its buffer. */
vxl_status vxl_gltf_accessor_at(vxl_gltf *gltf, const vxl_json *index, vxl_gltf_accessor *accessor);
/* Refuses an accessor without data that is larger than the file could need. */
vxl_status vxl_gltf_check_zeros(const vxl_gltf *gltf, const vxl_gltf_accessor *accessor);
vxl_status vxl_gltf_fetch_accessor(const vxl_gltf *gltf, const vxl_gltf_accessor *accessor);
/* Finds, fetches and checks the replacements of a sparse accessor. */
vxl_status vxl_gltf_find_replacements(vxl_gltf *gltf, const vxl_gltf_accessor *accessor,
                                      vxl_gltf_replacements *found);

/* values.c */
/* Interleaves into `vertices` the accessors whose slots the layout has. */
vxl_status vxl_gltf_read_vertices(vxl_gltf *gltf, const vxl_gltf_accessor accessors[VXL_SLOT_COUNT],
                                  const vxl_gltf_subset *subset, const vxl_mesh *layout, float *vertices);
/* Writes the elements `step` floats apart. */
vxl_status vxl_gltf_read_subset(vxl_gltf *gltf, const vxl_gltf_accessor *accessor,
                                const vxl_gltf_subset *subset, float *out, size_t step);
/* Replaces the list's content with all of the accessor's values. */
vxl_status vxl_gltf_read_floats(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, vxl_float_list *floats);
/* Reads the first `count` elements of an accessor of single whole numbers. */
vxl_status vxl_gltf_read_indices(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, size_t count,
                                 uint32_t *indices);
