/* Gives a job's lists their capacities and its batches their buffers, and uploads the counters. */
#include "voxelize/gl/engine.h"

#include "voxelize/bricks.h"
#include "voxelize/triangles.h"

enum { LEAST_FACES_IN_BATCH = 2 * VXL_MAX_SUBTRIANGLES };
enum { CELLS_IN_BRICK = 64 };

/* A cube's index has 26 bits. Each waiting cube adds at most 64 to a count, which must not wrap. */
enum { MOST_CUBES = (1 << 26) - 1, MOST_WAITING = 1 << 25 };
/* In software one loop takes all of a level's slices, and llvmpipe silently ends it after 65,535 turns. */
enum { MOST_CUBES_IN_SOFTWARE = 65000 * VXL_SLICE };

size_t vxl_triangle_bytes(const vxl_placement *placement, bool is_shaded, bool has_ids) {
    const size_t for_shading = VXL_SHADING_UNITS + vxl_needs_sides(placement) +
                               vxl_count_bits(placement->sampled) * VXL_CHANNEL_UNITS;
    return VXL_UNIT_BYTES * (VXL_SHAPE_UNITS + (is_shaded ? for_shading : 0) +
                             (placement->has_alpha_tests ? VXL_ALPHA_TEST_UNITS : 0) + has_ids);
}

static size_t most_triangles_in_batch(const vxl_gl_job *job) {
    const size_t units = vxl_triangle_bytes(job->placement, job->is_shaded, job->has_ids) / VXL_UNIT_BYTES;
    return vxl_min_size(VXL_MOST_UNITS_IN_BATCH / units, VXL_BATCH_TRIANGLES);
}

/* A batch leaves an eighth of its places for what clipping adds. */
uint32_t vxl_faces_per_batch(const vxl_gl_job *job) {
    const size_t fitting =
        job->buffer_limit / 8 * 3 / vxl_triangle_bytes(job->placement, job->is_shaded, job->has_ids);
    return (uint32_t)vxl_max_size(vxl_min_size(fitting, most_triangles_in_batch(job) / 8 * 7) >>
                                      job->capacities->batch_halvings,
                                  LEAST_FACES_IN_BATCH);
}

/* Whether any buffer grows with the list. If none does, it is only a count. */
static bool takes_room(const vxl_gl_job *job, size_t list) {
    if (list == VXL_VOXELS_LIST)
        return job->is_shaded || job->has_ids ||
               (job->output && (job->output->has_list || job->placement->channels));
    if (list == VXL_LAYERED_CELLS_LIST || list == VXL_WEIGHTS_LIST)
        return vxl_has_layers(job);
    if (list == VXL_BLOCKS_LIST)
        return job->output && job->output->has_octree;
    return list != VXL_SHARED_CELLS_LIST || job->is_shaded;
}

static size_t most_voxels(const vxl_device *device, const vxl_gl_job *job) {
    size_t limit = UINT32_MAX;
    if (job->is_shaded || job->has_ids)
        limit = job->buffer_limit / (job->has_ids ? sizeof(vxl_voxel_ids) : sizeof(uint32_t));
    if (job->output && job->output->has_list)
        limit = vxl_min_size(limit, device->binding_limit / sizeof(vxl_voxel));
    if (job->output && job->placement->channels)
        limit = vxl_min_size(limit, device->binding_limit / VXL_CHANNELS_BYTES);
    return limit;
}

uint32_t vxl_greatest_capacity(const vxl_device *device, const vxl_gl_job *job, size_t list) {
    const size_t working = job->buffer_limit;
    size_t limit = UINT32_MAX;
    if (!takes_room(job, list))
        return UINT32_MAX;
    if (list < VXL_TREE64_LEVELS) {
        limit =
            vxl_min_size(working / VXL_CUBE_BYTES, device->is_software ? MOST_CUBES_IN_SOFTWARE : MOST_CUBES);
    } else if (list == VXL_VOXELS_LIST) {
        limit = most_voxels(device, job);
    } else if (list == VXL_SHARED_CELLS_LIST) {
        limit = working / (VXL_SUMS_BYTES + vxl_clear_bytes(job->placement)) - 1;
    } else if (list == VXL_LAYERED_CELLS_LIST) {
        limit = vxl_max_size(working / vxl_layered_cell_bytes(job->placement), CELLS_IN_BRICK);
    } else if (list == VXL_WEIGHTS_LIST) {
        limit = (job->may_be_split ? working : device->binding_limit) / sizeof(uint32_t);
    } else if (list == VXL_BLOCKS_LIST) {
        limit = device->binding_limit / VXL_BLOCK_BYTES;
    } else if (vxl_kind_in_batch(list) == VXL_ITEMS_LIST) {
        limit = working / VXL_ITEM_BYTES;
    } else {
        limit = vxl_kind_in_batch(list) < VXL_ITEMS_LIST
                    ? most_triangles_in_batch(job)
                    : vxl_min_size(working / VXL_ADDRESS_BYTES, MOST_WAITING);
    }
    return (uint32_t)limit;
}

static vxl_gl_list list_of(const vxl_device *device, uint32_t count, uint32_t capacity) {
    const uint32_t dispatches = vxl_count_dispatches(device, vxl_groups_for(capacity, VXL_GROUP_SIZE));
    return (vxl_gl_list){
        count, capacity, dispatches, {vxl_groups_for(count, VXL_GROUP_SIZE * dispatches), 1, 1}};
}

static vxl_gl_list planned_list(const vxl_engine *engine, size_t list, uint32_t count, double estimate) {
    const vxl_gl_job *job = engine->job;
    if (!takes_room(job, list))
        return (vxl_gl_list){.capacity = UINT32_MAX, .dispatches = 1};
    const double least = list < job->capacities->least.count ? job->capacities->least.at[list] : 0;
    const double capacity =
        vxl_min(vxl_max(estimate, least), vxl_greatest_capacity(&engine->device, job, list));
    return list_of(&engine->device, count, (uint32_t)capacity);
}

static uint32_t cut_borders_of(const vxl_placement *placement) {
    uint32_t borders = 0;
    for (int axis = 0; axis < 3; axis++)
        borders |=
            (placement->ends_low[axis] ? 0 : 1U << axis) | (placement->ends_high[axis] ? 0 : 8U << axis);
    return borders;
}

/* The dense levels come first, from the lowest up, so that they stay in place when the others grow. */
static void place_levels(vxl_engine *engine) {
    const uint32_t depth = vxl_tree64_depth(&engine->job->region->cube);
    uint32_t next = 0;
    for (uint32_t i = 0; i + 1 < depth; i++) {
        const uint32_t level = engine->dense_level + i < depth ? engine->dense_level + i : depth - 1 - i;
        engine->totals.levels[level].first_cube = next;
        next += vxl_groups_for(vxl_capacity_of(engine, level), VXL_SLICE) * VXL_SLICE;
    }
}

vxl_status vxl_reset_region_lists(vxl_engine *engine) {
    const vxl_gl_job *job = engine->job;
    vxl_device *device = &engine->device;
    if (engine->lists.count == 0) {
        VXL_TRY(VXL_RESERVE(device->context, engine->lists, VXL_REGION_LISTS));
        engine->lists.count = VXL_REGION_LISTS;
    }
    for (uint32_t list = 0; list < VXL_REGION_LISTS; list++) {
        if (list >= engine->dense_level && list < VXL_TREE64_LEVELS) {
            const uint32_t cubes = (uint32_t)vxl_cubes_in_level(&job->region->cube, list);
            engine->lists.at[list] = list_of(device, cubes, cubes);
        } else {
            engine->lists.at[list] = planned_list(engine, list, 0, vxl_estimate_region_list(job, list));
        }
    }
    engine->totals = (vxl_gl_totals){.cut_borders = job->has_moved ? 0 : cut_borders_of(job->placement)};
    place_levels(engine);
    VXL_TRY(vxl_buffer_reserve(device, &engine->counters, vxl_list_offset(VXL_REGION_LISTS + VXL_BATCH_LISTS),
                               0));
    VXL_TRY(vxl_buffer_upload(device, &engine->counters, 0, sizeof engine->totals, &engine->totals));
    return vxl_buffer_upload(device, &engine->counters, vxl_list_offset(0),
                             VXL_REGION_LISTS * sizeof(vxl_gl_list), engine->lists.at);
}

/* Returns where the section starts, or 0 if the job has none. */
static uint32_t add_section(bool is_needed, uint32_t units, uint32_t *end) {
    const uint32_t start = *end;
    *end += is_needed ? units : 0;
    return is_needed ? start : 0;
}

static vxl_status size_batch(vxl_engine *engine, vxl_gl_batch *batch) {
    const vxl_gl_job *job = engine->job;
    vxl_device *device = &engine->device;
    const uint32_t triangles = vxl_capacity_of(engine, batch->first_list + VXL_TRIANGLES_LIST);
    const size_t items = vxl_capacity_of(engine, batch->first_list + VXL_ITEMS_LIST);
    uint32_t end = triangles * VXL_SHAPE_UNITS;
    batch->shadings_start = add_section(job->is_shaded, triangles * VXL_SHADING_UNITS, &end);
    batch->alpha_tests_start =
        add_section(job->placement->has_alpha_tests, triangles * VXL_ALPHA_TEST_UNITS, &end);
    batch->ids_start = add_section(job->has_ids, triangles, &end);
    batch->planes_start = add_section(job->is_shaded && vxl_needs_sides(job->placement), triangles, &end);
    batch->channels_start =
        add_section(job->is_shaded && job->placement->sampled,
                    triangles * vxl_count_bits(job->placement->sampled) * VXL_CHANNEL_UNITS, &end);
    batch->weights_start = vxl_has_layers(job) ? (uint32_t)items : 0;
    VXL_TRY(vxl_buffer_reserve(device, vxl_triangles_of(engine, batch), (size_t)end * VXL_UNIT_BYTES, 0));
    VXL_TRY(vxl_buffer_reserve(device, &batch->items, items * VXL_ITEM_BYTES, 0));
    return vxl_buffer_reserve(device, &batch->cube_indices, (items + batch->weights_start) * sizeof(uint32_t),
                              0);
}

vxl_status vxl_add_batch(vxl_engine *engine, uint32_t faces, vxl_gl_batch **batch) {
    const vxl_gl_job *job = engine->job;
    vxl_context *context = engine->device.context;
    if (engine->batches_in_use == engine->batches.count)
        VXL_TRY(VXL_PUSH(context, engine->batches, (vxl_gl_batch){0}));
    *batch = &engine->batches.at[engine->batches_in_use++];
    const size_t first = engine->lists.count;
    (*batch)->first_list = (uint32_t)first;
    for (uint32_t kind = 0; kind < VXL_BATCH_LISTS; kind++) {
        const uint32_t count = kind == VXL_TRIANGLES_LIST              ? faces
                               : kind == VXL_ITEMS_LIST && job->bricks ? job->bricks->count
                                                                       : 0;
        VXL_TRY(
            VXL_PUSH(context, engine->lists,
                     planned_list(engine, first + kind, count, vxl_estimate_batch_list(job, faces, kind))));
    }
    VXL_TRY(vxl_buffer_upload(&engine->device, &engine->counters, vxl_list_offset(first),
                              VXL_BATCH_LISTS * sizeof(vxl_gl_list), engine->lists.at + first));
    return size_batch(engine, *batch);
}
