/* An FBX mesh's arrays, and the triangles that are made of them. */
#pragma once

#include "import/fbx/objects.h"
#include "scene/records.h"

/* The last three choose among what is connected to a node. Only version 6 has the last two. */
typedef enum vxl_fbx_layer_kind {
    VXL_FBX_NORMALS,
    VXL_FBX_TANGENTS,
    VXL_FBX_BINORMALS,
    VXL_FBX_COLOURS,
    VXL_FBX_UVS,
    VXL_FBX_MATERIAL_CHOICE,
    VXL_FBX_PAINT_CHOICE,
    VXL_FBX_MASK_CHOICE,
    VXL_FBX_LAYER_KINDS
} vxl_fbx_layer_kind;

enum { VXL_FBX_CHOICES = VXL_FBX_LAYER_KINDS - VXL_FBX_MATERIAL_CHOICE };

typedef enum vxl_fbx_mapping {
    VXL_FBX_BY_CORNER,
    VXL_FBX_BY_VERTEX,
    VXL_FBX_BY_POLYGON,
    VXL_FBX_ALL_SAME,
    VXL_FBX_UNMAPPED
} vxl_fbx_mapping;

typedef struct vxl_fbx_layer {
    vxl_fbx_layer_kind kind;
    vxl_fbx_mapping mapping;
    uint32_t width;  /* numbers in a value */
    uint32_t uv_set; /* its name's number among those that textures use, or VXL_ABSENT */
    vxl_fbx_array values, references;
    /* The value of each triangle's corners. One past the last value, which is zeros, stands for none. If the
     * layer needs no list of its own, this is the geometry's `faces` or `corners`. */
    vxl_face *indices;
} vxl_fbx_layer;

/* The triangles whose polygons made the same choices, in the file's order. A choice may be VXL_ABSENT. */
typedef struct vxl_fbx_group {
    uint32_t first, count;
    uint32_t choices[VXL_FBX_CHOICES];
} vxl_fbx_group;

typedef struct vxl_fbx_geometry {
    const vxl_fbx_object *object, *skin; /* the second may be NULL */
    uint32_t users;
    bool is_textured; /* on any of them */
    vxl_fbx_array points, polygons;
    vxl_fbx_layer *layers; /* by kind; of the UV sets, the file's first comes first */
    uint32_t layer_count;
    uint32_t first_shape, shape_count;

    vxl_status status;
    uint32_t vertex_count, triangle_count;
    vxl_face *faces;   /* each triangle's vertices */
    vxl_face *corners; /* its places in `polygons`, if a layer needs them */
    VXL_LIST(vxl_fbx_group) groups;
    bool is_unpainted, has_bad_layer;
} vxl_fbx_geometry;

/* polygons.c. From the decoded arrays to everything after `status`. Any thread may call it, and it leaves no
 * message: VXL_ERROR_DATA is a vertex that does not exist, and VXL_ERROR_LIMIT too large a concave polygon.
 */
vxl_status vxl_fbx_make_triangles(vxl_fbx_geometry *geometry);

/* geometry.c. It may be called again. */
void vxl_fbx_geometry_free(vxl_fbx_geometry *geometry);

/* The first of that kind, or NULL. */
static inline vxl_fbx_layer *vxl_fbx_layer_of(const vxl_fbx_geometry *geometry, vxl_fbx_layer_kind kind) {
    for (uint32_t i = 0; i < geometry->layer_count; i++) {
        if (geometry->layers[i].kind == kind)
            return &geometry->layers[i];
    }
    return NULL;
}
