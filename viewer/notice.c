#include "notice.h"

#include <stdarg.h>
#include <terminal.h>

const char program_name[] = "viewer";

static char notice[16384]; /* room for two full paths and a cause */
static bool is_library_muted;

void notify(const char *kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice, sizeof notice, format, arguments);
    va_end(arguments);
    report_message(kind, notice);
}

bool succeeded(const vxl_context *context, vxl_status status) {
    return status == VXL_OK || FAILED("%s", vxl_message(context));
}

void notify_from_library(void *user, vxl_log_kind kind, const char *text) {
    (void)user;
    if (!is_library_muted)
        notify(kind == VXL_LOG_NOTE ? "note" : "warning", "%s", text);
}

void mute_library(bool is_muted) {
    is_library_muted = is_muted;
}

const char *last_notice(void) {
    return notice;
}

void forget_notice(void) {
    notice[0] = '\0';
}
