/* A libEGL.so.1 that passes everything on to the system's, but for the faults that a test asks for. A program
 * that links it has it loaded first, so the library finds this one. */
#pragma once

#include <stdatomic.h>

typedef struct egl_faults {
    atomic_bool is_absent;       /* as where no GL is installed */
    atomic_bool claims_hardware; /* software drivers pass for GPUs */
    atomic_int checks_to_reset;  /* counts down with each glGetGraphicsResetStatus(), which fails at 0 */
    atomic_int lookups;          /* counts eglGetProcAddress() */
} egl_faults;

extern egl_faults faults;
