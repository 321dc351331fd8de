/* The sparse tiers over a region's items, and what is read off them: counts, nodes and the packed list. */
#include "voxelize/gl/engine.h"

enum { MAX_SCAN_ROWS = 8, BEFORE_OFFSET = 16 }; /* of Cube.before */

static uint32_t chunks_in(uint32_t count) {
    return (count + VXL_SCAN_CHUNK - 1) / VXL_SCAN_CHUNK;
}

/* The cubes are row 0. Each further row holds the sums of the chunks of the one before, down to a single
 * total, which is at starts[count]. */
typedef struct scan_rows {
    uint32_t starts[MAX_SCAN_ROWS + 1];
    uint32_t count;
} scan_rows;

static scan_rows rows_for(uint32_t cubes) {
    scan_rows rows = {0};
    uint32_t length = cubes;
    do {
        rows.starts[rows.count + 1] = rows.starts[rows.count] + length;
        rows.count++;
        length = chunks_in(length);
    } while (length > 1);
    return rows;
}

static vxl_status scan_row(vxl_device *device, const vxl_tier *tier, const uint32_t bounds[2],
                           bool going_down) {
    const vxl_gl_pass pass = {VXL_PROGRAM_SCAN,
                              chunks_in(bounds[1] - bounds[0]),
                              {&tier->cubes},
                              3,
                              {bounds[0], bounds[1], going_down}};
    return vxl_device_run(device, &pass);
}

static vxl_status scan(vxl_device *device, vxl_tier *tier, const scan_rows *rows) {
    for (uint32_t row = 0; row < rows->count; row++)
        VXL_TRY(scan_row(device, tier, &rows->starts[row], false));
    for (uint32_t row = rows->count; row-- > 0;)
        VXL_TRY(scan_row(device, tier, &rows->starts[row], true));
    uint32_t totals[3];
    VXL_TRY(vxl_buffer_read(device, &tier->cubes,
                            (size_t)rows->starts[rows->count] * VXL_CUBE_BYTES + BEFORE_OFFSET, sizeof totals,
                            totals));
    tier->children = totals[0];
    tier->octants = totals[1];
    tier->contested = totals[2];
    return VXL_OK;
}

/* The scan, which every job needs anyway, counts the bits of one cube. */
vxl_status vxl_engine_prove(vxl_engine *engine) {
    if (engine->is_proven)
        return VXL_OK;
    const uint32_t cube_and_total[2][VXL_CUBE_BYTES / sizeof(uint32_t)] = {{0xFF, 0x0301, 0x1F}};
    const scan_rows rows = rows_for(1);
    vxl_tier trial = {0};
    vxl_status status =
        vxl_buffer_upload(&engine->device, &trial.cubes, sizeof cube_and_total, cube_and_total);
    if (status == VXL_OK)
        status = scan(&engine->device, &trial, &rows);
    vxl_buffer_free(&engine->device, &trial.cubes);
    VXL_TRY(status);
    engine->is_proven = trial.children == 11 && trial.octants == 3 && trial.contested == 5;
    if (!engine->is_proven)
        return VXL_FAIL(engine->device.context, VXL_ERROR_DEVICE,
                        "the OpenGL driver of %s accepts compute shaders but does not run them (check the "
                        "driver's installation, or use " VXL_NAME("device=cpu") ")",
                        engine->device.name);
    return VXL_OK;
}

static const vxl_buffer *homes_in(const vxl_engine *engine, uint32_t tier, const vxl_gl_batch *batch) {
    return engine->seed_tier != 0 && tier == engine->seed_tier ? &engine->seed_array : &batch->homes;
}

static vxl_status mark(vxl_engine *engine, uint32_t index, vxl_gl_batch *batch) {
    const vxl_cube *cube = &engine->cube;
    const uint32_t top = vxl_tier_count(cube) - 1;
    VXL_TRY(vxl_buffer_reserve(&engine->device, &batch->homes, batch->item_count * sizeof(uint32_t), 0));
    const vxl_tier *tier = &engine->tiers[index];
    const vxl_tier *parent = index == top ? tier : tier + 1;
    const vxl_gl_pass pass = {index == 0 ? VXL_PROGRAM_MARK_BRICKS : VXL_PROGRAM_MARK_CUBES,
                              batch->item_count,
                              {&batch->items, homes_in(engine, index, batch),
                               homes_in(engine, index + 1, batch), &parent->cubes, &tier->cubes},
                              5,
                              {vxl_last_brick(cube), engine->seed_tier,
                               vxl_seed_side_bits(cube, engine->seed_tier), top,
                               index == 0 ? engine->is_painted : index}};
    return vxl_device_run(&engine->device, &pass);
}

static vxl_status list_seeds(vxl_engine *engine) {
    vxl_device *device = &engine->device;
    const uint32_t count = vxl_seed_count(&engine->cube, engine->seed_tier);
    size_t items = 0; /* each marks one seed at most */
    for (size_t i = 0; i < engine->batches_in_use; i++)
        items += engine->batches.at[i].item_count;
    VXL_TRY(vxl_buffer_reserve(device, &engine->seeds.items, vxl_min_size(count, items) * VXL_ITEM_BYTES, 0));
    VXL_TRY(vxl_buffer_fill(device, &engine->counts, sizeof(uint32_t), 0));
    const vxl_gl_pass pass = {VXL_PROGRAM_LIST_SEEDS,
                              count,
                              {&engine->seed_array, &engine->seeds.items, &engine->counts},
                              2,
                              {engine->seed_tier, vxl_seed_side_bits(&engine->cube, engine->seed_tier)}};
    VXL_TRY(vxl_device_run(device, &pass));
    return vxl_buffer_read(device, &engine->counts, 0, sizeof(uint32_t), &engine->seeds.item_count);
}

static vxl_status rank_tier(vxl_engine *engine, uint32_t index, uint32_t cube_count) {
    vxl_tier *tier = &engine->tiers[index];
    *tier = (vxl_tier){.cubes = tier->cubes, .cube_count = cube_count};
    if (cube_count == 0)
        return VXL_OK;
    const scan_rows rows = rows_for(cube_count);
    VXL_TRY(vxl_buffer_fill(&engine->device, &tier->cubes,
                            ((uint64_t)rows.starts[rows.count] + 1) * VXL_CUBE_BYTES, 0));
    const bool seeded = engine->seed_tier != 0 && index >= engine->seed_tier;
    for (size_t i = 0; i < (seeded ? 1 : engine->batches_in_use); i++)
        VXL_TRY(mark(engine, index, seeded ? &engine->seeds : &engine->batches.at[i]));
    return scan(&engine->device, tier, &rows);
}

vxl_status vxl_engine_rank(vxl_engine *engine) {
    if (engine->seed_tier != 0)
        VXL_TRY(list_seeds(engine));
    uint32_t cube_count = 1;
    for (uint32_t index = vxl_tier_count(&engine->cube); index-- > 0;) {
        VXL_TRY(rank_tier(engine, index, cube_count));
        cube_count = engine->tiers[index].children;
    }
    return VXL_OK;
}

vxl_chunk vxl_engine_counts(const vxl_engine *engine) {
    vxl_chunk counts = {.cube = engine->cube, .voxels = engine->tiers[0].children};
    for (uint32_t level = 0; level < counts.cube.levels; level++) {
        const uint32_t below = counts.cube.levels - 1 - level;
        const vxl_tier *tier = &engine->tiers[below / 2];
        counts.blocks[level] = below % 2 ? tier->cube_count : tier->octants;
    }
    return counts;
}

vxl_status vxl_engine_build(vxl_engine *engine) {
    const vxl_chunk counts = vxl_engine_counts(engine);
    VXL_TRY(vxl_buffer_reserve(&engine->device, &engine->nodes, vxl_node_bytes(&counts), 0));
    const bool is_plain = engine->only_leaf != 0;
    uint32_t upper_start = 0;
    for (uint32_t index = vxl_tier_count(&engine->cube); index-- > 0;) {
        const vxl_tier *tier = &engine->tiers[index];
        const bool has_upper_level = 2 * index + 1 < engine->cube.levels;
        const uint32_t lower_start = upper_start + (has_upper_level ? tier->cube_count : 0);
        const uint32_t next_start = lower_start + tier->octants;
        const vxl_gl_pass pass = {is_plain ? VXL_PROGRAM_BUILD_PLAIN : VXL_PROGRAM_BUILD_COLOURED,
                                  tier->cube_count,
                                  {&tier->cubes, &engine->nodes, &engine->colours},
                                  5,
                                  {upper_start, lower_start, next_start, index,
                                   is_plain ? engine->only_leaf : (uint32_t)counts.voxels - 1}};
        VXL_TRY(vxl_device_run(&engine->device, &pass));
        upper_start = next_start;
    }
    return VXL_OK;
}

vxl_status vxl_engine_pack(vxl_engine *engine) {
    const vxl_tier *bricks = &engine->tiers[0];
    VXL_TRY(vxl_buffer_reserve(&engine->device, &engine->bricks, bricks->cube_count * sizeof(vxl_brick), 0));
    for (size_t i = 0; i < engine->batches_in_use; i++) {
        const vxl_gl_batch *batch = &engine->batches.at[i];
        const vxl_gl_pass pass = {.program = VXL_PROGRAM_PACK,
                                  .elements = batch->item_count,
                                  .buffers = {&batch->items, &batch->homes, &bricks->cubes, &engine->bricks}};
        VXL_TRY(vxl_device_run(&engine->device, &pass));
    }
    return VXL_OK;
}
