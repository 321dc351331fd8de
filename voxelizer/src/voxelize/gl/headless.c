/* Runs the OpenGL back end in an EGL context on a private thread. So it starts while the model loads, and
 * whatever EGL or GLX context the caller has stays current and untouched. */
#include "voxelize/gl/headless.h"

#include "voxelize/gl/regions.h"

#include <egl_context.h>
#include <stdatomic.h>
#include <thread_pool.h>

typedef struct headless {
    vxl_gl_backend regions; /* first, so that its address and its back end's are this struct's */
    vxl_pool pool;          /* of one thread, in the background */
    vxl_status (*task)(vxl_gl_backend *regions); /* the last one that was submitted */
    vxl_status result;
    vxl_context thread_context; /* the caller is still using its own while the device starts */
    int wanted_device;
    bool started;
    bool was_used;   /* `ready` has been called, so the GL context may have been lost since */
    bool has_failed; /* a task has ended with a device error, so the GL context is replaced */
    vxl_texts names; /* of every device that was opened, since reports point to them */
    vxl_egl egl;
    atomic_bool cancelled; /* tells the running task to stop */
} headless;

static bool is_not_cancelled(void *user, vxl_stage stage, double fraction) {
    (void)stage;
    (void)fraction;
    return !atomic_load(&((headless *)user)->cancelled);
}

static vxl_status start_on_thread(vxl_gl_backend *regions) {
    headless *self = (headless *)regions;
    VXL_TRY(
        vxl_open_egl_device(&self->thread_context, self->wanted_device, &self->egl, &regions->engine.device));
    self->started = true;
    return VXL_OK;
}

static vxl_status stop_on_thread(vxl_gl_backend *regions) {
    vxl_gl_backend_close(regions);
    vxl_egl_leave(&((headless *)regions)->egl);
    return VXL_OK;
}

/* Replaces the GL context if it was lost, during a job or since, or never opened. */
static vxl_status restart_on_thread(vxl_gl_backend *regions) {
    headless *self = (headless *)regions;
    if (self->started && !self->has_failed && vxl_device_check(&regions->engine.device) == VXL_OK)
        return VXL_OK;
    if (self->started)
        stop_on_thread(regions);
    memset((char *)regions + sizeof regions->backend, 0, sizeof *regions - sizeof regions->backend);
    self->started = self->has_failed = false;
    return start_on_thread(regions);
}

static vxl_status run_task(void *argument, size_t number, const vxl_pool_thread *thread) {
    (void)number;
    (void)thread;
    headless *self = argument;
    self->result = self->task(&self->regions);
    self->has_failed |= self->result == VXL_ERROR_DEVICE;
    return VXL_OK; /* a failed task must not end the thread */
}

/* Waits for the task before, but not for this one. */
static void submit(headless *self, vxl_status (*task)(vxl_gl_backend *regions)) {
    vxl_pool_finish(&self->pool);
    self->task = task;
    vxl_pool_allow(&self->pool, 1);
}

static void stop(vxl_backend *backend) {
    headless *self = (headless *)backend;
    atomic_store(&self->cancelled, true);
    vxl_pool_finish(&self->pool);
    atomic_store(&self->cancelled, false);
}

/* Waits for the thread's task, while polling the caller's progress callback for a cancellation. */
static vxl_status await(vxl_context *context, headless *self) {
    vxl_status polled = VXL_OK;
    while (polled == VXL_OK && vxl_pool_step(&self->pool, self->pool.allowed, VXL_POLL_SECONDS))
        polled = vxl_poll(context);
    if (polled != VXL_OK) {
        stop(&self->regions.backend);
        return polled;
    }
    return self->result == VXL_OK ? VXL_OK
                                  : VXL_FAIL(context, self->result, "%s", self->thread_context.message);
}

static vxl_status ready(vxl_context *context, vxl_backend *backend) {
    headless *self = (headless *)backend;
    if (self->was_used)
        submit(self, restart_on_thread);
    vxl_pool_finish(&self->pool);
    self->was_used = true;
    if (!self->started)
        return await(context, self);
    if (backend->name && strcmp(backend->name, self->regions.engine.device.name) == 0)
        return VXL_OK;
    return vxl_keep_text(context, &self->names, self->regions.engine.device.name, &backend->name);
}

static vxl_status set_scene(vxl_context *context, vxl_backend *backend, const vxl_placement *placement) {
    headless *self = (headless *)backend;
    VXL_TRY(ready(context, backend));
    self->regions.placement = placement;
    self->regions.is_read_back = true;
    submit(self, vxl_gl_backend_set_scene);
    return await(context, self);
}

static void start(vxl_backend *backend) {
    submit((headless *)backend, vxl_gl_backend_voxelize);
}

static vxl_status next(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done) {
    headless *self = (headless *)backend;
    VXL_TRY(await(context, self));
    *counts = vxl_gl_backend_take(&self->regions)->counts;
    *done = 1;
    return VXL_OK;
}

static vxl_status read_chunk(vxl_context *context, vxl_backend *backend, const vxl_surface_chunk **surface) {
    vxl_gl_backend *regions = (vxl_gl_backend *)backend;
    *surface = &regions->surface;
    return vxl_gl_backend_read(context, regions);
}

static void destroy(vxl_backend *backend) {
    headless *self = (headless *)backend;
    vxl_pool_finish(&self->pool);
    if (self->started)
        submit(self, stop_on_thread);
    vxl_pool_finish(&self->pool);
    vxl_pool_stop(&self->pool);
    vxl_texts_free(&self->names);
    free(self);
}

vxl_status vxl_headless_start(vxl_context *context, int device, vxl_backend **backend) {
    static const vxl_backend_calls calls = {ready, set_scene, start, next, stop, read_chunk, destroy};
    headless *self = NULL;
    VXL_TRY(VXL_ALLOCATE(context, self, 1));
    self->regions.backend.calls = &calls;
    self->thread_context.budget = context->budget;
    self->thread_context.progress = is_not_cancelled;
    self->thread_context.user = self;
    self->wanted_device = device;
    vxl_pool_start(&self->pool, (vxl_task_plan){run_task, self, SIZE_MAX, .threads = 1,
                                                .stack_bytes = VXL_LARGE_STACK_BYTES, .is_background = true});
    if (self->pool.helper_count == 0) {
        vxl_pool_stop(&self->pool);
        free(self);
        return VXL_FAIL(context, VXL_ERROR_MEMORY, "cannot start a thread");
    }
    submit(self, start_on_thread);
    *backend = &self->regions.backend;
    return VXL_OK;
}
