/* An octree built into the caller's own GL buffer, after a header of the caller's: gl_buffer MODEL HEIGHT */
#include "headless_gl.h"

#include <stdio.h>
#include <stdlib.h>
#include <voxelizer/gl.h>
#include <voxelizer/model.h>

enum { HEADER_BYTES = 256 };

static bool build_into_new_buffer(vxl_context *context, vxl_gl *gl, const vxl_gl_voxels *voxels) {
    vxl_gl_voxels_info info = {.struct_size = sizeof info};
    if (vxl_gl_voxels_get_info(context, voxels, &info) != VXL_OK)
        return false;
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)(HEADER_BYTES + info.octree_bytes), NULL, 0);
    const bool built = vxl_gl_build_octree(context, gl, voxels, buffer, HEADER_BYTES) == VXL_OK;
    if (built) {
        /* Ready for the engine's shaders. */
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, HEADER_BYTES, (GLsizeiptr)info.octree_bytes);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, info.buffer);
        printf("%llu voxels, %llu bytes of nodes\n", (unsigned long long)info.voxels,
               (unsigned long long)info.octree_bytes);
    }
    glDeleteBuffers(1, &buffer);
    return built;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s MODEL HEIGHT\n", argv[0]);
        return 2;
    }
    if (!open_headless_gl()) {
        fprintf(stderr, "no device has OpenGL 4.5\n");
        return 1;
    }
    const vxl_grid_options options = {.struct_size = sizeof options,
                                      .height = (uint32_t)strtoul(argv[2], NULL, 10)};
    vxl_grid grid = {.struct_size = sizeof grid};
    vxl_context *context = NULL;
    vxl_scene *scene = NULL;
    vxl_gl *gl = NULL;
    vxl_gl_voxels *voxels = NULL;
    const bool done = vxl_context_create(NULL, &context) == VXL_OK &&
                      vxl_scene_load(context, argv[1], NULL, &scene) == VXL_OK &&
                      vxl_grid_fit(context, scene, &options, &grid) == VXL_OK &&
                      vxl_gl_create(context, eglGetProcAddress, &gl) == VXL_OK &&
                      vxl_gl_voxelize(context, gl, scene, &grid, NULL, &voxels) == VXL_OK &&
                      build_into_new_buffer(context, gl, voxels);
    if (!done)
        fprintf(stderr, "%s\n", vxl_message(context));
    vxl_gl_voxels_destroy(gl, voxels);
    vxl_gl_destroy(gl);
    vxl_scene_destroy(scene);
    vxl_context_destroy(context);
    close_headless_gl();
    return done ? 0 : 1;
}
