/* Models through Assimp. */
#pragma once

#include "import/import.h"

#include <assimp/scene.h>

/* scene.c: any format, as Assimp presents it. */
vxl_status vxl_read_with_assimp(vxl_import *import);
/* From the scene's metadata: a number, and the name of the reader that Assimp chose, or "". */
double vxl_assimp_number(const struct aiScene *source, const char *key, double otherwise);
const char *vxl_assimp_importer_name(const struct aiScene *source);

typedef struct vxl_served_file {
    const void *data;
    size_t bytes;
    const char *name; /* only for the first: "0" and its format's extension */
} vxl_served_file;

/* open.c. Has Assimp read the model or, if `count` is not 0, the one in served[0], which calls the others
 * "1", "2" and so on. Release the result with aiReleaseImport(). */
vxl_status vxl_assimp_open(vxl_import *import, const vxl_served_file *served, size_t count,
                           const struct aiScene **source);

/* stl.c. The same for an STL in text, which it checks first. */
vxl_status vxl_assimp_open_stl(vxl_import *import, const struct aiScene **source);

typedef struct vxl_assimp_use {
    const struct aiMesh *mesh;
    uint32_t material;
    bool colours_have_alpha;
} vxl_assimp_use;

typedef VXL_LIST(vxl_assimp_use) vxl_assimp_uses;

/* mesh.c. Loads the textures that they need, and adds them to the scene in their order. `nodes` goes by the
 * names that bones have. */
vxl_status vxl_assimp_meshes(vxl_import *import, const vxl_assimp_uses *uses, const vxl_table *nodes);
vxl_affine vxl_assimp_affine(const struct aiMatrix4x4 *matrix);

typedef enum vxl_dialect { VXL_OTHER_FORMAT, VXL_FBX, VXL_COLLADA, VXL_IFC, VXL_3MF } vxl_dialect;

/* units.c. Sets the scene's unit, and turns its root upright where Assimp has not. */
vxl_status vxl_assimp_units(vxl_import *import, const struct aiScene *source, vxl_dialect dialect);

/* stated_units.c. Each gives metres, or 0 if it cannot tell. */
/* The `unit` of the XML element that starts so. Without one it is a millimetre, as in AMF and 3MF. */
double vxl_unit_of_element(const char *xml, const char *start_tag);
vxl_status vxl_unit_of_3mf(vxl_context *context, const vxl_mapping *file, double *metres);
/* 1 if its unit of length is a metric one, which Assimp converts. */
double vxl_converted_unit_of_ifc(const vxl_mapping *file);

/* materials.c. The import's materials get the numbers that Assimp's have. */
vxl_status vxl_assimp_materials(vxl_import *import, const struct aiScene *source, vxl_dialect dialect);

/* fbx_weights.c. The second gives NaN for a name that is missing, or that has several weights. */
vxl_status vxl_find_fbx_weights(const vxl_import *import, vxl_table *weights);
float vxl_fbx_weight(const vxl_table *weights, const struct aiString *name);

/* animations.c */
vxl_status vxl_assimp_animations(vxl_import *import, const struct aiScene *source, const vxl_table *nodes);

static inline uint32_t vxl_assimp_find(const vxl_table *table, const struct aiString *name) {
    return vxl_table_get(table, name->data, strlen(name->data));
}
