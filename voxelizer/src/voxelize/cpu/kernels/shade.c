/* Colours a triangle's cells, as shaders/shade.glsl and resolve.comp do. Each step is a short loop over a
 * queue of cells, so that the processor overlaps one vector's waits with the next one's work. */
#include "voxelize/cpu/kernels/shading_state.h"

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
        p->areas[0] = every(p->triangle.shape->area);
        return;
    }
    for (size_t k = 0; k < p->vectors && p->needs_points; k++) {
        const cells cell = cells_at(frame, p->queue.places.vectors[k]);
        const frame_point place = fragment_middle(frame, &cell);
        p->at[k] = weights_at(frame, place);
        if (p->needs_widths)
            p->widths[k] = width_at(frame, &cell, place);
    }
    for (size_t k = p->first_shared / LANES; k < p->vectors && p->first_shared < p->queue.count; k++) {
        const cells cell = cells_at(frame, p->queue.places.vectors[k]);
        p->areas[k] = area_in(frame, &cell);
    }
}

static void apply_transparencies(shading_state *p) {
    const uint8_t *own = p->triangle.shading->transparencies;
    for (size_t k = 0; k < p->vectors; k++)
        p->alphas[k] = 1 - interpolated(p->at[k], own[0], own[1], own[2]) / 255;
}

/* Takes the texture's colour, and the surface's area and alpha, from the samples that are not cut away. */
static void apply_alpha_test(shading_state *p) {
    const alpha_sampler sampler = alpha_sampler_of(p->target, &p->frame, p->triangle.alpha_test);
    const sampling texture = sampling_of_source(p, &p->colour);
    const bool blends = p->triangle.alpha_test->rule & VXL_ALPHA_TEST_BLENDS;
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

static void add_emission(shading_state *p) {
    queued_words colours[3];
    for (int part = 0; part < 3; part++)
        memcpy(&colours[part], &p->quantized[part], p->vectors * sizeof(words));
    vxl_sample(p, p->emission);
    for (int part = 0; part < 3; part++) {
        for (size_t k = 0; k < p->vectors; k++)
            p->quantized[part].vectors[k] =
                with_emission(colours[part].vectors[k], p->quantized[part].vectors[k]);
    }
}

static void store_colours(shading_state *p) {
    const vxl_cpu_tables *tables = p->target->tables;
    uint32_t *colours = p->target->values[VXL_CHANNEL_COLOUR];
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
    if (p->has_layers)
        vxl_weigh_layers(p);
    if (p->colour.taps > 0)
        vxl_apply_texture(p, &p->colour);
    if (p->has_alpha)
        apply_transparencies(p);
    if (p->triangle.alpha_test)
        apply_alpha_test(p);
    vxl_apply_corner_colours(p, &p->colour, p->colour.taps > 0 || p->triangle.alpha_test);
    if (p->emission)
        add_emission(p);
    if (p->target->values[VXL_CHANNEL_COLOUR])
        store_colours(p);
    if (p->first_shared < p->queue.count)
        add_to_sums(p);
    if (p->target->placement->varying)
        vxl_shade_channels(p);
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
        uint32_t *colours = target->values[VXL_CHANNEL_COLOUR] + scratch->ranks[brick_of(item)].filled;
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

#define COLOUR_STEP (1.0F / UINT16_MAX)

/* The record of the emission that is added to the triangle's colour, or NULL if there is none to add. It is
 * the last channel. */
KERNEL const vxl_channel_shading *added_emission(const vxl_placement *placement,
                                                 const vxl_triangle_records *triangle) {
    if (!triangle->channels || !vxl_adds_emission(placement))
        return NULL;
    const vxl_channel_shading *record = &triangle->channels[vxl_count_bits(placement->varying)];
    const uint16_t *factor = record->shading.colours[0];
    return factor[0] | factor[1] | factor[2] ? record : NULL;
}

uint32_t vxl_flat_colour(const vxl_target *target, const vxl_triangle_records *triangle) {
    const vxl_triangle_shading *shading = triangle->shading;
    if (taps_of(shading) > 0 || has_alpha(triangle) || !has_one_colour(shading) ||
        target->placement->varying || added_emission(target->placement, triangle))
        return 0;
    const uint16_t *own = shading->colours[0];
    const words linear = quantized((floats){own[0], own[1], own[2]} * COLOUR_STEP);
    return VXL_OPAQUE | colour_of(target->tables, linear[0], linear[1], linear[2]);
}

KERNEL void set_up_source(const vxl_triangle_shading *shading, float sharpness_u, float sharpness_v,
                          float gain, source *made) {
    made->shading = shading;
    made->sharpness[0] = sharpness_u;
    made->sharpness[1] = sharpness_v;
    for (int part = 0; part < 3; part++) {
        for (int k = 0; k < 3; k++)
            made->corners[part][k] = (float)shading->colours[k][part] * (COLOUR_STEP * gain);
    }
    made->taps = taps_of(shading);
    made->has_one_colour = has_one_colour(shading);
}

static void set_up_sources(shading_state *p) {
    const vxl_placement *placement = p->target->placement;
    const vxl_triangle_records *triangle = &p->triangle;
    set_up_source(triangle->shading, triangle->shape->sharpness_u, triangle->shape->sharpness_v, 1,
                  &p->colour);
    p->needs_widths = p->colour.taps > 0;
    for (uint32_t i = 0; triangle->channels && i < vxl_count_bits(placement->sampled); i++) {
        const vxl_channel_shading *record = &triangle->channels[i];
        set_up_source(&record->shading, record->sharpness[0], record->sharpness[1], record->gain,
                      &p->channels[i]);
        p->needs_widths |= p->channels[i].taps > 0;
    }
    p->emission =
        added_emission(placement, triangle) ? &p->channels[vxl_count_bits(placement->varying)] : NULL;
}

void vxl_shade(const vxl_target *target, const vxl_triangle_records *triangle, vxl_items items) {
    const uint32_t flat_colour = vxl_flat_colour(target, triangle);
    if (flat_colour)
        fill_own_cells(target, flat_colour, items);
    if (flat_colour && !has_any_of(items, target->scratch->shared))
        return;

    shading_state p; /* too large to zero for each triangle */
    p.target = target;
    p.triangle = *triangle;
    set_up_sources(&p);
    p.is_in_one_cell = is_in_one_cell(triangle->shape);
    p.has_alpha = has_alpha(triangle);
    p.has_layers = target->has_layers && has_any_of(items, target->scratch->layered);
    p.needs_points = !flat_colour || p.has_layers;
    p.queue.count = p.first_shared = 0;
    if (!p.is_in_one_cell || triangle->alpha_test)
        set_up_frame(target, triangle->shape, &p.frame);
    if (p.has_layers || target->values[VXL_CHANNEL_NORMAL])
        vxl_set_up_sides(&p);

    if (!flat_colour)
        enqueue_own_cells(&p, items);
    enqueue_shared_cells(&p, items);
    if (p.queue.count > 0)
        shade_queued(&p);
}

void vxl_resolve(const vxl_target *target, uint32_t brick) {
    const vxl_scratch *scratch = target->scratch;
    uint32_t *colours = target->values[VXL_CHANNEL_COLOUR] + scratch->ranks[brick].filled;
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
