/* Messages, which go to standard error and are kept for the window to show. */
#pragma once

#include <voxelizer/context.h>

/* `kind` is such as "note" or "error". */
void notify(const char *kind, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Says why, and yields false. */
#define FAILED(...) (notify("error", __VA_ARGS__), false)

/* Whether `status` is VXL_OK. If not, gives the library's message. */
bool succeeded(const vxl_context *context, vxl_status status);
/* A vxl_log_fn. */
void notify_from_library(void *user, vxl_log_kind kind, const char *text);
/* While it is muted, that says nothing. */
void mute_library(bool is_muted);

/* "" if there is none. */
const char *last_notice(void);
void forget_notice(void);
