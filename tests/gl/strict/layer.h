/* What the layer's files share. Each defines the GL functions that it watches, under their own names. */
#pragma once

#include "strict_gl.h"

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

typedef void (*any_function)(void);

/* lookup.c */
any_function system_function(const char *name, _Atomic(any_function) *cache);
/* The system's function of that name. */
#define REAL(name)                                                                                           \
    (__extension__({                                                                                         \
        static _Atomic(any_function) cache;                                                                  \
        (__typeof__(&(name)))system_function(#name, &cache);                                                 \
    }))

typedef struct watched_context {
    struct watched_context *next;
    const void *handle;
    bool is_lenient;
    int objects;
    bool owes_out_of_memory; /* an allocation has failed, and glGetError() has not yet said so */
    bool has_images;
    bool starts_pass;     /* no dispatch has followed the last glUseProgram() */
    GLbitfield unordered; /* the barriers that have not followed the last dispatch */
} watched_context;

/* contexts.c */
/* Returns the state of this thread's current context, or a placeholder if it has none. */
watched_context *current(void);
void watch_context(const void *handle);
/* Records the context that the system has just made current. NULL means none. */
void enter_context(const void *handle);
void forget_context(const void *handle);

/* complaints.c */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
void listen_to_driver(void);

/* allocations.c */
bool is_allocation_refused(void);
/* Returns whether the allocation is refused, and if so sets GL_OUT_OF_MEMORY. */
bool runs_out_of_memory(void);

/* storage.c */
void check_guard(GLuint buffer);

/* limits.c */
void check_program(GLuint program);
void check_dispatch(const GLuint groups[3]);
