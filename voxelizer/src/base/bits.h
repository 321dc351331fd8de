/* Words as sets of bits. */
#pragma once

#include <assert.h>
#include <stdint.h>

static inline uint32_t vxl_count_bits(uint64_t mask) {
#if defined(__x86_64__) && !defined(__POPCNT__) /* where the builtin would be a call */
    mask -= mask >> 1 & 0x5555555555555555U;
    mask = (mask & 0x3333333333333333U) + (mask >> 2 & 0x3333333333333333U);
    return (uint32_t)(((mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56);
#else
    return (uint32_t)__builtin_popcountll(mask);
#endif
}

/* The index of the lowest set bit. */
static inline uint32_t vxl_lowest_bit(uint64_t mask) {
    assert(mask != 0);
    return (uint32_t)__builtin_ctzll(mask);
}

/* A mask of `count` set bits, from bit `first` up. */
static inline uint64_t vxl_bit_range(uint32_t first, uint32_t count) {
    assert(count >= 1 && count <= 64 && first < 64);
    return UINT64_MAX >> (64 - count) % 64 << first;
}

/* How many bits in a row are set, from bit `first` up. */
static inline uint32_t vxl_run_length(uint64_t mask, uint32_t first) {
    const uint64_t clear = ~(mask >> first);
    return clear ? vxl_lowest_bit(clear) : 64;
}

/* Moves bit i of a 10-bit number to bit 3i, where a Morton number has its x. */
static inline uint32_t vxl_spread_bits(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000FFU;
    bits = (bits | bits << 8) & 0x0300F00FU;
    bits = (bits | bits << 4) & 0x030C30C3U;
    return (bits | bits << 2) & 0x09249249U;
}

/* The Morton number of coordinates below 1,024. */
static inline uint32_t vxl_interleave_bits(uint32_t x, uint32_t y, uint32_t z) {
    return vxl_spread_bits(x) | vxl_spread_bits(y) << 1 | vxl_spread_bits(z) << 2;
}

/* Bit i of the result is set if byte i of the mask is not zero. */
static inline uint8_t vxl_bytes_with_any(uint64_t mask) {
#if defined(__SSE2__)
    typedef char bytes __attribute__((vector_size(16)));
    typedef uint64_t halves __attribute__((vector_size(16)));
    return (uint8_t)~__builtin_ia32_pmovmskb128((bytes)((bytes)(halves){mask} == 0));
#else
    mask |= mask >> 4;
    mask |= mask >> 2;
    const uint64_t ones = (mask | mask >> 1) & 0x0101010101010101U; /* 1 in each byte that is not zero */
    return (uint8_t)(ones * 0x0102040810204080U >> 56);
#endif
}
