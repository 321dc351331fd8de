/* Opens the devices, and chooses between the CPU and a GPU for "auto". */
#include "voxelize/job/devices.h"

#include "voxelize/cpu/backend.h"
#include "voxelize/gl/headless.h"
#include "voxelize/job/driver_check.h"
#include "voxelize/job/estimate.h"

#include <stdlib.h>
#include <string.h>

/* "auto" gives up on a GPU that has failed this many jobs, as by being reset. */
enum { MOST_GPU_FAILURES = 3 };

static bool is_auto(const vxl_context *context) {
    return strcmp(context->device_id, "auto") == 0;
}

static void close_device(vxl_backend **backend) {
    if (*backend)
        (*backend)->calls->destroy(*backend);
    *backend = NULL;
}

void vxl_close_devices(vxl_context *context) {
    close_device(&context->cpu);
    close_device(&context->gpu);
}

void vxl_move_devices(vxl_context *from, vxl_context *to) {
    if (strcmp(from->device_id, to->device_id) != 0)
        return;
    to->cpu = from->cpu;
    to->gpu = from->gpu;
    to->avoids_gpu = from->avoids_gpu;
    to->gpu_failures = from->gpu_failures;
    to->checked_gpu = from->checked_gpu;
    from->cpu = from->gpu = NULL;
    from->checked_gpu = NULL;
}

vxl_status vxl_start_device(vxl_context *context) {
    const char *id = context->device_id;
    if (context->cpu || context->gpu)
        return VXL_OK;
    if (is_auto(context) || strcmp(id, "cpu") == 0)
        return vxl_cpu_open(context, NULL, &context->cpu);
    if (strncmp(id, "cpu:", 4) == 0)
        return vxl_cpu_open(context, id + 4, &context->cpu);
    if (strcmp(id, "gpu") == 0)
        return vxl_headless_start(context, VXL_BEST_DEVICE, &context->gpu);
    const char *number = strncmp(id, "gpu:", 4) == 0 ? id + 4 : "";
    const size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > 6 || number[digits] != '\0')
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "the device must be auto, cpu, cpu:SET, gpu or gpu:N, not '%s'", id);
    return vxl_headless_start(context, (int)strtol(number, NULL, 10), &context->gpu);
}

/* Opens the best hardware GPU, again if it was lost, and returns whether there is one. */
static bool find_hardware(vxl_context *context) {
    if ((context->gpu || vxl_headless_start(context, VXL_BEST_HARDWARE, &context->gpu) == VXL_OK) &&
        context->gpu->calls->ready(context, context->gpu) == VXL_OK)
        return true;
    if (context->gpu && !context->gpu->name) /* once it has a name, reports may point to that */
        close_device(&context->gpu);
    context->avoids_gpu = true;
    return false;
}

static bool may_work_on_cpu(vxl_status status) {
    return status == VXL_ERROR_DEVICE || status == VXL_ERROR_MEMORY;
}

/* Runs the job on the GPU for "auto", after the known job if the device is new, and decides whether a failure
 * rules the GPU out for later jobs. */
static vxl_status run_on_gpu(vxl_context *context, vxl_device_job job, void *argument) {
    if (context->checked_gpu != context->gpu->name) {
        const vxl_status status = vxl_check_driver(context, context->gpu, context->cpu);
        context->avoids_gpu = may_work_on_cpu(status);
        VXL_TRY(status);
        context->checked_gpu = context->gpu->name;
    }
    const vxl_status status = job(context, context->gpu, argument);
    context->gpu_failures += status == VXL_ERROR_DEVICE;
    context->avoids_gpu = status == VXL_ERROR_MEMORY || context->gpu_failures == MOST_GPU_FAILURES;
    return status;
}

/* Points are always voxelized on the CPU. The context keeps the GPU that it was given, for later jobs. */
static vxl_status run_on_own_cpu(vxl_context *context, vxl_device_job job, void *argument) {
    vxl_backend *cpu = NULL;
    VXL_TRY(vxl_cpu_open(context, NULL, &cpu));
    vxl_log(context, VXL_LOG_NOTE, "points are voxelized on the CPU, whatever the device is");
    const vxl_status status = job(context, cpu, argument);
    close_device(&cpu);
    return status;
}

vxl_status vxl_run_on_device(vxl_context *context, const vxl_voxel_spec *spec, vxl_device_job job,
                             void *argument) {
    VXL_TRY(vxl_start_device(context));
    if (spec && spec->scene->clouds.count > 0 && !context->cpu)
        return run_on_own_cpu(context, job, argument);
    if (!is_auto(context))
        return job(context, context->cpu ? context->cpu : context->gpu, argument);
    bool is_faster_on_gpu = false;
    if (spec && !context->avoids_gpu)
        VXL_TRY(vxl_is_faster_on_gpu(context, spec, &is_faster_on_gpu));
    if (is_faster_on_gpu && find_hardware(context)) {
        const vxl_status status = run_on_gpu(context, job, argument);
        if (!may_work_on_cpu(status))
            return status;
        vxl_log(context, VXL_LOG_WARNING, "%s; starting again on the CPU", context->message);
    }
    return job(context, context->cpu, argument);
}

vxl_status vxl_list_devices(vxl_context *context, vxl_device_fn visit, void *user) {
    VXL_REQUIRE(context, visit);
    VXL_TRY(vxl_list_egl_devices(context, visit, user));
    visit(user, "cpu", vxl_cpu_name(), true);
    return VXL_OK;
}
