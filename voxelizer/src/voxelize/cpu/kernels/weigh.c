/* Weighs a triangle's fragments in the cells with layers by how well they are seen, as shaders/weigh.glsl
 * does.
 */
#include "voxelize/cpu/kernels/shading_state.h"

void vxl_set_up_sides(shading_state *p) {
    const vxl_visibility *visibility = p->target->placement->visibility;
    if (p->has_layers)
        set_up_rays(p->target, &p->triangle, VXL_LEAST_FACING, true, &p->rays);
    if (visibility)
        set_up_views(visibility, &p->triangle, &p->in_views);
    p->is_seen_from_behind =
        visibility && p->target->values[VXL_CHANNEL_NORMAL] && is_seen_from_behind(visibility, &p->in_views);
}

/* Which side of the triangle a ray sees. */
KERNEL int side_of(const triangle_rays *rays, uint32_t axis, uint32_t from_below) {
    return (rays->fronts >> axis & 1) == from_below ? BACK : FRONT;
}

/* Finds the rays that see the fragment, and the area that each axis and side sees. False if no ray hits it.
 */
KERNEL bool cast_rays(const triangle_rays *rays, uint32_t place, const vxl_layered_cell *cell,
                      seen_fragment *seen, float areas[3][2]) {
    const cell_corner corner = corner_of_cell(rays, place);
    ints is_hit = {0};
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (int k = 0; k < RAY_VECTORS && rays->axes >> axis & 1; k++) {
            const ray_hits hits = hits_of(rays, &corner, axis, k);
            const words nearest = load_words(&cell->depths[axis][k * LANES]);
            is_hit |= hits.is_hit;
            seen->in_cell[axis] |= signs(hits.is_in_cell) << k * LANES;
            seen->rays[axis][0] |= signs(is_seen(&hits, nearest, false)) << k * LANES;
            seen->rays[axis][1] |= signs(is_seen(&hits, nearest, true)) << k * LANES;
        }
        for (int side = 0; side < 2 && rays->axes >> axis & 1; side++)
            areas[axis][side] =
                rays->area_per_hit * ((float)vxl_count_bits(seen->rays[axis][side] & seen->in_cell[axis]) +
                                      (float)vxl_count_bits(seen->rays[axis][side] & ~seen->in_cell[axis]) *
                                          VXL_WEIGHT_BEYOND_CELL);
    }
    return signs(is_hit) != 0;
}

/* Sums what is seen of the front and of the back, each hit with its factor. */
KERNEL void sum_sides(const triangle_rays *rays, float areas[3][2], float factors[3][2], float sums[2]) {
    sums[FRONT] = sums[BACK] = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t front = !(rays->fronts >> axis & 1);
        sums[FRONT] += areas[axis][front] * factors[axis][front];
        sums[BACK] += areas[axis][!front] * factors[axis][!front];
    }
}

/* Gives each view a point of the fragment that nothing in the cell hides. View n takes the hit of ray n,
 * along the axis with the most such hits, or else the first of them. */
KERNEL void choose_points(const shading_state *p, size_t i, const seen_fragment *seen,
                          weights points[VIEW_VECTORS]) {
    _Static_assert(VXL_VIEWS == VXL_RAYS, "each view has a ray");
    uint32_t axis = 0;
    uint32_t hits = 0;
    for (uint32_t each = 0; each < 3; each++) {
        const uint32_t own = (seen->rays[each][0] | seen->rays[each][1]) & seen->in_cell[each];
        axis = vxl_count_bits(own) > vxl_count_bits(hits) ? each : axis;
        hits = axis == each ? own : hits;
    }
    const cell_corner corner = corner_of_cell(&p->rays, p->queue.places.at[i]);
    for (int k = 0; k < VIEW_VECTORS && hits; k++)
        points[k] = weights_of_rays(&p->rays, &corner, axis, k);
    const size_t first = hits ? vxl_lowest_bit(hits) : i;
    const weights *others = hits ? &points[first / LANES] : &p->at[first / LANES];
    const weights other = {every(others->b[first % LANES]), every(others->c[first % LANES])};
    for (int k = 0; k < VIEW_VECTORS; k++) {
        const ints is_own = lanes_of_bits(hits, k);
        points[k] =
            hits ? (weights){choose(is_own, points[k].b, other.b), choose(is_own, points[k].c, other.c)}
                 : other;
    }
}

KERNEL float area_without_hit(const shading_state *p, size_t i) {
    return VXL_WEIGHT_WITHOUT_HIT * at_least(p->areas[i / LANES][i % LANES], 1e-6F);
}

/* Each of these two sets the fragment's factors, and the weights of its front and back, and returns its rank.
 */
KERNEL uint32_t see_from_outside(const shading_state *p, size_t i, bool is_hit, float areas[3][2],
                                 seen_fragment *seen, float sides[2]) {
    const vxl_visibility *visibility = p->target->placement->visibility;
    if (!visibility)
        return VXL_UNSEEN;
    weights points[VIEW_VECTORS];
    uint32_t exposure[2];
    choose_points(p, i, seen, points);
    find_exposure(visibility, &p->in_views, points, exposure);
    const float shares[2] = {(float)exposure[FRONT] / VXL_FULL_EXPOSURE,
                             (float)exposure[BACK] / VXL_FULL_EXPOSURE};
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t side = 0; side < 2; side++)
            seen->factors[axis][side] = shares[side_of(&p->rays, axis, side)];
    }
    sum_sides(&p->rays, areas, seen->factors, sides);
    if (!is_hit) {
        const float area = area_without_hit(p, i);
        sides[FRONT] = area * shares[FRONT];
        sides[BACK] = area * shares[BACK] * VXL_WEIGHT_OF_UNLIKELY;
        seen->without_hit = sides[FRONT] + sides[BACK];
    }
    if (exposure[BACK] <= VXL_EXPOSURE_TO_REVERSE) { /* too little to turn the normal round */
        sides[FRONT] += sides[BACK];
        sides[BACK] = 0;
    }
    return sides[FRONT] + sides[BACK] > 0 ? VXL_SEEN_FROM_OUTSIDE : VXL_UNSEEN;
}

static uint32_t see_from_neighbours(const shading_state *p, size_t i, float areas[3][2], seen_fragment *seen,
                                    float sides[2]) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t side = 0; side < 2; side++)
            seen->factors[axis][side] =
                areas[axis][side] > 0 ? openness_of(p->target, p->queue.places.at[i], axis, side) : 0;
    }
    sum_sides(&p->rays, areas, seen->factors, sides);
    if (sides[FRONT] == 0)
        return sides[BACK] > 0 ? VXL_BACK_SEEN_FROM_NEIGHBOUR : VXL_UNSEEN;
    sides[BACK] = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        seen->factors[axis][p->rays.fronts >> axis & 1] = 0;
    return VXL_FRONT_SEEN_FROM_NEIGHBOUR;
}

/* Forgets the fragments of lower ranks that a cell has had. */
static void empty_sums(const vxl_target *target, uint32_t cell) {
    const size_t channels = vxl_count_bits(target->placement->varying);
    target->scratch->sums.at[cell] = (vxl_sums){0};
    for (size_t i = 0; i < channels; i++)
        target->scratch->channel_sums.at[cell * channels + i] = (vxl_channel_sums){0};
}

KERNEL void weigh(shading_state *p, size_t i, vxl_layers *layers) {
    const vxl_scratch *scratch = p->target->scratch;
    seen_fragment seen = {0};
    float areas[3][2] = {{0}};
    float sides[2] = {0};
    const bool is_hit =
        cast_rays(&p->rays, p->queue.places.at[i], &scratch->layered_cells.at[layers->number], &seen, areas);
    uint32_t any = 0;
    for (int axis = 0; axis < 3; axis++)
        any |= seen.rays[axis][0] | seen.rays[axis][1];
    if (any || !is_hit)
        seen.rank = see_from_outside(p, i, is_hit, areas, &seen, sides);
    const bool votes = p->target->placement->colour_mode == VXL_COLOUR_DOMINANT;
    if (any && seen.rank == VXL_UNSEEN && (votes || layers->rank < VXL_SEEN_FROM_OUTSIDE))
        seen.rank = see_from_neighbours(p, i, areas, &seen, sides);
    if (votes && seen.rank == VXL_UNSEEN) { /* then every ray counts alike */
        for (int each = 0; each < 6; each++)
            seen.factors[each / 2][each % 2] = 1;
        seen.without_hit = is_hit ? 0 : area_without_hit(p, i);
    }
    if (votes)
        vxl_cast_votes(p, i, &seen, &scratch->votes.at[layers->number]);
    if (seen.rank < layers->rank) {
        p->queue.slots.at[i] = p->target->shared_cells;
        return;
    }
    if (seen.rank > layers->rank)
        empty_sums(p->target, p->queue.slots.at[i]);
    layers->rank = seen.rank;
    if (seen.rank != VXL_UNSEEN) {
        p->areas[i / LANES][i % LANES] = sides[FRONT] + sides[BACK];
        p->reversed.at[i] = sides[BACK] > 2 * sides[FRONT] ? UINT32_MAX : 0;
    }
}

void vxl_weigh_layers(shading_state *p) {
    memset(&p->reversed, p->is_seen_from_behind ? 0xFF : 0, p->vectors * sizeof(words));
    for (size_t i = p->first_shared; i < p->queue.count; i++) {
        vxl_layers *layers = &p->target->scratch->layers.at[p->queue.slots.at[i]];
        if (layers->number != VXL_ABSENT)
            weigh(p, i, layers);
    }
}
