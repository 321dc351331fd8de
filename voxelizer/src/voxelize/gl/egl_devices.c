/* Goes through EGL's devices in the order of preference, to open the best or to list them. */
#include "voxelize/gl/egl_devices.h"

#include "platform/process.h"
#include "voxelize/gl/device.h"

#include <egl_context.h>
#include <stdio.h>
#include <thread_pool.h>

/* A forked process has its parent's driver without the driver's threads, and would hang in it. */
static bool has_parents_driver(void) {
    static _Atomic uint64_t first_user;
    uint64_t user = 0;
    return !atomic_compare_exchange_strong(&first_user, &user, vxl_process_id()) && user != vxl_process_id();
}

/* Loads EGL at run time, so that the CPU path runs where no GL is installed. It is never unloaded, since
 * drivers leave threads and exit handlers behind. */
static bool load_egl(vxl_egl *egl) {
    static PFNEGLGETPROCADDRESSPROC find;
    static _Atomic bool is_loaded;
    *egl = (vxl_egl){0};
    return !has_parents_driver() &&
           vxl_load_functions("libEGL.so.1", "eglGetProcAddress\0", (void *)&find, &is_loaded,
                              &(vxl_cause){0}) &&
           vxl_egl_load(egl, find);
}

static bool open_device(vxl_context *context, vxl_egl *egl, int number, vxl_device *device) {
    if (vxl_egl_enter(egl, number) && vxl_device_open(context, egl->get_proc_address, device) == VXL_OK)
        return true;
    vxl_egl_leave(egl);
    return false;
}

/* A display adapter with no 3D of its own, as in a virtual machine, passes for hardware in EGL's list. Mesa
 * then drives it in software. Such a device is used only if it is asked for by its number. */
static bool only_seems_hardware(const vxl_egl *egl, int number, const vxl_device *device) {
    return number < egl->hardware_count && device->is_software;
}

static bool open_best(vxl_context *context, vxl_egl *egl, bool needs_hardware, vxl_device *device) {
    int order[VXL_MAX_DEVICES];
    vxl_egl_rank(egl, order);
    for (int place = 0; place < (needs_hardware ? egl->hardware_count : egl->device_count); place++) {
        if (!open_device(context, egl, order[place], device))
            continue;
        if (!only_seems_hardware(egl, order[place], device))
            return true;
        vxl_device_close(device);
        vxl_egl_leave(egl);
    }
    return false;
}

vxl_status vxl_open_egl_device(vxl_context *context, int wanted, vxl_egl *egl, vxl_device *device) {
    if (has_parents_driver())
        return VXL_FAIL(context, VXL_ERROR_DEVICE,
                        "this process was forked from one that had used the GPU's driver, which cannot be "
                        "shared; start it afresh, as \"spawn\" does, or use " VXL_NAME("device=cpu"));
    const bool has_egl = load_egl(egl);
    if (wanted < 0 ? open_best(context, egl, wanted == VXL_BEST_HARDWARE, device)
                   : wanted < egl->device_count && open_device(context, egl, wanted, device))
        return VXL_OK;
    if (egl->lacked_memory)
        return VXL_FAIL(context, VXL_ERROR_MEMORY, "the GPU has no memory for an OpenGL context");
    if (!has_egl || wanted < 0)
        return VXL_FAIL(context, VXL_ERROR_DEVICE,
                        "found no device with OpenGL 4.5 through EGL; install your GPU's driver, or Mesa's "
                        "software one (Debian and Ubuntu: libegl1 libegl-mesa0 libgl1-mesa-dri), or "
                        "use " VXL_NAME("device=cpu"));
    return VXL_FAIL(context, VXL_ERROR_DEVICE,
                    "there is no device gpu:%d with OpenGL 4.5; " VXL_NAME("listDevices") " lists them",
                    wanted);
}

/* The devices that open, in the order in which open_best() tries them. */
typedef struct device_list {
    struct listed_device {
        int number;
        char name[sizeof((vxl_device *)NULL)->name];
        bool is_hardware, only_seems_hardware;
    } at[VXL_MAX_DEVICES];
    int count;
} device_list;

static vxl_status fill_list(void *argument, size_t task, const vxl_pool_thread *thread) {
    (void)task;
    (void)thread;
    device_list *list = argument;
    vxl_egl egl;
    vxl_context quiet = {0};
    (void)load_egl(&egl); /* on failure it lists no device */
    int order[VXL_MAX_DEVICES];
    vxl_egl_rank(&egl, order);
    for (int place = 0; place < egl.device_count; place++) {
        const int number = order[place];
        vxl_device device;
        if (!open_device(&quiet, &egl, number, &device))
            continue;
        struct listed_device *listed = &list->at[list->count++];
        listed->number = number;
        snprintf(listed->name, sizeof listed->name, "%s", device.name);
        listed->is_hardware = number < egl.hardware_count && !device.is_software;
        listed->only_seems_hardware = only_seems_hardware(&egl, number, &device);
        vxl_device_close(&device);
        vxl_egl_leave(&egl);
    }
    return VXL_OK;
}

/* The devices are opened on another thread, since the caller's may have a GL context current. */
vxl_status vxl_list_egl_devices(vxl_context *context, vxl_device_fn visit, void *user) {
    device_list list = {0};
    vxl_pool pool = {0};
    vxl_pool_start(&pool, (vxl_task_plan){fill_list, &list, .tasks = 1, .threads = 1, .lookahead = 1,
                                          .stack_bytes = VXL_LARGE_STACK_BYTES, .is_background = true});
    const bool has_thread = pool.helper_count > 0;
    if (has_thread)
        vxl_pool_finish(&pool);
    vxl_pool_stop(&pool);
    if (!has_thread)
        return VXL_FAIL(context, VXL_ERROR_MEMORY, "cannot start a thread");
    for (int is_last = 0; is_last < 2; is_last++) {
        for (const struct listed_device *listed = list.at; listed < list.at + list.count; listed++) {
            char id[16];
            snprintf(id, sizeof id, "gpu:%d", listed->number);
            if (listed->only_seems_hardware == is_last)
                visit(user, id, listed->name, listed->is_hardware);
        }
    }
    return VXL_OK;
}
