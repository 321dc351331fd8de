/* Queues a job's passes in order, and tries it again until its lists fit. */
#include "voxelize/gl/engine.h"

#include "voxelize/bricks.h"

vxl_gl_pass vxl_pass_of(const vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader) {
    const vxl_cube *cube = &engine->job->region->cube;
    const vxl_placement *placement = engine->job->placement;
    const vxl_box box = vxl_cube_box(placement, cube, 0);
    vxl_gl_pass pass = {shader,
                        {[VXL_COUNTERS_BINDING] = &engine->counters},
                        {.pass_list = VXL_NO_LIST,
                         .region_levels = cube->levels,
                         .dense_level = engine->dense_level,
                         .first_x = (uint32_t)box.low[0],
                         .first_y = (uint32_t)box.low[1],
                         .first_z = (uint32_t)box.low[2],
                         .last_x = (uint32_t)box.high[0] - 1,
                         .last_y = (uint32_t)box.high[1] - 1,
                         .last_z = (uint32_t)box.high[2] - 1,
                         .colour_mode = placement->colour_mode,
                         .varying_channels = placement->varying,
                         .sampled_channels = placement->sampled,
                         .has_visibility = placement->visibility != NULL}};
    if (batch) {
        pass.buffers[0] = pass.textures[VXL_TRIANGLES_TEXTURE] = vxl_triangles_of(engine, batch);
        pass.buffers[1] = &batch->items;
        pass.values.batch_lists = batch->first_list;
        pass.values.shadings_start = batch->shadings_start;
        pass.values.alpha_tests_start = batch->alpha_tests_start;
        pass.values.ids_start = batch->ids_start;
        pass.values.planes_start = batch->planes_start;
        pass.values.channels_start = batch->channels_start;
        pass.values.weights_start = batch->weights_start;
    }
    return pass;
}

vxl_gl_pass vxl_pass_over_items(const vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader) {
    vxl_gl_pass pass = vxl_pass_of(engine, batch, shader);
    pass.buffers[2] = &batch->cube_indices;
    pass.buffers[3] = &engine->brick_cubes;
    /* Without a visibility, shaders ignore what they read from its place. */
    pass.textures[VXL_VISIBILITY_TEXTURE] = engine->job->placement->visibility
                                                ? &engine->job->scene->visibility
                                                : pass.textures[VXL_TRIANGLES_TEXTURE];
    return pass;
}

vxl_status vxl_run_over_list(vxl_engine *engine, vxl_gl_pass *pass, uint32_t list) {
    pass->values.pass_list = list;
    return vxl_device_run_indirect(&engine->device, pass, engine->lists.at[list].dispatches);
}

/* Bricks and channels are copied up to their capacities, since the host does not know their counts yet. */
static vxl_status send_report(vxl_engine *engine, vxl_gl_report *report) {
    const vxl_gl_job *job = engine->job;
    const size_t voxels = job->is_read_back ? vxl_capacity_of(engine, VXL_VOXELS_LIST) : 0;
    const vxl_channel_set made = job->is_shaded ? vxl_made_channels(job->placement) : 0;
    struct part {
        const vxl_buffer *from;
        size_t bytes, *offset;
    } parts[2 + VXL_CHANNEL_COUNT] = {{&engine->counters, vxl_list_offset(engine->lists.count), &(size_t){0}},
                                      {&engine->bricks,
                                       job->is_read_back ? vxl_capacity_of(engine, 0) * sizeof(vxl_brick) : 0,
                                       &report->bricks_at}};
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++) {
        const size_t each = channel == VXL_CHANNEL_ID ? job->has_ids * sizeof(vxl_voxel_ids)
                                                      : vxl_has_channel(made, channel) * sizeof(uint32_t);
        parts[2 + channel] =
            (struct part){&engine->values[channel], voxels * each, &report->values_at[channel]};
    }
    size_t end = 0;
    for (size_t i = 0; i < VXL_COUNT_OF(parts); i++) {
        *parts[i].offset = parts[i].bytes > 0 ? end : 0;
        end += (parts[i].bytes + VXL_UNIT_BYTES - 1) / VXL_UNIT_BYTES * VXL_UNIT_BYTES;
    }
    VXL_TRY(vxl_readback_begin(&engine->device, &report->readback, end));
    for (size_t i = 0; i < VXL_COUNT_OF(parts); i++)
        vxl_readback_copy(&engine->device, &report->readback, *parts[i].offset, parts[i].bytes,
                          parts[i].from);
    report->cube = job->region->cube;
    report->list_count = engine->lists.count;
    return vxl_readback_send(&engine->device, &report->readback);
}

static vxl_status queue_passes(vxl_engine *engine, bool has_all_items, vxl_gl_report *report) {
    const vxl_gl_job *job = engine->job;
    if (job->scene && job->scene->has_texels)
        engine->device.gl.BindTextureUnit(0, job->scene->texel_store);
    if (!has_all_items) {
        engine->lists.count = engine->batches_in_use = 0;
        engine->dense_level = vxl_choose_dense_level(&engine->device, job);
    }
    VXL_TRY(vxl_reset_region_lists(engine));
    if (!has_all_items) {
        VXL_TRY(vxl_engine_clear_dense_levels(engine));
        VXL_TRY(job->bricks ? vxl_engine_take_bricks(engine) : vxl_engine_set_up(engine));
    }
    VXL_TRY(vxl_engine_rank(engine));
    if (job->is_shaded)
        VXL_TRY(vxl_engine_shade(engine));
    if (job->has_ids)
        VXL_TRY(vxl_engine_label(engine));
    VXL_TRY(job->output ? vxl_engine_write_output(engine) : vxl_engine_pack(engine));
    return send_report(engine, report);
}

static vxl_status queue_try(vxl_engine *engine, const vxl_gl_job *job, bool has_all_items,
                            vxl_gl_report *report) {
    engine->job = job;
    const vxl_status status = queue_passes(engine, has_all_items, report);
    engine->job = NULL;
    return status;
}

vxl_status vxl_engine_queue(vxl_engine *engine, const vxl_gl_job *job, vxl_gl_report *report) {
    return queue_try(engine, job, false, report);
}

vxl_status vxl_engine_complete(vxl_engine *engine, const vxl_gl_job *job, vxl_gl_report *report,
                               vxl_gl_outcome *outcome) {
    *outcome = (vxl_gl_outcome){0};
    do {
        VXL_TRY(queue_try(engine, job, outcome->has_all_items, report));
        VXL_TRY(vxl_readback_receive(&engine->device, &report->readback, true));
        VXL_TRY(vxl_read_report(&engine->device, job, report, outcome));
    } while (outcome->has_overflowed);
    return VXL_OK;
}

void vxl_engine_close(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    for (vxl_gl_batch *batch = engine->batches.at; batch != VXL_END(engine->batches); batch++) {
        vxl_buffer_free(device, &batch->triangles);
        vxl_buffer_free(device, &batch->items);
        vxl_buffer_free(device, &batch->cube_indices);
    }
    vxl_buffer *const buffers[] = {&engine->counters,    &engine->waiting[0],  &engine->waiting[1],
                                   &engine->upper_cubes, &engine->brick_cubes, &engine->slices,
                                   &engine->bricks,      &engine->sums,        &engine->layers,
                                   &engine->depths,      &engine->weights,     &engine->overlaps};
    for (uint32_t channel = 0; channel < VXL_CHANNEL_COUNT; channel++)
        vxl_buffer_free(device, &engine->values[channel]);
    for (size_t i = 0; i < VXL_COUNT_OF(buffers); i++)
        vxl_buffer_free(device, buffers[i]);
    vxl_device_close(device);
    VXL_FREE_ALL(engine->batches.at, engine->lists.at, engine->staged.at);
}
