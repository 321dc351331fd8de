/* Weighs a triangle's fragments by how well they are seen, as shaders/weigh.glsl does. */
#include "voxelize/cpu/kernels/shading_state.h"

void vxl_set_up_sides(shading_state *p) {
    const vxl_visibility *visibility = p->target->placement->visibility;
    if (p->has_layers)
        set_up_rays(p->target, &p->triangle, &p->rays);
    if (visibility)
        set_up_views(visibility, &p->triangle, &p->in_views);
    p->surroundings.block = VXL_ABSENT;
    p->is_seen_from_behind =
        visibility && p->target->values[VXL_CHANNEL_NORMAL] && is_seen_from_behind(visibility, &p->in_views);
}

/* The area that these rays see, in hits. */
KERNEL float count_hits(uint32_t seeing, uint32_t in_cell) {
    return (float)(int32_t)vxl_count_bits(seeing & in_cell) +
           (float)(int32_t)vxl_count_bits(seeing & ~in_cell) * VXL_WEIGHT_BEYOND_CELL;
}

/* The queued cells that have layers. */
typedef struct layered_queue {
    cell_queue cells;     /* the slots count among the cells with layers */
    queued_words indices; /* in the whole queue */
    seen_fragment seen[QUEUE_VECTORS * LANES];
} layered_queue;

/* Finds the rays along one axis that see each fragment. */
KERNEL void cast_rays(const shading_state *p, uint32_t i, size_t vectors, layered_queue *queue) {
    const axis_rays along = p->rays.along[i];
    const vxl_layered_cell *layered = p->target->scratch->layered_cells.at;
    queued_corners corners;
    find_corners(&p->rays, &along, &queue->cells.places, vectors, &corners);
    for (size_t cell = 0, end = queue->cells.count; cell < end; cell++) {
        const uint32_t *nearest = layered[queue->cells.slots.at[cell]].depths[along.axis];
        uint32_t seeing[2] = {0}; /* from above and from below */
        uint32_t in_cell = 0;
        ints is_hit = {0};
#pragma GCC unroll 4
        for (int k = 0; k < RAY_VECTORS; k++) {
            const ray_hits hits = hits_of(&along, &corners, cell, k);
            const ints sees = is_seen(&hits, load_words(nearest + k * LANES));
            is_hit |= hits.is_hit;
            in_cell |= signs(hits.is_in_cell) << k * LANES;
            seeing[0] |= signs((ints)((words)sees << 16)) << k * LANES;
            seeing[1] |= signs(sees) << k * LANES;
        }
        seen_fragment *seen = &queue->seen[cell];
        seen->in_cell[i] = (uint16_t)in_cell;
        seen->rays[i][along.faces_up ? FRONT : BACK] = (uint16_t)seeing[0];
        seen->rays[i][along.faces_up ? BACK : FRONT] = (uint16_t)seeing[1];
        seen->hitting |= (uint16_t)signs(is_hit);
        seen->seeing |= (uint16_t)(seeing[0] | seeing[1]);
    }
}

/* Gives each view a point of the fragment that nothing in the cell hides. View n takes the hit of ray n,
 * along the axis with the most such hits, or else the first of them. */
KERNEL void choose_points_in_cell(const shading_state *p, size_t cell, const seen_fragment *seen,
                                  weights points[VIEW_VECTORS]) {
    _Static_assert(VXL_VIEWS == VXL_RAYS, "each view has a ray");
    uint32_t best = 0;
    uint32_t hits = 0;
    for (uint32_t i = 0; i < p->rays.count; i++) {
        const uint32_t own = (uint32_t)(seen->rays[i][FRONT] | seen->rays[i][BACK]) & seen->in_cell[i];
        best = vxl_count_bits(own) > vxl_count_bits(hits) ? i : best;
        hits = best == i ? own : hits;
    }
    int32_t corner[3];
    unpack_place(p->queue.places.at[cell], corner);
    for (int k = 0; k < VIEW_VECTORS && hits; k++)
        points[k] = weights_of_rays(&p->rays, &p->rays.along[best], corner, 1, k);
    const size_t first = hits ? vxl_lowest_bit(hits) : cell;
    const weights *others = hits ? &points[first / LANES] : &p->at[first / LANES];
    const weights other = {every(others->b[first % LANES]), every(others->c[first % LANES])};
    for (int k = 0; k < VIEW_VECTORS; k++) {
        const ints is_own = lanes_of_bits(hits, k);
        points[k] =
            hits ? (weights){choose(is_own, points[k].b, other.b), choose(is_own, points[k].c, other.c)}
                 : other;
    }
}

/* Spreads the rays over the whole block, along the axis that the triangle faces most. */
KERNEL void choose_points_in_block(const shading_state *p, uint32_t place, weights points[VIEW_VECTORS]) {
    const vxl_visibility *visibility = p->target->placement->visibility;
    const int32_t side = 1 << visibility->block_levels;
    int32_t corner[3];
    unpack_place(place, corner);
    for (int axis = 0; axis < 3; axis++)
        corner[axis] -= (corner[axis] + p->target->corner[axis] + visibility->shift[axis]) & (side - 1);
    for (int k = 0; k < VIEW_VECTORS; k++)
        points[k] = p->rays.count > 0
                        ? within_triangle(weights_of_rays(&p->rays, &p->rays.along[p->rays.squarest], corner,
                                                          (float)side, k))
                        : (weights){every(1.0F / 3), every(1.0F / 3)};
}

/* A number for the cell's block, which no other block of the chunk has. */
KERNEL uint32_t block_of(const vxl_target *target, uint32_t place) {
    return (place + target->blocks.offsets) & target->blocks.mask;
}

static void look_around(shading_state *p, size_t cell, const seen_fragment *seen) {
    const vxl_visibility *visibility = p->target->placement->visibility;
    const uint32_t place = p->queue.places.at[cell];
    exposure found = {{0}};
    if (visibility) {
        weights points[VIEW_VECTORS];
        if (visibility->block_levels > 0)
            choose_points_in_block(p, place, points);
        else
            choose_points_in_cell(p, cell, seen, points);
        found = exposure_of(visibility, &p->in_views, points);
    }
    surroundings *around = &p->surroundings;
    around->block = block_of(p->target, place);
    const bool is_minor[2] = {found.sides[FRONT] * VXL_EXPOSURE_RATIO < found.sides[BACK],
                              found.uncovered_front >= VXL_SOME_EXPOSURE};
    for (int side = FRONT; side <= BACK; side++) {
        around->shares[side] = (float)found.sides[side] / VXL_FULL_EXPOSURE;
        around->ranks[side] = is_minor[side] ? VXL_MINOR_SIDE_SEEN : VXL_SEEN_FROM_OUTSIDE;
    }
    around->shares[BACK] *= is_minor[BACK] ? VXL_WEIGHT_OF_BACK : 1;
    around->is_only_back_seen = is_only_back_seen(&found);
    around->has_openness = false;
}

static void find_openness(shading_state *p, uint32_t place) {
    for (uint32_t i = 0; i < p->rays.count; i++) {
        const axis_rays *along = &p->rays.along[i];
        p->surroundings.openness[i][FRONT] = openness_of(p->target, place, along->axis, !along->faces_up);
        p->surroundings.openness[i][BACK] =
            openness_of(p->target, place, along->axis, along->faces_up) * VXL_WEIGHT_OF_BACK;
    }
    p->surroundings.has_openness = true;
}

/* Each of these two sets the fragment's rank, weight and side. */
KERNEL void see_from_outside(const shading_state *p, seen_fragment *seen) {
    const surroundings *around = &p->surroundings;
    float areas[2] = {seen->area_without_hit, seen->area_without_hit * VXL_WEIGHT_OF_UNLIKELY};
    for (uint32_t i = 0; i < p->rays.count; i++) {
        areas[FRONT] += count_hits(seen->rays[i][FRONT], seen->in_cell[i]) * p->rays.area_per_hit;
        areas[BACK] += count_hits(seen->rays[i][BACK], seen->in_cell[i]) * p->rays.area_per_hit;
    }
    const float front = areas[FRONT] * around->shares[FRONT];
    const float back = areas[BACK] * around->shares[BACK];
    seen->rank = (uint32_t)vxl_max_size(front > 0 ? around->ranks[FRONT] : VXL_UNSEEN,
                                        back > 0 ? around->ranks[BACK] : VXL_UNSEEN);
    seen->weight = front + back;
    seen->is_reversed = around->is_only_back_seen && back > 0;
}

KERNEL void see_from_neighbours(const shading_state *p, seen_fragment *seen) {
    float sides[2] = {0};
    for (uint32_t i = 0; i < p->rays.count; i++) {
        for (int side = FRONT; side <= BACK; side++)
            sides[side] += count_hits(seen->rays[i][side], seen->in_cell[i]) * p->rays.area_per_hit *
                           p->surroundings.openness[i][side];
    }
    seen->weight = sides[FRONT] + sides[BACK];
    seen->rank = seen->weight > 0 ? VXL_SEEN_FROM_NEIGHBOUR : VXL_UNSEEN;
    seen->is_reversed = sides[FRONT] == 0;
}

/* Forgets the fragments of lower ranks that a cell has had. */
KERNEL void empty_sums(const vxl_target *target, uint32_t cell) {
    const size_t channels = vxl_count_bits(target->placement->varying);
    target->scratch->sums.at[cell] = (vxl_sums){0};
    for (size_t i = 0; i < channels; i++)
        target->scratch->channel_sums.at[cell * channels + i] = (vxl_channel_sums){0};
}

KERNEL void weigh(shading_state *p, size_t i, seen_fragment *seen) {
    const vxl_scratch *scratch = p->target->scratch;
    vxl_layers *layers = &scratch->layers.at[p->queue.slots.at[i]];
    const uint32_t place = p->queue.places.at[i];
    const bool votes = p->target->placement->colour_mode == VXL_COLOUR_DOMINANT;
    if (!seen->hitting)
        seen->area_without_hit = VXL_WEIGHT_WITHOUT_HIT * at_least(p->areas[i / LANES][i % LANES], 1e-6F);
    if (seen->seeing || !seen->hitting) {
        if (p->surroundings.block != block_of(p->target, place))
            look_around(p, i, seen);
        see_from_outside(p, seen);
    }
    if (seen->seeing && seen->rank == VXL_UNSEEN && (votes || layers->rank <= VXL_SEEN_FROM_NEIGHBOUR)) {
        if (!p->surroundings.has_openness)
            find_openness(p, place);
        see_from_neighbours(p, seen);
    }
    if (votes)
        vxl_cast_votes(p, i, seen, &scratch->votes.at[layers->number]);
    if (seen->rank < layers->rank) {
        p->queue.slots.at[i] = p->target->shared_cells; /* the spare sums, which nothing reads */
        return;
    }
    if (seen->rank > layers->rank)
        empty_sums(p->target, p->queue.slots.at[i]);
    layers->rank = seen->rank;
    if (seen->rank != VXL_UNSEEN) {
        p->areas[i / LANES][i % LANES] = seen->weight;
        p->reversed.at[i] = seen->is_reversed ? UINT32_MAX : 0;
    }
}

void vxl_weigh_layers(shading_state *p) {
    memset(&p->reversed, p->is_seen_from_behind ? 0xFF : 0, p->vectors * sizeof(words));
    const vxl_layers *layers = p->target->scratch->layers.at;
    layered_queue queue;
    size_t count = 0;
    for (size_t i = p->first_shared, end = p->queue.count; i < end; i++) {
        queue.indices.at[count] = (uint32_t)i;
        queue.cells.places.at[count] = p->queue.places.at[i];
        queue.cells.slots.at[count] = layers[p->queue.slots.at[i]].number;
        count += queue.cells.slots.at[count] != VXL_ABSENT;
    }
    if (count == 0)
        return;
    queue.cells.count = count;
    const size_t vectors = pad(&queue.cells);
    memset(queue.seen, 0, count * sizeof *queue.seen);
    for (uint32_t i = 0; i < p->rays.count; i++)
        cast_rays(p, i, vectors, &queue);
    for (size_t cell = 0; cell < count; cell++)
        weigh(p, queue.indices.at[cell], &queue.seen[cell]);
}
