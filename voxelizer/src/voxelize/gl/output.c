/* Writes a result that stays on the device: the voxel list, its channels, the octree's nodes and their
 * header. */
#include "voxelize/gl/engine.h"

#include <shader_sources.h>

/* Compiles a pass's shader and grows the buffer that it writes, which keeps the earlier result for the case
 * that this one overflows. */
static vxl_status prepare(vxl_engine *engine, vxl_shader shader, vxl_buffer *buffer, uint64_t bytes) {
    VXL_TRY(vxl_buffer_reserve(&engine->device, buffer, bytes, buffer->bytes));
    return vxl_device_compile(&engine->device, shader, &(GLuint){0});
}

/* For a channel that does not vary, shaders read one word of whatever is bound, and ignore it. */
static const vxl_buffer *values_of(const vxl_engine *engine, uint32_t channel) {
    const vxl_gl_job *job = engine->job;
    if (!vxl_has_channel(vxl_made_channels(job->placement), channel))
        return &engine->bricks;
    return job->bricks ? &job->bricks->values[channel] : &engine->values[channel];
}

static vxl_gl_pass colouring_pass(const vxl_engine *engine, vxl_shader shader) {
    vxl_gl_pass pass = vxl_pass_of(engine, NULL, shader);
    pass.values.own[0] = engine->job->placement->uniform_colour;
    pass.buffers[0] = &engine->brick_cubes;
    pass.buffers[2] = values_of(engine, VXL_CHANNEL_COLOUR);
    return pass;
}

static vxl_status list_voxels(vxl_engine *engine) {
    vxl_gl_pass pass = colouring_pass(engine, VXL_SHADER(list_voxels));
    pass.buffers[1] = &engine->bricks;
    pass.buffers[3] = &engine->job->output->list;
    return vxl_run_over_list(engine, &pass, 0);
}

static vxl_status list_channels(vxl_engine *engine) {
    vxl_gl_pass pass = vxl_pass_of(engine, NULL, VXL_SHADER(list_channels));
    for (uint32_t i = 0; i < VXL_CHANNELS_BYTES / sizeof(uint32_t); i++) {
        pass.buffers[i] = values_of(engine, VXL_CHANNEL_NORMAL + i);
        pass.values.own[i] = engine->job->placement->uniform[VXL_CHANNEL_NORMAL + i];
    }
    pass.buffers[4] = &engine->job->output->channels;
    return vxl_run_over_list(engine, &pass, VXL_VOXELS_LIST);
}

/* One pass takes the bricks. Another takes the 64-tree's upper levels, and writes the header. */
static vxl_status write_nodes_and_header(vxl_engine *engine) {
    const vxl_gl_output *output = engine->job->output;
    vxl_gl_pass pass = colouring_pass(engine, VXL_SHADER(build));
    pass.buffers[1] = output->has_octree ? &output->nodes : &engine->slices; /* which are of no further use */
    pass.buffers[3] = &output->header;
    pass.values.own[1] = output->submission;
    if (output->has_octree)
        VXL_TRY(vxl_run_over_list(engine, &pass, 0));
    const uint32_t upper_levels = output->has_octree ? (engine->job->region->cube.levels - 1) / 2 : 0;
    uint32_t most_cubes = 1;
    for (uint32_t level = 1; level <= upper_levels; level++)
        most_cubes = (uint32_t)vxl_max_size(most_cubes, vxl_capacity_of(engine, level));
    pass.buffers[0] = &engine->upper_cubes;
    pass.values.pass_list = 1;
    return vxl_device_run(&engine->device, &pass, vxl_groups_for(most_cubes, VXL_GROUP_SIZE),
                          upper_levels + 1);
}

vxl_status vxl_engine_write_output(vxl_engine *engine) {
    vxl_gl_output *output = engine->job->output;
    const uint64_t voxels = vxl_capacity_of(engine, VXL_VOXELS_LIST);
    const uint64_t blocks = vxl_capacity_of(engine, VXL_BLOCKS_LIST);
    /* Whatever can fail must do so before any of the earlier result is overwritten. */
    if (output->has_list)
        VXL_TRY(prepare(engine, VXL_SHADER(list_voxels), &output->list, voxels * sizeof(vxl_voxel)));
    const bool has_channels = engine->job->placement->channels != 0;
    if (has_channels)
        VXL_TRY(prepare(engine, VXL_SHADER(list_channels), &output->channels, voxels * VXL_CHANNELS_BYTES));
    if (output->has_octree)
        VXL_TRY(prepare(engine, VXL_SHADER(build), &output->nodes, blocks * VXL_BLOCK_BYTES));
    VXL_TRY(vxl_device_compile(&engine->device, VXL_SHADER(build), &(GLuint){0}));
    output->has_channels = has_channels;
    if (output->has_list)
        VXL_TRY(list_voxels(engine));
    if (has_channels)
        VXL_TRY(list_channels(engine));
    VXL_TRY(write_nodes_and_header(engine));
    engine->device.gl.MemoryBarrier(GL_ALL_BARRIER_BITS);
    return VXL_OK;
}

vxl_status vxl_output_clear(vxl_device *device, vxl_gl_output *output, uint32_t levels) {
    const uint32_t header[] = {0, VXL_BLOCK_NODES, levels, output->submission};
    VXL_TRY(vxl_buffer_upload(device, &output->header, 0, sizeof header, header));
    return output->has_octree ? vxl_buffer_fill(device, &output->nodes, 0, VXL_BLOCK_BYTES, 0) : VXL_OK;
}

void vxl_output_free(vxl_device *device, vxl_gl_output *output) {
    vxl_buffer_free(device, &output->list);
    vxl_buffer_free(device, &output->channels);
    vxl_buffer_free(device, &output->nodes);
    vxl_buffer_free(device, &output->header);
}
