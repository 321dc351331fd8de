/* Finds the shared cells that hold more than one layer of surface, and the nearest hit of each of their rays.
 * shaders/find_layers.comp and depth.glsl do the same. */
#include "voxelize/cpu/kernels/alpha_test.h"
#include "voxelize/cpu/kernels/rays.h"

/* What a triangle adds to the coverage of its cells; see rules.h. */
typedef struct triangle_coverage {
    float b[3][2], c[3][2]; /* by axis: the slopes of two barycentric weights */
    int32_t chunk_from_a[3];
    uint32_t axes; /* a bit for each whose rays it takes */
    uint32_t facing,
        opposite; /* the bits for the way that it faces, and for the ways that do not go with that */
} triangle_coverage;

KERNEL void set_up_coverage(const vxl_target *target, const vxl_triangle_records *triangle,
                            triangle_coverage *made) {
    const float *normal = triangle->plane->normal;
    uint32_t axes = 0;
    uint32_t up = 0;
    uint32_t squarely = 0;
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; axis++) {
        made->chunk_from_a[axis] = target->corner[axis] * VXL_FIXED_ONE - triangle->shape->a[axis];
        axes |= (uint32_t)find_slopes(triangle, axis, VXL_LEAST_FACING_OF_LAYER, made->b[axis], made->c[axis])
                << axis;
        up |= (uint32_t)(normal[axis] > 0) << axis & axes;
        squarely |= (uint32_t)(fabsf(normal[axis]) >= VXL_SQUARE_FACING) << axis & axes;
    }
    const uint32_t down = axes & ~up;
    const uint32_t hardly = ~axes & 7;
    made->axes = axes;
    made->facing = up << VXL_FACES_UP | down << VXL_FACES_DOWN | squarely << VXL_FACES_SQUARELY |
                   hardly << VXL_FACES_HARDLY;
    made->opposite = down << VXL_FACES_UP | up << VXL_FACES_DOWN | hardly << VXL_FACES_SQUARELY |
                     squarely << VXL_FACES_HARDLY;
}

/* Each lane takes one cell. */
KERNEL words covered_rays(const triangle_coverage *triangle, words places) {
    floats corner[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        corner[axis] = corners_of_places(triangle->chunk_from_a, axis, places);
    words covered = {0};
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (!(triangle->axes >> axis & 1))
            continue;
        const float *b = triangle->b[axis];
        const float *c = triangle->c[axis];
        const floats u = corner[(axis + 1) % 3];
        const floats v = corner[(axis + 2) % 3];
        const weights start = {at_corners(b, u, v), at_corners(c, u, v)};
#pragma GCC unroll 8
        for (uint32_t ray = 0; ray < VXL_COVERAGE_RAYS; ray++) {
            const float across[2] = {VXL_COVERAGE_RAY_U(ray), VXL_COVERAGE_RAY_V(ray)};
            const weights at = {start.b + (across[0] * b[0] + across[1] * b[1]),
                                start.c + (across[0] * c[0] + across[1] * c[1])};
            covered |= (words)(least_weight(at) > VXL_EDGE_NOISE) & 1U << (axis * VXL_COVERAGE_RAYS + ray);
        }
    }
    return covered;
}

static void cover_queued(const triangle_coverage *triangle, cell_queue *queue, vxl_layers *layers) {
    const triangle_coverage own = *triangle;
    queued_words *covered = &queue->places; /* each result overwrites its cell's place */
    for (size_t k = 0, end = pad(queue); k < end; k++)
        covered->vectors[k] = covered_rays(&own, queue->places.vectors[k]);
    for (size_t i = 0, end = queue->count; i < end; i++) {
        uint32_t *coverage = &layers[queue->slots.at[i]].coverage;
        *coverage |=
            covered->at[i] | own.facing | (*coverage & (covered->at[i] | own.opposite) ? VXL_HAS_LAYERS : 0);
    }
    queue->count = 0;
}

/* A cell has layers, and not one smooth sheet, if two triangles cover one ray, face opposite ways, or meet at
 * a sharp angle. The ray may meet them beyond the cell, so that a cell whose corner both cut off is found
 * too. */
void vxl_find_layers(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items) {
    const vxl_scratch *scratch = target->scratch;
    if (!has_any_of(items, scratch->shared))
        return;
    triangle_coverage coverage;
    set_up_coverage(target, triangle, &coverage);
    if (coverage.axes == 0) /* snapping has collapsed it */
        return;
    cell_queue queue;
    queue.count = 0;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t shared = scratch->shared[brick_of(item)];
        enqueue(&queue, target->tables, item, item->mask & shared, shared,
                scratch->ranks[brick_of(item)].shared);
        if (queue.count >= QUEUE_LENGTH)
            cover_queued(&coverage, &queue, scratch->layers.at);
    }
    if (queue.count > 0)
        cover_queued(&coverage, &queue, scratch->layers.at);
}

/* Which rays the triangle stops, if its alpha varies. */
KERNEL ints is_hiding(const vxl_triangle_records *triangle, const alpha_sampler *sampler, weights at, int k) {
    const uint8_t *own = triangle->shading->transparencies;
    const floats alpha = 1 - interpolated(at, own[0], own[1], own[2]) / 255;
    if (!triangle->alpha_test)
        return alpha >= VXL_HIDING_ALPHA;
    const floats left = alpha_left(sampler, within_triangle(at));
    if (triangle->alpha_test->rule & VXL_ALPHA_TEST_BLENDS)
        return alpha * left >= VXL_HIDING_ALPHA;
    floats least = {0};
    for (uint32_t lane = 0; lane < LANES; lane++)
        least[lane] = VXL_HIDING_SHARE((uint32_t)k * LANES + lane);
    return (alpha >= VXL_HIDING_ALPHA) & (left > least);
}

/* The queue's slots are those of the cells among the ones with layers. */
KERNEL void keep_nearest(const vxl_triangle_records *triangle, const triangle_rays *rays,
                         const alpha_sampler *sampler, cell_queue *queue, vxl_layered_cell *layered) {
    const size_t vectors = pad(queue);
    for (uint32_t i = 0; i < rays->count; i++) {
        const axis_rays along = rays->along[i];
        queued_corners corners;
        find_corners(rays, &along, &queue->places, vectors, &corners);
        for (size_t cell = 0, end = queue->count; cell < end; cell++) {
            uint32_t *stored = layered[queue->slots.at[cell]].depths[along.axis];
#pragma GCC unroll 4
            for (int k = 0; k < RAY_VECTORS; k++, stored += LANES) {
                ray_hits hits = hits_of(&along, &corners, cell, k);
                if (sampler)
                    hits.depths &= (words)is_hiding(triangle, sampler, hits.at, k);
                const shorts nearest = greater_shorts((shorts)hits.depths, (shorts)load_words(stored));
                memcpy(stored, &nearest, sizeof nearest);
            }
        }
    }
    queue->count = 0;
}

static void draw_queued(const vxl_target *target, const vxl_triangle_records *triangle,
                        const triangle_rays *rays, cell_queue *queue) {
    vxl_layered_cell *layered = target->scratch->layered_cells.at;
    alpha_sampler sampler;
    if (triangle->alpha_test)
        sampler = alpha_lookup_of(target, triangle->alpha_test);
    if (has_alpha(triangle))
        keep_nearest(triangle, rays, &sampler, queue, layered);
    else
        keep_nearest(triangle, rays, NULL, queue, layered);
}

void vxl_draw_layers(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items) {
    const vxl_scratch *scratch = target->scratch;
    if (!has_any_of(items, scratch->layered))
        return;
    triangle_rays rays;
    set_up_rays(target, triangle, &rays);
    cell_queue queue;
    queue.count = 0;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t layered = scratch->layered[brick_of(item)];
        enqueue(&queue, target->tables, item, item->mask & layered, layered,
                scratch->ranks[brick_of(item)].layered);
        if (queue.count >= QUEUE_LENGTH)
            draw_queued(target, triangle, &rays, &queue);
    }
    if (queue.count > 0)
        draw_queued(target, triangle, &rays, &queue);
}
