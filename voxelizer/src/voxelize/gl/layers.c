/* Runs the passes of the seen and the dominant colour. */
#include "voxelize/gl/engine.h"

#include <shader_sources.h>

static vxl_gl_pass with_layers(const vxl_engine *engine, vxl_gl_pass pass) {
    pass.buffers[4] = &engine->layers;
    pass.buffers[5] = &engine->depths;
    pass.buffers[6] = &engine->weights;
    return pass;
}

static vxl_status run_over_batches(vxl_engine *engine, vxl_shader shader) {
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        vxl_gl_pass pass = with_layers(engine, vxl_pass_over_items(engine, batch, shader));
        VXL_TRY(vxl_run_over_list(engine, &pass, batch->first_list + VXL_ITEMS_LIST));
    }
    return VXL_OK;
}

vxl_status vxl_engine_weigh_layers(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    const vxl_placement *placement = engine->job->placement;
    const uint64_t shared = vxl_capacity_of(engine, VXL_SHARED_CELLS_LIST);
    const uint64_t layered = vxl_capacity_of(engine, VXL_LAYERED_CELLS_LIST);
    VXL_TRY(vxl_buffer_fill(device, &engine->layers, 0, (shared + 1) * VXL_LAYERS_BYTES, 0));
    VXL_TRY(vxl_buffer_fill(device, &engine->depths, 0, layered * vxl_layered_cell_bytes(placement), 0));
    VXL_TRY(vxl_buffer_reserve(device, &engine->weights,
                               vxl_capacity_of(engine, VXL_WEIGHTS_LIST) * sizeof(uint32_t), 0));
    VXL_TRY(run_over_batches(engine, VXL_SHADER(find_layers)));
    VXL_TRY(run_over_batches(engine, placement->has_alpha ? VXL_SHADER(depth_alpha) : VXL_SHADER(depth)));
    return run_over_batches(engine, placement->colour_mode == VXL_COLOUR_DOMINANT ? VXL_SHADER(weigh_dominant)
                                                                                  : VXL_SHADER(weigh));
}

vxl_status vxl_engine_count_votes(vxl_engine *engine) {
    vxl_gl_pass pass = with_layers(engine, vxl_pass_of(engine, NULL, VXL_SHADER(count_votes)));
    pass.buffers[6] = &engine->values[VXL_CHANNEL_COLOUR];
    return vxl_run_over_list(engine, &pass, VXL_SHARED_CELLS_LIST);
}
