/* Colours a triangle's cells, as shaders/shade.glsl and resolve.comp do. Each step is a short loop over a
 * queue of cells, so that the processor overlaps one vector's waits with the next one's work. */
#include "voxelize/cpu/kernels/alpha_test.h"
#include "voxelize/cpu/kernels/queue.h"

typedef struct shading_state {
    /* The arrays have a lane for each cell in the queue. */
    cell_queue queue;
    weights at[QUEUE_VECTORS];
    floats widths[QUEUE_VECTORS], areas[QUEUE_VECTORS], alphas[QUEUE_VECTORS];
    linear_rgb linear[QUEUE_VECTORS]; /* of the texture */
    queued_words quantized[3], weights;
    size_t first_shared; /* the cells from here on are shared */
    size_t vectors;

    const vxl_target *target;
    const vxl_triangle_shape *shape;
    const vxl_triangle_shading *shading;
    const vxl_alpha_test *alpha_test; /* or NULL */
    triangle_frame frame;             /* unset for a triangle in one cell without an alpha test */
    float corner_colours[3][3];       /* by channel and corner */
    uint32_t taps;
    bool is_in_one_cell, has_one_colour, has_alpha;
    bool is_flat; /* all of its cells have one opaque colour */
} shading_state;

KERNEL uint32_t colour_of(const vxl_cpu_tables *tables, uint32_t red, uint32_t green, uint32_t blue) {
    return tables->srgb[red] | (uint32_t)tables->srgb[green] << 8 | (uint32_t)tables->srgb[blue] << 16;
}

KERNEL words quantized(floats linear) {
    return (words)truncated(clamped(linear, 0, 1) * VXL_LINEAR_ONE + 0.5F);
}

/* Quantizes an alpha to at least 1, since 0 would be an empty voxel. */
KERNEL uint32_t voxel_alpha(float alpha) {
    return (uint32_t)vxl_clamp(alpha * VXL_ALPHA_ONE + 0.5F, 1, VXL_ALPHA_ONE);
}

KERNEL words weight_of(floats area, float least_weight) {
    return (words)truncated(
        clamped(area * VXL_WEIGHT_OF_CELL_FACE, least_weight, 2.0F * VXL_WEIGHT_OF_CELL_FACE));
}

static void estimate_fragments(shading_state *p) {
    const triangle_frame *frame = &p->frame;
    if (p->is_in_one_cell) {
        p->at[0] = (weights){every(1.0F / 3), every(1.0F / 3)};
        p->widths[0] = every(1);
        p->areas[0] = every(p->shape->area);
        return;
    }
    for (size_t k = 0; k < p->vectors && !p->is_flat; k++) {
        const cells cell = cells_at(frame, p->queue.places.vectors[k]);
        const frame_point place = fragment_middle(frame, &cell);
        p->at[k] = weights_at(frame, place);
        if (p->taps > 0)
            p->widths[k] = width_at(frame, &cell, place);
    }
    for (size_t k = p->first_shared / LANES; k < p->vectors && p->first_shared < p->queue.count; k++) {
        const cells cell = cells_at(frame, p->queue.places.vectors[k]);
        p->areas[k] = area_in(frame, &cell);
    }
}

KERNEL sampling colour_sampling(const shading_state *p) {
    return sampling_of(p->target, p->shading->first_texel, p->shading->size, p->shading->sampling,
                       p->shading->uvs);
}

/* Finds the texels of one tap for each cell. `steps` counts from the middle of the row of taps. */
KERNEL void locate_taps(const shading_state *p, const sampling *s, float steps, tap *restrict taps) {
    const sampling own = *s;
    const float sharpness[2] = {p->shape->sharpness_u, p->shape->sharpness_v};
    const float offset[2] = {steps * p->shading->tap_step[0], steps * p->shading->tap_step[1]};
    for (size_t k = 0, end = p->vectors; k < end; k++) {
        const floats width = p->widths[k];
        const floats narrowing = 1 / width;
        taps[k].x =
            pair_at(&own, 0, coordinate_at(&own, 0, p->at[k]) + offset[0] * width, sharpness[0] * narrowing);
        taps[k].y =
            pair_at(&own, 1, coordinate_at(&own, 1, p->at[k]) + offset[1] * width, sharpness[1] * narrowing);
    }
}

/* Does what locate_taps() does, for a folded patch. It is not inlined, since few jobs have one. */
__attribute__((noinline)) static void locate_folded_taps(const shading_state *p, float steps, tap *taps) {
    const sampling folded = colour_sampling(p);
    const sampling s = as_repeating(&folded);
    locate_taps(p, &s, steps, taps);
    for (size_t k = 0; k < p->vectors; k++) {
        taps[k].y.low = folded_rows(&s, taps[k].y.low);
        taps[k].y.high = folded_rows(&s, taps[k].y.high);
    }
}

static void apply_texture(shading_state *p) {
    const sampling s = colour_sampling(p);
    const size_t end = p->vectors;
    tap taps[QUEUE_VECTORS];
    for (uint32_t done = 0; done < p->taps; done++) {
        const float steps = (float)done - 0.5F * (float)(p->taps - 1);
        if (s.wrap[1] == VXL_SAMPLING_FOLDED)
            locate_folded_taps(p, steps, taps);
        else
            locate_taps(p, &s, steps, taps);
        for (size_t k = 0; k < end; k++)
            fetch_texels(&s, &taps[k]);
        const float share = 1 / (float)(done + 1);
        for (size_t k = 0; k < end; k++) {
            linear_rgb mean = mean_of(&taps[k]);
            for (int channel = 0; channel < 3 && done > 0; channel++)
                mean.of[channel] =
                    p->linear[k].of[channel] + (mean.of[channel] - p->linear[k].of[channel]) * share;
            p->linear[k] = mean;
        }
    }
}

static void apply_transparencies(shading_state *p) {
    const uint8_t *own = p->shading->transparencies;
    for (size_t k = 0; k < p->vectors; k++)
        p->alphas[k] = 1 - interpolated(p->at[k], own[0], own[1], own[2]) / 255;
}

/* Takes the texture's colour, and the surface's area and alpha, from the samples that are not cut away. */
static void apply_alpha_test(shading_state *p) {
    const alpha_sampler sampler = alpha_sampler_of(p->target, &p->frame, p->alpha_test);
    const sampling texture = colour_sampling(p);
    const bool blends = p->alpha_test->rule & VXL_ALPHA_TEST_BLENDS;
    for (size_t k = 0; k < p->vectors; k++) {
        const cells cell = cells_at(&p->frame, p->queue.places.vectors[k]);
        linear_rgb sum = {0};
        floats total = {0};
        floats hits = {0};
        for (uint32_t number = 0; number < SAMPLES; number++) {
            const weights at = sample_at(&p->frame, &sampler, &cell, number);
            const floats left = alpha_left(&sampler, at);
            const floats weight = greater(left, every(1e-9F));
            const linear_rgb sampled = linear_of(nearest_texels(&texture, at));
            for (int channel = 0; channel < 3; channel++)
                sum.of[channel] += weight * sampled.of[channel];
            total += weight;
            hits += choose(left > 0, every(1), every(1e-9F));
        }
        for (int channel = 0; channel < 3; channel++)
            p->linear[k].of[channel] = sum.of[channel] / total;
        if ((k + 1) * LANES > p->first_shared && p->first_shared < p->queue.count)
            p->areas[k] *= (blends ? hits : total) / SAMPLES;
        if (blends)
            p->alphas[k] *= total / hits;
    }
}

static void apply_corner_colours(shading_state *p) {
    const bool is_textured = p->taps > 0 || p->alpha_test;
    float corner_colours[3][3];
    memcpy(corner_colours, p->corner_colours, sizeof corner_colours);
    for (size_t k = 0, end = p->vectors; k < end; k++) {
        linear_rgb own = {
            {every(corner_colours[0][0]), every(corner_colours[1][0]), every(corner_colours[2][0])}};
        for (int channel = 0; channel < 3 && !p->has_one_colour; channel++)
            own.of[channel] = interpolated(p->at[k], corner_colours[channel][0], corner_colours[channel][1],
                                           corner_colours[channel][2]);
        for (int channel = 0; channel < 3 && is_textured; channel++)
            own.of[channel] *= p->linear[k].of[channel];
        for (int channel = 0; channel < 3; channel++)
            p->quantized[channel].vectors[k] = quantized(own.of[channel]);
    }
}

static void store_colours(shading_state *p) {
    const vxl_cpu_tables *tables = p->target->tables;
    uint32_t *colours = p->target->colours;
    const size_t end = p->first_shared;
#pragma GCC unroll 4
    for (size_t i = 0; i < end; i++)
        colours[p->queue.slots.at[i]] = VXL_OPAQUE | colour_of(tables, p->quantized[0].at[i],
                                                               p->quantized[1].at[i], p->quantized[2].at[i]);
    for (size_t i = 0; i < end && p->has_alpha; i++)
        colours[p->queue.slots.at[i]] -= (VXL_ALPHA_ONE - voxel_alpha(p->alphas[i / LANES][i % LANES])) << 24;
}

static void weigh_translucent(shading_state *p) {
    for (size_t k = p->first_shared / LANES; k < p->vectors; k++) {
        const floats alpha = p->alphas[k];
        /* A fragment whose area is estimated as 0 must still contribute its alpha. */
        const floats area =
            choose(alpha < 1, greater(p->areas[k], every(256.0F / VXL_WEIGHT_OF_CELL_FACE)), p->areas[k]);
        p->areas[k] = area * alpha;
        p->weights.vectors[k] = weight_of(area * (1 - alpha), 0);
    }
    for (size_t i = p->first_shared; i < p->queue.count; i++)
        p->target->scratch->sums.at[p->queue.slots.at[i]].clear += p->weights.at[i];
}

static void add_to_sums(shading_state *p) {
    if (p->has_alpha)
        weigh_translucent(p);
    for (size_t k = p->first_shared / LANES; k < p->vectors; k++)
        p->weights.vectors[k] = weight_of(p->areas[k], 1);
    vxl_sums *all = p->target->scratch->sums.at;
    for (size_t i = p->first_shared, end = p->queue.count; i < end; i++) {
        vxl_sums *sums = &all[p->queue.slots.at[i]];
        const uint64_t weight = p->weights.at[i];
        for (int channel = 0; channel < 3; channel++)
            sums->colour[channel] += weight * p->quantized[channel].at[i];
        sums->weight += weight;
    }
}

static void shade_queued(shading_state *p) {
    p->vectors = pad(&p->queue);
    estimate_fragments(p);
    if (p->taps > 0)
        apply_texture(p);
    if (p->has_alpha)
        apply_transparencies(p);
    if (p->alpha_test)
        apply_alpha_test(p);
    apply_corner_colours(p);
    store_colours(p);
    if (p->first_shared < p->queue.count)
        add_to_sums(p);
    p->queue.count = p->first_shared = 0;
}

static void enqueue_own_cells(shading_state *p, vxl_items items) {
    const vxl_scratch *scratch = p->target->scratch;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        enqueue(&p->queue, p->target->tables, item, item->mask & ~scratch->shared[brick_of(item)],
                scratch->filled[brick_of(item)], scratch->ranks[brick_of(item)].filled);
        p->first_shared = p->queue.count;
        if (p->queue.count >= QUEUE_LENGTH)
            shade_queued(p);
    }
}

static void fill_own_cells(const vxl_target *target, uint32_t colour, vxl_items items) {
    const vxl_scratch *scratch = target->scratch;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        uint32_t *colours = target->colours + scratch->ranks[brick_of(item)].filled;
        const uint64_t filled = scratch->filled[brick_of(item)];
        for (uint64_t mask = item->mask & ~scratch->shared[brick_of(item)]; mask != 0; mask &= mask - 1)
            colours[rank_of_lowest(filled, mask)] = colour;
    }
}

static void enqueue_shared_cells(shading_state *p, vxl_items items) {
    const vxl_scratch *scratch = p->target->scratch;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t shared = scratch->shared[brick_of(item)];
        enqueue(&p->queue, p->target->tables, item, item->mask & shared, shared,
                scratch->ranks[brick_of(item)].shared);
        if (p->queue.count >= QUEUE_LENGTH)
            shade_queued(p);
    }
}

KERNEL bool has_one_colour(const vxl_triangle_shading *shading) {
    /* Compares the corners a and b with b and c. */
    const char *corners = (const char *)shading->colours;
    return memcmp(corners, corners + sizeof *shading->colours, 2 * sizeof *shading->colours) == 0;
}

KERNEL uint32_t taps_of(const vxl_triangle_shading *shading) {
    return shading->sampling >> 2 * VXL_SAMPLING_WRAP_BITS;
}

KERNEL bool has_alpha(const vxl_triangle_shading *shading, const vxl_alpha_test *alpha_test) {
    return alpha_test ||
           (shading->transparencies[0] | shading->transparencies[1] | shading->transparencies[2]);
}

#define COLOUR_STEP (1.0F / UINT16_MAX)

uint32_t vxl_flat_colour(const vxl_target *target, const vxl_triangle_shading *shading,
                         const vxl_alpha_test *alpha_test) {
    if (taps_of(shading) > 0 || has_alpha(shading, alpha_test) || !has_one_colour(shading))
        return 0;
    const uint16_t *own = shading->colours[0];
    const words linear = quantized((floats){own[0], own[1], own[2]} * COLOUR_STEP);
    return VXL_OPAQUE | colour_of(target->tables, linear[0], linear[1], linear[2]);
}

KERNEL bool shares_a_cell(const vxl_target *target, vxl_items items) {
    uint64_t any = 0;
    for (const vxl_item *item = items.first; item < items.end; item++)
        any |= item->mask & target->scratch->shared[brick_of(item)];
    return any != 0;
}

void vxl_shade(const vxl_target *target, const vxl_triangle_shape *shape, const vxl_triangle_shading *shading,
               const vxl_alpha_test *alpha_test, vxl_items items) {
    const uint32_t flat_colour = vxl_flat_colour(target, shading, alpha_test);
    if (flat_colour)
        fill_own_cells(target, flat_colour, items);
    if (flat_colour && !shares_a_cell(target, items))
        return;

    shading_state p; /* too large to zero for each triangle */
    p.target = target;
    p.shape = shape;
    p.shading = shading;
    p.alpha_test = alpha_test;
    for (int channel = 0; channel < 3; channel++) {
        for (int k = 0; k < 3; k++)
            p.corner_colours[channel][k] = (float)shading->colours[k][channel] * COLOUR_STEP;
    }
    p.taps = taps_of(shading);
    p.is_in_one_cell = is_in_one_cell(shape);
    p.has_one_colour = has_one_colour(shading);
    p.has_alpha = has_alpha(shading, alpha_test);
    p.is_flat = flat_colour != 0;
    p.queue.count = p.first_shared = 0;
    if (!p.is_in_one_cell || alpha_test)
        set_up_frame(target, shape, &p.frame);

    if (!p.is_flat)
        enqueue_own_cells(&p, items);
    enqueue_shared_cells(&p, items);
    if (p.queue.count > 0)
        shade_queued(&p);
}

void vxl_resolve(const vxl_target *target, uint32_t brick) {
    const vxl_scratch *scratch = target->scratch;
    uint32_t *colours = target->colours + scratch->ranks[brick].filled;
    uint32_t cell = scratch->ranks[brick].shared;
    for (uint64_t mask = scratch->shared[brick]; mask != 0; mask &= mask - 1, cell++) {
        const vxl_sums *sums = &scratch->sums.at[cell];
        const double weight = (double)(int64_t)sums->weight;
        const double per_weight = 1 / weight;
        uint32_t mean[3];
        for (int channel = 0; channel < 3; channel++)
            mean[channel] = (uint32_t)((double)(int64_t)sums->colour[channel] * per_weight + 0.5);
        const uint32_t alpha =
            sums->clear == 0 ? VXL_ALPHA_ONE : voxel_alpha((float)(weight / (weight + (double)sums->clear)));
        colours[rank_of_lowest(scratch->filled[brick], mask)] =
            alpha << 24 | colour_of(target->tables, mean[0], mean[1], mean[2]);
    }
}
