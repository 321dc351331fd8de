/* A context's life, and the choice of its device. */
#include "api/devices.h"

#include "gl/headless.h"

#include <stdlib.h>
#include <string.h>

/* The least that OpenGL 4.5 promises of one binding. Keeping to it makes every device behave alike. */
#define DEFAULT_BUFFER_LIMIT ((size_t)128 << 20)
#define DEFAULT_HOLD_LIMIT ((size_t)256 << 20)

const char *vxl_version(void) {
    return VXL_VERSION;
}

vxl_status vxl_context_create(const vxl_context_options *options, vxl_context **context) {
    if (!context)
        return VXL_ERROR_ARGUMENT;
    *context = NULL;
    vxl_context_options wanted = {0};
    if (options)
        VXL_TRY(vxl_struct_read(NULL, "vxl_context_options", options, &wanted, sizeof wanted));
    vxl_context *made = calloc(1, sizeof *made);
    char *device_id = strdup(wanted.device ? wanted.device : "auto");
    if (!made || !device_id) {
        free(made);
        free(device_id);
        return VXL_ERROR_MEMORY;
    }
    made->log = wanted.log;
    made->progress = wanted.progress;
    made->user = wanted.user;
    made->device_id = device_id;
    made->buffer_limit = DEFAULT_BUFFER_LIMIT;
    made->hold_limit = DEFAULT_HOLD_LIMIT;
    *context = made;
    return VXL_OK;
}

void vxl_context_destroy(vxl_context *context) {
    if (!context)
        return;
    if (context->backend)
        context->backend->calls->destroy(context->backend);
    free(context->device_id);
    free(context);
}

const char *vxl_message(const vxl_context *context) {
    return context ? context->message
                   : "there is no context: memory ran out, or vxl_context_options.struct_size was not set";
}

static vxl_status start_backend(vxl_context *context) {
    const char *id = context->device_id;
    if (strcmp(id, "auto") == 0 || strcmp(id, "gpu") == 0)
        return vxl_headless_start(context, VXL_BEST_DEVICE, &context->backend);
    if (strcmp(id, "cpu") == 0)
        return VXL_FAIL(
            context, VXL_ERROR_DEVICE,
            "this version has no cpu device; gpu runs on the CPU too, through Mesa's software driver");
    const char *number = strncmp(id, "gpu:", 4) == 0 ? id + 4 : "";
    const size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > 6 || number[digits] != '\0')
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the device must be auto, gpu, gpu:N or cpu, not '%s'",
                        id);
    return vxl_headless_start(context, (int)strtol(number, NULL, 10), &context->backend);
}

vxl_status vxl_context_backend(vxl_context *context, vxl_backend **backend) {
    if (!context->backend)
        VXL_TRY(start_backend(context));
    *backend = context->backend;
    return VXL_OK;
}

vxl_status vxl_list_devices(vxl_context *context, vxl_device_fn visit, void *user) {
    VXL_REQUIRE(context, visit);
    return vxl_headless_list(context, visit, user);
}
