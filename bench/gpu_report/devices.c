#include "devices.h"

#include "probe.h"
#include "table.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool create_context(const char *device, uint64_t memory, vxl_context **context, verdict *found) {
    const vxl_context_options options = {sizeof options, .device = device, .memory = memory};
    return succeeded(found, NULL, vxl_context_create(&options, context));
}

typedef struct device_search {
    const char *wanted;
    devices *both;
    char listed[300]; /* every GPU, for a message */
} device_search;

static void consider_device(void *user, const char *id, const char *name, bool hardware) {
    device_search *search = user;
    devices *both = search->both;
    if (strncmp(id, "gpu:", 4) != 0)
        return;
    const size_t used = strlen(search->listed);
    snprintf(search->listed + used, sizeof search->listed - used, "%s%s is %s", used ? "; " : "", id, name);
    if (both->id[0] || (search->wanted && strcmp(search->wanted, id) != 0))
        return;
    snprintf(both->id, sizeof both->id, "%s", id);
    snprintf(both->name, sizeof both->name, "%s", name);
    both->is_hardware = hardware;
}

static bool choose_gpu(const char *wanted, devices *both, verdict *found) {
    device_search search = {wanted, both};
    if (!succeeded(found, both->cpu, vxl_list_devices(both->cpu, consider_device, &search)))
        return false;
    if (!search.listed[0])
        return note_problem(found,
                            "found no device with OpenGL 4.5 through EGL. Install the GPU's driver. If it "
                            "is there, set __EGL_VENDOR_LIBRARY_FILENAMES to its EGL vendor file, such "
                            "as 10_nvidia.json");
    return both->id[0] || note_problem(found, "there is no device %s: %s", wanted, search.listed);
}

/* The library numbers EGL's devices with the same code, so this is the GPU that its id names. */
static bool enter_gl_context(devices *both, PFNEGLGETPROCADDRESSPROC find, verdict *found) {
    const int number = (int)strtol(both->id + strlen("gpu:"), NULL, 10);
    if (!vxl_egl_load(&both->egl, find) || number >= both->egl.device_count ||
        !vxl_egl_enter(&both->egl, number) || !gladLoadGLContext(&both->gl, find) || !both->gl.VERSION_4_5)
        return note_problem(found, "cannot make an OpenGL 4.5 context on %s", both->id);
    GLint timestamp_bits = 0;
    GLint elapsed_bits = 0;
    both->gl.GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &timestamp_bits);
    both->gl.GetQueryiv(GL_TIME_ELAPSED, GL_QUERY_COUNTER_BITS, &elapsed_bits);
    both->has_timers = both->is_hardware && timestamp_bits > 0 && elapsed_bits > 0;
    return true;
}

bool open_devices(const char *wanted, devices *both, verdict *found) {
    *both = (devices){0};
    /* It is never unloaded, since drivers leave threads and exit handlers behind. */
    void *library = dlopen("libEGL.so.1", RTLD_NOW);
    void *symbol = library ? dlsym(library, "eglGetProcAddress") : NULL;
    if (!symbol)
        return note_problem(found, "cannot load libEGL.so.1, which libglvnd provides: %s", dlerror());
    PFNEGLGETPROCADDRESSPROC find = NULL;
    memcpy((void *)&find, (const void *)&symbol, sizeof find);
    return create_context("cpu", 0, &both->cpu, found) && choose_gpu(wanted, both, found) &&
           create_context(both->id, 0, &both->gpu, found) && enter_gl_context(both, find, found) &&
           succeeded(found, both->gpu,
                     vxl_gl_create(both->gpu, probe_install(&both->gl, find), &both->engine));
}

void close_devices(devices *both) {
    vxl_gl_destroy(both->engine);
    if (both->egl.device_count > 0)
        vxl_egl_leave(&both->egl);
    vxl_context_destroy(both->gpu);
    vxl_context_destroy(both->cpu);
}

bool voxelize_to_list(vxl_context *context, const job *work, voxel_list *list, double *seconds,
                      verdict *found) {
    *list = (voxel_list){0};
    vxl_voxels *volume = NULL;
    const double started = wall_clock();
    const vxl_status status = vxl_voxelize(context, work->scene, &work->grid, &work->shape, &volume);
    *seconds = wall_clock() - started;
    const bool is_listed = succeeded(found, context, status) && list_volume(context, volume, list, found);
    vxl_voxels_destroy(volume);
    return is_listed;
}

/* Returns a copy of the start of a buffer, which the caller frees. */
static void *download(const devices *both, GLuint buffer, size_t bytes) {
    void *data = allocate_or_exit(bytes, 1);
    if (bytes > 0)
        both->gl.GetNamedBufferSubData(buffer, 0, (GLsizeiptr)bytes, data);
    return data;
}

bool read_back(const devices *both, const vxl_gl_voxels *voxels, voxel_list *list, verdict *found) {
    *list = (voxel_list){0};
    vxl_gl_voxels_info info = {sizeof info};
    if (!succeeded(found, both->gpu, vxl_gl_voxels_get_info(both->gpu, voxels, &info)))
        return false;
    uint32_t *nodes = download(both, info.octree_buffer, info.octree_bytes);
    const bool is_listed =
        list_octree(nodes, info.octree_bytes / sizeof *nodes, info.octree_levels, info.voxels, list, found);
    free(nodes);
    if (!is_listed || !info.buffer)
        return is_listed;
    voxel_list stored = {download(both, info.buffer, info.voxels * sizeof(vxl_voxel)), .count = info.voxels};
    const bool do_agree = are_identical(list, &stored);
    free_list(&stored);
    return do_agree || note_problem(found, "the GPU's list of voxels differs from its octree");
}
