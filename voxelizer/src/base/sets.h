/* Disjoint sets of numbers, as an array of parents in which each starts as its own. A set's root is its
 * least. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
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

/* The same with a sign between any two members of a set. An entry is a parent << 1 | whether their signs
 * differ, and a member is named with a sign of its own likewise. */
static inline void vxl_separate_signed(uint32_t *links, size_t count) {
    for (uint32_t member = 0; member < count; member++)
        links[member] = member << 1;
}

static inline uint32_t vxl_signed_root_of(uint32_t *links, uint32_t member) {
    while (links[member >> 1] >> 1 != member >> 1) {
        uint32_t *link = &links[member >> 1];
        *link = links[*link >> 1] ^ (*link & 1);
        member = *link ^ (member & 1);
    }
    return member;
}

/* So that the two have opposite signs. False if they already have the same. */
static inline bool vxl_unite_opposed(uint32_t *links, uint32_t a, uint32_t b) {
    a = vxl_signed_root_of(links, a);
    b = vxl_signed_root_of(links, b);
    if (a >> 1 != b >> 1)
        links[(a > b ? a : b) >> 1] = ((a > b ? b : a) & ~1U) | (~(a ^ b) & 1);
    return a != b;
}

/* Each entry keeps its sign against its set's root. */
static inline uint32_t vxl_number_signed_sets(uint32_t *links, size_t count) {
    uint32_t sets = 0;
    for (uint32_t member = 0; member < count; member++)
        links[member] =
            links[member] >> 1 == member ? sets++ << 1 : links[links[member] >> 1] ^ (links[member] & 1);
    return sets;
}
