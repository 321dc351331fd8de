/* A GL context as a compute device, which compiles and dispatches passes. All barriers are here. */
#pragma once

#include "base/context.h"

#include <glad/gl.h>
#include <passes.h>
#include <rules.h>
#include <voxelizer/gl.h>

/* A batch's triangles are read through a buffer texture, which must hold this many units. OpenGL promises
 * less, so a device is checked. Triangles with more records go in smaller batches. */
enum {
    VXL_MOST_UNITS_IN_BATCH =
        VXL_BATCH_TRIANGLES * (VXL_SHAPE_UNITS + VXL_SHADING_UNITS + VXL_ALPHA_TEST_UNITS + 1)
};

/* VXL_SHADER(NAME) is shaders/NAME.comp, for a file that includes <shader_sources.h>. */
#define VXL_SHADER(name) ((vxl_shader){#name, name##_comp})
typedef struct vxl_shader {
    const char *name;
    const unsigned char *source;
} vxl_shader;

enum {
    VXL_PASS_BUFFERS = VXL_COUNTERS_BINDING + 1,
    VXL_PASS_TEXTURES = VXL_OVERLAPS_TEXTURE + 1,
    VXL_MAX_PROGRAMS = 48
};

/* Zeroed, it has no storage. */
typedef struct vxl_buffer {
    GLuint name;
    size_t bytes;
} vxl_buffer;

typedef struct vxl_device {
    GladGLContext gl;
    char name[256];
    bool is_software;        /* some steps have a form for such a driver, and another for hardware */
    bool has_fast_doubles;   /* neither software nor a GPU that may emulate them */
    bool is_uninterruptible; /* passes must not be cancelled for now */
    vxl_context *context;    /* for messages */
    size_t binding_limit;    /* the driver's, on any one buffer */
    size_t buffer_limit;     /* ours, on each of a region's working buffers */
    uint32_t groups_per_dispatch;
    struct vxl_gl_state *saved_state; /* the caller's, during a call in their context; otherwise NULL */
    GLuint buffer_textures[VXL_PASS_TEXTURES]; /* by texture unit; each is made on first use */
    struct vxl_program {
        const char *shader; /* its name; NULL in the entries that are still free */
        GLuint name;
    } programs[VXL_MAX_PROGRAMS]; /* each shader is compiled on first use */
} vxl_device;

/* A pass's uniforms. See passes.h. */
typedef struct vxl_pass_values {
#define VXL_DECLARE_VALUE(index, name) uint32_t name;
    VXL_EACH_SHARED_VALUE(VXL_DECLARE_VALUE)
#undef VXL_DECLARE_VALUE
    uint32_t own[VXL_OWN_VALUES];
} vxl_pass_values;

typedef struct vxl_gl_pass {
    vxl_shader shader;
    const vxl_buffer *buffers[VXL_PASS_BUFFERS]; /* by binding */
    vxl_pass_values values;
    const vxl_buffer *textures[VXL_PASS_TEXTURES]; /* the buffers that it reads as textures, by unit */
} vxl_gl_pass;

/* The GL context must be current for all of these. */
vxl_status vxl_device_open(vxl_context *context, vxl_gl_loader loader, vxl_device *device);
void vxl_device_close(vxl_device *device);
/* Reports what went wrong in GL since the last check, a reset included. */
vxl_status vxl_device_check(vxl_device *device);

/* Gives the shader's program, and compiles it if this is its first use. */
vxl_status vxl_device_compile(vxl_device *device, vxl_shader shader, GLuint *program);
/* How many dispatches a pass of that many workgroups is cut into. */
uint32_t vxl_count_dispatches(const vxl_device *device, uint64_t groups);
/* These queue a pass, with a barrier after it so that whatever follows sees its writes. The first runs `rows`
 * rows of at least that many workgroups. The second takes its size from the pass's list in the counters. */
vxl_status vxl_device_run(vxl_device *device, const vxl_gl_pass *pass, uint32_t groups, uint32_t rows);
vxl_status vxl_device_run_indirect(vxl_device *device, const vxl_gl_pass *pass, uint32_t dispatches);

static inline uint32_t vxl_groups_for(uint64_t elements, uint32_t in_group) {
    return (uint32_t)((elements + in_group - 1) / in_group);
}

/* Where a list lies in the counters' buffer. */
static inline size_t vxl_list_offset(size_t list) {
    return sizeof(vxl_gl_totals) + list * sizeof(vxl_gl_list);
}

enum { VXL_UNPACK_SETTINGS = 7 };

/* The caller's GL state, set aside while we work in their context. <voxelizer/gl.h> lists it. */
typedef struct vxl_gl_state {
    GLint program, storage_buffer, indirect_buffer, active_texture, texture, sampler, unpack_buffer;
    struct {
        GLint buffer;
        GLint64 start, size;
    } bindings[VXL_PASS_BUFFERS];
    GLint buffer_textures[VXL_PASS_TEXTURES];
    GLint unpack[VXL_UNPACK_SETTINGS];
} vxl_gl_state;

/* state.c. The first saves the state, sets it to its defaults, and discards pending errors. */
void vxl_gl_state_save(const GladGLContext *gl, vxl_gl_state *state);
void vxl_gl_state_restore(const GladGLContext *gl, const vxl_gl_state *state);
/* Clears the saved bindings of a buffer that is being deleted, as OpenGL does with the current ones. */
void vxl_gl_state_unbind(vxl_gl_state *state, GLuint buffer);
