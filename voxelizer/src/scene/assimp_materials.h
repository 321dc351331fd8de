/* Assimp's materials under our colour rules, and the textures that they name. */
#pragma once

#include "scene/scene.h"

#include <assimp/scene.h>

typedef struct vxl_named_texture {
    char *name;
    uint32_t texture; /* 0 if it could not be used */
} vxl_named_texture;

typedef struct vxl_import {
    vxl_context *context;
    const char *path;
    const struct aiScene *source;
    vxl_scene *scene;
    VXL_LIST(vxl_named_texture) textures;
} vxl_import;

typedef struct vxl_import_material {
    bool gltf; /* colours are linear and multiply; elsewhere they are sRGB and replace one another */
    bool has_colour;
    float colour[3]; /* linear */
    uint32_t texture;
    uint32_t uv_set;
    uint32_t wrap[2];
} vxl_import_material;

vxl_status vxl_import_material_of(vxl_import *import, const struct aiMesh *mesh,
                                  vxl_import_material *material);
void vxl_import_forget_textures(vxl_import *import);
