/* Finds each cell's exact distance to the nearest triangle. A cube is divided into 4x4x4 children twice, down
 * to bricks. Each time, the candidates are measured from the children's centres, with one child in each lane,
 * and a child keeps those that may be the nearest anywhere in it. */
#include "base/vector.h"
#include "voxelize/cpu/kernels/kernels.h"

/* Upper bounds come from about this many of a cube's candidates. More would hardly lower them. */
enum { SAMPLED_CANDIDATES = 128 };
enum { CHILDREN = 64, VECTORS = CHILDREN / LANES, CANDIDATES_PER_POLL = 4096 };

/* In cells. The first is far more than a float's rounding, so that no needed triangle is dropped. The second
 * keeps a cell that lies exactly on the band's edge in it. The third keeps the sign of a centre on the
 * surface. */
#define CULL_MARGIN 0.004F
#define BAND_MARGIN 1e-4F
#define LEAST_DEPTH 1e-6F

/* A value for each child or cell, in Morton order. */
typedef union lattice {
    floats vectors[VECTORS];
    float at[CHILDREN];
} lattice;

/* From a cube's centre to its children's, in a child's sides. */
// clang-format off
#define TWICE(...) __VA_ARGS__, __VA_ARGS__
#define FOUR(...) TWICE(TWICE(__VA_ARGS__))
#define X_STEPS(low) FOUR(low, (low) + 1)
#define Y_STEPS(low) FOUR(TWICE(low), TWICE((low) + 1))
#define Z_STEPS(low) FOUR(FOUR(low), FOUR((low) + 1))
static const lattice steps[3] = {{.at = {FOUR(X_STEPS(-1.5F), X_STEPS(0.5F))}},
                                 {.at = {TWICE(Y_STEPS(-1.5F), Y_STEPS(0.5F))}},
                                 {.at = {Z_STEPS(-1.5F), Z_STEPS(0.5F)}}};
// clang-format on

typedef struct cube {
    double centre[3];
    float child_side;
} cube;

/* A cube's children as one triangle sees them. Each array is by axis of the triangle's frame. */
typedef struct view {
    float centre[3];
    lattice steps[3]; /* as above */
} view;

KERNEL void view_from(const vxl_framed_triangle *triangle, const cube *own, view *seen) {
    double offset[3];
    vxl_subtract(own->centre, triangle->apex, offset);
    for (int axis = 0; axis < 3; axis++) {
        const float *along = triangle->axes[axis];
        seen->centre[axis] = (float)vxl_dot(offset, (double[]){along[0], along[1], along[2]});
        for (int i = 0; i < VECTORS; i++)
            seen->steps[axis].vectors[i] =
                dot((floats[]){steps[0].vectors[i], steps[1].vectors[i], steps[2].vectors[i]}, along);
    }
}

KERNEL floats child_centres(const view *seen, const cube *own, int axis, int vector) {
    return seen->steps[axis].vectors[vector] * own->child_side + seen->centre[axis];
}

/* Where points lie against a triangle. The angles at the base are acute, so a point below the base is nearest
 * to that, and any other to the slanted edge on its own side of the apex, or to the inside. */
typedef struct separation {
    floats above_base;
    floats across, down; /* the direction of that edge */
    floats past, beyond; /* along and out of that edge, or of the base for a point below it */
    floats squared;      /* the distance */
} separation;

KERNEL separation separate(const vxl_framed_triangle *triangle, floats x, floats y, floats z) {
    const struct vxl_slanted_edge *edges = triangle->edges;
    const floats zero = {0};
    const floats outward = magnitude(x);
    const floats above_base = y + triangle->height;
    separation own = {above_base, if_negative(x, every(edges[0].across), every(edges[1].across)),
                      if_negative(x, every(edges[0].down), every(edges[1].down))};
    const floats along = outward * own.across - y * own.down;
    const floats length = if_negative(x, every(edges[0].length), every(edges[1].length));
    const floats width = if_negative(x, every(edges[0].width), every(edges[1].width));
    own.past =
        if_negative(above_base, greater(outward - width, zero), along - lesser(greater(along, zero), length));
    own.beyond = if_negative(above_base, above_base, greater(outward * own.down + y * own.across, zero));
    own.squared = own.past * own.past + own.beyond * own.beyond + z * z;
    return own;
}

/* Writes the vectors from the triangle's nearest points to some children's centres, in the grid's axes, and
 * returns their squared lengths. */
KERNEL floats offsets_from(const vxl_framed_triangle *triangle, const view *seen, const cube *own, int vector,
                           floats offsets[3]) {
    const floats x = child_centres(seen, own, 0, vector);
    const floats z = child_centres(seen, own, 2, vector);
    const separation apart = separate(triangle, x, child_centres(seen, own, 1, vector), z);
    const floats outward =
        if_negative(apart.above_base, apart.past, apart.past * apart.across + apart.beyond * apart.down);
    const floats local[3] = {
        if_negative(x, -outward, outward),
        if_negative(apart.above_base, apart.beyond, apart.beyond * apart.across - apart.past * apart.down),
        z};
    const float(*axes)[3] = triangle->axes;
    for (int axis = 0; axis < 3; axis++)
        offsets[axis] = dot(local, (float[]){axes[0][axis], axes[1][axis], axes[2][axis]});
    return apart.squared;
}

/* For each child, a linear function that no distance in it exceeds: its value at the centre, and its slopes.
 */
typedef struct upper_bounds {
    floats values[VECTORS], slopes[3][VECTORS];
} upper_bounds;

/* From a child's centre to its outermost cells' centres, along one axis. */
KERNEL float reach_in(const cube *own) {
    return (own->child_side - 1) / 2;
}

/* Whether bounds can rule out much that the band does not. None is less than a child's half diagonal. */
KERNEL bool needs_bounds(const vxl_distance_task *task, const cube *own) {
    return task->band > own->child_side;
}

/* A bound is a tangent to the distance from one point of the surface, which lies near the child's centre. */
static void find_bounds(const vxl_distance_task *task, const cube *own, size_t count, upper_bounds *bounds) {
    *bounds = (upper_bounds){0};
    for (int i = 0; i < VECTORS; i++)
        bounds->values[i] = every(INFINITY);
    for (size_t number = 0; number < count; number += count / SAMPLED_CANDIDATES + 1) {
        const vxl_framed_triangle *triangle = &task->triangles[task->shortlist[number]];
        view seen;
        view_from(triangle, own, &seen);
        for (int i = 0; i < VECTORS; i++) {
            floats offsets[3];
            const floats squared = offsets_from(triangle, &seen, own, i, offsets);
            const ints is_nearer = squared < bounds->values[i];
            bounds->values[i] = lesser(squared, bounds->values[i]);
            for (int axis = 0; axis < 3; axis++)
                bounds->slopes[axis][i] = choose(is_nearer, offsets[axis], bounds->slopes[axis][i]);
        }
    }
    for (int i = 0; i < VECTORS; i++) {
        const floats value = root(bounds->values[i] + 3 * reach_in(own) * reach_in(own));
        for (int axis = 0; axis < 3; axis++)
            bounds->slopes[axis][i] /= value;
        bounds->values[i] = value * (1 + 16 * FLT_EPSILON) + CULL_MARGIN;
    }
}

/* The children in which the triangle may come below both the bound and the band. The distance to a triangle
 * is convex, so its tangent at the centre is a lower bound. Both sides are multiplied by that distance. */
KERNEL uint64_t children_reached(const vxl_distance_task *task, const vxl_framed_triangle *triangle,
                                 const view *seen, const cube *own, const upper_bounds *bounds) {
    uint64_t missed = 0;
#pragma GCC unroll 4
    for (int i = 0; i < VECTORS; i++) {
        floats offsets[3];
        const floats squared = offsets_from(triangle, seen, own, i, offsets);
        const floats distance = root(squared);
        floats slope = magnitude(offsets[0]) + magnitude(offsets[1]) + magnitude(offsets[2]);
        ints is_missed = squared > distance * (task->band + CULL_MARGIN) + slope * reach_in(own);
        if (needs_bounds(task, own)) {
            slope = (floats){0};
            for (int axis = 0; axis < 3; axis++)
                slope += magnitude(offsets[axis] - distance * bounds->slopes[axis][i]);
            is_missed |= squared > distance * bounds->values[i] + slope * reach_in(own);
        }
        missed |= (uint64_t)signs(is_missed) << i * LANES;
    }
    return ~missed;
}

/* The least squared distances so far in the bricks of a cube of 16 cells a side. */
typedef struct block_search {
    lattice squared[CHILDREN];
    uint64_t started;  /* the bricks that have any */
    uint32_t *nearest; /* the cube's part of the task's */
} block_search;

/* `tracks_nearest` is a constant in each call. */
KERNEL void measure_bricks(const vxl_framed_triangle *triangle, uint32_t number, const view *seen,
                           uint64_t bricks, bool tracks_nearest, block_search *search) {
    for (uint64_t left = bricks & ~search->started; left != 0; left &= left - 1) {
        for (int i = 0; i < VECTORS; i++)
            search->squared[vxl_lowest_bit(left)].vectors[i] = every(INFINITY);
    }
    search->started |= bricks;
    const vxl_framed_triangle copy = *triangle; /* which no store can change, so it stays in registers */
    for (; bricks != 0; bricks &= bricks - 1) {
        const uint32_t brick = vxl_lowest_bit(bricks);
        float centre[3];
        for (int axis = 0; axis < 3; axis++)
            centre[axis] = seen->steps[axis].at[brick] * 4 + seen->centre[axis];
        for (int i = 0; i < VECTORS; i++) {
            const floats squared =
                separate(&copy, seen->steps[0].vectors[i] + centre[0], seen->steps[1].vectors[i] + centre[1],
                         seen->steps[2].vectors[i] + centre[2])
                    .squared;
            floats *least = &search->squared[brick].vectors[i];
            if (tracks_nearest) {
                uint32_t *nearest = search->nearest + brick * CHILDREN + i * LANES;
                floats numbers;
                memcpy(&numbers, nearest, sizeof numbers);
                numbers = choose(squared < *least, (floats)((words){0} + number), numbers);
                memcpy(nearest, &numbers, sizeof numbers);
            }
            *least = lesser(squared, *least);
        }
    }
}

KERNEL void finish_brick(const vxl_distance_task *task, const lattice *squared, size_t brick) {
    const words lane_bits = ((words){0} + 1) << (words)lane_numbers();
    uint64_t near = 0;
    for (int i = 0; i < VECTORS; i++) {
        const floats distance = root(squared->vectors[i]);
        near |= (uint64_t)signs(distance <= task->band + BAND_MARGIN) << i * LANES;
        const ints is_inside = (lane_bits & (uint32_t)(task->inside[brick] >> i * LANES)) != 0;
        const floats within = lesser(distance * task->cell_size, every(task->band_length));
        const floats values =
            choose(is_inside, -greater(within, every(LEAST_DEPTH * task->cell_size)), within);
        memcpy(task->distances + brick * CHILDREN + i * LANES, &values, sizeof values);
    }
    task->near[brick] = near & task->wanted[brick];
}

/* Searches one of the chunk's cubes of 16 cells a side, among the first `count` triangles of the shortlist.
 */
static vxl_status search_block(const vxl_distance_task *task, const cube *own, size_t first_brick,
                               size_t count) {
    uint64_t wanted = 0;
    for (size_t brick = 0; brick < CHILDREN; brick++)
        wanted |= (uint64_t)(task->wanted[first_brick + brick] != 0) << brick;
    if (wanted == 0)
        return VXL_OK;
    upper_bounds bounds;
    if (needs_bounds(task, own))
        find_bounds(task, own, count, &bounds);
    block_search search;
    search.started = 0;
    search.nearest = task->nearest ? task->nearest + first_brick * CHILDREN : NULL;
    for (size_t i = 0; i < count; i++) {
        if (i % CANDIDATES_PER_POLL == CANDIDATES_PER_POLL - 1)
            VXL_TRY(vxl_check_cancelled(task->thread));
        const uint32_t number = task->shortlist[i];
        const vxl_framed_triangle *triangle = &task->triangles[number];
        view seen;
        view_from(triangle, own, &seen);
        const uint64_t bricks = children_reached(task, triangle, &seen, own, &bounds) & wanted;
        if (search.nearest)
            measure_bricks(triangle, number, &seen, bricks, true, &search);
        else
            measure_bricks(triangle, number, &seen, bricks, false, &search);
    }
    for (uint64_t left = search.started; left != 0; left &= left - 1)
        finish_brick(task, &search.squared[vxl_lowest_bit(left)], first_brick + vxl_lowest_bit(left));
    return VXL_OK;
}

vxl_status vxl_find_distances(const vxl_distance_task *task) {
    const uint32_t *corner = task->corner;
    const cube chunk = {{corner[0] + 32.0, corner[1] + 32.0, corner[2] + 32.0}, 16};
    for (size_t i = 0; i < task->candidate_count; i++)
        task->shortlist[i] = task->candidates[i].triangle;
    upper_bounds bounds;
    if (needs_bounds(task, &chunk))
        find_bounds(task, &chunk, task->candidate_count, &bounds);
    uint64_t blocks = 0;
    size_t kept = 0;
    for (size_t i = 0; i < task->candidate_count; i++) {
        if (i % CANDIDATES_PER_POLL == CANDIDATES_PER_POLL - 1)
            VXL_TRY(vxl_check_cancelled(task->thread));
        vxl_candidate candidate = task->candidates[i];
        const vxl_framed_triangle *triangle = &task->triangles[candidate.triangle];
        view seen;
        view_from(triangle, &chunk, &seen);
        candidate.children = children_reached(task, triangle, &seen, &chunk, &bounds);
        blocks |= candidate.children;
        task->candidates[kept] = candidate;
        kept += candidate.children != 0;
    }
    for (; blocks != 0; blocks &= blocks - 1) {
        const uint32_t block = vxl_lowest_bit(blocks);
        size_t count = 0;
        for (size_t i = 0; i < kept; i++) {
            task->shortlist[count] = task->candidates[i].triangle;
            count += task->candidates[i].children >> block & 1;
        }
        cube own = {.child_side = 4};
        for (int axis = 0; axis < 3; axis++)
            own.centre[axis] = chunk.centre[axis] + steps[axis].at[block] * chunk.child_side;
        VXL_TRY(search_block(task, &own, (size_t)block * CHILDREN, count));
    }
    return VXL_OK;
}
