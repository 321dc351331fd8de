/* For engines: voxelize in your own OpenGL 4.5 context and keep the result on the GPU. The result has
 * colours only: the ids of meshes are ignored here, so use vxl_voxelize() for those.
 *
 * Every call here needs the same GL context current on the calling thread, outside conditional rendering
 * and transform feedback. Our function pointers are private to each vxl_gl, so any loader can sit beside
 * them, and this header needs no GL header: buffer names are GLuint values.
 *
 * GL state. While a call runs (and so in its callbacks) it changes these, and it restores all of them before
 * it returns: the current program; shader storage bindings 0 to 7 and the generic one; the active texture
 * unit; unit 0's sampler and 2D array texture; the pixel unpack buffer; and the unpack alignment, row length,
 * image height, skips and byte swap. These are not restored: pending glGetError() codes, subroutine uniforms
 * (as after any glUseProgram), and a current program that was already deleted. */
#ifndef VOXELIZER_GL_H
#define VOXELIZER_GL_H

#include <voxelizer/voxels.h>

#ifdef __cplusplus
extern "C" {
#endif

/* eglGetProcAddress and glfwGetProcAddress fit as they are. */
typedef void (*vxl_gl_proc)(void);
typedef vxl_gl_proc (*vxl_gl_loader)(const char *name);

/* Our programs and working buffers in your GL context. Keep it to voxelize again without compiling. */
typedef struct vxl_gl vxl_gl;
typedef struct vxl_gl_voxels vxl_gl_voxels;

typedef struct vxl_gl_voxels_info {
    uint32_t struct_size;
    /* `voxels` vxl_voxel records in Morton order, ready for any use, owned by the vxl_gl_voxels. It
     * is 0 if there is no voxel. In std430:
     *     struct Voxel { uint xy; uint z; uint colour; };    x = xy & 0xffff, y = xy >> 16 */
    uint32_t buffer;
    uint64_t voxels;
    uint64_t octree_bytes; /* what vxl_gl_build_octree() will write */
    uint32_t octree_levels;
    uint32_t reserved;
} vxl_gl_voxels_info;

VXL_API vxl_status vxl_gl_create(vxl_context *context, vxl_gl_loader loader, vxl_gl **gl);
VXL_API void vxl_gl_destroy(vxl_gl *gl);

/* VXL_ERROR_LIMIT if the voxels or the octree exceed GL_MAX_SHADER_STORAGE_BLOCK_SIZE, or 2 GiB. `shape` may
 * be NULL, and cannot ask for a solid, which is filled on the host: use vxl_voxelize() for that. */
VXL_API vxl_status vxl_gl_voxelize(vxl_context *context, vxl_gl *gl, const vxl_scene *scene,
                                   const vxl_grid *grid, const vxl_shape_options *shape,
                                   vxl_gl_voxels **voxels);
VXL_API vxl_status vxl_gl_voxels_get_info(vxl_context *context, const vxl_gl_voxels *voxels,
                                          vxl_gl_voxels_info *info);
/* Call it before destroying `gl`. */
VXL_API void vxl_gl_voxels_destroy(vxl_gl *gl, vxl_gl_voxels *voxels);

/* Writes the nodes into `buffer`, which is not mapped, from byte `offset`, a multiple of 4, and touches no
 * other byte. Child indices count words from that offset. No node is read back, and you need no barrier. */
VXL_API vxl_status vxl_gl_build_octree(vxl_context *context, vxl_gl *gl, const vxl_gl_voxels *voxels,
                                       uint32_t buffer, uint64_t offset);

/* GLSL that walks a ray through the nodes, to go between your #version line and your own code. Its first
 * lines say how to use it. It binds nothing: you define `uint vxl_node(uint index)`. This call needs no
 * context. */
VXL_API const char *vxl_gl_traversal_source(void);

#ifdef __cplusplus
}
#endif
#endif
