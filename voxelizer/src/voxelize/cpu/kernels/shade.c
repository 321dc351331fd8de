/* Colour, as in shaders/shade.glsl and resolve.comp. Each step is a short loop over a queue of cells, so that
 * the processor overlaps one vector's waits with the next one's work. */
#include "voxelize/cpu/kernels/queue.h"
#include "voxelize/cpu/kernels/stencil.h"

typedef struct painter {
    /* For each cell in the queue. */
    cell_queue queue;
    weights at[QUEUE_VECTORS];
    floats widths[QUEUE_VECTORS], areas[QUEUE_VECTORS], alphas[QUEUE_VECTORS];
    colours linear[QUEUE_VECTORS]; /* of the texture */
    queued_words quantized[3], weights;
    size_t first_shared; /* the cells from here on are contested */
    size_t vectors;

    const vxl_canvas *canvas;
    const vxl_triangle_shape *shape;
    const vxl_triangle_paint *paint;
    const vxl_triangle_stencil *stencil; /* or NULL */
    surface surface;                     /* only where it is needed */
    float tints[3][3];                   /* by channel and corner */
    uint32_t taps;
    bool is_in_one_cell, has_one_tint, has_alpha;
    bool is_flat; /* all of its cells have one opaque colour */
} painter;

KERNEL uint32_t colour_of(const vxl_cpu_tables *tables, uint32_t red, uint32_t green, uint32_t blue) {
    return tables->srgb[red] | (uint32_t)tables->srgb[green] << 8 | (uint32_t)tables->srgb[blue] << 16;
}

KERNEL words quantized(floats linear) {
    return (words)truncated(clamped(linear, 0, 1) * VXL_LINEAR_ONE + 0.5F);
}

/* A filled voxel's is never 0. */
KERNEL uint32_t leaf_alpha(float alpha) {
    return (uint32_t)vxl_clamp(alpha * VXL_ALPHA_ONE + 0.5F, 1, VXL_ALPHA_ONE);
}

KERNEL words weight_of(floats area, float least_weight) {
    return (words)truncated(
        clamped(area * VXL_WEIGHT_OF_CELL_FACE, least_weight, 2.0F * VXL_WEIGHT_OF_CELL_FACE));
}

static void estimate_pieces(painter *p) {
    const surface *s = &p->surface;
    if (p->is_in_one_cell) {
        p->at[0] = (weights){every(1.0F / 3), every(1.0F / 3)};
        p->widths[0] = every(1);
        p->areas[0] = every(p->shape->area);
        return;
    }
    for (size_t k = 0; k < p->vectors && !p->is_flat; k++) {
        const cells cell = cells_at(s, p->queue.places.vectors[k]);
        const footing place = footing_in(s, &cell);
        p->at[k] = weights_at(s, place);
        if (p->taps > 0)
            p->widths[k] = width_at(s, &cell, place);
    }
    for (size_t k = p->first_shared / LANES; k < p->vectors && p->first_shared < p->queue.count; k++) {
        const cells cell = cells_at(s, p->queue.places.vectors[k]);
        p->areas[k] = area_in(s, &cell);
    }
}

KERNEL sampling paint_sampling(const painter *p) {
    return sampling_of(p->canvas, p->paint->first_texel, p->paint->size, p->paint->sampling, p->paint->uvs);
}

/* `steps` is the tap's place among the others, from their middle. */
KERNEL void aim_taps(const painter *p, const sampling *s, float steps, tap *restrict taps) {
    const sampling own = *s;
    const float sharpness[2] = {p->shape->sharpness_u, p->shape->sharpness_v};
    const float offset[2] = {steps * p->paint->tap_step[0], steps * p->paint->tap_step[1]};
    for (size_t k = 0, end = p->vectors; k < end; k++) {
        const floats width = p->widths[k];
        const floats narrowing = 1 / width;
        taps[k].x =
            pair_at(&own, 0, coordinate_at(&own, 0, p->at[k]) + offset[0] * width, sharpness[0] * narrowing);
        taps[k].y =
            pair_at(&own, 1, coordinate_at(&own, 1, p->at[k]) + offset[1] * width, sharpness[1] * narrowing);
    }
}

/* Out of line, since few jobs have such patches. */
__attribute__((noinline)) static void aim_folded_taps(const painter *p, float steps, tap *taps) {
    const sampling folded = paint_sampling(p);
    const sampling s = as_repeating(&folded);
    aim_taps(p, &s, steps, taps);
    for (size_t k = 0; k < p->vectors; k++) {
        taps[k].y.low = folded_rows(&s, taps[k].y.low);
        taps[k].y.high = folded_rows(&s, taps[k].y.high);
    }
}

static void apply_texture(painter *p) {
    const sampling s = paint_sampling(p);
    const size_t end = p->vectors;
    tap taps[QUEUE_VECTORS];
    for (uint32_t done = 0; done < p->taps; done++) {
        const float steps = (float)done - 0.5F * (float)(p->taps - 1);
        if (s.wrap[1] == VXL_SAMPLING_FOLDED)
            aim_folded_taps(p, steps, taps);
        else
            aim_taps(p, &s, steps, taps);
        for (size_t k = 0; k < end; k++)
            fetch_texels(&s, &taps[k]);
        const float share = 1 / (float)(done + 1);
        for (size_t k = 0; k < end; k++) {
            colours mean = mean_of(&taps[k]);
            for (int channel = 0; channel < 3 && done > 0; channel++)
                mean.of[channel] =
                    p->linear[k].of[channel] + (mean.of[channel] - p->linear[k].of[channel]) * share;
            p->linear[k] = mean;
        }
    }
}

static void apply_transparencies(painter *p) {
    const uint8_t *own = p->paint->transparencies;
    for (size_t k = 0; k < p->vectors; k++)
        p->alphas[k] = 1 - interpolated(p->at[k], own[0], own[1], own[2]) / 255;
}

/* Takes the texture's colour, and the surface's area and alpha, from the samples that are not cut away. */
static void apply_stencil(painter *p) {
    const stencilling how = stencilling_of(p->canvas, &p->surface, p->stencil);
    const sampling texture = paint_sampling(p);
    const bool blends = p->stencil->rule & VXL_STENCIL_BLENDS;
    for (size_t k = 0; k < p->vectors; k++) {
        const cells cell = cells_at(&p->surface, p->queue.places.vectors[k]);
        colours sum = {0};
        floats total = {0};
        floats hits = {0};
        for (uint32_t number = 0; number < SAMPLES; number++) {
            const weights at = sample_at(&p->surface, &how, &cell, number);
            const floats left = alpha_left(&how, at);
            const floats weight = greater(left, every(1e-9F));
            const colours sampled = linear_of(nearest_texels(&texture, at));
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

static void apply_tints(painter *p) {
    const bool is_textured = p->taps > 0 || p->stencil;
    float tints[3][3];
    memcpy(tints, p->tints, sizeof tints);
    for (size_t k = 0, end = p->vectors; k < end; k++) {
        colours own = {{every(tints[0][0]), every(tints[1][0]), every(tints[2][0])}};
        for (int channel = 0; channel < 3 && !p->has_one_tint; channel++)
            own.of[channel] = interpolated(p->at[k], tints[channel][0], tints[channel][1], tints[channel][2]);
        for (int channel = 0; channel < 3 && is_textured; channel++)
            own.of[channel] *= p->linear[k].of[channel];
        for (int channel = 0; channel < 3; channel++)
            p->quantized[channel].vectors[k] = quantized(own.of[channel]);
    }
}

static void store_leaves(painter *p) {
    const vxl_cpu_tables *tables = p->canvas->tables;
    uint32_t *leaves = p->canvas->leaves;
    const size_t end = p->first_shared;
#pragma GCC unroll 4
    for (size_t i = 0; i < end; i++)
        leaves[p->queue.slots.at[i]] = VXL_OPAQUE | colour_of(tables, p->quantized[0].at[i],
                                                              p->quantized[1].at[i], p->quantized[2].at[i]);
    for (size_t i = 0; i < end && p->has_alpha; i++)
        leaves[p->queue.slots.at[i]] -= (VXL_ALPHA_ONE - leaf_alpha(p->alphas[i / LANES][i % LANES])) << 24;
}

static void weigh_translucent(painter *p) {
    for (size_t k = p->first_shared / LANES; k < p->vectors; k++) {
        const floats alpha = p->alphas[k];
        /* A piece whose area is estimated as none must still be able to tell its alpha. */
        const floats area =
            choose(alpha < 1, greater(p->areas[k], every(256.0F / VXL_WEIGHT_OF_CELL_FACE)), p->areas[k]);
        p->areas[k] = area * alpha;
        p->weights.vectors[k] = weight_of(area * (1 - alpha), 0);
    }
    for (size_t i = p->first_shared; i < p->queue.count; i++)
        p->canvas->bench->sums.at[p->queue.slots.at[i]].clear += p->weights.at[i];
}

static void add_to_sums(painter *p) {
    if (p->has_alpha)
        weigh_translucent(p);
    for (size_t k = p->first_shared / LANES; k < p->vectors; k++)
        p->weights.vectors[k] = weight_of(p->areas[k], 1);
    vxl_sums *all = p->canvas->bench->sums.at;
    for (size_t i = p->first_shared, end = p->queue.count; i < end; i++) {
        vxl_sums *sums = &all[p->queue.slots.at[i]];
        const uint64_t weight = p->weights.at[i];
        for (int channel = 0; channel < 3; channel++)
            sums->colour[channel] += weight * p->quantized[channel].at[i];
        sums->weight += weight;
    }
}

static void shade_queued(painter *p) {
    p->vectors = pad(&p->queue);
    estimate_pieces(p);
    if (p->taps > 0)
        apply_texture(p);
    if (p->has_alpha)
        apply_transparencies(p);
    if (p->stencil)
        apply_stencil(p);
    apply_tints(p);
    store_leaves(p);
    if (p->first_shared < p->queue.count)
        add_to_sums(p);
    p->queue.count = p->first_shared = 0;
}

static void enqueue_own_cells(painter *p, vxl_items items) {
    const vxl_workbench *bench = p->canvas->bench;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        enqueue(&p->queue, p->canvas->tables, item, item->mask & ~bench->contested[brick_of(item)],
                bench->filled[brick_of(item)], bench->ranks[brick_of(item)].filled);
        p->first_shared = p->queue.count;
        if (p->queue.count >= QUEUE_LENGTH)
            shade_queued(p);
    }
}

static void fill_own_cells(const vxl_canvas *canvas, uint32_t leaf, vxl_items items) {
    const vxl_workbench *bench = canvas->bench;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        uint32_t *leaves = canvas->leaves + bench->ranks[brick_of(item)].filled;
        const uint64_t filled = bench->filled[brick_of(item)];
        for (uint64_t mask = item->mask & ~bench->contested[brick_of(item)]; mask != 0; mask &= mask - 1)
            leaves[rank_of_lowest(filled, mask)] = leaf;
    }
}

static void enqueue_shared_cells(painter *p, vxl_items items) {
    const vxl_workbench *bench = p->canvas->bench;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t contested = bench->contested[brick_of(item)];
        enqueue(&p->queue, p->canvas->tables, item, item->mask & contested, contested,
                bench->ranks[brick_of(item)].contested);
        if (p->queue.count >= QUEUE_LENGTH)
            shade_queued(p);
    }
}

KERNEL bool has_one_tint(const vxl_triangle_paint *paint) {
    uint32_t differing = 0;
    for (int channel = 0; channel < 3; channel++)
        differing |= (uint32_t)((paint->of_a_and_b[channel][0] ^ paint->of_c[channel]) |
                                (paint->of_a_and_b[channel][1] ^ paint->of_c[channel]));
    return differing == 0;
}

KERNEL uint32_t taps_of(const vxl_triangle_paint *paint) {
    return paint->sampling >> 2 * VXL_SAMPLING_WRAP_BITS;
}

KERNEL bool has_alpha(const vxl_triangle_paint *paint, const vxl_triangle_stencil *stencil) {
    return stencil || (paint->transparencies[0] | paint->transparencies[1] | paint->transparencies[2]);
}

#define PER_TINT (1.0F / UINT16_MAX)

uint32_t vxl_flat_leaf(const vxl_canvas *canvas, const vxl_triangle_paint *paint,
                       const vxl_triangle_stencil *stencil) {
    if (taps_of(paint) > 0 || has_alpha(paint, stencil) || !has_one_tint(paint))
        return 0;
    const words linear = quantized((floats){paint->of_c[0], paint->of_c[1], paint->of_c[2]} * PER_TINT);
    return VXL_OPAQUE | colour_of(canvas->tables, linear[0], linear[1], linear[2]);
}

KERNEL bool shares_a_cell(const vxl_canvas *canvas, vxl_items items) {
    uint64_t shared = 0;
    for (const vxl_item *item = items.first; item < items.end; item++)
        shared |= item->mask & canvas->bench->contested[brick_of(item)];
    return shared != 0;
}

void vxl_shade(const vxl_canvas *canvas, const vxl_triangle_shape *shape, const vxl_triangle_paint *paint,
               const vxl_triangle_stencil *stencil, vxl_items items) {
    const uint32_t flat_leaf = vxl_flat_leaf(canvas, paint, stencil);
    if (flat_leaf)
        fill_own_cells(canvas, flat_leaf, items);
    if (flat_leaf && !shares_a_cell(canvas, items))
        return;

    painter p; /* too large to zero for each triangle */
    p.canvas = canvas;
    p.shape = shape;
    p.paint = paint;
    p.stencil = stencil;
    for (int channel = 0; channel < 3; channel++) {
        const uint16_t own[3] = {paint->of_a_and_b[channel][0], paint->of_a_and_b[channel][1],
                                 paint->of_c[channel]};
        for (int k = 0; k < 3; k++)
            p.tints[channel][k] = (float)own[k] * PER_TINT;
    }
    p.taps = taps_of(paint);
    p.is_in_one_cell = is_in_one_cell(shape);
    p.has_one_tint = has_one_tint(paint);
    p.has_alpha = has_alpha(paint, stencil);
    p.is_flat = flat_leaf != 0;
    p.queue.count = p.first_shared = 0;
    if (!p.is_in_one_cell || stencil)
        describe_surface(canvas, shape, &p.surface);

    if (!p.is_flat)
        enqueue_own_cells(&p, items);
    enqueue_shared_cells(&p, items);
    if (p.queue.count > 0)
        shade_queued(&p);
}

void vxl_resolve(const vxl_canvas *canvas, uint32_t brick) {
    const vxl_workbench *bench = canvas->bench;
    uint32_t *leaves = canvas->leaves + bench->ranks[brick].filled;
    uint32_t cell = bench->ranks[brick].contested;
    for (uint64_t mask = bench->contested[brick]; mask != 0; mask &= mask - 1, cell++) {
        const vxl_sums *sums = &bench->sums.at[cell];
        const double weight = (double)(int64_t)sums->weight;
        const double per_weight = 1 / weight;
        uint32_t mean[3];
        for (int channel = 0; channel < 3; channel++)
            mean[channel] = (uint32_t)((double)(int64_t)sums->colour[channel] * per_weight + 0.5);
        const uint32_t alpha =
            sums->clear == 0 ? VXL_ALPHA_ONE : leaf_alpha((float)(weight / (weight + (double)sums->clear)));
        leaves[rank_of_lowest(bench->filled[brick], mask)] =
            alpha << 24 | colour_of(canvas->tables, mean[0], mean[1], mean[2]);
    }
}
