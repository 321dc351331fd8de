/* Applies a triangle's alpha test to its cells. A cell stays if any of its samples passes. */
#include "voxelize/cpu/kernels/alpha_test.h"
#include "voxelize/cpu/kernels/queue.h"

/* Clears the queued cells that fail. A cell's slot is its item's index times 64, plus its bit in the mask. */
static void cut_queued(const triangle_frame *frame, const alpha_sampler *sampler, cell_queue *queue,
                       vxl_item *items) {
    const size_t vectors = pad(queue);
    for (size_t k = 0; k < vectors; k++) {
        const cells cell = cells_at(frame, queue->places.vectors[k]);
        ints is_left = {0};
        for (uint32_t number = 0; number < SAMPLES && !in_all_lanes(is_left); number++)
            is_left |= alpha_left(sampler, sample_at(frame, sampler, &cell, number)) > 0;
        for (uint32_t gone = signs(~is_left); gone != 0; gone &= gone - 1) {
            const size_t i = k * LANES + vxl_lowest_bit(gone);
            if (i < queue->count)
                items[queue->slots.at[i] / VXL_BRICK_CELLS].mask ^= (uint64_t)1
                                                                    << queue->slots.at[i] % VXL_BRICK_CELLS;
        }
    }
    queue->count = 0;
}

vxl_item *vxl_cut_out(const vxl_target *target, const vxl_triangle_shape *shape,
                      const vxl_alpha_test *alpha_test, vxl_items items) {
    triangle_frame frame;
    set_up_frame(target, shape, &frame);
    const alpha_sampler sampler = alpha_sampler_of(target, &frame, alpha_test);
    cell_queue queue;
    queue.count = 0;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        for (uint64_t mask = item->mask; mask != 0; mask &= mask - 1, queue.count++) {
            queue.places.at[queue.count] = place_of(item) + target->tables->places[vxl_lowest_bit(mask)];
            queue.slots.at[queue.count] =
                (uint32_t)(item - items.first) * VXL_BRICK_CELLS + vxl_lowest_bit(mask);
        }
        if (queue.count >= QUEUE_LENGTH || item + 1 == items.end)
            cut_queued(&frame, &sampler, &queue, items.first);
    }
    vxl_item *kept = items.first;
    for (const vxl_item *item = items.first; item < items.end; item++) {
        *kept = *item;
        kept += kept->mask != 0;
    }
    return kept;
}
