/* Draco's decoder, for C. It has only a C++ interface. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vxl_draco_attribute {
    uint32_t id;
    uint32_t type; /* glTF's componentType, or 0 for one that glTF lacks */
    uint32_t width, stride;
    const char *values; /* one for each vertex */
} vxl_draco_attribute;

typedef struct vxl_draco_mesh {
    size_t vertex_count, corner_count, attribute_count;
    const uint32_t *indices;
    const vxl_draco_attribute *attributes;
} vxl_draco_mesh;

typedef enum vxl_draco_result {
    VXL_DRACO_OK,
    VXL_DRACO_DAMAGED,
    VXL_DRACO_OTHER_VERSION,
    VXL_DRACO_NO_MEMORY
} vxl_draco_result;

#pragma GCC visibility push(hidden)
/* Any thread may call it. `*mesh` is set only with VXL_DRACO_OK. */
vxl_draco_result vxl_draco_decode(const char *data, size_t bytes, vxl_draco_mesh **mesh);
/* `mesh` may be NULL. */
void vxl_draco_free(vxl_draco_mesh *mesh);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
