#include "scene/instances.h"

#include <stdlib.h>

enum { POINTS_PER_LEAF = 8, KEY_BITS_PER_AXIS = 10 };

typedef struct vxl_sorted_point {
    float position[3];
    uint32_t key;
} sorted_point;

static uint32_t morton_key(const vxl_bounds *bounds, const float position[3]) {
    uint32_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double share = (position[axis] - bounds->low[axis]) / vxl_max(bounds->radius, 1e-300) / 2;
        const uint32_t step = (uint32_t)(vxl_clamp(share, 0, 1) * ((1 << KEY_BITS_PER_AXIS) - 1));
        key |= vxl_spread_bits(step) << axis;
    }
    return key;
}

static int by_key(const void *first, const void *second) {
    const sorted_point *a = first;
    const sorted_point *b = second;
    return vxl_compare_numbers(a->key, b->key);
}

/* Sorts the used vertices into `points`, which has a zeroed element for each vertex. Returns their count. */
static size_t sort_points(const vxl_scene *scene, const vxl_mesh *mesh, sorted_point *points) {
    for (size_t face = 0; face < mesh->face_count; face++) {
        for (int k = 0; k < 3; k++)
            points[scene->faces.at[mesh->first_face + face].corners[k]].key = 1;
    }
    size_t count = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const float *own = vxl_vertex_of(scene, mesh, vertex);
        if (points[vertex].key)
            points[count++] = (sorted_point){{own[0], own[1], own[2]}, morton_key(&mesh->bounds, own)};
    }
    qsort(points, count, sizeof *points, by_key);
    return count;
}

/* Reads one of a leaf's points. Leaves past the last point repeat that point. */
static void read_point(const vxl_extremes *extremes, size_t node, size_t number, double point[3]) {
    const size_t index =
        vxl_min_size((node - extremes->leaf_count) * POINTS_PER_LEAF + number, extremes->point_count - 1);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = extremes->points[index].position[axis];
}

static void fill_boxes(const vxl_extremes *extremes) {
    for (size_t node = 2 * extremes->leaf_count - 1; node > 0; node--) {
        vxl_bounds bounds = VXL_NO_BOUNDS;
        for (size_t i = 0; i < POINTS_PER_LEAF && node >= extremes->leaf_count; i++) {
            double point[3];
            read_point(extremes, node, i, point);
            vxl_bounds_extend(&bounds, point);
        }
        for (size_t child = 0; child < 2 && node < extremes->leaf_count; child++)
            vxl_bounds_include(&bounds, &extremes->boxes[2 * node + child]);
        extremes->boxes[node] = bounds;
    }
}

void vxl_extremes_build(const vxl_scene *scene, const vxl_mesh *mesh, vxl_extremes *extremes) {
    *extremes = (vxl_extremes){.points = calloc(mesh->vertex_count, sizeof(sorted_point)), .leaf_count = 1};
    if (!extremes->points)
        return;
    extremes->point_count = sort_points(scene, mesh, extremes->points);
    while (extremes->leaf_count * POINTS_PER_LEAF < extremes->point_count)
        extremes->leaf_count *= 2;
    extremes->boxes = calloc(2 * extremes->leaf_count, sizeof(vxl_bounds));
    if (extremes->boxes)
        fill_boxes(extremes);
    else
        vxl_extremes_free(extremes);
}

/* The largest dot product within the box. Rounding is monotonic, so none of its points exceeds this. */
static double reach_of_box(const vxl_bounds *box, const double direction[3]) {
    double corner[3];
    for (int axis = 0; axis < 3; axis++)
        corner[axis] = direction[axis] > 0 ? box->high[axis] : box->low[axis];
    return vxl_dot(direction, corner);
}

static double reach_beyond(const vxl_extremes *extremes, size_t node, const double direction[3],
                           double best) {
    if (node >= extremes->leaf_count) {
        for (size_t i = 0; i < POINTS_PER_LEAF; i++) {
            double point[3];
            read_point(extremes, node, i, point);
            best = vxl_max(best, vxl_dot(direction, point));
        }
        return best;
    }
    const double reaches[2] = {reach_of_box(&extremes->boxes[2 * node], direction),
                               reach_of_box(&extremes->boxes[2 * node + 1], direction)};
    for (size_t tried = 0, child = reaches[1] > reaches[0]; tried < 2 && reaches[child] > best;
         tried++, child ^= 1)
        best = reach_beyond(extremes, 2 * node + child, direction, best);
    return best;
}

double vxl_extremes_reach(const vxl_extremes *extremes, const double direction[3]) {
    assert(extremes->boxes);
    return reach_beyond(extremes, 1, direction, -HUGE_VAL);
}

void vxl_extremes_free(vxl_extremes *extremes) {
    free(extremes->points);
    free(extremes->boxes);
    *extremes = (vxl_extremes){0};
}
