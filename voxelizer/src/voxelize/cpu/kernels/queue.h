/* A queue of one triangle's cells, packed so that they fill the lanes whatever bricks they lie in. */
#pragma once

#include "voxelize/cpu/kernels/kernels.h"

/* A queue is emptied once it is this long, which one more item may overshoot. */
enum { QUEUE_LENGTH = 192, QUEUE_VECTORS = (QUEUE_LENGTH + VXL_BRICK_CELLS) / LANES + 1 };

typedef union queued_words {
    words vectors[QUEUE_VECTORS];
    uint32_t at[QUEUE_VECTORS * LANES];
} queued_words;

typedef struct cell_queue {
    queued_words places;
    queued_words slots; /* where each result goes */
    size_t count;
} cell_queue;

/* Adds the item's cells that `mask` has. A cell's slot is its rank among `ranked`. Cells go in runs of a
 * fixed length, whose excess is overwritten, since a loop that ends with the cells would be mispredicted for
 * every item. */
KERNEL void enqueue(cell_queue *queue, const vxl_cpu_tables *tables, const vxl_item *item, uint64_t mask,
                    uint64_t ranked, uint32_t first_slot) {
    const uint32_t corner = place_of(item);
    size_t next = queue->count;
    queue->count += vxl_count_bits(mask);
#if defined(__AVX512F__)
    // NOLINTBEGIN(portability-simd-intrinsics)
    const __m512i counting = _mm512_loadu_si512(tables->counting);
    __m512i bits = _mm512_maskz_compress_epi8(mask, counting);
    __m512i ranks = _mm512_maskz_compress_epi8(_pext_u64(mask, ranked), counting);
    do {
        /* A bit's number has x, y and z in turn, twice. A product takes each three to their bytes. */
        const words bit = (words)_mm512_cvtepu8_epi32(_mm512_castsi512_si128(bits));
        const words spread = (bit & 7) * 0x4081 & 0x010101;
        const words places = corner + spread + ((bit >> 3) * 0x8102 & 0x020202);
        const words slots = first_slot + (words)_mm512_cvtepu8_epi32(_mm512_castsi512_si128(ranks));
        memcpy(&queue->places.at[next], &places, sizeof places);
        memcpy(&queue->slots.at[next], &slots, sizeof slots);
        bits = _mm512_alignr_epi32(bits, bits, 4);
        ranks = _mm512_alignr_epi32(ranks, ranks, 4);
        next += LANES;
    } while (next < queue->count);
    // NOLINTEND(portability-simd-intrinsics)
#else
    enum { RUN = 4 };
    while (mask != 0) {
#pragma GCC unroll 4
        for (int i = 0; i < RUN; i++, next++, mask &= mask - 1) {
            queue->places.at[next] = corner + tables->places[vxl_lowest_bit(mask | (uint64_t)1 << 63)];
            queue->slots.at[next] = first_slot + rank_of_lowest(ranked, mask);
        }
    }
#endif
}

/* Fills the last vector with copies of a cell, and returns how many vectors there are. */
KERNEL size_t pad(cell_queue *queue) {
    const words copies = queue->places.at[queue->count - 1] + (words){0};
    memcpy(&queue->places.at[queue->count], &copies, sizeof copies);
    return (queue->count + LANES - 1) / LANES;
}
