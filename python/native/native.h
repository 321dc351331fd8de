/* What the Python package needs beside the public API. _native.py declares the same. */
#pragma once

#include <options.h>

/* listener.c */
enum { VXL_PY_PROGRESS = -1 }; /* any other event is a message, and its number is the vxl_log_kind */

/* Passes a context's messages and progress to Python, and learns whether that raised an exception. */
typedef struct vxl_py_listener {
    void (*notify)(int32_t event);
    const char *text; /* these three describe the event */
    double fraction;
    uint32_t stage;
    /* Python sets `was_handled` last in each event. An exception skips that, which cancels the call. */
    bool was_handled, is_cancelled;
    /* Without it, progress is never passed on, since each event has to wait for Python's lock. */
    bool wants_progress;
    uint32_t unseen_stages; /* a bit for each stage whose first progress is passed on at once */
    double last_seconds;    /* 0 at the start of a call */
} vxl_py_listener;

/* The listener and the spellings must last as long as the context. */
VXL_API vxl_status vxl_py_create_context(const vxl_settings *settings, vxl_py_listener *listener,
                                         const vxl_spelling *spellings, vxl_context **context);
/* Returns false if the call is to stop. */
bool vxl_py_report_progress(void *user, vxl_stage stage, double fraction);
/* Appends a line for each device to an empty text: its id, 1 for hardware or else 0, and its name. */
enum { VXL_PY_DEVICE_LIST_BYTES = 1 << 16 };
VXL_API vxl_status vxl_py_list_devices(vxl_context *context, char text[VXL_PY_DEVICE_LIST_BYTES]);
/* For os.register_at_fork(). */
VXL_API void vxl_py_before_fork(void);
VXL_API void vxl_py_after_fork(void);

/* settings.c */
VXL_API const vxl_option *vxl_py_options(void);
/* The offsets in vxl_settings of `context`, `load`, `grid`, `shape`, `level`, `save` and what follows them,
 * and then its size. */
VXL_API const size_t *vxl_py_settings_layout(void);
/* The number that a choice, a list of choices or a size in bytes stands for; negative if the text is none. */
VXL_API double vxl_py_parse_value(const vxl_option *option, const char *text);
/* Stores one of an option's numbers, before vxl_py_set_option(). `text`, unless it is NULL, is a length that
 * takes the place of `number`. Returns false if it is not one. */
VXL_API bool vxl_py_set_item(vxl_settings *settings, const vxl_option *option, uint32_t index, double number,
                             const char *text);
/* As vxl_set_option(), but it returns false for a length or a box that is out of range. */
VXL_API bool vxl_py_set_option(vxl_settings *settings, const vxl_option *option, double number,
                               const void *pointer);
VXL_API void vxl_py_finish_settings(vxl_settings *settings);

/* queries.c. Both run on the threads that the settings ask for, and stop early if the listener is
 * cancelled. */
/* A ray is its origin and its direction. One that misses gets a zeroed hit. */
VXL_API void vxl_py_cast_rays(const vxl_settings *settings, vxl_py_listener *listener,
                              const vxl_voxels *voxels, uint64_t count, const double *origins,
                              const double *directions, double max_distance, vxl_hit *hits);
/* Calls vxl_voxels_cell() for each x, y and z. */
VXL_API void vxl_py_look_up(const vxl_settings *settings, vxl_py_listener *listener, const vxl_voxels *voxels,
                            uint64_t count, const uint32_t *cells, uint32_t channel, uint32_t *values);
