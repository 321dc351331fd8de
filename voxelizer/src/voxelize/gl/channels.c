/* Runs the passes that give each voxel its colour and its id. */
#include "voxelize/gl/engine.h"

#include "voxelize/bricks.h"

#include <shader_sources.h>

/* A pass that takes each of a batch's items to its brick, and writes to `channel`. */
static vxl_gl_pass channel_pass(const vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader,
                                const vxl_buffer *channel) {
    vxl_gl_pass pass = vxl_pass_of(engine, batch, shader);
    pass.buffers[2] = &batch->cube_indices;
    pass.buffers[3] = &engine->brick_cubes;
    pass.buffers[4] = channel;
    return pass;
}

static vxl_status sort(vxl_engine *engine, const vxl_gl_batch *batch) {
    const bool is_parallel = !engine->device.is_software;
    vxl_gl_pass pass =
        vxl_pass_of(engine, NULL, is_parallel ? VXL_SHADER(sort_parallel) : VXL_SHADER(sort_serial));
    pass.buffers[0] = &batch->items;
    pass.buffers[1] = &batch->cube_indices;
    pass.values.pass_list = batch->first_list + VXL_ITEMS_LIST;
    const uint32_t in_group = is_parallel ? VXL_SLICE : VXL_GROUP_SIZE * VXL_GROUP_SIZE;
    return vxl_device_run(&engine->device, &pass,
                          vxl_groups_for(vxl_capacity_of(engine, pass.values.pass_list), in_group), 1);
}

vxl_status vxl_engine_shade(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    const bool has_alpha = engine->job->placement->has_alpha;
    const uint64_t shared = vxl_capacity_of(engine, VXL_SHARED_CELLS_LIST);
    const uint64_t clear_bytes = has_alpha ? (shared + 1) / 2 * 2 * VXL_CLEAR_BYTES : 0; /* read in pairs */
    const uint32_t first_clear_word = has_alpha ? (uint32_t)(shared * VXL_SUMS_BYTES / sizeof(uint32_t)) : 0;
    VXL_TRY(vxl_buffer_fill(device, &engine->sums, 0, shared * VXL_SUMS_BYTES + clear_bytes, 0));
    VXL_TRY(vxl_buffer_reserve(device, &engine->colours,
                               vxl_capacity_of(engine, VXL_VOXELS_LIST) * sizeof(uint32_t), 0));
    const vxl_shader opaque =
        engine->job->scene->has_texels ? VXL_SHADER(shade_textured) : VXL_SHADER(shade_plain);
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        VXL_TRY(sort(engine, batch));
        vxl_gl_pass pass =
            channel_pass(engine, batch, has_alpha ? VXL_SHADER(shade_alpha) : opaque, &engine->colours);
        pass.buffers[5] = &engine->sums;
        pass.values.own[0] = first_clear_word;
        VXL_TRY(vxl_run_over_list(engine, &pass, batch->first_list + VXL_ITEMS_LIST));
    }
    vxl_gl_pass resolve = vxl_pass_of(engine, NULL, VXL_SHADER(resolve));
    resolve.buffers[0] = &engine->brick_cubes;
    resolve.buffers[1] = &engine->sums;
    resolve.buffers[2] = &engine->colours;
    resolve.values.own[0] = first_clear_word;
    return vxl_run_over_list(engine, &resolve, 0);
}

vxl_status vxl_engine_label(vxl_engine *engine) {
    const uint64_t bytes = vxl_capacity_of(engine, VXL_VOXELS_LIST) * sizeof(vxl_voxel_ids);
    VXL_TRY(vxl_buffer_fill(&engine->device, &engine->ids, 0, bytes, UINT32_MAX));
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        vxl_gl_pass pass = channel_pass(engine, batch, VXL_SHADER(label), &engine->ids);
        VXL_TRY(vxl_run_over_list(engine, &pass, batch->first_list + VXL_ITEMS_LIST));
    }
    return VXL_OK;
}
