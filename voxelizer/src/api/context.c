/* A context's life, and the shares of its memory. */
#include "base/arrays.h"
#include "platform/thread.h"
#include "voxelize/job/devices.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

/* Starting a driver and compiling the shaders for the first time takes about a second, in which a usual CPU
 * of eight cores does this much work. The real number of threads must not count: devices round colours
 * differently, so it would change the bytes. */
#define GPU_WORTH_SECONDS 8.0

const char *vxl_version(void) {
    return VXL_VERSION;
}

/* A job runs on one back end, so the GL buffers' share is also the CPU's two. */
static vxl_budget share_out(size_t memory) {
    vxl_budget budget = {.gl_buffer = memory / 8,
                         .bins = memory / 4,
                         .cpu_chunks = memory / 8 * 3,
                         .spans = memory / 256, /* some dozens of regions wait at once */
                         .held = vxl_min_size(memory / 8, 48 * (size_t)MIB),
                         .staged = 256 * (size_t)KIB,
                         .fill = memory / 8,
                         .most_view_side = 128};
    while (budget.staged * VXL_MAX_LEVELS > memory / 16)
        budget.staged /= 2;
    return budget;
}

vxl_status vxl_context_create(const vxl_context_options *options, vxl_context **context) {
    if (!context)
        return VXL_ERROR_ARGUMENT;
    *context = NULL;
    vxl_context_options wanted = {0};
    if (options)
        VXL_TRY(vxl_struct_read(NULL, "vxl_context_options", options, &wanted, sizeof wanted));
    vxl_context *made = calloc(1, sizeof *made);
    char *device_id = vxl_strdup(wanted.device ? wanted.device : "auto");
    if (!made || !device_id) {
        VXL_FREE_ALL(made, device_id);
        return VXL_ERROR_MEMORY;
    }
    made->log = wanted.log;
    made->progress = wanted.progress;
    made->user = wanted.user;
    static const vxl_spelling no_spellings[1];
    made->spellings = wanted.spellings ? wanted.spellings : no_spellings;
    made->threads = vxl_min_size(wanted.threads ? wanted.threads : vxl_core_count(), VXL_MAX_THREADS);
    const size_t memory = wanted.memory < SIZE_MAX ? (size_t)wanted.memory : SIZE_MAX;
    made->budget = share_out(memory ? vxl_max_size(memory, VXL_MIN_MEMORY) : VXL_DEFAULT_MEMORY);
    made->budget.per_face = memory ? 0 : sizeof(vxl_span);
    made->budget.cap = memory;
    made->budget.gl_follows_card = memory == 0;
    made->device_id = device_id;
    made->has_chosen_threads = wanted.threads > 0;
    made->has_chosen_device = wanted.device != NULL;
    made->gpu_worth_seconds = GPU_WORTH_SECONDS;
    *context = made;
    return VXL_OK;
}

void vxl_context_destroy(vxl_context *context) {
    if (!context)
        return;
    vxl_close_devices(context);
    VXL_FREE_ALL(context->device_id, context->batch_statistics, context);
}

const char *vxl_message(const vxl_context *context) {
    return context ? context->message
                   : "there is no context: memory ran out, or vxl_context_options.struct_size was not set";
}
