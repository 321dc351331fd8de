/* The GL context lives on a private thread. So it starts while the model loads, and whatever EGL or GLX
 * context the caller has stays current and untouched. */
#include "gl/headless.h"

#include "base/worker.h"
#include "gl/backend.h"
#include "gl/egl.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct headless {
    vxl_backend backend;
    vxl_worker worker;
    vxl_context thread_context; /* the caller is still using its own while the device starts */
    int wanted_device;
    bool started;
    vxl_egl egl;
    vxl_gl_backend gl;
} headless;

static bool try_device(headless *self, int device) {
    if (!vxl_egl_enter(&self->egl, device))
        return false;
    self->started =
        vxl_gl_backend_open(&self->thread_context, self->egl.get_proc_address, &self->gl) == VXL_OK;
    if (!self->started)
        vxl_egl_leave(&self->egl);
    return self->started;
}

static vxl_status start_on_thread(void *argument) {
    headless *self = argument;
    VXL_TRY(vxl_egl_load(&self->thread_context, &self->egl));
    for (int device = 0; device < self->egl.device_count; device++) {
        if ((self->wanted_device == VXL_BEST_DEVICE || self->wanted_device == device) &&
            try_device(self, device))
            return VXL_OK;
    }
    if (self->wanted_device == VXL_BEST_DEVICE)
        return vxl_egl_no_device(&self->thread_context);
    return VXL_FAIL(&self->thread_context, VXL_ERROR_DEVICE,
                    "there is no device gpu:%d with OpenGL 4.5; `voxelizer devices` lists them",
                    self->wanted_device);
}

static vxl_status stop_on_thread(void *argument) {
    headless *self = argument;
    if (self->started)
        self->gl.backend.calls->destroy(&self->gl.backend);
    vxl_egl_leave(&self->egl);
    return VXL_OK;
}

static vxl_status await(vxl_context *context, headless *self) {
    const vxl_status status = vxl_worker_wait(&self->worker);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s", self->thread_context.message);
}

static vxl_status ready(vxl_context *context, vxl_backend *backend) {
    headless *self = (headless *)backend;
    vxl_worker_wait(&self->worker);
    if (!self->started)
        return await(context, self);
    backend->name = self->gl.backend.name;
    backend->region_voxels = self->gl.backend.region_voxels;
    backend->region_triangles = self->gl.backend.region_triangles;
    return VXL_OK;
}

/* One call of the back end, carried over to the thread. */
typedef struct request {
    enum { SET_SCENE, VOXELIZE, RESTORE, GET_VOXELS, GET_NODES } call;
    headless *self;
    const vxl_placement *placement;
    const vxl_region *region;
    vxl_detail detail;
    const vxl_packed_voxels *voxels;
    vxl_subtree *counts;
    const uint32_t **nodes;
} request;

static vxl_status serve(void *argument) {
    const request *asked = argument;
    vxl_context *context = &asked->self->thread_context;
    vxl_backend *gl = &asked->self->gl.backend;
    switch (asked->call) {
    case SET_SCENE:
        return gl->calls->set_scene(context, gl, asked->placement);
    case VOXELIZE:
        return gl->calls->voxelize(context, gl, asked->region, asked->detail, asked->counts);
    case RESTORE:
        return gl->calls->restore(context, gl, asked->voxels, asked->counts);
    case GET_VOXELS:
        return gl->calls->get_voxels(context, gl, asked->voxels);
    default:
        return gl->calls->get_nodes(context, gl, asked->nodes);
    }
}

static vxl_status ask(vxl_context *context, vxl_backend *backend, request asked) {
    asked.self = (headless *)backend;
    vxl_worker_submit(&asked.self->worker, serve, &asked);
    return await(context, asked.self);
}

static vxl_status set_scene(vxl_context *context, vxl_backend *backend, const vxl_placement *placement) {
    return ask(context, backend, (request){SET_SCENE, .placement = placement});
}

static vxl_status voxelize(vxl_context *context, vxl_backend *backend, const vxl_region *region,
                           vxl_detail detail, vxl_subtree *counts) {
    return ask(context, backend, (request){VOXELIZE, .region = region, .detail = detail, .counts = counts});
}

static vxl_status restore(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels,
                          vxl_subtree *counts) {
    return ask(context, backend, (request){RESTORE, .voxels = voxels, .counts = counts});
}

static vxl_status get_voxels(vxl_context *context, vxl_backend *backend, const vxl_packed_voxels *voxels) {
    return ask(context, backend, (request){GET_VOXELS, .voxels = voxels});
}

static vxl_status get_nodes(vxl_context *context, vxl_backend *backend, const uint32_t **nodes) {
    return ask(context, backend, (request){GET_NODES, .nodes = nodes});
}

static void destroy(vxl_backend *backend) {
    headless *self = (headless *)backend;
    vxl_worker_submit(&self->worker, stop_on_thread, self);
    vxl_worker_stop(&self->worker);
    free(self);
}

vxl_status vxl_headless_start(vxl_context *context, int device, vxl_backend **backend) {
    static const vxl_backend_calls calls = {ready,      set_scene, voxelize, restore,
                                            get_voxels, get_nodes, destroy};
    headless *self = calloc(1, sizeof *self);
    if (!self)
        return VXL_OUT_OF_MEMORY(context);
    self->backend.calls = &calls;
    self->thread_context.buffer_limit = context->buffer_limit;
    self->wanted_device = device;
    const vxl_status status = vxl_worker_start(context, &self->worker);
    if (status != VXL_OK) {
        free(self);
        return status;
    }
    vxl_worker_submit(&self->worker, start_on_thread, self);
    *backend = &self->backend;
    return VXL_OK;
}

vxl_status vxl_headless_list(vxl_context *context, vxl_device_fn visit, void *user) {
    bool found = false;
    for (int device = 0, count = 1; device < count; device++) {
        vxl_backend *backend = NULL;
        VXL_TRY(vxl_headless_start(context, device, &backend));
        const vxl_egl *egl = &((headless *)backend)->egl;
        if (ready(context, backend) == VXL_OK) {
            char id[16];
            snprintf(id, sizeof id, "gpu:%d", device);
            visit(user, id, backend->name, device < egl->hardware_count);
            found = true;
        }
        count = egl->device_count;
        destroy(backend);
    }
    return found ? VXL_OK : vxl_egl_no_device(context);
}
