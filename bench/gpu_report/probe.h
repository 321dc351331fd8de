/* Counts and times the library's GL calls from outside, through the loader that vxl_gl_create() takes. */
#pragma once

#include <glad/gl.h>
#include <stdbool.h>
#include <voxelizer/gl.h>

enum { MAX_STEPS = 64 };

typedef enum probe_clock {
    PROBE_UNTIMED,
    PROBE_TIMER_QUERIES, /* one around each dispatch, clear, copy and upload */
    PROBE_WALL_CLOCK     /* with glFinish() before and after each */
} probe_clock;

/* All passes of one shader, or all commands of one other kind. */
typedef struct probe_step {
    char name[64];
    int passes; /* 0 if it is no shader */
    int commands;
    double seconds;
} probe_step;

typedef struct probe_record {
    int passes;      /* uses of a program, each with one or more dispatches */
    int waits;       /* fences that were waited for, and other calls that block until the GPU is done */
    int allocations; /* of storage for a buffer or a texture */
    probe_step steps[MAX_STEPS]; /* in the order of their first use; none if untimed */
    int step_count;
} probe_record;

/* Returns a loader that gives the functions of `loader`, some of them wrapped. `gl` must outlast its use. */
vxl_gl_loader probe_install(const GladGLContext *gl, vxl_gl_loader loader);
/* Starts a new record. */
void probe_begin(probe_clock clock);
/* Returns the waits of the record so far. */
int probe_waits(void);
/* Waits for any timer queries, and ends the timing. */
probe_record probe_end(void);
