#include "voxelize/gl/engine.h"

#include <stdlib.h>

vxl_status vxl_engine_reset(vxl_engine *engine) {
    engine->batches_in_use = 0;
    engine->dense_level = 0;
    engine->is_shaded = engine->has_ids = false;
    engine->uniform_colour = 0;
    VXL_TRY(vxl_engine_self_test(engine));
    return vxl_engine_add_batch(engine);
}

vxl_status vxl_engine_voxelize(vxl_engine *engine, const vxl_region *region, vxl_detail detail,
                               vxl_chunk *counts) {
    VXL_TRY(vxl_engine_reset(engine));
    engine->cube = region->cube;
    if (engine->texel_store)
        engine->device.gl.BindTextureUnit(0, engine->texel_store);
    engine->uniform_colour = detail == VXL_VOXELS ? engine->placement->uniform_colour : 0;
    engine->is_shaded = detail == VXL_VOXELS && !engine->uniform_colour;
    engine->has_ids = detail == VXL_VOXELS && engine->placement->has_ids;
    VXL_TRY(vxl_engine_rasterize(engine, region));
    VXL_TRY(vxl_engine_rank(engine));
    *counts = vxl_engine_counts(engine);
    if (detail == VXL_COUNTS || counts->voxels == 0)
        return VXL_OK;
    if (engine->is_shaded)
        VXL_TRY(vxl_engine_shade(engine));
    if (engine->has_ids)
        VXL_TRY(vxl_engine_label(engine));
    return vxl_device_finish(&engine->device);
}

vxl_status vxl_engine_adopt(vxl_engine *engine, const vxl_cube *cube, uint32_t bricks, vxl_chunk *counts) {
    engine->cube = *cube;
    engine->batches.at[0].item_count = bricks;
    VXL_TRY(vxl_engine_rank(engine));
    *counts = vxl_engine_counts(engine);
    return VXL_OK;
}

static void free_batch(vxl_device *device, vxl_gl_batch *batch) {
    vxl_buffer_free(device, &batch->shapes);
    vxl_buffer_free(device, &batch->shadings);
    vxl_buffer_free(device, &batch->alpha_tests);
    vxl_buffer_free(device, &batch->ids);
    vxl_buffer_free(device, &batch->items);
    vxl_buffer_free(device, &batch->cube_indices);
}

void vxl_engine_close(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    for (size_t i = 0; i < engine->batches.count; i++)
        free_batch(device, &engine->batches.at[i]);
    free_batch(device, &engine->dense_cubes);
    for (int level = 0; level < VXL_MAX_TREE64_DEPTH; level++)
        vxl_buffer_free(device, &engine->tree64[level].cubes);
    vxl_buffer *const buffers[] = {&engine->dense_masks, &engine->waiting, &engine->counts, &engine->sums,
                                   &engine->colours,     &engine->bricks,  &engine->nodes,  &engine->ids};
    for (size_t i = 0; i < sizeof buffers / sizeof buffers[0]; i++)
        vxl_buffer_free(device, buffers[i]);
    if (engine->texel_store)
        device->gl.DeleteTextures(1, &engine->texel_store);
    vxl_device_close(device);
    free(engine->batches.at);
    free(engine->staged_shapes.at);
    free(engine->staged_shadings.at);
    free(engine->staged_alpha_tests.at);
    free(engine->staged_ids.at);
}
