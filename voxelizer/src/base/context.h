/* The context's fields, and the calls for errors, logging, progress and size-prefixed structs. */
#pragma once

#include "platform/path.h"
#include "platform/system.h"
#include "platform/text.h"

#include <stddef.h>
#include <voxelizer/context.h>

enum { VXL_MESSAGE_BYTES = 8192 }; /* room for a full path and its cause */

enum { VXL_DEFAULT_MEMORY = 1 << 30 };

/* How the cap on a job's working set is shared out, in bytes. Tests lower single ones. */
typedef struct vxl_budget {
    size_t gl_buffer;        /* each of the GL back end's working buffers */
    size_t bins;             /* the CPU back end's lists of each chunk's triangles */
    size_t cpu_chunks;       /* its threads' chunks, and those that wait for the writer */
    size_t spans;            /* one region's list of triangles */
    size_t per_face;         /* with no cap given, the bins and the spans may also grow with the scene */
    size_t held;             /* chunks that a writer keeps rather than pull twice */
    size_t staged;           /* one level's nodes on their way to a file; a power of two */
    size_t fill;             /* a solid's chunks */
    size_t cap;              /* as the caller gave it, or 0 */
    uint32_t most_view_side; /* of a depth map, in pixels. It decides colours, so no cap changes it. */
    bool gl_follows_card;    /* a GPU that says how much memory it has gets buffers to suit */
} vxl_budget;

struct vxl_context {
    char message[VXL_MESSAGE_BYTES];
    vxl_log_fn log;
    vxl_progress_fn progress;
    void (*note_input)(void *user, const char *path); /* optional: a file that a model's reader looks for */
    void *user;
    const vxl_spelling *spellings; /* NULL in a context that only passes its messages on to another */
    bool is_in_job;                /* its messages name job keys */
    struct {
        vxl_stage stage;
        double fraction, seconds;
    } last_progress;
    size_t threads;
    vxl_budget budget;
    bool has_chosen_threads, has_chosen_device; /* the caller named them, so nothing overrides them */
    char *batch_statistics;                     /* the last batch's report points to it */

    /* Only the code that chooses a device uses these. Lower layers get their back end as an argument. */
    char *device_id;
    struct vxl_backend *cpu, *gpu; /* each opened on first use */
    /* The rest are for "auto". */
    bool avoids_gpu;          /* there is none, or it is not to be tried again */
    int gpu_failures;         /* jobs that ended with a device error on the GPU */
    const char *checked_gpu;  /* the name of the GPU that has passed the known job, or NULL */
    double gpu_worth_seconds; /* the work, in seconds of one core, that a usual CPU does while a GPU starts */
};

/* Returns early on failure. Only for functions that hold nothing to release. */
#define VXL_TRY(call)                                                                                        \
    do {                                                                                                     \
        const vxl_status tried = (call);                                                                     \
        if (tried != VXL_OK)                                                                                 \
            return tried;                                                                                    \
    } while (0)

/* Sets the context's message and evaluates to `status`. It is a macro so that static analysis sees the
 * status. */
#define VXL_FAIL(context, status, ...) (vxl_set_message(context, __VA_ARGS__), (vxl_status)(status))
#define VXL_OUT_OF_MEMORY(context) VXL_FAIL(context, VXL_ERROR_MEMORY, "out of memory")

/* Fails a public call whose context or arguments are missing. */
#define VXL_REQUIRE(context, present)                                                                        \
    do {                                                                                                     \
        if (!(context) || !(present))                                                                        \
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s: a required argument is NULL", __func__);       \
    } while (0)

/* VXL_REQUIRE() for a call that creates a handle. It first sets the handle to NULL. */
#define VXL_REQUIRE_TO_CREATE(context, handle, present)                                                      \
    do {                                                                                                     \
        if (handle)                                                                                          \
            *(handle) = NULL;                                                                                \
        VXL_REQUIRE(context, (handle) && (present));                                                         \
    } while (0)

/* Stands in a message for a row of common/options.c, and becomes the name that the user knows it by. */
#define VXL_NAME(name) "\037" name "\037"

/* Replaces the message, which may itself be one of the arguments. Does nothing if `context` is NULL. */
void vxl_set_message(vxl_context *context, const char *format, ...) VXL_PRINTF(2, 3);
void vxl_log(vxl_context *context, vxl_log_kind kind, const char *format, ...) VXL_PRINTF(3, 4);

static inline void vxl_note_input(const vxl_context *reader, const char *path) {
    if (reader->note_input)
        reader->note_input(reader->user, path);
}

/* Reports progress, and returns VXL_CANCELLED if the caller asks to stop. */
vxl_status vxl_progress(vxl_context *context, vxl_stage stage, double fraction);
/* For long steps: repeats the last progress if that is VXL_POLL_SECONDS old, so that the caller can stop. */
vxl_status vxl_poll(vxl_context *context);
#define VXL_POLL_SECONDS 0.05

/* Polls once in 65,536 steps, for loops whose steps are too short to read the clock in each. */
static inline vxl_status vxl_poll_at(vxl_context *polled, size_t step) {
    return step % (1 << 16) == 0 ? vxl_poll(polled) : VXL_OK;
}

/* These copy between our struct and a caller's, which starts with its size and may be from another release.
 * Fields that one of the two lacks are zeros. `type` names the struct in messages. */
vxl_status vxl_struct_read(vxl_context *context, const char *type, const void *theirs, void *ours,
                           size_t size);
vxl_status vxl_struct_check(vxl_context *context, const char *type, const void *theirs);
vxl_status vxl_struct_write(vxl_context *context, const char *type, void *theirs, const void *ours,
                            size_t size);

/* Refuses `unknown` unless it is 0: a struct's reserved field, or the flags that this release lacks. A later
 * one can then give them a meaning. */
vxl_status vxl_struct_refuse(vxl_context *context, const char *type, uint32_t unknown);
