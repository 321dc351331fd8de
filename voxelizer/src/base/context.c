#include "base/context.h"

#include <options.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Sizes outside this range are a field left unset, not another release's struct. */
enum { MIN_STRUCT_BYTES = 8, MAX_STRUCT_BYTES = 4096 };

/* Writes the name that the context's user knows the option by, as snprintf() does. */
static int spell(const vxl_context *context, const char *name, char *text, size_t room) {
    char key[32] = "";
    char value[32];
    const bool has_value = sscanf(name, "%31[^=]=%31s", key, value) == 2;
    if (context->is_in_job && vxl_find_option(key)->traits & VXL_IN_JOB)
        return has_value ? snprintf(text, room, "\"%s\": \"%s\"", key, value)
                         : snprintf(text, room, "\"%s\"", key);
    const vxl_spelling *spelling = context->spellings;
    while (spelling->name && strcmp(spelling->name, name) != 0)
        spelling++;
    const char *known = spelling->name ? spelling->text : vxl_find_option(name)->api_name;
    return snprintf(text, room, "%s", known ? known : name);
}

/* Formats a message, with each VXL_NAME() in it spelt out. `text` may itself be one of the arguments. */
static VXL_PRINTF(3, 0) void format_message(const vxl_context *context, char text[VXL_MESSAGE_BYTES],
                                            const char *format, va_list arguments) {
    char formatted[VXL_MESSAGE_BYTES];
    vsnprintf(formatted, sizeof formatted, format, arguments);
    const char *marked = formatted;
    size_t length = 0;
    while (*marked && length < VXL_MESSAGE_BYTES - 1) {
        char name[32];
        int taken = 0;
        if (context->spellings && *marked == *VXL_NAME("") &&
            sscanf(marked, VXL_NAME("%31[a-zA-Z=]") "%n", name, &taken) && taken)
            length += (size_t)spell(context, name, text + length, VXL_MESSAGE_BYTES - length);
        else
            text[length++] = *marked++;
        marked += taken;
    }
    text[length < VXL_MESSAGE_BYTES ? length : VXL_MESSAGE_BYTES - 1] = '\0';
}

void vxl_set_message(vxl_context *context, const char *format, ...) {
    if (!context)
        return;
    va_list arguments;
    va_start(arguments, format);
    format_message(context, context->message, format, arguments);
    va_end(arguments);
}

void vxl_log(vxl_context *context, vxl_log_kind kind, const char *format, ...) {
    if (!context->log)
        return;
    char text[VXL_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    format_message(context, text, format, arguments);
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
