/* Messages, which go to standard error and are kept for the window to show. */
#pragma once

#include "platform/text.h"

#include <voxelizer/context.h>

/* `kind` is such as "note" or "error". */
void notify(const char *kind, const char *format, ...) VXL_PRINTF(2, 3);
/* Reports an error, and yields false. */
#define FAILED(...) (notify("error", __VA_ARGS__), false)

/* Whether `status` is VXL_OK. If not, gives the library's message. */
bool succeeded(const vxl_context *context, vxl_status status);
/* A vxl_log_fn. */
void notify_from_library(void *user, vxl_log_kind kind, const char *text);
/* While the library is muted, notify_from_library() drops its messages. */
void mute_library(bool is_muted);

/* The last message, or "" if there is none. */
const char *last_notice(void);
void forget_notice(void);
