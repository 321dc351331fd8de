/* Makes batches of a job's triangles. Shaders set them up if the scene is resident, and else the host does.
 */
#include "voxelize/gl/engine.h"

#include "voxelize/triangles.h"

#include <shader_sources.h>

/* The own values of the passes that use faces.glsl. */
typedef struct set_up_values {
    vxl_affine world_to_cell;
    int32_t low[3], high[3];
    uint32_t span_count, first_number;
} set_up_values;

_Static_assert(sizeof(set_up_values) == VXL_OWN_VALUES * sizeof(uint32_t), "no pass has more own values");
_Static_assert(sizeof(vxl_triangle_shape) == (size_t)VXL_SHAPE_UNITS * VXL_UNIT_BYTES &&
                   sizeof(vxl_triangle_shading) == (size_t)VXL_SHADING_UNITS * VXL_UNIT_BYTES &&
                   sizeof(vxl_alpha_test) == (size_t)VXL_ALPHA_TEST_UNITS * VXL_UNIT_BYTES &&
                   sizeof(vxl_triangle_plane) == VXL_UNIT_BYTES &&
                   sizeof(vxl_channel_shading) == (size_t)VXL_CHANNEL_UNITS * VXL_UNIT_BYTES,
               "the host's records go to the shaders as they are");

static vxl_gl_pass pass_over_faces(const vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader,
                                   uint32_t first_number, uint32_t faces) {
    const vxl_device_scene *scene = engine->job->scene;
    const vxl_placement *placement = engine->job->placement;
    vxl_gl_pass pass = vxl_pass_of(engine, batch, shader);
    pass.buffers[1] = &scene->vertices;
    pass.buffers[2] = &scene->faces;
    pass.buffers[3] = &scene->transforms;
    pass.buffers[4] = &scene->meshes;
    pass.buffers[5] = &scene->spans;
    pass.buffers[6] = &engine->waiting[0]; /* which is free until splitting starts */
    set_up_values values = {placement->world_to_cell, .span_count = scene->span_count, first_number};
    memcpy(values.low, placement->low, sizeof values.low);
    memcpy(values.high, placement->high, sizeof values.high);
    memcpy(pass.values.own, &values, sizeof values);
    pass.values.element_count = faces;
    return pass;
}

static vxl_status run_over_faces(vxl_engine *engine, const vxl_gl_batch *batch, vxl_shader shader,
                                 uint32_t first_number, uint32_t faces) {
    const vxl_gl_pass pass = pass_over_faces(engine, batch, shader, first_number, faces);
    return vxl_device_run(&engine->device, &pass, vxl_groups_for(faces, VXL_GROUP_SIZE), 1);
}

/* A software driver pays for a branch even where it is never taken, so each kind of job has its own shader.
 */
static vxl_shader set_up_shader(const vxl_gl_job *job) {
    if (job->is_shaded && job->placement->sampled)
        return VXL_SHADER(set_up_channels);
    if (job->placement->has_alpha)
        return VXL_SHADER(set_up_alpha);
    if (!job->is_shaded)
        return VXL_SHADER(set_up_plain);
    return job->scene->has_texels ? VXL_SHADER(set_up_textured) : VXL_SHADER(set_up_coloured);
}

static bool may_pass_guard_band(const vxl_gl_job *job) {
    if (job->has_moved)
        return true;
    const vxl_bounds *bounds = &job->placement->scene->totals.bounds;
    double ends[2][3]; /* the grid's axes are the world's, so two corners tell */
    vxl_transform(&job->placement->world_to_cell, bounds->low, ends[0]);
    vxl_transform(&job->placement->world_to_cell, bounds->high, ends[1]);
    bool may = false;
    for (int i = 0; i < 6; i++)
        may |= !(ends[i / 3][i % 3] > VXL_GUARD_LOW + 1 && ends[i / 3][i % 3] < VXL_GUARD_HIGH - 1);
    return may;
}

static vxl_status set_up_on_device(vxl_engine *engine) {
    const vxl_gl_job *job = engine->job;
    const uint32_t total = (uint32_t)job->scene->span_faces;
    const uint32_t per_batch = vxl_faces_per_batch(job);
    VXL_TRY(vxl_buffer_reserve(&engine->device, &engine->waiting[0],
                               vxl_min_size(total, per_batch) * sizeof(uint32_t), 0));
    if (job->has_moved)
        VXL_TRY(run_over_faces(engine, NULL, VXL_SHADER(find_borders), 0, total));
    for (uint32_t first = 0; first < total; first += per_batch) {
        const uint32_t faces = (uint32_t)vxl_min_size(total - first, per_batch);
        vxl_gl_batch *batch = NULL;
        VXL_TRY(vxl_add_batch(engine, faces, &batch));
        VXL_TRY(run_over_faces(engine, batch, set_up_shader(job), first, faces));
        if (may_pass_guard_band(job)) {
            vxl_gl_pass pass = pass_over_faces(engine, batch, VXL_SHADER(set_up_clipped), first, faces);
            VXL_TRY(vxl_run_over_list(engine, &pass, batch->first_list + VXL_CLIPPED_LIST));
        }
        VXL_TRY(vxl_engine_rasterize(engine, batch));
    }
    return VXL_OK;
}

/* Returns the next part of `*room`, or NULL if it is not needed. */
static void *take_room(uint8_t **room, bool is_needed, size_t units) {
    uint8_t *start = *room;
    *room += is_needed ? units * VXL_UNIT_BYTES : 0;
    return is_needed ? start : NULL;
}

static size_t channel_units(const vxl_gl_job *job) {
    return job->is_shaded ? vxl_count_bits(job->placement->sampled) * VXL_CHANNEL_UNITS : 0;
}

static vxl_status upload_triangles(vxl_engine *engine, const vxl_gl_batch *batch, vxl_triangle_arrays staged,
                                   size_t count) {
    enum { WORDS_IN_UNIT = VXL_UNIT_BYTES / sizeof(uint32_t) };
    for (size_t i = count; staged.ids && i-- > 0;) /* on the device each id has a unit of its own */
        staged.ids[i * WORDS_IN_UNIT] = staged.ids[i];
    const struct {
        const void *records;
        size_t start, units;
    } sections[] = {{staged.shapes, 0, VXL_SHAPE_UNITS},
                    {staged.shadings, batch->shadings_start, VXL_SHADING_UNITS},
                    {staged.alpha_tests, batch->alpha_tests_start, VXL_ALPHA_TEST_UNITS},
                    {staged.ids, batch->ids_start, 1},
                    {staged.planes, batch->planes_start, 1},
                    {staged.channels, batch->channels_start, channel_units(engine->job)}};
    for (size_t i = 0; i < VXL_COUNT_OF(sections); i++) {
        if (sections[i].records)
            VXL_TRY(vxl_buffer_upload(&engine->device, vxl_triangles_of(engine, batch),
                                      sections[i].start * VXL_UNIT_BYTES,
                                      count * sections[i].units * VXL_UNIT_BYTES, sections[i].records));
    }
    return VXL_OK;
}

static vxl_status set_up_on_host(vxl_engine *engine) {
    const vxl_gl_job *job = engine->job;
    vxl_context *context = engine->device.context;
    const size_t capacity =
        vxl_min_size(vxl_faces_per_batch(job), job->region->triangles + VXL_MAX_SUBTRIANGLES);
    VXL_TRY(VXL_RESERVE(context, engine->staged,
                        capacity * vxl_triangle_bytes(job->placement, job->is_shaded, job->has_ids)));
    uint8_t *room = engine->staged.at;
    vxl_triangle_arrays staged;
    staged.shapes = take_room(&room, true, capacity * VXL_SHAPE_UNITS);
    staged.shadings = take_room(&room, job->is_shaded, capacity * VXL_SHADING_UNITS);
    staged.alpha_tests = take_room(&room, job->placement->has_alpha_tests, capacity * VXL_ALPHA_TEST_UNITS);
    staged.ids = take_room(&room, job->has_ids, capacity);
    staged.planes = take_room(&room, job->is_shaded && vxl_needs_sides(job->placement), capacity);
    staged.channels = take_room(&room, channel_units(job) > 0, capacity * channel_units(job));
    vxl_triangle_cursor cursor =
        vxl_cursor_over_spans(job->placement, job->region->spans.at, job->region->spans.count);
    while (vxl_cursor_has_face(&cursor)) {
        VXL_TRY(vxl_poll(context));
        const uint32_t count = (uint32_t)vxl_prepare_triangles(&cursor, vxl_snap_ordinary, capacity, staged);
        if (count == 0)
            continue;
        vxl_gl_batch *batch = NULL;
        VXL_TRY(vxl_add_batch(engine, count, &batch));
        VXL_TRY(upload_triangles(engine, batch, staged, count));
        VXL_TRY(vxl_engine_rasterize(engine, batch));
    }
    return VXL_OK;
}

vxl_status vxl_engine_set_up(vxl_engine *engine) {
    return engine->job->scene->is_resident ? set_up_on_device(engine) : set_up_on_host(engine);
}
