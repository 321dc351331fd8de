/* Finds stray triangles or points. A box starts around the half of a sample of triangles that is nearest to
 * their median, and grows over every vertex near it. What is then left is stray if it is little, in number
 * and in area. This looks at triangles rather than objects, since a stray one is usually in the same mesh as
 * the rest. */
#include "voxelize/strays.h"

#include "base/decimal.h"
#include "voxelize/placement.h"
#include "voxelize/stray_points.h"

#include <inttypes.h>
#include <stdlib.h>

/* A model has no strays if its projected area exceeds this share of the square of its longest side, as with a
 * floor or a room around a small object. */
#define MOST_AREA 0.1

enum { SAMPLES = 127, MOST_PASSES = 8 };
/* A tip is a far corner of a triangle that also reaches the box. A stray spike has one or two, and a pole
 * that belongs to the model has more. */
enum { MOST_TIPS = 2 };

typedef struct triangle {
    double corners[3][3];
} triangle;

typedef struct search {
    const vxl_scene *scene;
    vxl_stray_box box;
    vxl_bytes is_far; /* by vertex, of one instance */
    double tips[MOST_TIPS][3];
    int tip_count; /* MOST_TIPS + 1 stands for any excess */
} search;

static triangle triangle_of(const vxl_scene *scene, const vxl_instance *instance, uint32_t face) {
    double own[3][3];
    vxl_face_corners(scene, &scene->meshes.at[instance->mesh], face, own);
    triangle placed;
    for (int k = 0; k < 3; k++)
        vxl_transform(&instance->to_world, own[k], placed.corners[k]);
    return placed;
}

/* Takes triangles that are evenly spaced over all instances, and returns how many. */
static size_t take_samples(const vxl_scene *scene, triangle samples[SAMPLES]) {
    const uint64_t total = scene->totals.usable_triangles;
    const size_t wanted = vxl_min_size(total, SAMPLES);
    size_t count = 0;
    uint64_t first = 0;
    for (size_t i = 0; i < scene->instances.count && count < wanted; i++) {
        const vxl_instance *instance = &scene->instances.at[i];
        const uint64_t end = first + scene->meshes.at[instance->mesh].face_count;
        for (; count < wanted && count * total / wanted < end; count++)
            samples[count] = triangle_of(scene, instance, (uint32_t)(count * total / wanted - first));
        first = end;
    }
    return count;
}

/* Each point stands as a triangle with three equal corners. */
static vxl_status take_point_samples(vxl_context *context, const vxl_scene *scene, triangle samples[SAMPLES],
                                     size_t *count) {
    double points[SAMPLES][3];
    VXL_TRY(vxl_first_points(context, scene->clouds.at, SAMPLES, points, count));
    for (size_t i = 0; i < *count; i++) {
        for (int k = 0; k < 3; k++)
            memcpy(samples[i].corners[k], points[i], sizeof *points);
    }
    return VXL_OK;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* This reorders the numbers. */
static double median_of(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    return numbers[count / 2];
}

/* The distance to the triangle's farthest corner, along any one axis. */
static double distance_from(const double point[3], const triangle *own) {
    const vxl_bounds box = {{point[0], point[1], point[2]}, {point[0], point[1], point[2]}};
    return vxl_max(vxl_gap_to(&box, own->corners[0]),
                   vxl_max(vxl_gap_to(&box, own->corners[1]), vxl_gap_to(&box, own->corners[2])));
}

static vxl_bounds middle_box(const triangle *samples, size_t count) {
    double numbers[SAMPLES];
    double middle[3];
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = samples[i].corners[0][axis];
        middle[axis] = median_of(numbers, count);
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = distance_from(middle, &samples[i]);
    const double radius = median_of(numbers, count);
    vxl_bounds box = VXL_NO_BOUNDS;
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 3 && distance_from(middle, &samples[i]) <= radius; k++)
            vxl_bounds_extend(&box, samples[i].corners[k]);
    }
    return box;
}

static void count_tip(search *state, const double tip[3]) {
    int known = 0;
    while (known < state->tip_count && known < MOST_TIPS && vxl_squared_distance(state->tips[known], tip) > 0)
        known++;
    if (known == state->tip_count && known < MOST_TIPS)
        memcpy(state->tips[known], tip, sizeof state->tips[known]);
    state->tip_count += known == state->tip_count;
}

static void count_stray(search *state, const triangle *stray, const uint32_t vertices[3]) {
    double normal[3];
    vxl_area_normal(stray->corners[0], stray->corners[1], stray->corners[2], normal);
    if (!isnormal(vxl_sum_abs(normal))) /* its instance flattens it, so it is not in the bounds either */
        return;
    state->box.strays++;
    const uint8_t *is_far = state->is_far.at;
    const bool is_attached = !is_far[vertices[0]] || !is_far[vertices[1]] || !is_far[vertices[2]];
    for (int k = 0; k < 3 && is_attached; k++) {
        if (is_far[vertices[k]])
            count_tip(state, stray->corners[k]);
    }
}

/* Extends the box over an instance's near vertices, and counts its stray triangles. Its mesh's box is tried
 * first, so that a near instance costs none of its vertices. */
static vxl_status search_instance(vxl_context *context, search *state, const vxl_instance *instance) {
    const vxl_scene *scene = state->scene;
    const vxl_mesh *mesh = &scene->meshes.at[instance->mesh];
    if (mesh->face_count == 0 || vxl_extend_over_box(&state->box, &instance->to_world, &mesh->bounds))
        return VXL_OK;
    VXL_TRY(vxl_poll(context));
    VXL_TRY(VXL_RESERVE(context, state->is_far, mesh->vertex_count));
    uint8_t *is_far = state->is_far.at;
    bool has_far = false;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (vxl_leaves_nothing_far(&state->box))
            return VXL_OK;
        const float *own = vxl_vertex_of(scene, mesh, vertex);
        double point[3];
        vxl_transform(&instance->to_world, (const double[3]){own[0], own[1], own[2]}, point);
        is_far[vertex] = !vxl_extend_if_near(&state->box, point, 1);
        has_far |= is_far[vertex];
        if (is_far[vertex])
            state->box.least_gap = vxl_min(vxl_gap_to(&state->box.rest, point), state->box.least_gap);
    }
    for (uint32_t face = 0; has_far && face < mesh->face_count; face++) {
        const uint32_t *vertices = scene->faces.at[mesh->first_face + face].corners;
        if (is_far[vertices[0]] | is_far[vertices[1]] | is_far[vertices[2]]) {
            const triangle stray = triangle_of(scene, instance, face);
            count_stray(state, &stray, vertices);
        }
    }
    return VXL_OK;
}

/* Runs the search on the samples alone, which spares most thin models a pass over their triangles. */
static bool may_have_strays(search *state, const triangle *samples, size_t count) {
    state->box.rest = middle_box(samples, count);
    state->box.reach = VXL_FAR_SIDES * vxl_longest_side(&state->box.rest);
    size_t far = 0;
    do {
        state->box.has_grown = false;
        far = 0;
        for (size_t i = 0; i < count; i++)
            far += !vxl_extend_if_near(&state->box, (const double *)samples[i].corners, 3);
    } while (state->box.has_grown);
    return state->box.reach > 0 && !vxl_leaves_nothing_far(&state->box) &&
           vxl_are_few((double)far, (double)count);
}

/* Counts the strays. The count is 0 unless the box stops growing, and they are few and have few tips. */
static vxl_status find_strays(vxl_context *context, search *state) {
    const vxl_scene *scene = state->scene;
    bool has_settled = false;
    for (int pass = 0; pass < MOST_PASSES && !has_settled && !vxl_leaves_nothing_far(&state->box); pass++) {
        state->box.has_grown = false;
        state->box.least_gap = HUGE_VAL;
        state->box.strays = 0;
        state->tip_count = 0;
        for (size_t i = 0; i < scene->instances.count && !vxl_leaves_nothing_far(&state->box); i++)
            VXL_TRY(search_instance(context, state, &scene->instances.at[i]));
        VXL_TRY(vxl_search_clouds(context, &scene->clouds, &state->box));
        /* The box has come closer to a far vertex by less than its own side. */
        has_settled = !state->box.has_grown ||
                      state->box.least_gap > state->box.reach + vxl_longest_side(&state->box.rest);
    }
    if (!has_settled || vxl_leaves_nothing_far(&state->box) || state->tip_count > MOST_TIPS ||
        !vxl_are_few((double)state->box.strays,
                     (double)(scene->totals.usable_triangles + vxl_count_points(&scene->clouds))))
        state->box.strays = 0;
    return VXL_OK;
}

/* Formats the box for the bounds option: rounded outwards to four digits of its size, and never flat. */
static vxl_decimals bounds_text(const vxl_bounds *box, uint32_t up) {
    double upright[2][3];
    vxl_upright_bounds(box, up, upright);
    const double digits = 3 - floor(log10(vxl_longest_side(box)));
    const double times = pow(10, vxl_max(digits, 0));
    const double per = pow(10, vxl_max(-digits, 0));
    const double noise = 1e-3; /* of the last digit, so that a float's 0.1 does not become 0.1001 */
    double bounds[6];
    for (int axis = 0; axis < 3; axis++) {
        const double low = floor(upright[0][axis] * times / per + noise);
        const double high = vxl_max(ceil(upright[1][axis] * times / per - noise), low + 1);
        bounds[axis] = low * per / times + 0.0; /* not -0 */
        bounds[3 + axis] = high * per / times + 0.0;
    }
    return vxl_decimals_of(bounds, 6, ',');
}

vxl_status vxl_warn_of_strays(vxl_context *context, const vxl_scene *scene, uint32_t up, double voxel_size) {
    const double side = vxl_longest_side(&scene->totals.bounds);
    const bool has_points = scene->clouds.count > 0;
    if (!context->log || scene->totals.projected_area > MOST_AREA * side * side)
        return VXL_OK;
    triangle samples[SAMPLES];
    size_t count = has_points ? 0 : take_samples(scene, samples);
    VXL_TRY(has_points ? take_point_samples(context, scene, samples, &count) : VXL_OK);
    search state = {scene, {.most_side = side / (1 + VXL_FAR_SIDES)}};
    if (count == 0 || !may_have_strays(&state, samples, count))
        return VXL_OK;
    const vxl_status status = find_strays(context, &state);
    free(state.is_far.at);
    if (status == VXL_OK && state.box.strays > 0)
        vxl_log(
            context, VXL_LOG_WARNING,
            "%" PRIu64 " stray %s%s far from the rest of the model, which spans only %.0f of the grid's %.0f "
            "cells; to fit the grid to the rest, use " VXL_NAME("bounds") " %s",
            state.box.strays, has_points ? "point" : "triangle", state.box.strays == 1 ? " lies" : "s lie",
            vxl_cells_to(vxl_longest_side(&state.box.rest), 0, voxel_size), vxl_cells_to(side, 0, voxel_size),
            bounds_text(&state.box.rest, up).text);
    return status;
}
