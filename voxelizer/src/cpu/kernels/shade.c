/* Colour, as in shaders/shade.glsl and resolve.comp. Each step is a short loop over a queue of cells, so that
 * the processor overlaps one vector's waits with the next one's work. */
#include "cpu/kernels/queue.h"
#include "cpu/kernels/stencil.h"

typedef struct painter {
    const vxl_canvas *canvas;
    const vxl_triangle_shape *shape;
    const vxl_triangle_paint *paint;
    const vxl_triangle_stencil *stencil; /* or NULL */
    surface surface;                     /* only where it is needed */
    float tints[3][3];                   /* by channel and corner */
    uint32_t taps;
    bool is_in_one_cell, has_alpha;
    bool is_flat; /* all of its cells have one opaque colour */

    cell_queue queue;
    size_t first_shared; /* the cells from here on are contested */
    size_t vectors;
    weights at[QUEUE_VECTORS];
    floats widths[QUEUE_VECTORS], areas[QUEUE_VECTORS], alphas[QUEUE_VECTORS];
    colours linear[QUEUE_VECTORS];
    queued_words quantized[3], leaf_alphas, weights, clear_weights;
} painter;

KERNEL uint32_t leaf_of(const vxl_cpu_tables *tables, uint32_t red, uint32_t green, uint32_t blue,
                        uint32_t alpha) {
    return tables->srgb[red] | (uint32_t)tables->srgb[green] << 8 | (uint32_t)tables->srgb[blue] << 16 |
           alpha << 24;
}

KERNEL words quantized(floats linear) {
    return (words)truncated(clamped(linear, 0, 1) * VXL_LINEAR_ONE + 0.5F);
}

KERNEL words leaf_alpha(floats alpha) {
    return (words)truncated(clamped(alpha * VXL_ALPHA_ONE + 0.5F, 1, VXL_ALPHA_ONE));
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

static void apply_tints(painter *p) {
    for (size_t k = 0; k < p->vectors; k++) {
        for (int channel = 0; channel < 3; channel++) {
            const float *tint = p->tints[channel];
            p->linear[k].of[channel] =
                p->is_flat ? every(tint[0]) : interpolated(p->at[k], tint[0], tint[1], tint[2]);
        }
    }
}

KERNEL sampling paint_sampling(const painter *p) {
    return sampling_of(p->canvas, p->paint->first_texel, p->paint->size, p->paint->sampling, p->paint->uvs);
}

static void apply_texture(painter *p) {
    const sampling s = paint_sampling(p);
    const float per_tap = 1 / (float)p->taps;
    for (size_t k = 0; k < p->vectors; k++) {
        const floats narrowing = 1 / p->widths[k];
        const floats sharpness[2] = {p->shape->sharpness_u * narrowing, p->shape->sharpness_v * narrowing};
        const floats centre[2] = {coordinate_at(&s, 0, p->at[k]), coordinate_at(&s, 1, p->at[k])};
        colours sum = {0};
        for (uint32_t i = 0; i < p->taps; i++) {
            const floats steps = ((float)i - 0.5F * (float)(p->taps - 1)) * p->widths[k];
            const floats uv[2] = {centre[0] + steps * p->paint->tap_step[0],
                                  centre[1] + steps * p->paint->tap_step[1]};
            const colours tapped = tap(&s, uv, sharpness);
            for (int channel = 0; channel < 3; channel++)
                sum.of[channel] += tapped.of[channel];
        }
        for (int channel = 0; channel < 3; channel++)
            p->linear[k].of[channel] *= sum.of[channel] * per_tap;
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
            p->linear[k].of[channel] *= sum.of[channel] / total;
        if ((k + 1) * LANES > p->first_shared && p->first_shared < p->queue.count)
            p->areas[k] *= (blends ? hits : total) / SAMPLES;
        if (blends)
            p->alphas[k] *= total / hits;
    }
}

static void store_leaves(painter *p) {
    for (size_t k = 0; k * LANES < p->first_shared; k++)
        p->leaf_alphas.vectors[k] = p->has_alpha ? leaf_alpha(p->alphas[k]) : VXL_ALPHA_ONE + (words){0};
    const vxl_cpu_tables *tables = p->canvas->tables;
    uint32_t *leaves = p->canvas->leaves;
    for (size_t i = 0; i < p->first_shared; i++)
        leaves[p->queue.slots.at[i]] = leaf_of(tables, p->quantized[0].at[i], p->quantized[1].at[i],
                                               p->quantized[2].at[i], p->leaf_alphas.at[i]);
}

static void add_to_sums(painter *p) {
    for (size_t k = p->first_shared / LANES; k < p->vectors; k++) {
        const floats alpha = p->has_alpha ? p->alphas[k] : every(1);
        /* A piece whose area is estimated as none must still be able to tell its alpha. */
        const floats area =
            choose(alpha < 1, greater(p->areas[k], every(256.0F / VXL_WEIGHT_OF_CELL_FACE)), p->areas[k]);
        p->weights.vectors[k] = weight_of(area * alpha, 1);
        p->clear_weights.vectors[k] = weight_of(area * (1 - alpha), 0);
    }
    vxl_sums *all = p->canvas->bench->sums.at;
    for (size_t i = p->first_shared, end = p->queue.count; i < end; i++) {
        vxl_sums *sums = &all[p->queue.slots.at[i]];
        const uint64_t weight = p->weights.at[i];
        for (int channel = 0; channel < 3; channel++)
            sums->colour[channel] += weight * p->quantized[channel].at[i];
        sums->weight += weight;
        sums->clear += p->clear_weights.at[i];
    }
}

static void shade_queued(painter *p) {
    p->vectors = pad(&p->queue);
    estimate_pieces(p);
    apply_tints(p);
    if (p->taps > 0)
        apply_texture(p);
    if (p->has_alpha)
        apply_transparencies(p);
    if (p->stencil)
        apply_stencil(p);
    for (size_t k = 0; k < p->vectors; k++) {
        for (int channel = 0; channel < 3; channel++)
            p->quantized[channel].vectors[k] = quantized(p->linear[k].of[channel]);
    }
    store_leaves(p);
    if (p->first_shared < p->queue.count)
        add_to_sums(p);
    p->queue.count = p->first_shared = 0;
}

/* A cell's slot is its rank among `ranked`. */
KERNEL void enqueue(painter *p, const vxl_item *item, uint64_t mask, uint64_t ranked, uint32_t first_slot) {
    const uint32_t *places = p->canvas->tables->places;
    const uint32_t corner = place_of(item);
    size_t count = p->queue.count;
    for (; mask != 0; mask &= mask - 1, count++) {
        p->queue.places.at[count] = corner + places[lowest_bit(mask)];
        p->queue.slots.at[count] = first_slot + rank_of_lowest(ranked, mask);
    }
    p->queue.count = count;
}

static void enqueue_own_cells(painter *p, vxl_items items) {
    const vxl_workbench *bench = p->canvas->bench;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        enqueue(p, item, item->mask & ~bench->contested[brick_of(item)], bench->filled[brick_of(item)],
                bench->ranks[brick_of(item)].filled);
        p->first_shared = p->queue.count;
        if (p->queue.count >= QUEUE_LENGTH)
            shade_queued(p);
    }
}

static void fill_own_cells(const painter *p, vxl_items items) {
    const vxl_workbench *bench = p->canvas->bench;
    const words linear = quantized((floats){p->tints[0][0], p->tints[1][0], p->tints[2][0]});
    const uint32_t leaf = leaf_of(p->canvas->tables, linear[0], linear[1], linear[2], VXL_ALPHA_ONE);
    for (const vxl_item *item = items.first; item < items.end; item++) {
        uint32_t *leaves = p->canvas->leaves + bench->ranks[brick_of(item)].filled;
        const uint64_t filled = bench->filled[brick_of(item)];
        for (uint64_t mask = item->mask & ~bench->contested[brick_of(item)]; mask != 0; mask &= mask - 1)
            leaves[rank_of_lowest(filled, mask)] = leaf;
    }
}

static void enqueue_shared_cells(painter *p, vxl_items items) {
    const vxl_workbench *bench = p->canvas->bench;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        const uint64_t contested = bench->contested[brick_of(item)];
        enqueue(p, item, item->mask & contested, contested, bench->ranks[brick_of(item)].contested);
        if (p->queue.count >= QUEUE_LENGTH)
            shade_queued(p);
    }
}

KERNEL void read_paint(painter *p) {
    const vxl_triangle_paint *paint = p->paint;
    bool has_one_tint = true;
    for (int channel = 0; channel < 3; channel++) {
        const uint16_t own[3] = {paint->of_a_and_b[channel][0], paint->of_a_and_b[channel][1],
                                 paint->of_c[channel]};
        for (int k = 0; k < 3; k++)
            p->tints[channel][k] = (float)own[k] * (1.0F / UINT16_MAX);
        has_one_tint &= own[0] == own[1] && own[0] == own[2];
    }
    p->taps = paint->sampling >> 2 * VXL_SAMPLING_WRAP_BITS;
    p->has_alpha =
        p->stencil || (paint->transparencies[0] | paint->transparencies[1] | paint->transparencies[2]);
    p->is_flat = has_one_tint && p->taps == 0 && !p->has_alpha;
}

void vxl_shade(const vxl_canvas *canvas, const vxl_triangle_shape *shape, const vxl_triangle_paint *paint,
               const vxl_triangle_stencil *stencil, vxl_items items) {
    painter p; /* too large to zero for each triangle */
    p.canvas = canvas;
    p.shape = shape;
    p.paint = paint;
    p.stencil = stencil;
    p.queue.count = p.first_shared = 0;
    read_paint(&p);
    p.is_in_one_cell = is_in_one_cell(shape);
    if (!p.is_in_one_cell || stencil)
        describe_surface(canvas, shape, &p.surface);

    if (p.is_flat)
        fill_own_cells(&p, items);
    else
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
        const uint32_t alpha = sums->clear == 0
                                   ? VXL_ALPHA_ONE
                                   : leaf_alpha(every((float)(weight / (weight + (double)sums->clear))))[0];
        leaves[rank_of_lowest(bench->filled[brick], mask)] =
            leaf_of(canvas->tables, mean[0], mean[1], mean[2], alpha);
    }
}
