/* A box grows from the middle of a scene over its parts, the nearest first. Once it holds most of the scene,
 * a part that is far from it is an outlier. */
#include "base/arrays.h"
#include "scene/selection/selection.h"

#define MOST_OF_THE_SCENE 0.55
#define FAR 5.0 /* times the box's longest side */

typedef struct ranked_part {
    vxl_part *part;
    double key, weight;
} ranked_part;

static int compare_keys(const void *a, const void *b) {
    const ranked_part *one = a;
    const ranked_part *other = b;
    if (one->key != other->key)
        return one->key < other->key ? -1 : 1;
    return (one->part > other->part) - (one->part < other->part);
}

/* Summed over equal parts, this is the geometric mean of their count, their triangles and their area. None of
 * the three can be trusted alone: a stray part may be one of many, detailed, or large. */
static void weigh(ranked_part *ranked, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        ranked[i].weight = cbrt(ranked[i].part->triangles) * cbrt(ranked[i].part->area);
        total += ranked[i].weight;
    }
    for (size_t i = 0; i < count; i++)
        ranked[i].weight /= total;
}

static double weighted_median(ranked_part *ranked, size_t count, int axis) {
    for (size_t i = 0; i < count; i++)
        ranked[i].key = ranked[i].part->bounds.low[axis] / 2 + ranked[i].part->bounds.high[axis] / 2;
    qsort(ranked, count, sizeof *ranked, compare_keys);
    size_t middle = 0;
    for (double below = ranked[0].weight; below < 0.5 && middle + 1 < count;)
        below += ranked[++middle].weight;
    return ranked[middle].key;
}

static double gap_between(const vxl_bounds *a, const vxl_bounds *b) {
    double gap = 0;
    for (int axis = 0; axis < 3; axis++)
        gap = vxl_max(gap, vxl_max(a->low[axis] - b->high[axis], b->low[axis] - a->high[axis]));
    return gap;
}

static void mark_outliers(ranked_part *ranked, size_t count) {
    weigh(ranked, count);
    vxl_bounds middle = {0};
    for (int axis = 0; axis < 3; axis++)
        middle.low[axis] = middle.high[axis] = weighted_median(ranked, count, axis);
    for (size_t i = 0; i < count; i++)
        ranked[i].key = gap_between(&middle, &ranked[i].part->bounds);
    qsort(ranked, count, sizeof *ranked, compare_keys);
    vxl_bounds box = VXL_NO_BOUNDS;
    double weight = 0;
    for (size_t i = 0; i < count; i++) {
        vxl_part *part = ranked[i].part;
        part->is_outlier =
            weight > MOST_OF_THE_SCENE && gap_between(&box, &part->bounds) > FAR * vxl_longest_side(&box);
        if (!part->is_outlier) {
            vxl_bounds_include(&box, &part->bounds);
            weight += ranked[i].weight;
        }
    }
}

vxl_status vxl_find_outliers(vxl_context *context, vxl_part *parts, size_t count) {
    ranked_part *ranked = NULL;
    VXL_TRY(VXL_ALLOCATE(context, ranked, count + 1));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].is_kept)
            ranked[kept++].part = &parts[i];
    }
    if (kept > 0)
        mark_outliers(ranked, kept);
    free(ranked);
    return VXL_OK;
}
