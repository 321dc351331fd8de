/* For engines: voxelize in your own OpenGL 4.5 context and keep the result on the GPU. The result has
 * colours, and the channels that the shape asks for. The ids of meshes are ignored here, so use
 * vxl_voxelize() for those.
 *
 * vxl_gl_voxelize() does one job and waits for it. To voxelize every frame, make the scene resident with
 * vxl_gl_scene_create(). Then, in each frame, change it and call vxl_gl_submit(), and vxl_gl_poll() if the
 * host needs the counts. None of that waits for the GPU. docs/engines.md has the loop.
 *
 * Every call here needs the same GL context current on the calling thread, outside conditional rendering
 * and transform feedback. Our function pointers are private to each vxl_gl, so any loader can sit beside
 * them, and this header needs no GL header: buffer names are GLuint values. If your context is lost, calls
 * fail with VXL_ERROR_DEVICE: destroy these objects, and create them again in a new context.
 *
 * GL state. While a call runs (and so in its callbacks) it changes these, and it restores all of them before
 * it returns: the current program; shader storage bindings 0 to 7 and the generic one; the dispatch indirect
 * buffer; the active texture unit; unit 0's sampler and 2D array texture; the buffer textures of units 1 and
 * 2; the pixel unpack buffer; and the unpack alignment, row length, image height, skips and byte swap. These
 * are not restored: pending glGetError() codes, subroutine uniforms (as after any glUseProgram), and a
 * current program that was already deleted. You need no barrier before or after any call. */
#ifndef VOXELIZER_GL_H
#define VOXELIZER_GL_H

#include <voxelizer/voxels.h>

#ifdef __cplusplus
extern "C" {
#endif

/* eglGetProcAddress and glfwGetProcAddress fit as they are. */
typedef void (*vxl_gl_proc)(void);
typedef vxl_gl_proc (*vxl_gl_loader)(const char *name);

/* Our programs and working buffers in your GL context. Keep it to voxelize again without compiling. Scenes
 * and voxels work only with the vxl_gl that created them. */
typedef struct vxl_gl vxl_gl;
/* A resident scene: a copy of a scene's meshes, instances and textures on the GPU. */
typedef struct vxl_gl_scene vxl_gl_scene;
/* A result on the GPU: a list of voxels and an octree. */
typedef struct vxl_gl_voxels vxl_gl_voxels;

/* The buffers belong to the vxl_gl_voxels, are ready for any use, and may be longer than their contents.
 * vxl_gl_submit(), vxl_gl_poll() and vxl_gl_wait() may replace them with larger ones, so ask again after
 * those. A buffer that was replaced is deleted, and so no longer bound. The counts are those of the latest
 * submission that is known to be done. */
typedef struct vxl_gl_voxels_info {
    uint32_t struct_size;
    /* The list: vxl_voxel records in Morton order. It is 0 if there is known to be no voxel. In std430:
     *     struct Voxel { uint xy; uint z; uint colour; };    x = xy & 0xffff, y = xy >> 16 */
    uint32_t buffer;
    uint64_t voxels;
    uint64_t octree_bytes;
    uint32_t octree_levels;
    /* A record for each voxel, in the list's order, or 0 if the latest submission asked for no channel:
     *     struct Channels { uint normal; uint metallic; uint roughness; uint emission; };
     * The values are those of <voxelizer/volume.h>, so the normal is unpackSnorm4x8(normal).xyz. One that was
     * not asked for is 0. */
    uint32_t channel_buffer;
    uint32_t octree_buffer; /* the nodes, as in a .svo */
    /* Says what the other buffers hold, for shaders that use a result before the host knows its counts:
     *     struct Header { uint voxels; uint octree_words; uint octree_levels; uint submission; };
     * Submissions count from 1. A vxl_gl_submit() that fails has a number too, unless its arguments were
     * wrong. */
    uint32_t header_buffer;
} vxl_gl_voxels_info;

typedef enum vxl_gl_voxels_flags {
    VXL_GL_WITHOUT_LIST = 1,  /* `buffer` stays 0 */
    VXL_GL_WITHOUT_OCTREE = 2 /* `octree_buffer` stays 0 */
} vxl_gl_voxels_flags;

/* New positions or normals for a mesh's vertices: three floats each, in the space of vxl_scene_get_mesh()'s
 * positions. Set either `data` or `buffer`. */
typedef struct vxl_gl_positions {
    uint32_t struct_size;
    uint32_t first_vertex;
    uint32_t vertex_count;
    uint32_t stride;  /* bytes from one position to the next, a multiple of 4; 0 if packed */
    const void *data; /* in your memory */
    uint64_t offset;  /* of the first position in `buffer`, in bytes, a multiple of 4; 0 with `data` */
    uint32_t buffer;  /* yours, not mapped unless persistently; it is read on the GPU */
    uint32_t reserved;
} vxl_gl_positions;

VXL_API vxl_status vxl_gl_create(vxl_context *context, vxl_gl_loader loader, vxl_gl **gl);
/* Destroy its scenes and voxels first. */
VXL_API void vxl_gl_destroy(vxl_gl *gl);

/* VXL_ERROR_LIMIT if the voxels or the octree exceed GL_MAX_SHADER_STORAGE_BLOCK_SIZE, or 2 GiB. `shape` may
 * be NULL, and cannot ask for a solid, which is filled on the host: use vxl_voxelize() for that. */
VXL_API vxl_status vxl_gl_voxelize(vxl_context *context, vxl_gl *gl, const vxl_scene *scene,
                                   const vxl_grid *grid, const vxl_shape_options *shape,
                                   vxl_gl_voxels **voxels);

/* Creates an empty result to submit to. `flags` are vxl_gl_voxels_flags values. */
VXL_API vxl_status vxl_gl_voxels_create(vxl_context *context, vxl_gl *gl, uint32_t flags,
                                        vxl_gl_voxels **voxels);
VXL_API vxl_status vxl_gl_voxels_get_info(vxl_context *context, const vxl_gl_voxels *voxels,
                                          vxl_gl_voxels_info *info);
VXL_API void vxl_gl_voxels_destroy(vxl_gl *gl, vxl_gl_voxels *voxels);

/* Copies the scene to the GPU, after which you may destroy it. VXL_ERROR_LIMIT if its vertices, faces or
 * instances exceed one buffer's limit, which is the one above. */
VXL_API vxl_status vxl_gl_scene_create(vxl_context *context, vxl_gl *gl, const vxl_scene *scene,
                                       vxl_gl_scene **resident);
/* Waits for any submission of this scene that is not done. */
VXL_API void vxl_gl_scene_destroy(vxl_gl *gl, vxl_gl_scene *resident);
/* Replaces the transforms of `count` instances from `first` on. Each is 12 finite numbers, as in
 * vxl_instance_info. One of all zeros hides its instance. */
VXL_API vxl_status vxl_gl_scene_set_transforms(vxl_context *context, vxl_gl *gl, vxl_gl_scene *resident,
                                               uint64_t first, uint64_t count, const double *transforms);
/* Moves vertices of a mesh, in all of its instances. Triangles that are then not finite or have no area are
 * ignored. */
VXL_API vxl_status vxl_gl_scene_set_positions(vxl_context *context, vxl_gl *gl, vxl_gl_scene *resident,
                                              uint64_t mesh, const vxl_gl_positions *positions);
/* Replaces the normals of a mesh that has them. Moving its vertices does not. A mesh without normals always
 * uses those of its faces as they are then. */
VXL_API vxl_status vxl_gl_scene_set_normals(vxl_context *context, vxl_gl *gl, vxl_gl_scene *resident,
                                            uint64_t mesh, const vxl_gl_positions *normals);

/* Queues the work of voxelizing the scene, as it is now, into `voxels`, and returns. GL commands that you
 * issue next see the new result. It replaces any earlier submission to the same voxels.
 *
 * A result is never cut short. If it outgrows a buffer, the voxels keep the result that they had, whole, and
 * their header says so. vxl_gl_poll() or vxl_gl_wait() then grows the buffers and queues the work again, and
 * a later submission gets the larger buffers too. If a buffer would exceed the limit above, whichever of the
 * three calls finds that out returns VXL_ERROR_LIMIT. So this call may return it for an earlier submission,
 * and then queues the new one all the same. `shape` is as for vxl_gl_voxelize().
 *
 * Unlike that call, this one does not test what can be seen from outside the model, which is done on the
 * host. The nearest surface still hides what lies behind it in each cell, and then front faces count before
 * back faces. So a decal hides its wall, but a cell that holds both the outer and the inner face of a wall
 * blends the two, and normals follow the winding of the faces. */
VXL_API vxl_status vxl_gl_submit(vxl_context *context, vxl_gl *gl, const vxl_gl_scene *resident,
                                 const vxl_grid *grid, const vxl_shape_options *shape, vxl_gl_voxels *voxels);
/* Tells, without waiting, whether the voxels hold their latest submission and its counts are known. */
VXL_API vxl_status vxl_gl_poll(vxl_context *context, vxl_gl *gl, vxl_gl_voxels *voxels, bool *is_done);
/* Waits until the voxels hold their latest submission and its counts are known. */
VXL_API vxl_status vxl_gl_wait(vxl_context *context, vxl_gl *gl, vxl_gl_voxels *voxels);

/* Copies the nodes into `buffer`, which is not mapped, from byte `offset`, a multiple of 4, and touches no
 * other byte. Child indices count words from that offset. No node is read back. The voxels must have an
 * octree, and their latest submission must be done. */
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
