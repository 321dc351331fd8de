/* Uploads the scene's texels, and runs the passes that give each voxel its colour. */
#include "voxelize/gl/engine.h"

#include <shader_sources.h>

enum { STORE_WIDTH = 1 << VXL_STORE_WIDTH_BITS, STORE_HEIGHT = 1 << VXL_STORE_HEIGHT_BITS };

static void upload_texels(const GladGLContext *gl, GLuint store, const uint32_t *texels, size_t count) {
    for (size_t done = 0; done < count;) {
        const size_t row = done / STORE_WIDTH;
        const size_t width = vxl_min_size(count - done, STORE_WIDTH);
        const size_t rows = vxl_min_size((count - done) / width, STORE_HEIGHT - row % STORE_HEIGHT);
        gl->TextureSubImage3D(store, 0, 0, (GLint)(row % STORE_HEIGHT), (GLint)(row / STORE_HEIGHT),
                              (GLsizei)width, (GLsizei)rows, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels + done);
        done += width * rows;
    }
}

static vxl_status create_store(vxl_engine *engine, size_t rows) {
    const GladGLContext *gl = &engine->device.gl;
    const size_t layers = (rows + STORE_HEIGHT - 1) / STORE_HEIGHT;
    GLint most_layers = 0;
    gl->GetIntegerv(GL_MAX_ARRAY_TEXTURE_LAYERS, &most_layers);
    VXL_TRY(vxl_device_check(&engine->device));
    if (layers > (size_t)most_layers)
        return VXL_ERROR_MEMORY;
    gl->CreateTextures(GL_TEXTURE_2D_ARRAY, 1, &engine->texel_store);
    gl->TextureStorage3D(engine->texel_store, 1, GL_SRGB8_ALPHA8, STORE_WIDTH,
                         (GLsizei)vxl_min_size(rows, STORE_HEIGHT), (GLsizei)layers);
    return vxl_device_check(&engine->device);
}

vxl_status vxl_engine_upload_texels(vxl_engine *engine) {
    const GladGLContext *gl = &engine->device.gl;
    const vxl_placement *placement = engine->placement;
    gl->DeleteTextures(1, &engine->texel_store);
    engine->texel_store = 0;
    const size_t count = placement->scene->texels.count;
    if (count == 0 || placement->uniform_colour)
        return VXL_OK;

    const vxl_status stored = create_store(engine, (count + STORE_WIDTH - 1) / STORE_WIDTH);
    if (stored == VXL_ERROR_MEMORY)
        return VXL_FAIL(engine->device.context, VXL_ERROR_MEMORY,
                        "the GPU has no memory for the scene's %zu MiB of textures (smaller ones may fit)",
                        (count >> 18) + 1);
    VXL_TRY(stored);
    gl->TextureParameteri(engine->texel_store, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TextureParameteri(engine->texel_store, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    upload_texels(gl, engine->texel_store, placement->scene->texels.at, count);
    return vxl_device_check(&engine->device);
}

vxl_status vxl_engine_shade(vxl_engine *engine) {
    assert(engine->is_shaded);
    vxl_device *device = &engine->device;
    const vxl_tree64_level *bricks = &engine->tree64[0];
    const uint64_t colour_bytes = (uint64_t)bricks->children * sizeof(uint32_t);
    const bool has_alpha = engine->placement->has_alpha;
    const bool has_alpha_tests = engine->placement->has_alpha_tests;
    const uint64_t sums_bytes = (uint64_t)bricks->shared * VXL_SUMS_BYTES;
    const uint64_t clear_bytes = has_alpha ? ((uint64_t)bricks->shared + 1) / 2 * 2 * sizeof(uint64_t) : 0;
    const uint32_t first_clear_word = has_alpha ? (uint32_t)(sums_bytes / sizeof(uint32_t)) : 0;
    VXL_TRY(vxl_buffer_fill(device, &engine->sums, sums_bytes + clear_bytes, 0));
    VXL_TRY(vxl_buffer_reserve(device, &engine->colours, colour_bytes, 0));
    const vxl_shader opaque = engine->texel_store ? VXL_SHADER(shade_textured) : VXL_SHADER(shade_plain);
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        const vxl_gl_pass sort = {VXL_SHADER(sort),
                                  (batch->item_count + VXL_GROUP_SIZE - 1) / VXL_GROUP_SIZE,
                                  {&batch->items, &batch->cube_indices},
                                  .value_count = 1,
                                  {batch->item_count}};
        VXL_TRY(vxl_device_run(device, &sort));
        /* Without alpha tests the shader reads one record of whatever is bound, and ignores it. No buffer is
         * too small for that. */
        const vxl_gl_pass pass = {has_alpha ? VXL_SHADER(shade_alpha) : opaque,
                                  batch->item_count,
                                  {&batch->shapes, &batch->shadings, &batch->items, &batch->cube_indices,
                                   &bricks->cubes, &engine->colours, &engine->sums,
                                   has_alpha_tests ? &batch->alpha_tests : &batch->shadings},
                                  .value_count = has_alpha ? 2 : 0,
                                  {first_clear_word, has_alpha_tests}};
        VXL_TRY(vxl_device_run(device, &pass));
    }
    const vxl_gl_pass resolve = {VXL_SHADER(resolve),
                                 bricks->cube_count,
                                 {&bricks->cubes, &engine->sums, &engine->colours},
                                 .value_count = 1,
                                 {first_clear_word}};
    return vxl_device_run(device, &resolve);
}
