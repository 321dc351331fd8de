/* Builds the 64-tree over a job's items, from the top down. */
#include "voxelize/gl/engine.h"

#include "voxelize/bricks.h"

#include <shader_sources.h>

static size_t cubes_to_end_of(const vxl_engine *engine, uint32_t level) {
    return (size_t)engine->totals.levels[level].first_cube + vxl_capacity_of(engine, level);
}

static size_t dense_cubes(const vxl_engine *engine) {
    return cubes_to_end_of(engine, vxl_tree64_depth(&engine->job->region->cube) - 1);
}

static size_t upper_cubes(const vxl_engine *engine) {
    return engine->dense_level > 1 ? cubes_to_end_of(engine, 1) : dense_cubes(engine);
}

vxl_status vxl_engine_clear_dense_levels(vxl_engine *engine) {
    VXL_TRY(
        vxl_buffer_reserve(&engine->device, &engine->upper_cubes, upper_cubes(engine) * VXL_CUBE_BYTES, 0));
    return vxl_buffer_fill(&engine->device, &engine->upper_cubes, 0, dense_cubes(engine) * VXL_CUBE_BYTES, 0);
}

static vxl_status clear_sparse_levels(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    const size_t dense = dense_cubes(engine);
    const size_t upper = upper_cubes(engine);
    const size_t bricks = vxl_capacity_of(engine, 0);
    VXL_TRY(vxl_buffer_fill(device, &engine->upper_cubes, dense * VXL_CUBE_BYTES,
                            (upper - dense) * VXL_CUBE_BYTES, 0));
    VXL_TRY(vxl_buffer_fill(device, &engine->brick_cubes, 0, bricks * VXL_CUBE_BYTES, 0));
    VXL_TRY(vxl_buffer_reserve(device, &engine->bricks, bricks * sizeof(vxl_brick), 0));
    const size_t slices = vxl_groups_for(vxl_max_size(upper, bricks), VXL_SLICE);
    return vxl_buffer_reserve(device, &engine->slices, slices * VXL_UNIT_BYTES, 0);
}

/* Runs a prefix sum over each of `count` levels from `lowest` up. Workgroups past a level's end return at
 * once. */
static vxl_status scan(vxl_engine *engine, uint32_t lowest, uint32_t count) {
    vxl_device *device = &engine->device;
    const bool is_parallel = !device->is_software;
    const uint32_t groups = vxl_groups_for(vxl_capacity_of(engine, lowest),
                                           VXL_SLICE * (is_parallel ? 1 : VXL_SERIAL_GROUP_SIZE));
    vxl_gl_pass over_slices =
        vxl_pass_of(engine, NULL, is_parallel ? VXL_SHADER(scan_parallel) : VXL_SHADER(scan_serial));
    over_slices.buffers[0] = lowest > 0 ? &engine->upper_cubes : &engine->brick_cubes;
    over_slices.buffers[1] = &engine->slices;
    over_slices.values.pass_list = lowest;
    vxl_gl_pass over_totals = over_slices;
    over_totals.shader = is_parallel ? VXL_SHADER(scan_totals_parallel) : VXL_SHADER(scan_totals_serial);
    VXL_TRY(vxl_device_run(device, &over_slices, groups, count));
    VXL_TRY(vxl_device_run(device, &over_totals, 1, count));
    over_slices.values.own[0] = true; /* spreads */
    return vxl_device_run(device, &over_slices, groups, count);
}

static vxl_status mark(vxl_engine *engine, uint32_t level, const vxl_gl_batch *batch) {
    vxl_gl_pass pass =
        vxl_pass_of(engine, batch, level == 0 ? VXL_SHADER(mark_bricks) : VXL_SHADER(mark_cubes));
    pass.buffers[0] = &batch->cube_indices;
    pass.buffers[2] = &engine->upper_cubes;
    pass.buffers[3] = &engine->brick_cubes;
    pass.buffers[4] = &engine->bricks;
    pass.values.own[0] = engine->totals.levels[level + 1].first_cube;
    pass.values.own[1] = level == 0 ? engine->job->is_shaded : level;
    pass.values.own[2] = engine->totals.levels[level].first_cube;
    return vxl_run_over_list(engine, &pass, batch->first_list + VXL_ITEMS_LIST);
}

vxl_status vxl_engine_rank(vxl_engine *engine) {
    VXL_TRY(clear_sparse_levels(engine));
    VXL_TRY(scan(engine, engine->dense_level,
                 vxl_tree64_depth(&engine->job->region->cube) - engine->dense_level));
    for (uint32_t level = engine->dense_level; level-- > 0;) {
        for (size_t i = 0; i < engine->batches_in_use; i++)
            VXL_TRY(mark(engine, level, &engine->batches.at[i]));
        VXL_TRY(scan(engine, level, 1));
    }
    return VXL_OK;
}

vxl_status vxl_engine_pack(vxl_engine *engine) {
    vxl_gl_pass pass = vxl_pass_of(engine, NULL, VXL_SHADER(pack));
    pass.buffers[0] = &engine->brick_cubes;
    pass.buffers[1] = &engine->bricks;
    return vxl_run_over_list(engine, &pass, 0);
}
