/* glTF 2. Assimp unpacks all but plain meshes, from a document that we check and write for it. Materials,
 * nodes and animations come straight from the JSON, since Assimp drops or garbles parts of each. */
#pragma once

#include "base/json.h"
#include "import/import.h"

typedef struct vxl_gltf_bytes {
    const char *data;
    size_t count;
} vxl_gltf_bytes;

typedef struct vxl_gltf {
    vxl_import *import;
    json_t *root; /* NULL if it is not glTF 2 */
    vxl_mapping file;
    vxl_gltf_bytes binary_chunk;
    VXL_LIST(vxl_gltf_bytes) buffers;
    VXL_LIST(vxl_mapping) mappings; /* that hold buffers and images */
    size_t zeros_allowed;           /* accessors without data must not make a small file cost much */
    uint32_t *nodes;                /* the scene's node for each of the document's */
    bool *shown;                    /* whether each is in the scene that the document shows */
} vxl_gltf;

#define VXL_GLTF_DRACO "KHR_draco_mesh_compression"
#define VXL_GLTF_FAIL(gltf, ...) VXL_FAIL((gltf)->import->context, VXL_ERROR_DATA, __VA_ARGS__)

/* read.c. Of an open document that has a root. */
vxl_status vxl_read_gltf(vxl_gltf *gltf);

/* document.c */
/* Of the import's file, which may be of any format. Close it whatever this returns. */
vxl_status vxl_gltf_open(vxl_import *import, vxl_gltf *gltf);
/* Whether it has meshes whose data only Assimp can check. */
bool vxl_gltf_is_compressed(const vxl_gltf *gltf);
void vxl_gltf_close(vxl_gltf *gltf);
/* The object that `index` refers to in a top-level array. */
vxl_status vxl_gltf_item(const vxl_gltf *gltf, const char *array, const json_t *index, json_t **item);
vxl_status vxl_gltf_view(const vxl_gltf *gltf, const json_t *index, vxl_gltf_bytes *bytes);
vxl_status vxl_gltf_data_uri(vxl_gltf *gltf, const char *uri, vxl_gltf_bytes *bytes);
/* These leave the values as they are if there is no such key. */
vxl_status vxl_gltf_numbers(const vxl_gltf *gltf, const json_t *object, const char *key, size_t count,
                            double *values);
vxl_status vxl_gltf_count(const vxl_gltf *gltf, const json_t *object, const char *key, size_t *value);

static inline json_t *vxl_gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

/* "" if there is none. */
static inline const char *vxl_gltf_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

enum { VXL_GLTF_UINT16 = 5123, VXL_GLTF_FLOAT = 5126 };

typedef struct vxl_gltf_accessor {
    const json_t *json;
    const char *data; /* NULL for zeros */
    size_t count, width, stride;
    size_t type;
    bool normalized;
    bool suits_assimp; /* plain floats, in a view with room for a whole last stride */
} vxl_gltf_accessor;

typedef VXL_LIST(float) vxl_float_list;

/* accessor.c. The first checks that it lies within its buffer; the second appends its values. */
vxl_status vxl_gltf_accessor_at(const vxl_gltf *gltf, const json_t *index, vxl_gltf_accessor *accessor);
vxl_status vxl_gltf_read_floats(vxl_gltf *gltf, const vxl_gltf_accessor *accessor, vxl_float_list *floats);
/* The first `count` of an accessor of indices that is not sparse, or without data 0, 1, 2 and so on. Returns
 * the highest. */
uint32_t vxl_gltf_read_indices(const vxl_gltf_accessor *accessor, size_t count, uint32_t *indices);

/* materials.c. The import's materials get the document's numbers. */
vxl_status vxl_gltf_materials(vxl_gltf *gltf);
/* nodes.c. The second attaches `count` of the scene's meshes to the document's node. */
vxl_status vxl_gltf_nodes(vxl_gltf *gltf);
vxl_status vxl_gltf_attach(vxl_gltf *gltf, size_t node, uint32_t first_mesh, uint32_t count);
/* animations.c */
vxl_status vxl_gltf_animations(vxl_gltf *gltf);
