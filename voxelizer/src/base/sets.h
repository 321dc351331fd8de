/* Union-find over an array of parents, in which each member starts as its own parent. A set's root is its
 * least member. */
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

/* Union-find that also tracks whether two members of a set have the same sign or opposite signs. An entry is
 * `parent << 1 | differs`, and the arguments and roots below are `member << 1 | sign`. This makes each member
 * a set. */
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

/* Joins two sets so that `a` and `b` have opposite signs. False if they are in one set with the same sign. */
static inline bool vxl_unite_opposed(uint32_t *links, uint32_t a, uint32_t b) {
    a = vxl_signed_root_of(links, a);
    b = vxl_signed_root_of(links, b);
    if (a >> 1 != b >> 1)
        links[(a > b ? a : b) >> 1] = ((a > b ? b : a) & ~1U) | (~(a ^ b) & 1);
    return a != b;
}

/* Like vxl_number_sets(). An entry becomes `set << 1 | differs`, where the sign is relative to the root's. */
static inline uint32_t vxl_number_signed_sets(uint32_t *links, size_t count) {
    uint32_t sets = 0;
    for (uint32_t member = 0; member < count; member++)
        links[member] =
            links[member] >> 1 == member ? sets++ << 1 : links[links[member] >> 1] ^ (links[member] & 1);
    return sets;
}
