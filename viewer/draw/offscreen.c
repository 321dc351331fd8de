#include "draw/offscreen.h"

#include "notice.h"

#include <egl_context.h>
#include <gl_driver.h>

static vxl_egl egl;

static bool renders_in_software(void) {
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    return !renderer || vxl_is_software_renderer(renderer);
}

bool open_offscreen(void) {
    (void)vxl_egl_load(&egl, eglGetProcAddress); /* on failure it lists no device */
    int order[VXL_MAX_DEVICES];
    vxl_egl_rank(&egl, order);
    for (int place = 0; place < egl.device_count; place++) {
        const int device = order[place];
        if (vxl_egl_enter(&egl, device) && gladLoadGL(eglGetProcAddress) &&
            (device >= egl.hardware_count || !renders_in_software()))
            return true;
        vxl_egl_leave(&egl);
    }
    if (egl.lacked_memory)
        return FAILED("the device has no memory for an OpenGL context");
    return FAILED("found no device with OpenGL 4.5; install your GPU's driver, or Mesa's software one "
                  "(Debian and Ubuntu: libegl-mesa0 libgl1-mesa-dri)");
}

void close_offscreen(void) {
    vxl_egl_leave(&egl);
}
