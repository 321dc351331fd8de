/* The part of lanes.h for any processor: four-lane forms of what x86 has instructions for. */
#pragma once

KERNEL floats lesser(floats a, floats b) {
    return choose(a < b, a, b);
}

KERNEL floats greater(floats a, floats b) {
    return choose(a > b, a, b);
}

KERNEL floats root(floats values) {
    return (floats){sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3])};
}

KERNEL floats rounded_down(floats values) {
    return (floats){floorf(values[0]), floorf(values[1]), floorf(values[2]), floorf(values[3])};
}

/* The product over 65,536, rounded down. */
KERNEL shorts high_product(shorts a, shorts b) {
    typedef uint32_t widened __attribute__((vector_size(2 * sizeof(shorts))));
    return __builtin_convertvector(
        __builtin_convertvector(a, widened) * __builtin_convertvector(b, widened) >> 16, shorts);
}

/* Gathers the sign bit of each lane into a mask. */
KERNEL uint32_t signs(ints values) {
    const ints bits = (values < 0) & (ints){1, 2, 4, 8};
    return (uint32_t)(bits[0] + bits[1] + bits[2] + bits[3]);
}

/* One bit for each lane of four vectors: whether it is below the limit once this is added, modulo 2^32. */
KERNEL uint64_t four_below(const words values[4], uint32_t added, uint32_t limit) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits |= signs(values[i] + added < limit) << 4 * i;
    return bits;
}

KERNEL uint32_t long_signs(longs values) {
    return (uint32_t)(values[0] >> 63 | values[1] >> 63 << 1);
}

/* Rearranges the lanes within each group of four. */
#define SHUFFLED(values, a, b, c, d) ((ints){(values)[a], (values)[b], (values)[c], (values)[d]})

/* Loads the words at these indices, and the words that follow them. */
KERNEL void gather_pairs(const uint32_t *array, ints indices, words pair[2]) {
    for (int i = 0; i < 2; i++)
        pair[i] = (words){array[indices[0] + i], array[indices[1] + i], array[indices[2] + i],
                          array[indices[3] + i]};
}

/* Loads the first three words of one record for each lane. A fourth word must be readable too. */
KERNEL void gather_triples(const char *records, size_t stride, ints triple[3]) {
    const int32_t *first = (const int32_t *)records;
    const size_t step = stride / sizeof *first;
    for (size_t i = 0; i < 3; i++)
        triple[i] = (ints){first[i], first[step + i], first[2 * step + i], first[3 * step + i]};
}
