/* Disjoint sets of numbers, as an array of parents in which each starts as its own. A set's root is its
 * least. */
#pragma once

#include <stdint.h>

static inline uint32_t vxl_root_of(uint32_t *parents, uint32_t member) {
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

static inline void vxl_unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = vxl_root_of(parents, a);
    b = vxl_root_of(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* Replaces each parent with its set's number, from 0 in order of the roots. Returns how many there are. */
static inline uint32_t vxl_number_sets(uint32_t *parents, uint32_t count) {
    uint32_t sets = 0;
    for (uint32_t member = 0; member < count; member++)
        parents[member] = parents[member] == member ? sets++ : parents[parents[member]];
    return sets;
}
