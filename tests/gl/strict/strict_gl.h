/* A layer over the system's OpenGL that forgives nothing that a real card might not. It is a libEGL.so.1
 * which the tests preload, so it is under every context that they or their child processes make.
 *
 * Each context is a debug context, has OpenGL 4.5's least limits, and gets new storage full of garbage. A
 * debug message, a missing barrier, a broken limit or a leaked object is a complaint. That ends the process
 * with status 86, and goes to standard error and to the file that STRICT_GL_LOG names.
 *
 * A test that links it can also ask for the faults below. A child process takes three from its environment:
 * STRICT_GL_FULL_AFTER=N lets only N allocations succeed, STRICT_GL_RUNS_NOTHING drops dispatches, and
 * STRICT_GL_BLUNDER makes a wrong call in each context. */
#pragma once

#include <stdatomic.h>

typedef struct gl_faults {
    atomic_bool is_absent;         /* as where no GL is installed */
    atomic_bool claims_hardware;   /* software drivers pass for GPUs */
    atomic_bool hides_in_hardware; /* they do so to EGL alone, as on a virtual machine's display adapter */
    atomic_bool runs_nothing;      /* dispatches are accepted and dropped */
    atomic_bool is_lenient;        /* new contexts keep the driver's own limits and storage */
    atomic_int checks_to_reset;    /* counts down with each glGetGraphicsResetStatus(), which fails at 0 */
    atomic_int allocations_to_failure; /* counts down likewise with each object, storage, mapping and link */
    atomic_bool stays_full;            /* allocations fail below 0 too */
    atomic_bool expects_complaint;     /* the next one only clears this, and goes into `complaint` */
    char complaint[1024];

    atomic_int lookups; /* counts eglGetProcAddress() */
    atomic_int objects; /* that exist, contexts included */
} gl_faults;

extern gl_faults faults;
