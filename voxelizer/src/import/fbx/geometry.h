/* An FBX mesh's arrays, and the triangles that are made of them. */
#pragma once

#include "import/fbx/objects.h"
#include "scene/records.h"

/* The kinds of layer. The CHOICE kinds pick among what is connected to a node, and only version 6 has the
 * last two. */
typedef enum vxl_fbx_layer_kind {
    VXL_FBX_NORMALS,
    VXL_FBX_TANGENTS,
    VXL_FBX_BINORMALS,
    VXL_FBX_COLOURS,
    VXL_FBX_UVS,
    VXL_FBX_MATERIAL_CHOICE,
    VXL_FBX_COLOUR_CHOICE,
    VXL_FBX_MASK_CHOICE,
    VXL_FBX_LAYER_KINDS
} vxl_fbx_layer_kind;

enum { VXL_FBX_MAX_LAYERS = 64, VXL_FBX_CHOICES = VXL_FBX_LAYER_KINDS - VXL_FBX_MATERIAL_CHOICE };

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
    uint32_t offset; /* of its values in each of the geometry's rows; VXL_ABSENT if it has none there */
} vxl_fbx_layer;

/* The triangles whose polygons made the same choices, in the file's order. A choice may be VXL_ABSENT. */
typedef struct vxl_fbx_group {
    uint32_t first, count;
    uint32_t choices[VXL_FBX_CHOICES];
} vxl_fbx_group;

/* A polygon of three corners or more. */
typedef struct vxl_fbx_polygon {
    uint32_t number;       /* among all of the geometry's polygons */
    uint32_t first, count; /* of its corners */
} vxl_fbx_polygon;

/* Where a corner's value or reference is in a layer. */
static inline uint32_t vxl_fbx_place_in(const vxl_fbx_layer *layer, const vxl_fbx_polygon *polygon,
                                        uint32_t corner, uint32_t point) {
    if (layer->mapping == VXL_FBX_BY_CORNER)
        return corner;
    return layer->mapping == VXL_FBX_BY_VERTEX    ? point
           : layer->mapping == VXL_FBX_BY_POLYGON ? polygon->number
                                                  : 0;
}

typedef struct vxl_fbx_geometry {
    const vxl_fbx_object *object, *skin; /* `skin` may be NULL */
    uint32_t users;
    bool is_textured;              /* on any node that uses it */
    vxl_fbx_array points, corners; /* `corners` has each corner's point */
    vxl_fbx_layer *layers;         /* of the UV sets, the file's first comes first */
    uint32_t layer_count;
    uint32_t first_shape, shape_count;
    vxl_status status;

    /* From vxl_fbx_make_triangles(). */
    uint32_t point_count, triangle_count;
    VXL_LIST(vxl_fbx_polygon) polygons;
    vxl_face *faces; /* as places in `corners`, until the layers are applied, and then as vertices */
    VXL_LIST(vxl_fbx_group) groups;

    /* Set by vxl_fbx_apply_layers(). The vertices are the points, then the parts split off them. */
    uint32_t vertex_count, row_width;
    VXL_LIST(uint32_t) origins; /* each part's point */
    VXL_LIST(float) rows;       /* the layers' values for each vertex */
    bool is_all_white, has_bad_layer;
    double centre[3]; /* of the points, from vxl_fbx_find_centre() */
} vxl_fbx_geometry;

/* Any thread may call these two, and they leave no message. */

/* polygons.c. It needs the points, the corners and the choices decoded. VXL_ERROR_DATA is a point that does
 * not exist, and VXL_ERROR_LIMIT too large a concave polygon. */
vxl_status vxl_fbx_make_triangles(vxl_fbx_geometry *geometry);
/* layers.c. It needs the triangles, and all layers decoded. With a context, it uses that one's threads. */
vxl_status vxl_fbx_apply_layers(vxl_context *context, vxl_fbx_geometry *geometry);

/* polygons.c. Chooses the centre that is subtracted from these points, which are the geometry's or those
 * moved. It needs the layers applied. */
void vxl_fbx_find_centre(const vxl_fbx_geometry *geometry, const double *points, double centre[3]);

/* geometries.c. Frees all but the range of its shapes. It may be called again. */
void vxl_fbx_geometry_free(vxl_fbx_geometry *geometry);

/* The geometry's first layer of that kind, or NULL. */
static inline vxl_fbx_layer *vxl_fbx_layer_of(const vxl_fbx_geometry *geometry, vxl_fbx_layer_kind kind) {
    for (uint32_t i = 0; i < geometry->layer_count; i++) {
        if (geometry->layers[i].kind == kind)
            return &geometry->layers[i];
    }
    return NULL;
}
