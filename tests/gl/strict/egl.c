/* EGL's contexts. This library stands in for libEGL, so it has all of it that our programs link.
 */
#include "layer.h"

#include <string.h>

enum { MOST_ATTRIBUTES = 32 };

static _Thread_local bool has_refused_context; /* in the last call that can */

EGLContext eglCreateContext(EGLDisplay dpy, EGLConfig config, EGLContext share_context,
                            const EGLint *attrib_list) {
    const mock_gpu *gpu = gpu_of_last_display();
    has_refused_context = is_allocation_refused();
    if (has_refused_context || (gpu && gpu->is_too_old))
        return EGL_NO_CONTEXT;
    EGLint attributes[MOST_ATTRIBUTES] = {EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE};
    size_t count = 2;
    for (; *attrib_list != EGL_NONE && count + 2 < MOST_ATTRIBUTES; attrib_list += 2, count += 2)
        memcpy(&attributes[count], attrib_list, 2 * sizeof *attributes);
    attributes[count] = EGL_NONE;
    EGLContext context = REAL(eglCreateContext)(dpy, config, share_context, attributes);
    if (context)
        watch_context(context, gpu);
    return context;
}

EGLBoolean eglMakeCurrent(EGLDisplay dpy, EGLSurface draw, EGLSurface read, EGLContext ctx) {
    has_refused_context = ctx && is_allocation_refused();
    if (has_refused_context || !REAL(eglMakeCurrent)(dpy, draw, read, ctx))
        return EGL_FALSE;
    enter_context(ctx);
    return EGL_TRUE;
}

EGLBoolean eglReleaseThread(void) {
    has_refused_context = false;
    enter_context(NULL);
    return REAL(eglReleaseThread)();
}

EGLBoolean eglDestroyContext(EGLDisplay dpy, EGLContext ctx) {
    has_refused_context = false;
    forget_context(ctx);
    return REAL(eglDestroyContext)(dpy, ctx);
}

EGLint eglGetError(void) {
    const EGLint error = has_refused_context ? EGL_BAD_ALLOC : REAL(eglGetError)();
    has_refused_context = false;
    return error;
}

/* A driver reports a reset only until it has recovered, but the context stays lost. */
GLenum glGetGraphicsResetStatus(void) {
    if (--faults.checks_to_reset != 0)
        return REAL(glGetGraphicsResetStatus)();
    current()->is_lost = true;
    return GL_UNKNOWN_CONTEXT_RESET;
}

EGLBoolean eglInitialize(EGLDisplay dpy, EGLint *major, EGLint *minor) {
    return REAL(eglInitialize)(dpy, major, minor);
}

EGLBoolean eglBindAPI(EGLenum api) {
    return REAL(eglBindAPI)(api);
}

EGLDisplay eglGetCurrentDisplay(void) {
    return REAL(eglGetCurrentDisplay)();
}

EGLContext eglGetCurrentContext(void) {
    return REAL(eglGetCurrentContext)();
}
