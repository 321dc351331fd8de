/* Runs the passes that turn a batch's triangles into items. */
#include "voxelize/gl/engine.h"

#include <shader_sources.h>

/* A triangle starts at most one level below the 64-tree's top, and each round takes its cubes one level down.
 * The host cannot know how many rounds have work, so it queues them all. */
static vxl_status split(vxl_engine *engine, const vxl_gl_batch *batch) {
    VXL_TRY(
        vxl_buffer_reserve(&engine->device, &engine->waiting[1], 0, 0)); /* the first round binds it too */
    const uint32_t rounds = vxl_tree64_depth(&engine->job->region->cube) - 1;
    for (uint32_t round = 0; round < rounds; round++) {
        const uint32_t next_list = batch->first_list + VXL_WAITING_LIST + round;
        vxl_buffer *next_round = &engine->waiting[round % 2];
        VXL_TRY(vxl_buffer_reserve(&engine->device, next_round,
                                   (size_t)vxl_capacity_of(engine, next_list) * VXL_ADDRESS_BYTES, 0));
        vxl_gl_pass pass = vxl_pass_of(engine, batch, VXL_SHADER(split));
        pass.buffers[2] = next_round;
        pass.buffers[3] = &engine->waiting[(round + 1) % 2];
        pass.buffers[4] = &engine->overlaps;
        pass.values.own[0] = next_list;
        pass.values.own[1] = engine->job->placement->is_thin;
        pass.values.own[2] = round == 0;
        VXL_TRY(vxl_run_over_list(engine, &pass,
                                  round == 0 ? batch->first_list + VXL_TRIANGLES_LIST : next_list - 1));
    }
    return VXL_OK;
}

static vxl_status run_over_items(vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader) {
    vxl_gl_pass pass = vxl_pass_of(engine, batch, shader);
    pass.buffers[2] = &engine->upper_cubes;
    pass.textures[VXL_OVERLAPS_TEXTURE] = &engine->overlaps;
    return vxl_run_over_list(engine, &pass, batch->first_list + VXL_ITEMS_LIST);
}

vxl_status vxl_engine_rasterize(vxl_engine *engine, vxl_gl_batch *batch) {
    const vxl_placement *placement = engine->job->placement;
    const vxl_shader shaders[2][2] = {{VXL_SHADER(rasterize), VXL_SHADER(rasterize_alpha_tested)},
                                      {VXL_SHADER(rasterize_thin), VXL_SHADER(rasterize_thin_alpha_tested)}};
    const size_t triangles = vxl_capacity_of(engine, batch->first_list + VXL_TRIANGLES_LIST);
    VXL_TRY(vxl_buffer_reserve(&engine->device, &engine->overlaps,
                               triangles * VXL_OVERLAP_UNITS * VXL_UNIT_BYTES, 0));
    VXL_TRY(split(engine, batch));
    return run_over_items(engine, batch, shaders[placement->is_thin][placement->has_alpha_tests]);
}

/* Bricks have the layout of items, and stand in for them. */
vxl_status vxl_engine_take_bricks(vxl_engine *engine) {
    const vxl_gl_bricks *bricks = engine->job->bricks;
    vxl_gl_batch *batch = NULL;
    VXL_TRY(vxl_add_batch(engine, 0, &batch));
    VXL_TRY(vxl_buffer_copy(&engine->device, &batch->items, 0, (size_t)bricks->count * VXL_ITEM_BYTES,
                            &bricks->bricks));
    return run_over_items(engine, batch, VXL_SHADER(mark_dense));
}
