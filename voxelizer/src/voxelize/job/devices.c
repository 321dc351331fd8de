/* Opens the devices, and chooses between the CPU and a GPU for "auto". */
#include "voxelize/job/devices.h"

#include "voxelize/cpu/backend.h"
#include "voxelize/gl/headless.h"

#include <stdlib.h>
#include <string.h>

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

/* Decides whether a job is large enough for a GPU. The threads and the memory play no part, since they must
 * not change the result. */
static vxl_status judge_job(vxl_context *context, const vxl_voxel_spec *spec, bool *repays_gpu) {
    vxl_placement placement;
    vxl_context quiet = {0}; /* the job itself reports what is wrong with the grid */
    *repays_gpu = false;
    if (!spec || context->avoids_gpu || vxl_place(&quiet, spec, &placement) != VXL_OK)
        return VXL_OK;
    /* Roughly what one CPU thread takes for the work that a GPU would take over. */
    const double seconds_per_voxel = placement.uniform_colour ? 5e-9 : 20e-9;
    const double least_voxels = context->gpu_worth_seconds / seconds_per_voxel;
    if (vxl_scene_voxels(&placement) < least_voxels)
        return VXL_OK;
    vxl_region whole; /* the grid's bounds may cut most of the scene off */
    const vxl_status status = vxl_region_whole(context, &placement, &whole);
    *repays_gpu = whole.expected_voxels >= least_voxels;
    vxl_region_free(&whole);
    return status;
}

static bool find_hardware(vxl_context *context) {
    if (!context->gpu && (vxl_headless_start(context, VXL_BEST_HARDWARE, &context->gpu) != VXL_OK ||
                          context->gpu->calls->ready(context, context->gpu) != VXL_OK)) {
        close_device(&context->gpu);
        context->avoids_gpu = true;
    }
    return context->gpu != NULL;
}

vxl_status vxl_run_on_device(vxl_context *context, const vxl_voxel_spec *spec, vxl_device_job job,
                             void *argument) {
    VXL_TRY(vxl_start_device(context));
    if (!is_auto(context))
        return job(context, context->cpu ? context->cpu : context->gpu, argument);
    bool repays_gpu = false;
    VXL_TRY(judge_job(context, spec, &repays_gpu));
    if (repays_gpu && find_hardware(context)) {
        const vxl_status status = job(context, context->gpu, argument);
        if (status != VXL_ERROR_DEVICE && status != VXL_ERROR_MEMORY)
            return status;
        vxl_log(context, VXL_LOG_WARNING, "%s; starting again on the CPU", context->message);
        context->avoids_gpu = true; /* it stays open, since earlier reports point to its name */
    }
    return job(context, context->cpu, argument);
}

vxl_status vxl_list_devices(vxl_context *context, vxl_device_fn visit, void *user) {
    VXL_REQUIRE(context, visit);
    VXL_TRY(vxl_headless_list(context, visit, user));
    visit(user, "cpu", vxl_cpu_name(), true);
    return VXL_OK;
}
