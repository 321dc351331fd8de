/* The caller's GL state, set aside while we work in their context. <voxelizer/gl.h> lists it. */
#pragma once

#include "voxelize/gl/device.h"

enum { VXL_UNPACK_SETTINGS = 7 };

typedef struct vxl_gl_state {
    GLint program, storage_buffer, active_texture, texture, sampler, unpack_buffer;
    struct {
        GLint buffer;
        GLint64 start, size;
    } bindings[VXL_PASS_BUFFERS];
    GLint unpack[VXL_UNPACK_SETTINGS];
} vxl_gl_state;

/* Saves the state, sets it to its defaults, and discards pending errors. */
void vxl_gl_state_save(const GladGLContext *gl, vxl_gl_state *state);
void vxl_gl_state_restore(const GladGLContext *gl, const vxl_gl_state *state);
