/* A GL context as a compute device: buffers and passes. All limits and barriers are here. */
#pragma once

#include "base/context.h"

#include <glad/gl.h>
#include <voxelizer/gl.h>

/* VXL_SHADER(NAME) is shaders/NAME.comp, for a file that includes <shader_sources.h>. */
#define VXL_SHADER(name) ((vxl_shader){#name, name##_comp})
typedef struct vxl_shader {
    const char *name;
    const unsigned char *source;
} vxl_shader;

enum { VXL_PASS_BUFFERS = 8, VXL_PASS_VALUES = 10, VXL_MAX_PROGRAMS = 32 };

/* Zeroed, it has no storage. */
typedef struct vxl_buffer {
    GLuint name;
    size_t bytes;
} vxl_buffer;

typedef struct vxl_device {
    GladGLContext gl;
    char name[256];
    bool is_software;
    vxl_context *context; /* for messages */
    size_t buffer_limit;  /* no buffer grows past it */
    size_t binding_limit; /* the driver's */
    struct vxl_program {
        const unsigned char *source; /* NULL in the entries that are still free */
        GLuint name;
    } programs[VXL_MAX_PROGRAMS]; /* each shader is compiled on first use */
    /* Reads go through this, since a driver may move a buffer that is read into slow host memory. */
    vxl_buffer readback;
} vxl_device;

typedef struct vxl_gl_pass {
    vxl_shader shader;
    uint32_t elements;                           /* one invocation each */
    const vxl_buffer *buffers[VXL_PASS_BUFFERS]; /* by binding */
    uint32_t value_count;
    uint32_t values[VXL_PASS_VALUES]; /* uniforms, from location 1 on */
} vxl_gl_pass;

/* The GL context must be current for all of these. */
vxl_status vxl_device_open(vxl_context *context, vxl_gl_loader loader, vxl_device *device);
void vxl_device_close(vxl_device *device);
/* Reports what went wrong in GL since the last check, a reset included. */
vxl_status vxl_device_check(vxl_device *device);

/* Runs a pass, with a barrier after it so that whatever follows sees its writes. */
vxl_status vxl_device_run(vxl_device *device, const vxl_gl_pass *pass);

/* Grows the buffer if need be, keeping its first `keep` bytes. VXL_ERROR_LIMIT past `buffer_limit`. */
vxl_status vxl_buffer_reserve(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, size_t keep);
/* These two reserve the bytes first, and discard the old contents. NULL `data` does nothing. */
vxl_status vxl_buffer_fill(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, uint32_t word);
vxl_status vxl_buffer_upload(vxl_device *device, vxl_buffer *buffer, uint64_t bytes, const void *data);
vxl_status vxl_buffer_read(vxl_device *device, const vxl_buffer *buffer, size_t offset, size_t bytes,
                           void *data);
void vxl_buffer_free(vxl_device *device, vxl_buffer *buffer);

enum { VXL_UNPACK_SETTINGS = 7 };

/* The caller's GL state, set aside while we work in their context. <voxelizer/gl.h> lists it. */
typedef struct vxl_gl_state {
    GLint program, storage_buffer, active_texture, texture, sampler, unpack_buffer;
    struct {
        GLint buffer;
        GLint64 start, size;
    } bindings[VXL_PASS_BUFFERS];
    GLint unpack[VXL_UNPACK_SETTINGS];
} vxl_gl_state;

/* state.c. The first saves the state, sets it to its defaults, and discards pending errors. */
void vxl_gl_state_save(const GladGLContext *gl, vxl_gl_state *state);
void vxl_gl_state_restore(const GladGLContext *gl, const vxl_gl_state *state);
