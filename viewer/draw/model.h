/* The model on the GPU, placed on the octree's cells. */
#pragma once

#include "document.h"
#include "draw/program.h"

enum { WRAP_MODES = VXL_WRAP_MIRROR + 1 };

typedef struct gpu_model {
    GLuint vertex_array, vertices, indices, instances;
    GLuint emission_uvs; /* for every vertex; 0 if no mesh has an emission map */
    GLuint samplers[WRAP_MODES][WRAP_MODES];
    GLuint *textures; /* by the scene's numbers; the first is white */
    uint32_t texture_count;
    struct gpu_mesh *meshes;
    size_t mesh_count;
    size_t point_count; /* of a cloud, which has no meshes */
} gpu_model;

/* `model` is zeroed or released. Release it whatever this returns. */
bool upload_model(gpu_model *model, const document *shown);
void release_model(gpu_model *model);
/* Draws with the program and the framebuffer that are bound. The sun's program has no uniforms for emission,
 * and points cast no shadows. */
void draw_model(const gpu_model *model, bool from_sun);
