/* A layer over the system's OpenGL that forgives nothing that a real card might not. It is a libEGL.so.1
 * which the tests preload, so it is under every context that they or their child processes make.
 *
 * Each context is a debug context, has OpenGL 4.5's least limits, and gets new storage full of garbage. It
 * acts as a GPU that is behind the host: what is copied into a buffer that is persistently mapped for reading
 * is garbage to the host until a later fence has been seen signalled. A debug message, a missing barrier or
 * flush, a broken limit or a leaked object is a complaint. That ends the process with status 86, and goes to
 * standard error and to the file that STRICT_GL_LOG names.
 *
 * A test that links the layer can also ask for the faults below, and read the counts. A child process takes
 * these from its environment:
 *     STRICT_GL_FULL_AFTER=N       lets only N allocations succeed
 *     STRICT_GL_RUNS_NOTHING       drops dispatches
 *     STRICT_GL_SPOILS_TEXELS      sets `spoils_texels`
 *     STRICT_GL_BLUNDER            makes a wrong call in each context
 *     STRICT_GL_CLAIMS_HARDWARE    sets `claims_hardware`
 *     STRICT_GL_POLLS_TO_SIGNAL=N  sets `polls_to_signal`
 *     STRICT_GL_VIDEO_MEMORY=N     sets `video_memory_kib`
 *     STRICT_GL_COUNTS=FILE        appends the counts of work at exit, as a JSON object on one line, if the
 *                                  process has made a context */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef enum mock_gpu_type { MOCK_UNTYPED, MOCK_INTEGRATED, MOCK_DISCRETE } mock_gpu_type;

/* A hardware device in EGL's list. The system's software driver does its work. */
typedef struct mock_gpu {
    const char *name;
    mock_gpu_type type;   /* through EGL_EXT_device_type, which MOCK_UNTYPED lacks */
    int video_memory_kib; /* through GL_NVX_gpu_memory_info */
    bool tells_egl_name;  /* it has EGL_EXT_device_query_name */
    bool is_too_old;      /* it makes no OpenGL 4.5 context */
} mock_gpu;

typedef struct gl_faults {
    atomic_bool is_absent;         /* as where no GL is installed */
    atomic_bool claims_hardware;   /* software drivers pass for GPUs */
    atomic_bool hides_in_hardware; /* they do so to EGL alone, as on a virtual machine's display adapter */
    atomic_bool runs_nothing;      /* dispatches are accepted and dropped */
    atomic_bool spoils_texels;     /* uploads to array textures are accepted and dropped */
    atomic_bool is_lenient;        /* new contexts keep the driver's own limits, storage and mappings */
    /* Counts down with each glGetGraphicsResetStatus(). At 0 the context is lost for good: it runs no
     * dispatch, delivers no copy to the host, and glGetError() says GL_CONTEXT_LOST. */
    atomic_int checks_to_reset;
    /* Counts down with each object, fence, storage, mapping and link. The one that reaches 0 fails. */
    atomic_int allocations_to_failure;
    atomic_bool stays_full;      /* allocations fail below 0 too */
    atomic_int polls_to_signal;  /* each new fence is unsignalled for this many polls; a wait ends that */
    atomic_int video_memory_kib; /* unless 0, GL_NVX_gpu_memory_info reports this much, all of it free */
    /* Unless NULL, these take the place of the system's hardware devices. One with no name ends them. */
    const mock_gpu *_Atomic mock_gpus;
    /* Unless NULL, shaders are miscompiled: the second text replaces the first throughout their source. */
    const char *_Atomic miscompiles[2];
    atomic_bool expects_complaint; /* the next one only clears this, and goes into `complaint` */
    char complaint[1024];

    atomic_int lookups;  /* counts eglGetProcAddress() */
    atomic_int objects;  /* that exist, contexts and fences included */
    atomic_int contexts; /* that were ever made */

    /* The counts of work, which a test may zero. A wait is a call that blocks until the GPU has caught up:
     * glFinish(), reading a buffer, a texture or a query's result, a mapping that is not persistent, and
     * glClientWaitSync() with a timeout, once for each fence that has not been seen signalled. */
    atomic_int waits;
    atomic_int passes;              /* a glUseProgram() that one or more dispatches follow */
    atomic_int storage_allocations; /* of buffers and textures */
    atomic_llong allocated_bytes;   /* by glNamedBufferData(), whether or not they were freed since */
    atomic_llong uploaded_bytes;    /* from the host to buffers */
    atomic_llong uploaded_texels;
} gl_faults;

extern gl_faults faults;
