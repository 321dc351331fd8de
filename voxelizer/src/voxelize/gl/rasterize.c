/* Uploads a region's triangles in batches, and runs the passes that turn them into items. */
#include "voxelize/gl/engine.h"

#include <shader_sources.h>

enum { ADDRESS_BYTES = 8, MASK_BYTES = 8, ALPHA_TEST_BINDING = 7 };

/* The order is that of the shader's array. */
typedef struct split_counts {
    uint32_t items, waiting;
} split_counts;

static vxl_status add_batch(vxl_engine *engine) {
    if (engine->batches_in_use == engine->batches.count)
        VXL_TRY(VXL_PUSH(engine->device.context, engine->batches, (vxl_gl_batch){0}));
    engine->batches.at[engine->batches_in_use++].item_count = 0;
    return VXL_OK;
}

vxl_status vxl_engine_reset(vxl_engine *engine, vxl_cube cube) {
    engine->chunk = (vxl_chunk){cube};
    engine->batches_in_use = 0;
    engine->dense_level = engine->dense_side_bits = 0;
    engine->is_shaded = engine->has_ids = false;
    return add_batch(engine);
}

/* The batch whose buffers hold this batch's triangles. Only shading reads them again, so without it all
 * batches take turns in the first one's. */
static vxl_gl_batch *triangle_buffers(const vxl_engine *engine, vxl_gl_batch *batch) {
    return engine->is_shaded ? batch : &engine->batches.at[0];
}

/* Sets up a pass that uses overlap.glsl, whose first six uniforms are the region's first and last cells. */
static vxl_gl_pass overlap_pass(const vxl_engine *engine, vxl_gl_batch *batch, vxl_shader shader,
                                uint32_t elements) {
    vxl_gl_pass pass = {
        shader, elements, {&triangle_buffers(engine, batch)->shapes, &batch->items}, .value_count = 6};
    const vxl_box box = vxl_cube_box(engine->placement, &engine->chunk.cube, 0);
    for (int axis = 0; axis < 3; axis++) {
        pass.values[axis] = (uint32_t)box.low[axis];
        pass.values[3 + axis] = (uint32_t)box.high[axis] - 1;
    }
    return pass;
}

/* Runs one round of split.comp, over the triangles or over waiting cubes. If its output overflows, the counts
 * still tell how much there is, so a second try fits. */
static vxl_status split_round(vxl_engine *engine, vxl_gl_batch *batch, bool first_round, uint32_t first,
                              uint32_t elements, split_counts *counts) {
    vxl_device *device = &engine->device;
    const split_counts before = *counts;
    for (int attempt = 0; attempt < 2; attempt++) {
        const split_counts room = {(uint32_t)(batch->items.bytes / VXL_ITEM_BYTES),
                                   (uint32_t)(engine->waiting.bytes / ADDRESS_BYTES)};
        vxl_gl_pass pass = overlap_pass(engine, batch, VXL_SHADER(split), elements);
        pass.buffers[2] = &engine->waiting;
        pass.buffers[3] = &engine->counters;
        pass.values[pass.value_count++] = room.items;
        pass.values[pass.value_count++] = room.waiting;
        pass.values[pass.value_count++] = first;
        pass.values[pass.value_count++] = first_round;
        VXL_TRY(vxl_buffer_upload(device, &engine->counters, sizeof before, &before));
        VXL_TRY(vxl_device_run(device, &pass));
        VXL_TRY(vxl_buffer_read(device, &engine->counters, 0, sizeof *counts, counts));
        if (counts->items <= room.items && counts->waiting <= room.waiting)
            return VXL_OK;
        VXL_TRY(vxl_buffer_reserve(device, &batch->items, (uint64_t)counts->items * VXL_ITEM_BYTES,
                                   (size_t)before.items * VXL_ITEM_BYTES));
        VXL_TRY(vxl_buffer_reserve(device, &engine->waiting, (uint64_t)counts->waiting * ADDRESS_BYTES,
                                   (size_t)before.waiting * ADDRESS_BYTES));
    }
    return VXL_FAIL(device->context, VXL_ERROR_DEVICE, "the GPU gave two answers for the same pass");
}

/* A triangle covers about a brick for each 16 cells, plus its rim. */
static double likely_items(const vxl_region *region) {
    const double triangles = (double)region->triangles;
    return 1.25 * triangles + region->expected_voxels / 16 + 0.9 * sqrt(triangles * region->expected_voxels);
}

/* Log2 of how many cubes of this level of the 64-tree lie along a side of the region. */
static uint32_t side_bits(const vxl_cube *region, uint32_t level) {
    const uint32_t octree_levels = 2 * level + VXL_BRICK_LEVELS;
    return region->levels > octree_levels ? region->levels - octree_levels : 0;
}

/* Makes the lowest level dense that has no more cubes than there are items, since a cube costs far less. */
static vxl_status clear_dense_level(vxl_engine *engine, double items) {
    const double most = vxl_min(items, (double)engine->device.buffer_limit / VXL_ITEM_BYTES);
    uint32_t level = vxl_tree64_depth(&engine->chunk.cube) - 1;
    while (level > 1 && ldexp(1, 3 * (int)side_bits(&engine->chunk.cube, level - 1)) <= most)
        level--;
    engine->dense_level = level;
    engine->dense_side_bits = side_bits(&engine->chunk.cube, level);
    return vxl_buffer_fill(&engine->device, &engine->dense_masks,
                           (uint64_t)MASK_BYTES << 3 * engine->dense_side_bits, 0);
}

static vxl_status rasterize_batch(vxl_engine *engine, vxl_gl_batch *batch, uint32_t triangles, double items) {
    vxl_device *device = &engine->device;
    const double limit = (double)device->buffer_limit;
    /* With room for the likely number of items, split.comp seldom needs a second try. */
    const double waiting = items / 4;
    VXL_TRY(vxl_buffer_reserve(device, &batch->items, (size_t)vxl_min(items * VXL_ITEM_BYTES, limit), 0));
    VXL_TRY(vxl_buffer_reserve(device, &engine->waiting, (size_t)vxl_min(waiting * ADDRESS_BYTES, limit), 0));
    split_counts counts = {0};
    VXL_TRY(split_round(engine, batch, true, 0, triangles, &counts));
    for (uint32_t done = 0; done < counts.waiting;) {
        const uint32_t end = counts.waiting;
        VXL_TRY(split_round(engine, batch, false, done, end - done, &counts));
        done = end;
    }
    batch->item_count = counts.items;
    const bool alpha_tested = engine->placement->has_alpha_tests;
    const vxl_shader shaders[2][2] = {{VXL_SHADER(rasterize), VXL_SHADER(rasterize_alpha_tested)},
                                      {VXL_SHADER(rasterize_thin), VXL_SHADER(rasterize_thin_alpha_tested)}};
    vxl_gl_pass pass =
        overlap_pass(engine, batch, shaders[engine->placement->is_thin][alpha_tested], counts.items);
    pass.buffers[ALPHA_TEST_BINDING] = alpha_tested ? &triangle_buffers(engine, batch)->alpha_tests : NULL;
    pass.buffers[2] = &engine->dense_masks;
    pass.values[pass.value_count++] = vxl_last_brick(&engine->chunk.cube);
    pass.values[pass.value_count++] = engine->dense_level;
    pass.values[pass.value_count++] = engine->dense_side_bits;
    return vxl_device_run(&engine->device, &pass);
}

static vxl_status upload_triangles(vxl_device *device, vxl_gl_batch *batch, vxl_triangle_arrays from,
                                   size_t count) {
    VXL_TRY(vxl_buffer_upload(device, &batch->shapes, count * sizeof *from.shapes, from.shapes));
    VXL_TRY(vxl_buffer_upload(device, &batch->shadings, count * sizeof *from.shadings, from.shadings));
    return vxl_buffer_upload(device, &batch->alpha_tests, count * sizeof *from.alpha_tests, from.alpha_tests);
}

vxl_status vxl_engine_rasterize(vxl_engine *engine, const vxl_region *region) {
    vxl_device *device = &engine->device;
    const size_t capacity = vxl_min_size(engine->batch_triangles, region->triangles + VXL_MAX_SUBTRIANGLES);
    vxl_triangle_arrays staged = engine->staged;
    staged.shadings = engine->is_shaded ? staged.shadings : NULL;
    staged.ids = engine->has_ids ? staged.ids : NULL;
    VXL_TRY(clear_dense_level(engine, likely_items(region)));

    vxl_triangle_cursor cursor =
        vxl_cursor_over_spans(engine->placement, region->spans.at, region->spans.count);
    uint64_t item_bytes = 0;
    while (vxl_cursor_has_face(&cursor)) {
        VXL_TRY(vxl_poll(device->context));
        const size_t count = vxl_prepare_triangles(&cursor, vxl_snap_ordinary, capacity, staged);
        if (count == 0)
            continue;
        if (engine->batches.at[engine->batches_in_use - 1].item_count > 0)
            VXL_TRY(add_batch(engine));
        vxl_gl_batch *batch = &engine->batches.at[engine->batches_in_use - 1];
        VXL_TRY(upload_triangles(device, triangle_buffers(engine, batch), staged, count));
        VXL_TRY(vxl_buffer_upload(device, &batch->ids, count * sizeof *staged.ids, staged.ids));
        const double share = (double)count / (double)region->triangles;
        VXL_TRY(rasterize_batch(engine, batch, (uint32_t)count, share * likely_items(region)));
        item_bytes += (uint64_t)batch->item_count * VXL_ITEM_BYTES;
        if (item_bytes > device->buffer_limit && region->cube.levels > VXL_BRICK_LEVELS)
            return VXL_FAIL(device->context, VXL_ERROR_LIMIT, "the region has too many items");
    }
    return VXL_OK;
}
