/* Finds the shared cells that hold more than one layer of surface, and the nearest hit of each of their rays.
 * shaders/find_layers.comp and depth.glsl do the same. */
#include "voxelize/cpu/kernels/alpha_test.h"
#include "voxelize/cpu/kernels/rays.h"

/* A cell's coverage has a bit for each ray that a triangle has covered. Four sets of three bits follow, for
 * the axes that a triangle faces: up, down, squarely, and hardly. */
enum {
    FACES_UP = VXL_CELL_RAYS,
    FACES_DOWN = FACES_UP + 3,
    FACES_SQUARELY = FACES_DOWN + 3,
    FACES_HARDLY = FACES_SQUARELY + 3
};

/* A cell has layers, and not one smooth sheet, if two triangles cover one ray, face opposite ways, or meet at
 * a sharp angle. The ray may meet them beyond the cell, so that a cell whose corner both cut off is found
 * too. */
void vxl_find_layers(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items) {
    const vxl_scratch *scratch = target->scratch;
    if (!has_any_of(items, scratch->shared))
        return;
    triangle_rays rays;
    set_up_rays(target, triangle, VXL_LEAST_FACING_OF_LAYER, false, &rays);
    if (rays.axes == 0) /* snapping has collapsed it */
        return;
    const uint64_t up = rays.axes & rays.fronts;
    const uint64_t down = rays.axes & ~rays.fronts;
    const uint64_t hardly = ~rays.axes & 7;
    uint64_t squarely = 0;
    for (int axis = 0; axis < 3; axis++)
        squarely |= (uint64_t)(fabsf(triangle->plane->normal[axis]) >= VXL_SQUARE_FACING) << axis & rays.axes;
    const uint64_t facing =
        up << FACES_UP | down << FACES_DOWN | squarely << FACES_SQUARELY | hardly << FACES_HARDLY;
    const uint64_t opposite =
        down << FACES_UP | up << FACES_DOWN | hardly << FACES_SQUARELY | squarely << FACES_HARDLY;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t shared = scratch->shared[brick_of(item)];
        vxl_layers *layers = scratch->layers.at + scratch->ranks[brick_of(item)].shared;
        for (uint64_t left = item->mask & shared; left != 0; left &= left - 1) {
            uint64_t *coverage = &layers[rank_of_lowest(shared, left)].coverage;
            const cell_corner corner =
                corner_of_cell(&rays, place_of(item) + target->tables->places[vxl_lowest_bit(left)]);
            uint64_t covered = 0;
            for (uint32_t axis = 0; axis < 3; axis++) {
                for (int k = 0; k < RAY_VECTORS && rays.axes >> axis & 1; k++)
                    covered |=
                        (uint64_t)signs(
                            VXL_EDGE_NOISE - least_weight(weights_of_rays(&rays, &corner, axis, k)) < 0)
                        << (axis * VXL_RAYS + (uint32_t)k * LANES);
            }
            *coverage |= covered | facing | (*coverage & (covered | opposite) ? VXL_HAS_LAYERS : 0);
        }
    }
}

/* Which rays the triangle stops, if its alpha varies. */
KERNEL ints is_hiding(const vxl_triangle_records *triangle, const alpha_sampler *sampler, weights at) {
    const uint8_t *own = triangle->shading->transparencies;
    const floats alpha = 1 - interpolated(at, own[0], own[1], own[2]) / 255;
    if (!triangle->alpha_test)
        return alpha >= VXL_HIDING_ALPHA;
    const floats left = alpha_left(sampler, within_triangle(at));
    if (triangle->alpha_test->rule & VXL_ALPHA_TEST_BLENDS)
        return alpha * left >= VXL_HIDING_ALPHA;
    return (alpha >= VXL_HIDING_ALPHA) & (left >= VXL_HIDING_SHARE);
}

KERNEL void keep_nearest(const vxl_triangle_records *triangle, const triangle_rays *rays,
                         const alpha_sampler *sampler, uint32_t place, vxl_layered_cell *cell) {
    const cell_corner corner = corner_of_cell(rays, place);
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (int k = 0; k < RAY_VECTORS && rays->axes >> axis & 1; k++) {
            ray_hits hits = hits_of(rays, &corner, axis, k);
            if (sampler)
                hits.depths &= (words)is_hiding(triangle, sampler, hits.at);
            uint32_t *stored = &cell->depths[axis][k * LANES];
            const words nearest = nearer(hits.depths, load_words(stored));
            memcpy(stored, &nearest, sizeof nearest);
        }
    }
}

void vxl_draw_layers(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items) {
    const vxl_scratch *scratch = target->scratch;
    if (!has_any_of(items, scratch->layered))
        return;
    triangle_rays rays;
    set_up_rays(target, triangle, VXL_LEAST_FACING, true, &rays);
    alpha_sampler sampler;
    if (triangle->alpha_test)
        sampler = alpha_lookup_of(target, triangle->alpha_test);
    const alpha_sampler *if_needed = has_alpha(triangle) ? &sampler : NULL;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t shared = scratch->shared[brick_of(item)];
        const vxl_layers *layers = scratch->layers.at + scratch->ranks[brick_of(item)].shared;
        for (uint64_t left = item->mask & scratch->layered[brick_of(item)]; left != 0; left &= left - 1)
            keep_nearest(triangle, &rays, if_needed,
                         place_of(item) + target->tables->places[vxl_lowest_bit(left)],
                         &scratch->layered_cells.at[layers[rank_of_lowest(shared, left)].number]);
    }
}
