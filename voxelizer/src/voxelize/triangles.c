/* Snaps triangles to fixed-point shapes, and applies the rules for those that lie in cell boundaries.
 * shaders/snap.glsl gives the same integers, so change both. */
#include "voxelize/triangles.h"

#include "base/arrays.h"

static const vxl_box guard_band = {{VXL_GUARD_LOW, VXL_GUARD_LOW, VXL_GUARD_LOW},
                                   {VXL_GUARD_HIGH, VXL_GUARD_HIGH, VXL_GUARD_HIGH}};

static void *allocate_if(bool is_needed, size_t bytes, bool *has_failed) {
    void *array = is_needed ? malloc(bytes) : NULL;
    *has_failed |= is_needed && !array;
    return array;
}

bool vxl_allocate_triangles(const vxl_placement *placement, size_t capacity, vxl_triangle_arrays *arrays) {
    const size_t channels = vxl_count_bits(placement->sampled);
    bool has_failed = false;
    arrays->shapes = allocate_if(true, capacity * sizeof *arrays->shapes, &has_failed);
    arrays->shadings =
        allocate_if(vxl_is_shaded(placement), capacity * sizeof *arrays->shadings, &has_failed);
    arrays->alpha_tests =
        allocate_if(placement->has_alpha_tests, capacity * sizeof *arrays->alpha_tests, &has_failed);
    arrays->ids = allocate_if(placement->has_ids, capacity * sizeof *arrays->ids, &has_failed);
    arrays->planes = allocate_if(vxl_needs_sides(placement), capacity * sizeof *arrays->planes, &has_failed);
    arrays->channels = allocate_if(channels > 0, capacity * channels * sizeof *arrays->channels, &has_failed);
    return !has_failed;
}

void vxl_free_triangles(const vxl_triangle_arrays *arrays) {
    VXL_FREE_ALL(arrays->shapes, arrays->shadings, arrays->alpha_tests, arrays->ids, arrays->planes,
                 arrays->channels);
}

static bool has_collapsed(int32_t fixed[3][3]) {
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        if ((int64_t)(fixed[1][axis] - fixed[0][axis]) * (fixed[2][next] - fixed[0][next]) !=
            (int64_t)(fixed[1][next] - fixed[0][next]) * (fixed[2][axis] - fixed[0][axis]))
            return false;
    }
    return true;
}

static bool lies_in_boundary(int32_t fixed[3][3], int axis) {
    return fixed[0][axis] % VXL_FIXED_ONE == 0 && fixed[0][axis] == fixed[1][axis] &&
           fixed[0][axis] == fixed[2][axis];
}

/* Moves a coordinate one fixed-point step off a cell boundary. At a border of the grid with nothing beyond
 * it, the step is inward, so that a room keeps its floor. */
static int32_t step_off(const vxl_placement *placement, int axis, int32_t boundary, bool downward) {
    if (boundary == placement->low[axis] * VXL_FIXED_ONE && placement->ends_low[axis])
        return boundary + 1;
    if (boundary == placement->high[axis] * VXL_FIXED_ONE && placement->ends_high[axis])
        return boundary - 1;
    return downward ? boundary - 1 : boundary + 1;
}

static void shrink_to_centroid_cell(const double centroid[3], int32_t fixed[3][3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double low = vxl_min(fixed[0][axis], vxl_min(fixed[1][axis], fixed[2][axis]));
        const double high = vxl_max(fixed[0][axis], vxl_max(fixed[1][axis], fixed[2][axis]));
        const double within = low == high ? low : vxl_clamp(centroid[axis] * VXL_FIXED_ONE, low, high - 1);
        const int32_t middle = (int32_t)floor(within / VXL_FIXED_ONE) * VXL_FIXED_ONE + VXL_FIXED_ONE / 2;
        fixed[0][axis] = fixed[1][axis] = fixed[2][axis] = middle;
    }
}

/* Moves a face that lies in a cell boundary into the cells behind it. A triangle that snapping has collapsed
 * into a boundary that it does not face would enter no cell, so it gets the cell of its centroid. */
static void leave_boundaries(const vxl_placement *placement, const vxl_subtriangle *sub,
                             int32_t fixed[3][3]) {
    const vxl_polygon_corner *const *corners = sub->corners;
    double normal[3];
    vxl_triangle_normal(sub->triangle, normal);
    const bool collapsed = has_collapsed(fixed);
    bool enters_no_cell = false;
    double centroid[3];
    for (int axis = 0; axis < 3; axis++) {
        centroid[axis] =
            (corners[0]->position[axis] + corners[1]->position[axis] + corners[2]->position[axis]) / 3;
        if (!lies_in_boundary(fixed, axis))
            continue;
        const bool faces_it = !collapsed || fabs(normal[axis]) == vxl_max_abs(normal);
        const bool downward = faces_it ? normal[axis] > 0 : centroid[axis] * VXL_FIXED_ONE < fixed[0][axis];
        enters_no_cell |= !faces_it;
        fixed[0][axis] = fixed[1][axis] = fixed[2][axis] =
            step_off(placement, axis, fixed[0][axis], downward);
    }
    if (enters_no_cell)
        shrink_to_centroid_cell(centroid, fixed);
}

vxl_subtriangle vxl_subtriangle_of(const vxl_scene *scene, const vxl_cell_triangle *triangle,
                                   const vxl_polygon *polygon, int last) {
    assert(last >= 2 && last < polygon->count);
    const vxl_polygon_corner *all = polygon->corners;
    const vxl_polygon_corner *cycle[5] = {all, &all[last - 1], &all[last], all, &all[last - 1]};
    double lengths[3]; /* needed even without colour, as the corners' order affects rounding */
    for (int k = 0; k < 3; k++)
        lengths[k] = vxl_squared_distance(cycle[k + 1]->position, cycle[k]->position);
    int first = lengths[1] > lengths[0];
    first = lengths[2] > lengths[first] ? 2 : first;
    return (vxl_subtriangle){scene, triangle, {cycle[first], cycle[first + 1], cycle[first + 2]}};
}

static vxl_triangle_shape shape_of(const vxl_placement *placement, const vxl_subtriangle *sub) {
    int32_t fixed[3][3];
    for (int k = 0; k < 3; k++) {
        const double *position = sub->corners[k]->position;
        const vxl_fixed_point snapped =
            vxl_snapped(&(vxl_wide_point){{position[0], position[1]}, {position[2]}});
        memcpy(fixed[k], &snapped, sizeof fixed[k]);
    }
    if (lies_in_boundary(fixed, 0) || lies_in_boundary(fixed, 1) || lies_in_boundary(fixed, 2))
        leave_boundaries(placement, sub, fixed);
    return (vxl_triangle_shape){.a = {fixed[0][0], fixed[0][1], fixed[0][2]},
                                .b = {fixed[1][0], fixed[1][1], fixed[1][2]},
                                .c = {fixed[2][0], fixed[2][1], fixed[2][2]}};
}

void vxl_guarded_polygon(const vxl_cell_triangle *triangle, vxl_polygon *polygon) {
    vxl_polygon_from(triangle, polygon);
    const vxl_box bounds = vxl_triangle_bounds(triangle);
    if (!vxl_box_holds(&guard_band, &bounds))
        vxl_polygon_clip(polygon, &guard_band);
}

/* Takes the cursor's face, writes its subtriangles from index `count` on, and returns the new count. */
static size_t add_subtriangles(vxl_triangle_cursor *cursor, vxl_triangle_arrays out, size_t count) {
    const vxl_placement *placement = cursor->placement;
    vxl_cell_triangle triangle;
    if (!vxl_take_triangle(cursor, &triangle) ||
        (placement->has_alpha && vxl_is_cut_away(placement->scene, &triangle)))
        return count;
    vxl_polygon polygon;
    vxl_guarded_polygon(&triangle, &polygon);
    for (int k = 2; k < polygon.count; k++, count++) {
        const vxl_subtriangle sub = vxl_subtriangle_of(placement->scene, &triangle, &polygon, k);
        out.shapes[count] = shape_of(placement, &sub);
        if (out.shadings)
            vxl_set_up_shading(&sub, &out.shapes[count], &out.shadings[count]);
        if (out.alpha_tests)
            vxl_set_up_alpha_test(&sub, &out.alpha_tests[count]);
        if (out.ids)
            out.ids[count] = vxl_id_of_instance(placement->scene, triangle.instance);
        if (out.planes)
            vxl_set_up_plane(&sub, &out.shapes[count], &out.planes[count]);
        if (out.channels)
            vxl_set_up_channels(&sub, &out.channels[count * vxl_count_bits(placement->sampled)]);
    }
    return count;
}

size_t vxl_prepare_triangles(vxl_triangle_cursor *cursor, vxl_snap_fn snap, size_t capacity,
                             vxl_triangle_arrays out) {
    const bool needs_only_corners = !out.shadings && !out.ids && !cursor->placement->has_alpha;
    size_t count = 0;
    for (size_t taken = 0;
         taken < capacity && count + VXL_MAX_SUBTRIANGLES <= capacity && vxl_cursor_has_face(cursor);) {
        const size_t snapped =
            needs_only_corners ? snap(cursor, capacity - vxl_max_size(taken, count), out.shapes + count) : 0;
        count = snapped > 0 ? count + snapped : add_subtriangles(cursor, out, count);
        taken += vxl_max_size(snapped, 1);
    }
    return count;
}
