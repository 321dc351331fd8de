/* From Assimp's scene to ours. */
#pragma once

#include "base/library.h"
#include "import/assimp/read.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>

// clang-format off
#define VXL_ASSIMP_FUNCTIONS(X)                                                                              \
    X(aiAttachLogStream) X(aiCreatePropertyStore) X(aiDecomposeMatrix) X(aiDetachLogStream)                  \
    X(aiGetErrorString) X(aiGetMaterialColor) X(aiGetMaterialFloatArray) X(aiGetMaterialIntegerArray)        \
    X(aiGetMaterialProperty) X(aiGetMaterialString) X(aiGetMaterialTexture) X(aiGetMaterialTextureCount)     \
    X(aiImportFileExWithProperties) X(aiReleaseImport) X(aiReleasePropertyStore)                             \
    X(aiSetImportPropertyInteger)
// clang-format on

/* Assimp's functions, which vxl_load_assimp() looks up. */
extern struct vxl_assimp_functions { VXL_ASSIMP_FUNCTIONS(VXL_FUNCTION_POINTER) } vxl_assimp;

/* What Assimp made of a job. */
typedef struct vxl_assimp_result {
    const vxl_assimp_job *job;
    const struct aiScene *scene; /* release it with aiReleaseImport() */
    const char *importer;        /* the name of the reader that Assimp chose, or "" */
    bool is_collada, is_ifc;
} vxl_assimp_result;

/* open.c. Runs Assimp on `result->job`, and fills in the rest of `result`. */
vxl_status vxl_assimp_open(vxl_import *import, vxl_assimp_result *result);

/* materials.c. The import's materials get the numbers that Assimp's have. Loads their textures. */
vxl_status vxl_assimp_materials(vxl_import *import, const vxl_assimp_result *result);

/* mesh.c. Appends the mesh to the scene. `nodes` maps bones' names to the scene's nodes. */
vxl_status vxl_assimp_mesh(vxl_import *import, const struct aiMesh *mesh, bool is_all_white,
                           const vxl_table *nodes);
vxl_affine vxl_assimp_affine(const struct aiMatrix4x4 *matrix);
/* The first set that the mesh has, or NULL. From 5.4 on, Assimp leaves gaps among COLLADA's. */
const struct aiVector3D *vxl_assimp_uvs(const struct aiMesh *mesh);
const struct aiColor4D *vxl_assimp_colours(const struct aiMesh *mesh);

/* animations.c */
vxl_status vxl_assimp_animations(vxl_import *import, const struct aiScene *theirs, const vxl_table *nodes);

static inline uint32_t vxl_assimp_find(const vxl_table *table, const struct aiString *name) {
    return vxl_table_get(table, name->data, strlen(name->data));
}
