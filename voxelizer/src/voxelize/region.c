/* Finds the triangles of the whole grid's region, and distributes a region's triangles among its children. */
#include "voxelize/region.h"

#include "base/arrays.h"

enum { WIDEST_GAP = 1 << 30 };

void vxl_region_free(vxl_region *region) {
    free(region->spans.at);
    *region = (vxl_region){0};
}

vxl_box vxl_cube_box(const vxl_placement *placement, const vxl_cube *cube, double margin) {
    vxl_box box;
    for (int axis = 0; axis < 3; axis++) {
        const double low = vxl_max(cube->corner[axis], placement->low[axis]);
        const double high = vxl_min(cube->corner[axis] + (1U << cube->levels), placement->high[axis]);
        box.low[axis] = low < high ? low - margin : HUGE_VAL;
        box.high[axis] = low < high ? high + margin : -HUGE_VAL;
    }
    return box;
}

/* Estimates a triangle's voxels within the box. A needle has no area, but fills about as many cells as it is
 * long, and each of those costs three times the memory, having few neighbours to share its blocks. Short
 * edges are shared with other triangles. */
static double likely_voxels(const double normal[3], const vxl_box *bounds, const vxl_box *box) {
    const double projected_areas = vxl_sum_abs(normal);
    double length = -4;
    for (int axis = 0; axis < 3; axis++)
        length += vxl_min(bounds->high[axis], box->high[axis]) - vxl_max(bounds->low[axis], box->low[axis]);
    return vxl_max(projected_areas, 3 * length - 2 * projected_areas);
}

/* Joins spans across gaps twice as wide as before. That saves memory, but the back end must then reject the
 * triangles in the gaps. */
static void close_gaps(vxl_region *region) {
    region->gap = region->gap > 0 ? 2 * region->gap : 1;
    vxl_span *last = region->spans.at;
    for (size_t i = 1; i < region->spans.count; i++) {
        if (!vxl_span_absorb(last, region->spans.at[i], region->gap))
            *++last = region->spans.at[i];
    }
    region->spans.count = (size_t)(last - region->spans.at) + 1;
}

static vxl_status add_if_within(vxl_context *context, size_t most_spans, vxl_region *region,
                                const vxl_box *box, const vxl_cell_triangle *triangle,
                                const vxl_box *bounds) {
    double normal[3];
    if (!vxl_normal_within(triangle, bounds, box, normal))
        return VXL_OK;
    region->triangles++;
    region->expected_voxels += likely_voxels(normal, bounds, box);
    vxl_spans *spans = &region->spans;
    const vxl_span own = {triangle->instance, triangle->face, 1};
    if (spans->count > 0 && vxl_span_absorb(&spans->at[spans->count - 1], own, region->gap))
        return VXL_OK;
    VXL_TRY(VXL_PUSH(context, *spans, own));
    while (spans->count > most_spans && region->gap < WIDEST_GAP)
        close_gaps(region);
    return VXL_OK;
}

/* Spans of two instances cannot be joined, so each may have one beyond the budget. */
static size_t spans_in_budget(const vxl_context *context, const vxl_placement *placement) {
    return (context->budget.spans + context->budget.per_face * placement->scene->faces.count) /
               sizeof(vxl_span) +
           placement->scene->instances.count;
}

/* Adds each triangle of `from` to those of the `count` regions that it reaches. Their cubes must be set. */
static vxl_status distribute(vxl_context *context, const vxl_placement *placement, const vxl_region *from,
                             vxl_region *to, size_t count, size_t most_spans) {
    assert(count <= VXL_BLOCK_NODES);
    vxl_box boxes[VXL_BLOCK_NODES];
    for (size_t i = 0; i < count; i++)
        boxes[i] = vxl_cube_box(placement, &to[i].cube, VXL_REGION_MARGIN);
    vxl_triangle_cursor cursor = vxl_cursor_over_spans(placement, from->spans.at, from->spans.count);
    uint64_t seen = 0;
    for (vxl_cell_triangle triangle; vxl_next_triangle(&cursor, &triangle);) {
        const vxl_box bounds = vxl_triangle_bounds(&triangle);
        for (size_t i = 0; i < count; i++) {
            if (vxl_boxes_meet(&boxes[i], &bounds))
                VXL_TRY(add_if_within(context, most_spans, &to[i], &boxes[i], &triangle, &bounds));
        }
        if (++seen % VXL_FACES_PER_POLL == 0)
            VXL_TRY(vxl_poll(context));
    }
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += to[i].expected_voxels + (double)to[i].triangles;
    for (size_t i = 0; i < count; i++)
        to[i].share = from->share * (to[i].expected_voxels + (double)to[i].triangles) / vxl_max(total, 1);
    return VXL_OK;
}

vxl_status vxl_region_split(vxl_context *context, const vxl_placement *placement, const vxl_region *region,
                            vxl_region children[VXL_BLOCK_NODES]) {
    assert(region->cube.levels > 0);
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++)
        children[child] = (vxl_region){.cube = vxl_child_cube(&region->cube, child)};
    return distribute(context, placement, region, children, VXL_BLOCK_NODES,
                      spans_in_budget(context, placement));
}

vxl_status vxl_region_without_gaps(vxl_context *context, const vxl_placement *placement,
                                   const vxl_region *region, vxl_region *tight) {
    *tight = (vxl_region){.cube = region->cube};
    return distribute(context, placement, region, tight, 1, SIZE_MAX);
}

/* Tests the mesh's box only, so that the triangles of an instance outside the grid are never read. */
static bool may_reach(const vxl_placement *placement, const vxl_instance *instance, const vxl_box *box) {
    const vxl_bounds *own = &placement->scene->meshes.at[instance->mesh].bounds;
    const vxl_affine to_cell = vxl_compose(&placement->world_to_cell, &instance->to_world);
    for (int axis = 0; axis < 3; axis++) {
        const double *row = to_cell.rows[axis];
        double low = row[3];
        double high = row[3];
        double rounding = 0;
        for (int i = 0; i < 3; i++) {
            const double ends[2] = {row[i] * own->low[i], row[i] * own->high[i]};
            low += vxl_min(ends[0], ends[1]);
            high += vxl_max(ends[0], ends[1]);
            rounding += 1e-12 * (fabs(ends[0]) + fabs(ends[1]));
        }
        if (low - rounding > box->high[axis] || high + rounding < box->low[axis])
            return false;
    }
    return true;
}

vxl_status vxl_region_whole(vxl_context *context, const vxl_placement *placement, vxl_region *region) {
    const vxl_scene *scene = placement->scene;
    *region = (vxl_region){.cube.levels = vxl_levels_for(placement->grid.size),
                           .triangles = scene->totals.usable_triangles,
                           .expected_voxels = vxl_scene_voxels(placement),
                           .share = 1};
    const bool all_inside = !vxl_is_cut(placement);
    const vxl_box box = vxl_cube_box(placement, &region->cube, VXL_REGION_MARGIN);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const vxl_instance *instance = &scene->instances.at[i];
        if (all_inside || may_reach(placement, instance, &box))
            VXL_TRY(VXL_PUSH(context, region->spans,
                             (vxl_span){i, 0, scene->meshes.at[instance->mesh].face_count}));
    }

    if (all_inside)
        return VXL_OK;
    vxl_region uncut = *region;
    *region = (vxl_region){.cube = uncut.cube};
    const vxl_status status =
        distribute(context, placement, &uncut, region, 1, spans_in_budget(context, placement));
    vxl_region_free(&uncut);
    return status;
}
