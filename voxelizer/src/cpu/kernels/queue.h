/* One triangle's cells, packed so that they fill the lanes whatever bricks they lie in. */
#pragma once

#include "cpu/kernels/kernels.h"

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

/* Fills the last vector with copies of a cell, and returns how many vectors there are. */
KERNEL size_t pad(cell_queue *queue) {
    const words copies = queue->places.at[queue->count - 1] + (words){0};
    memcpy(&queue->places.at[queue->count], &copies, sizeof copies);
    return (queue->count + LANES - 1) / LANES;
}
