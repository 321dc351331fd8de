#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Sizes outside this range are a field left unset, not another release's struct. */
enum { MIN_STRUCT_BYTES = 8, MAX_STRUCT_BYTES = 4096 };

void vxl_set_message(vxl_context *context, const char *format, ...) {
    if (!context)
        return;
    char text[VXL_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(context->message, text, strlen(text) + 1);
}

void vxl_log(vxl_context *context, vxl_log_kind kind, const char *format, ...) {
    if (!context->log)
        return;
    char text[VXL_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    context->log(context->user, kind, text);
}

vxl_status vxl_progress(vxl_context *context, vxl_stage stage, double fraction) {
    if (!context->progress)
        return VXL_OK;
    context->last_progress.stage = stage;
    context->last_progress.fraction = fraction;
    context->last_progress.seconds = vxl_seconds();
    if (!context->progress(context->user, stage, fraction < 1 ? fraction : 1))
        return VXL_FAIL(context, VXL_CANCELLED, "cancelled");
    return VXL_OK;
}

vxl_status vxl_poll(vxl_context *context) {
    if (!context->progress || vxl_seconds() < context->last_progress.seconds + VXL_POLL_SECONDS)
        return VXL_OK;
    return vxl_progress(context, context->last_progress.stage, context->last_progress.fraction);
}

static size_t declared_size(const void *theirs) {
    return *(const uint32_t *)theirs;
}

vxl_status vxl_struct_check(vxl_context *context, const char *type, const void *theirs) {
    const size_t size = declared_size(theirs);
    if (size < MIN_STRUCT_BYTES || size > MAX_STRUCT_BYTES || size % 8 != 0)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s.struct_size is %zu; set it to sizeof(%s)", type,
                        size, type);
    return VXL_OK;
}

vxl_status vxl_struct_refuse(vxl_context *context, const char *type, uint32_t unknown) {
    return unknown
               ? VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                          "%s sets a field or a flag that needs a newer library; zero what you do not use",
                          type)
               : VXL_OK;
}

vxl_status vxl_struct_read(vxl_context *context, const char *type, const void *theirs, void *ours,
                           size_t size) {
    VXL_TRY(vxl_struct_check(context, type, theirs));
    const size_t their_size = declared_size(theirs);
    for (size_t i = size; i < their_size; i++)
        VXL_TRY(vxl_struct_refuse(context, type, ((const unsigned char *)theirs)[i]));
    memset(ours, 0, size);
    memcpy(ours, theirs, their_size < size ? their_size : size);
    *(uint32_t *)ours = (uint32_t)size;
    return VXL_OK;
}

vxl_status vxl_struct_write(vxl_context *context, const char *type, void *theirs, const void *ours,
                            size_t size) {
    VXL_TRY(vxl_struct_check(context, type, theirs));
    const size_t their_size = declared_size(theirs);
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < size ? their_size : size);
    *(uint32_t *)theirs = (uint32_t)their_size;
    return VXL_OK;
}
