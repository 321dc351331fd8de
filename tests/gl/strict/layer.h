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
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

enum { GARBAGE = 0xCD }; /* the byte that fills whatever is undefined */

typedef void (*any_function)(void);

/* lookup.c */
any_function system_function(const char *name, _Atomic(any_function) *cache);
/* The system's function of that name. */
#define REAL(name)                                                                                           \
    (__extension__({                                                                                         \
        static _Atomic(any_function) cache;                                                                  \
        (__typeof__(&(name)))system_function(#name, &cache);                                                 \
    }))

typedef struct watched_fence watched_fence;
typedef struct watched_mapping watched_mapping;

typedef struct watched_context {
    struct watched_context *next;
    const void *handle;
    bool is_lenient;
    const mock_gpu *gpu; /* NULL on one of the system's devices */
    bool is_lost;
    int objects;
    bool owes_out_of_memory; /* an allocation has failed, and glGetError() has not yet said so */
    bool has_images, has_buffer_textures;
    bool starts_pass;            /* no dispatch has followed the last glUseProgram() */
    GLbitfield unordered;        /* the barriers that have not followed the last dispatch */
    bool has_unordered_commands; /* no GL_COMMAND_BARRIER_BIT has followed the passes before this one */

    /* The clock counts fences and writes to mapped buffers. The other two are the times up to which commands
     * have been flushed, and are known to have finished. */
    uint64_t clock, flushed, finished;
    watched_fence *fences;
    watched_mapping *mappings;
} watched_context;

/* contexts.c */
/* Returns the state of this thread's current context, or a placeholder if it has none. */
watched_context *current(void);
void watch_context(const void *handle, const mock_gpu *gpu);
/* Records the context that the system has just made current. NULL means none. */
void enter_context(const void *handle);
void forget_context(const void *handle);

/* complaints.c */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
void listen_to_driver(void);

/* allocations.c */
/* Allocates for the layer itself, and aborts on failure. */
void *must_allocate(size_t bytes);
void count_objects(int change);
bool is_allocation_refused(void);
/* Returns whether the allocation is refused, and if so sets GL_OUT_OF_MEMORY. */
bool runs_out_of_memory(void);

/* barriers.c */
/* Complains if one of the barriers has not followed the last dispatch. */
void need_barrier(GLbitfield barriers, const char *command);

/* devices.c */
/* Returns the mock GPU whose display this thread asked for last, or NULL if that was a real device. */
const mock_gpu *gpu_of_last_display(void);
/* Answers glGetIntegerv() and returns true, if the query is one that mock video memory changes. */
bool answers_for_video_memory(GLenum name, GLint *value);

/* fences.c */
void forget_fences(watched_context *context);

/* mappings.c */
bool is_mapped_as_copy(GLuint buffer);
/* Records that a command writes these bytes, if the host sees a copy of them. */
void note_write(GLuint buffer, GLintptr offset, GLsizeiptr size);
/* Shows the host the writes that have finished. */
void deliver_writes(void);
void forget_mapping(GLuint buffer);
void forget_mappings(watched_context *context);

/* storage.c */
void check_guard(GLuint buffer);
/* Complains and returns false if the range ends past the buffer. The guard hides that from the driver. */
bool check_range(GLuint buffer, GLintptr offset, GLsizeiptr size, const char *command);

/* limits.c */
void check_program(GLuint program);
/* Complains and returns false if not every device can dispatch that many. */
bool check_groups(const GLuint groups[3]);
void check_bindings(void);
