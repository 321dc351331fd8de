/* Runs the passes that give each voxel its value in each channel. */
#include "voxelize/gl/engine.h"

#include "voxelize/bricks.h"

#include <shader_sources.h>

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

static vxl_shader shader_for(const vxl_gl_job *job, uint32_t channel) {
    if (channel != VXL_CHANNEL_COLOUR || vxl_adds_emission(job->placement))
        return VXL_SHADER(shade_channels);
    if (job->placement->has_alpha)
        return VXL_SHADER(shade_alpha);
    return job->scene->has_texels ? VXL_SHADER(shade_textured) : VXL_SHADER(shade_plain);
}

static vxl_status shade_channel(vxl_engine *engine, uint32_t channel) {
    vxl_device *device = &engine->device;
    const vxl_gl_job *job = engine->job;
    vxl_buffer *values = &engine->values[channel];
    const uint64_t shared = vxl_capacity_of(engine, VXL_SHARED_CELLS_LIST);
    const uint64_t clear_bytes = (shared + 1) / 2 * 2 * vxl_clear_bytes(job->placement); /* read in pairs */
    const uint32_t first_clear_word =
        clear_bytes > 0 ? (uint32_t)(shared * VXL_SUMS_BYTES / sizeof(uint32_t)) : 0;
    VXL_TRY(vxl_buffer_fill(device, &engine->sums, 0, shared * VXL_SUMS_BYTES + clear_bytes, 0));
    VXL_TRY(
        vxl_buffer_reserve(device, values, vxl_capacity_of(engine, VXL_VOXELS_LIST) * sizeof(uint32_t), 0));
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        vxl_gl_pass pass = vxl_pass_over_items(engine, batch, shader_for(job, channel));
        pass.buffers[4] = values;
        pass.buffers[5] = &engine->sums;
        /* Without layers the shader reads neither of these, but their bindings must have buffers. */
        pass.buffers[0] = vxl_has_layers(job) ? &engine->layers : &engine->slices;
        pass.buffers[6] = vxl_has_layers(job) ? &engine->weights : &engine->slices;
        pass.values.own[0] = first_clear_word;
        pass.values.own[1] = channel;
        VXL_TRY(vxl_run_over_list(engine, &pass, batch->first_list + VXL_ITEMS_LIST));
    }
    vxl_gl_pass resolve = vxl_pass_of(engine, NULL, VXL_SHADER(resolve));
    resolve.buffers[0] = &engine->brick_cubes;
    resolve.buffers[1] = &engine->sums;
    resolve.buffers[2] = values;
    resolve.values.own[0] = first_clear_word;
    resolve.values.own[1] = channel;
    return vxl_run_over_list(engine, &resolve, 0);
}

vxl_status vxl_engine_shade(vxl_engine *engine) {
    /* Sorting may move the items, so it comes before anything is stored beside them. */
    for (size_t i = 0; i < engine->batches_in_use; i++)
        VXL_TRY(sort(engine, &engine->batches.at[i]));
    if (vxl_has_layers(engine->job))
        VXL_TRY(vxl_engine_weigh_layers(engine));
    for (vxl_channel_set left = vxl_made_channels(engine->job->placement); left != 0; left &= left - 1)
        VXL_TRY(shade_channel(engine, vxl_lowest_bit(left)));
    return engine->job->placement->colour_mode == VXL_COLOUR_DOMINANT ? vxl_engine_count_votes(engine)
                                                                      : VXL_OK;
}

vxl_status vxl_engine_label(vxl_engine *engine) {
    vxl_buffer *ids = &engine->values[VXL_CHANNEL_ID];
    const uint64_t bytes = vxl_capacity_of(engine, VXL_VOXELS_LIST) * sizeof(vxl_voxel_ids);
    VXL_TRY(vxl_buffer_fill(&engine->device, ids, 0, bytes, UINT32_MAX));
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        vxl_gl_pass pass = vxl_pass_over_items(engine, batch, VXL_SHADER(label));
        pass.buffers[4] = ids;
        VXL_TRY(vxl_run_over_list(engine, &pass, batch->first_list + VXL_ITEMS_LIST));
    }
    return VXL_OK;
}
