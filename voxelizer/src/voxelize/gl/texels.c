/* Uploads the scene's texels, as one array texture. */
#include "voxelize/gl/resident.h"

enum { STORE_WIDTH = 1 << VXL_STORE_WIDTH_BITS, STORE_HEIGHT = 1 << VXL_STORE_HEIGHT_BITS };

static void fill_store(const GladGLContext *gl, GLuint store, const uint32_t *texels, size_t count) {
    for (size_t done = 0; done < count;) {
        const size_t row = done / STORE_WIDTH;
        const size_t width = vxl_min_size(count - done, STORE_WIDTH);
        const size_t rows = vxl_min_size((count - done) / width, STORE_HEIGHT - row % STORE_HEIGHT);
        gl->TextureSubImage3D(store, 0, 0, (GLint)(row % STORE_HEIGHT), (GLint)(row / STORE_HEIGHT),
                              (GLsizei)width, (GLsizei)rows, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels + done);
        done += width * rows;
    }
}

static vxl_status create_store(vxl_device *device, size_t rows, vxl_device_scene *onto) {
    const GladGLContext *gl = &device->gl;
    gl->DeleteTextures(1, &onto->texel_store);
    onto->texel_store = 0;
    onto->texel_rows = 0;
    const size_t layers = (rows + STORE_HEIGHT - 1) / STORE_HEIGHT;
    GLint most_layers = 0;
    gl->GetIntegerv(GL_MAX_ARRAY_TEXTURE_LAYERS, &most_layers);
    VXL_TRY(vxl_device_check(device));
    if (layers > (size_t)most_layers)
        return VXL_ERROR_MEMORY;
    gl->CreateTextures(GL_TEXTURE_2D_ARRAY, 1, &onto->texel_store);
    gl->TextureStorage3D(onto->texel_store, 1, GL_SRGB8_ALPHA8, STORE_WIDTH,
                         (GLsizei)vxl_min_size(rows, STORE_HEIGHT), (GLsizei)layers);
    VXL_TRY(vxl_device_check(device));
    gl->TextureParameteri(onto->texel_store, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TextureParameteri(onto->texel_store, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    onto->texel_rows = rows;
    return VXL_OK;
}

vxl_status vxl_upload_texels(vxl_device *device, const vxl_scene *scene, bool are_needed,
                             vxl_device_scene *onto) {
    const size_t count = are_needed ? scene->texels.count : 0;
    const size_t rows = (count + STORE_WIDTH - 1) / STORE_WIDTH;
    onto->has_texels = false;
    if (count == 0)
        return VXL_OK;
    const vxl_status stored = rows > onto->texel_rows ? create_store(device, rows, onto) : VXL_OK;
    if (stored == VXL_ERROR_MEMORY)
        return VXL_FAIL(device->context, VXL_ERROR_MEMORY,
                        "the GPU has no memory for the scene's %zu MiB of textures (smaller ones may fit)",
                        (count >> 18) + 1);
    VXL_TRY(stored);
    fill_store(&device->gl, onto->texel_store, scene->texels.at, count);
    onto->has_texels = true;
    return vxl_device_check(device);
}
