/* From the library's callbacks to Python's. */
#include "native.h"
#include "platform/process.h"
#include "platform/system.h"

#include <stdio.h>
#include <string.h>

#define SECONDS_BETWEEN_EVENTS 0.04

static void notify(vxl_py_listener *listener, int32_t event) {
    if (listener->is_cancelled)
        return;
    listener->was_handled = false;
    listener->notify(event);
    listener->is_cancelled = !listener->was_handled;
}

static void report_message(void *user, vxl_log_kind kind, const char *text) {
    vxl_py_listener *listener = user;
    listener->text = text;
    notify(listener, (int32_t)kind);
}

/* Python runs its signal handlers during an event, which is how Ctrl-C gets through. */
bool vxl_py_report_progress(void *user, vxl_stage stage, double fraction) {
    vxl_py_listener *listener = user;
    if (!listener->wants_progress)
        return !listener->is_cancelled;
    const double now = vxl_seconds();
    if (listener->last_seconds == 0)
        listener->last_seconds = now;
    if (listener->unseen_stages >> stage & 1 || now - listener->last_seconds >= SECONDS_BETWEEN_EVENTS) {
        listener->unseen_stages &= ~(1U << stage);
        listener->stage = stage;
        listener->fraction = fraction;
        notify(listener, VXL_PY_PROGRESS);
        listener->last_seconds = vxl_seconds();
    }
    return !listener->is_cancelled;
}

vxl_status vxl_py_create_context(const vxl_settings *settings, vxl_py_listener *listener,
                                 const vxl_spelling *spellings, vxl_context **context) {
    vxl_context_options options = settings->context;
    options.log = report_message;
    options.progress = vxl_py_report_progress;
    options.user = listener;
    options.spellings = spellings;
    return vxl_context_create(&options, context);
}

static void append_device(void *text, const char *id, const char *name, bool hardware) {
    const size_t length = strlen(text);
    snprintf((char *)text + length, VXL_PY_DEVICE_LIST_BYTES - length, "%s %d %s\n", id, hardware, name);
}

vxl_status vxl_py_list_devices(vxl_context *context, char text[VXL_PY_DEVICE_LIST_BYTES]) {
    return vxl_list_devices(context, append_device, text);
}

void vxl_py_before_fork(void) {
    vxl_before_fork();
}

void vxl_py_after_fork(void) {
    vxl_after_fork();
}
