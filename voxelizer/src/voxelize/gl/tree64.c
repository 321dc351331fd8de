/* Builds the 64-tree over a region's items, and makes counts, octree nodes, bricks and ids from it. */
#include "voxelize/gl/engine.h"

#include <shader_sources.h>

enum { BEFORE_OFFSET = 16 }; /* the offset of `before` in the shaders' Cube */

static uint32_t slices_in(uint32_t count) {
    return (count + VXL_SCAN_SLICE - 1) / VXL_SCAN_SLICE;
}

/* A prefix sum works in rows. The cubes are the first, and each further row holds the sums of the slices of
 * the one before, down to a single total. This gives the index of that total. */
static uint32_t total_after(uint32_t length) {
    return length + (slices_in(length) > 1 ? total_after(slices_in(length)) : 0);
}

/* Sums a row's slices, scans those sums, and spreads them back over the row. */
static vxl_status scan_row(vxl_device *device, const vxl_buffer *cubes, uint32_t first, uint32_t length) {
    const uint32_t end = first + length;
    const vxl_gl_pass up = {VXL_SHADER(scan), slices_in(length), {cubes}, 3, {first, end, false}};
    const vxl_gl_pass down = {VXL_SHADER(scan), slices_in(length), {cubes}, 3, {first, end, true}};
    VXL_TRY(vxl_device_run(device, &up));
    if (slices_in(length) > 1)
        VXL_TRY(scan_row(device, cubes, end, slices_in(length)));
    return vxl_device_run(device, &down);
}

/* Runs the prefix sum over the level's cubes, and reads its totals. */
static vxl_status scan(vxl_device *device, vxl_tree64_level *level) {
    VXL_TRY(scan_row(device, &level->cubes, 0, level->cube_count));
    const size_t offset = (size_t)total_after(level->cube_count) * VXL_CUBE_BYTES + BEFORE_OFFSET;
    uint32_t totals[3];
    VXL_TRY(vxl_buffer_read(device, &level->cubes, offset, sizeof totals, totals));
    level->children = totals[0];
    level->octants = totals[1];
    level->shared = totals[2];
    return VXL_OK;
}

/* The test is the scan, which every job needs anyway, over one cube with known bits. */
vxl_status vxl_engine_self_test(vxl_engine *engine) {
    if (engine->has_passed_self_test)
        return VXL_OK;
    const uint32_t cube_and_total[2][VXL_CUBE_BYTES / sizeof(uint32_t)] = {{0xFF, 0x0301, 0x1F}};
    vxl_tree64_level *trial = &engine->tree64[0];
    trial->cube_count = 1;
    VXL_TRY(vxl_buffer_upload(&engine->device, &trial->cubes, sizeof cube_and_total, cube_and_total));
    VXL_TRY(scan(&engine->device, trial));
    engine->has_passed_self_test = trial->children == 11 && trial->octants == 3 && trial->shared == 5;
    if (!engine->has_passed_self_test)
        return VXL_FAIL(engine->device.context, VXL_ERROR_DEVICE,
                        "the OpenGL driver of %s accepts compute shaders but does not run them (check the "
                        "driver's installation, or use " VXL_NAME("device=cpu") ")",
                        engine->device.name);
    return VXL_OK;
}

static const vxl_buffer *cube_indices_in(const vxl_engine *engine, uint32_t level,
                                         const vxl_gl_batch *batch) {
    return engine->dense_level != 0 && level == engine->dense_level ? &engine->dense_masks
                                                                    : &batch->cube_indices;
}

static vxl_status mark(vxl_engine *engine, uint32_t index, vxl_gl_batch *batch) {
    const vxl_cube *cube = &engine->chunk.cube;
    const uint32_t top = vxl_tree64_depth(cube) - 1;
    VXL_TRY(
        vxl_buffer_reserve(&engine->device, &batch->cube_indices, batch->item_count * sizeof(uint32_t), 0));
    const vxl_tree64_level *level = &engine->tree64[index];
    const vxl_tree64_level *parent = index == top ? level : level + 1;
    const vxl_gl_pass pass = {index == 0 ? VXL_SHADER(mark_bricks) : VXL_SHADER(mark_cubes),
                              batch->item_count,
                              {&batch->items, cube_indices_in(engine, index, batch),
                               cube_indices_in(engine, index + 1, batch), &parent->cubes, &level->cubes},
                              5,
                              {vxl_last_brick(cube), engine->dense_level, engine->dense_side_bits, top,
                               index == 0 ? engine->is_shaded : index}};
    return vxl_device_run(&engine->device, &pass);
}

static vxl_status list_dense_cubes(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    const uint32_t count = 1U << 3 * engine->dense_side_bits;
    size_t items = 0; /* each item marks at most one cube */
    for (size_t i = 0; i < engine->batches_in_use; i++)
        items += engine->batches.at[i].item_count;
    VXL_TRY(vxl_buffer_reserve(device, &engine->dense_cubes.items,
                               vxl_min_size(count, items) * VXL_ITEM_BYTES, 0));
    VXL_TRY(vxl_buffer_fill(device, &engine->counters, sizeof(uint32_t), 0));
    const vxl_gl_pass pass = {VXL_SHADER(list_dense_cubes),
                              count,
                              {&engine->dense_masks, &engine->dense_cubes.items, &engine->counters},
                              2,
                              {engine->dense_level, engine->dense_side_bits}};
    VXL_TRY(vxl_device_run(device, &pass));
    return vxl_buffer_read(device, &engine->counters, 0, sizeof(uint32_t), &engine->dense_cubes.item_count);
}

static vxl_status rank_level(vxl_engine *engine, uint32_t index, uint32_t cube_count) {
    vxl_tree64_level *level = &engine->tree64[index];
    *level = (vxl_tree64_level){.cubes = level->cubes, .cube_count = cube_count};
    if (cube_count == 0)
        return VXL_OK;
    VXL_TRY(vxl_buffer_fill(&engine->device, &level->cubes,
                            ((uint64_t)total_after(cube_count) + 1) * VXL_CUBE_BYTES, 0));
    const bool is_from_dense_cubes = engine->dense_level != 0 && index >= engine->dense_level;
    for (size_t i = 0; i < (is_from_dense_cubes ? 1 : engine->batches_in_use); i++)
        VXL_TRY(mark(engine, index, is_from_dense_cubes ? &engine->dense_cubes : &engine->batches.at[i]));
    return scan(&engine->device, level);
}

vxl_status vxl_engine_rank(vxl_engine *engine) {
    if (engine->dense_level != 0)
        VXL_TRY(list_dense_cubes(engine));
    uint32_t cube_count = 1;
    for (uint32_t index = vxl_tree64_depth(&engine->chunk.cube); index-- > 0;) {
        VXL_TRY(rank_level(engine, index, cube_count));
        cube_count = engine->tree64[index].children;
    }
    vxl_chunk *chunk = &engine->chunk;
    chunk->voxels = engine->tree64[0].children;
    for (uint32_t height = 0; height < chunk->cube.levels; height++) {
        const vxl_tree64_level *level = &engine->tree64[height / 2];
        chunk->blocks[chunk->cube.levels - 1 - height] = height % 2 ? level->cube_count : level->octants;
    }
    return VXL_OK;
}

vxl_status vxl_engine_build(vxl_engine *engine, const vxl_buffer *colours) {
    assert(engine->chunk.voxels > 0);
    VXL_TRY(vxl_buffer_reserve(&engine->device, &engine->nodes, vxl_node_bytes(&engine->chunk), 0));
    uint32_t upper_start = 0;
    for (uint32_t index = vxl_tree64_depth(&engine->chunk.cube); index-- > 0;) {
        const vxl_tree64_level *level = &engine->tree64[index];
        const bool has_upper_level = 2 * index + 1 < engine->chunk.cube.levels;
        const uint32_t lower_start = upper_start + (has_upper_level ? level->cube_count : 0);
        const uint32_t next_start = lower_start + level->octants;
        const vxl_gl_pass pass = {
            VXL_SHADER(build),
            level->cube_count,
            {&level->cubes, &engine->nodes, colours},
            5,
            {upper_start, lower_start, next_start, index, (uint32_t)engine->chunk.voxels - 1}};
        VXL_TRY(vxl_device_run(&engine->device, &pass));
        upper_start = next_start;
    }
    return VXL_OK;
}

/* Runs pack.comp or label.comp, which take each item to its brick. */
static vxl_status run_on_items(vxl_engine *engine, vxl_shader shader, const vxl_buffer *out) {
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        const vxl_gl_pass pass = {
            shader,
            batch->item_count,
            {&batch->items, &batch->cube_indices, &engine->tree64[0].cubes, out, &batch->ids}};
        VXL_TRY(vxl_device_run(&engine->device, &pass));
    }
    return VXL_OK;
}

vxl_status vxl_engine_pack(vxl_engine *engine) {
    const uint64_t bytes = engine->tree64[0].cube_count * sizeof(vxl_brick);
    VXL_TRY(vxl_buffer_reserve(&engine->device, &engine->bricks, bytes, 0));
    return run_on_items(engine, VXL_SHADER(pack), &engine->bricks);
}

vxl_status vxl_engine_label(vxl_engine *engine) {
    assert(engine->has_ids);
    const uint64_t bytes = engine->chunk.voxels * sizeof(vxl_voxel_ids);
    VXL_TRY(vxl_buffer_fill(&engine->device, &engine->ids, bytes, UINT32_MAX));
    return run_on_items(engine, VXL_SHADER(label), &engine->ids);
}
