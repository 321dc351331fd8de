/* Visits the textured triangles in parallel: for the surface, the interior's colours and the proxy. */
#include "voxelize/solid/texel_survey.h"

#include "base/task_queue.h"
#include "voxelize/shading.h"
#include "voxelize/solid/borders.h"
#include "voxelize/solid/surface_point.h"
#include "voxelize/triangles.h"

#include <stdlib.h>

enum { MOST_FACES_IN_SPAN = 4096, MOST_TASKS = 1024, RECENT_PATCHES = 256 };

typedef struct survey {
    vxl_texel_needs *needs;
    vxl_placement placement;
    vxl_box box; /* of the cells that may be filled */
    bool is_colourless;
    const vxl_shape_options *interior_shape; /* NULL while the surface is surveyed */
    vxl_spans spans;
    size_t task_count;
    atomic_bool is_out_of_memory;
} survey;

/* One task's state. Most patches repeat a recent one, and need not wait for the shared list. */
typedef struct survey_task {
    survey *work;
    vxl_patch recent[RECENT_PATCHES];
} survey_task;

static void need(survey_task *own, const vxl_sampler *sampler, const vxl_filter *filter, float uvs[3][2]) {
    survey *work = own->work;
    if (vxl_needs_whole_level(work->needs, sampler->texture, filter->level))
        return;
    const vxl_patch patch = vxl_patch_for(work->placement.scene, sampler, filter, uvs);
    vxl_patch *recent =
        &own->recent[(patch.start[0] / 8U + patch.start[1] / 8U * 17 + patch.level * 101) % RECENT_PATCHES];
    if (vxl_compare_patches(recent, &patch) != 0 && !vxl_need_patch(work->needs, &patch))
        work->is_out_of_memory = true;
    *recent = patch;
}

/* `channel` is the one whose values the slot's texture gives, or VXL_ABSENT if only its alpha matters. A
 * texture that seems to need an alpha test may turn out opaque, so both filters count. */
static void visit_map(survey_task *own, const vxl_subtriangle *sub, vxl_slot slot, uint32_t channel) {
    const vxl_scene *scene = sub->scene;
    const vxl_appearance *appearance = &sub->triangle->mesh->appearance;
    const vxl_sampler *sampler = vxl_sampler_in(appearance, slot);
    if (sampler->texture == VXL_ABSENT || vxl_needs_whole_level(own->work->needs, sampler->texture, 0) ||
        (channel == VXL_ABSENT && vxl_alpha_of(scene, sampler) == VXL_ALPHA_OPAQUE))
        return;
    const vxl_texture *texture = &scene->textures.at[sampler->texture];
    float uvs[3][2];
    const vxl_footprint cell = vxl_map_subtriangle(sub, sampler, slot, uvs);
    if (slot <= VXL_SLOT_MASK_UV && vxl_needs_alpha_test(scene, appearance)) {
        const vxl_filter filter = vxl_alpha_test_filter(texture, &cell);
        need(own, sampler, &filter, uvs);
    }
    if (channel != VXL_ABSENT) {
        const vxl_filter filter = vxl_filter_of_channel(&own->work->placement, texture, channel, &cell);
        need(own, sampler, &filter, uvs);
    }
}

static void visit_surface(survey_task *own, const vxl_cell_triangle *triangle) {
    const vxl_box bounds = vxl_triangle_bounds(triangle);
    if (!vxl_boxes_meet(&bounds, &own->work->box))
        return;
    vxl_polygon polygon;
    vxl_guarded_polygon(triangle, &polygon);
    for (int k = 2; k < polygon.count; k++) {
        const vxl_subtriangle sub = vxl_subtriangle_of(own->work->placement.scene, triangle, &polygon, k);
        visit_map(own, &sub, VXL_SLOT_UV, own->work->is_colourless ? VXL_ABSENT : VXL_CHANNEL_COLOUR);
        visit_map(own, &sub, VXL_SLOT_MASK_UV, VXL_ABSENT);
        for (vxl_channel_set left = own->work->placement.sampled & ~(vxl_channel_set)VXL_WITH_NORMAL;
             left != 0; left &= left - 1)
            visit_map(own, &sub, vxl_slot_of_channel(vxl_lowest_bit(left)), vxl_lowest_bit(left));
    }
}

static void visit_interior(survey_task *own, const vxl_cell_triangle *triangle) {
    const vxl_scene *scene = own->work->placement.scene;
    const vxl_surface_point point = {scene, own->work->interior_shape, *triangle};
    VXL_EACH_MAP_SLOT (slot) {
        if (!vxl_point_samples(&point, slot))
            continue;
        const vxl_sampler *sampler = vxl_sampler_in(&triangle->mesh->appearance, slot);
        float uvs[3][2];
        vxl_filter filter = vxl_point_filter(&point, slot, uvs);
        do
            need(own, sampler, &filter, uvs);
        while (slot == VXL_SLOT_UV && vxl_alpha_of(scene, sampler) != VXL_ALPHA_OPAQUE &&
               !vxl_needs_whole_level(own->work->needs, sampler->texture, ++filter.level));
    }
}

static void run_task(void *argument, size_t task) {
    survey *work = argument;
    survey_task own = {work};
    const size_t first = work->spans.count * task / work->task_count;
    const size_t end = work->spans.count * (task + 1) / work->task_count;
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(&work->placement, work->spans.at + first, end - first);
    for (vxl_cell_triangle triangle; !work->is_out_of_memory && vxl_next_triangle(&cursor, &triangle);)
        (work->interior_shape ? visit_interior : visit_surface)(&own, &triangle);
}

static vxl_status add_if_textured(vxl_context *context, survey *work, vxl_span span) {
    const vxl_scene *scene = work->placement.scene;
    const vxl_appearance *appearance = &scene->meshes.at[scene->instances.at[span.instance].mesh].appearance;
    bool has_map = false;
    VXL_EACH_MAP_SLOT (slot)
        has_map |= vxl_sampler_in(appearance, slot)->texture != VXL_ABSENT;
    if (!has_map)
        return VXL_OK;
    for (uint32_t done = 0; done < span.face_count; done += MOST_FACES_IN_SPAN) {
        const uint32_t count = (uint32_t)vxl_min_size(span.face_count - done, MOST_FACES_IN_SPAN);
        VXL_TRY(VXL_PUSH(context, work->spans, (vxl_span){span.instance, span.first_face + done, count}));
    }
    return VXL_OK;
}

static vxl_status visit_spans(vxl_context *context, survey *work) {
    work->task_count = vxl_min_size(work->spans.count, MOST_TASKS);
    const double now = context->last_progress.fraction;
    VXL_TRY(vxl_parallel(context, (vxl_progress_range){VXL_STAGE_LOAD, now, nextafter(now, 2)},
                         work->task_count, run_task, work));
    work->spans.count = 0;
    return work->is_out_of_memory ? VXL_OUT_OF_MEMORY(context) : VXL_OK;
}

static vxl_status survey_surface(vxl_context *context, survey *work) {
    vxl_region whole;
    vxl_status status = vxl_region_whole(context, &work->placement, &whole);
    for (size_t i = 0; i < whole.spans.count && status == VXL_OK; i++)
        status = add_if_textured(context, work, whole.spans.at[i]);
    work->box = vxl_cube_box(&work->placement, &(vxl_cube){.levels = VXL_MAX_LEVELS}, 1);
    vxl_region_free(&whole);
    return status == VXL_OK ? visit_spans(context, work) : status;
}

/* An interior may take its colour from any face, even one beyond the grid. */
static vxl_status survey_interior(vxl_context *context, const vxl_shape_options *shape, survey *work) {
    const vxl_scene *scene = work->placement.scene;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        VXL_TRY(add_if_textured(context, work,
                                (vxl_span){i, 0, scene->meshes.at[scene->instances.at[i].mesh].face_count}));
    work->interior_shape = shape;
    return visit_spans(context, work);
}

vxl_status vxl_survey_texels(vxl_context *context, const vxl_voxel_spec *spec, vxl_texel_needs *needs) {
    survey work = {needs, .is_colourless = spec->is_colourless};
    const vxl_log_fn log = context->log;
    context->log = NULL; /* voxelizing will give the same warnings */
    vxl_status status = vxl_place(context, spec, &work.placement);
    context->log = log;
    if (status == VXL_OK && vxl_is_shaded(&work.placement))
        status = survey_surface(context, &work);
    const bool shades_points =
        spec->shape.solid != VXL_SOLID_NONE || spec->shape.channels & VXL_WITH_DISTANCE;
    if (status == VXL_OK && shades_points && !spec->is_colourless)
        status = survey_interior(context, &spec->shape, &work);
    /* The proxy has no colours, so it samples textures only for alpha tests. */
    vxl_grid grid;
    if (status == VXL_OK && spec->shape.solid == VXL_SOLID_ENCLOSED && work.placement.has_alpha_tests &&
        vxl_plan_proxy(&work.placement, &(vxl_borders){0}, &grid))
        status = vxl_survey_texels(
            context,
            &(vxl_voxel_spec){
                work.placement.scene, &grid, {.colour = VXL_COLOUR_MEAN}, .is_colourless = true},
            needs);
    free(work.spans.at);
    return status;
}

static vxl_status run_survey(vxl_context *context, void *spec, vxl_texel_needs *needs) {
    return vxl_survey_texels(context, spec, needs);
}

vxl_texel_survey vxl_survey_of(vxl_voxel_spec *spec) {
    return (vxl_texel_survey){run_survey, spec};
}
