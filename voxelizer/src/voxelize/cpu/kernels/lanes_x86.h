/* The operations of lanes_portable.h, in SSE2, AVX2 or AVX-512. Part of lanes.h. */
#pragma once

// NOLINTBEGIN(portability-simd-intrinsics)

KERNEL floats lesser(floats a, floats b) {
    return X86(min_ps)(a, b);
}

KERNEL floats greater(floats a, floats b) {
    return X86(max_ps)(a, b);
}

KERNEL floats root(floats values) {
    return X86(sqrt_ps)(values);
}

KERNEL __m128 two_pairs(const uint32_t *first, const uint32_t *second) {
    return _mm_loadh_pi((__m128)_mm_loadl_epi64((const __m128i *)first), (const __m64 *)second);
}

#if defined(__AVX512F__)
typedef __m512i x86_ints;

KERNEL floats rounded_down(floats values) {
    return _mm512_floor_ps(values);
}

KERNEL floats of_fours(const __m128 fours[4]) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(fours[1], fours[0])),
                              _mm256_set_m128(fours[3], fours[2]), 1);
}
#elif defined(__AVX2__)
typedef __m256i x86_ints;

KERNEL floats rounded_down(floats values) {
    return _mm256_floor_ps(values);
}

/* Restores the lanes' order, since packing works within each half of the register. */
KERNEL x86_ints in_lane_order(x86_ints packed) {
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

KERNEL floats of_fours(const __m128 fours[2]) {
    return _mm256_set_m128(fours[1], fours[0]);
}
#else
typedef __m128i x86_ints;

KERNEL floats rounded_down(floats values) {
    const floats whole = as_floats(truncated(values));
    const ints has_fraction_bits = greater(values, -values) < 0x1p23F;
    return choose(has_fraction_bits, whole + as_floats(whole > values), values);
}

KERNEL x86_ints in_lane_order(x86_ints packed) {
    return packed;
}

KERNEL floats of_fours(const __m128 fours[1]) {
    return fours[0];
}
#endif

#if defined(__AVX512F__)
KERNEL uint32_t signs(ints values) {
    return _mm512_movepi32_mask((__m512i)values);
}

KERNEL uint32_t long_signs(longs values) {
    return _mm512_movepi64_mask((__m512i)values);
}

KERNEL uint64_t four_below(const words values[4], uint32_t added, uint32_t limit) {
    __mmask16 each[4];
    for (int i = 0; i < 4; i++)
        each[i] = _mm512_cmplt_epu32_mask((__m512i)(values[i] + added), (__m512i)(limit + (words){0}));
    return _mm512_kunpackd(_mm512_kunpackw(each[3], each[2]), _mm512_kunpackw(each[1], each[0]));
}
#else
KERNEL uint32_t signs(ints values) {
    return (uint32_t)X86(movemask_ps)((floats)values);
}

KERNEL uint32_t long_signs(longs values) {
    return (uint32_t)X86(movemask_pd)((doubles)values);
}

/* With the sign bit turned over, a signed comparison is an unsigned one. */
KERNEL uint64_t four_below(const words values[4], uint32_t added, uint32_t limit) {
    x86_ints each[4];
    for (int i = 0; i < 4; i++)
        each[i] = (x86_ints)((int32_t)(limit ^ 1U << 31) > (ints)(values[i] + (added ^ 1U << 31)));
    const x86_ints packed =
        X86(packs_epi16)(X86(packs_epi32)(each[0], each[1]), X86(packs_epi32)(each[2], each[3]));
    return (uint32_t)X86(movemask_epi8)(in_lane_order(packed));
}
#endif

#define SHUFFLED(values, a, b, c, d) ((ints)X86(shuffle_epi32)((x86_ints)(values), _MM_SHUFFLE(d, c, b, a)))

KERNEL shorts high_product(shorts a, shorts b) {
    return (shorts)X86(mulhi_epu16)((x86_ints)a, (x86_ints)b);
}

KERNEL floats two_pairs_in_each_four(const uint32_t *array, const uint32_t *at) {
    __m128 fours[LANES / 4];
    for (int i = 0; i < LANES / 4; i++)
        fours[i] = two_pairs(array + at[4 * i], array + at[4 * i + 1]);
    return of_fours(fours);
}

KERNEL floats record_in_each_four(const char *record, size_t stride) {
    __m128 fours[LANES / 4];
    for (size_t i = 0; i < LANES / 4; i++)
        fours[i] = _mm_loadu_ps((const float *)(record + 4 * i * stride));
    return of_fours(fours);
}

KERNEL void gather_pairs(const uint32_t *array, ints indices, words pair[2]) {
    uint32_t at[LANES];
    memcpy(at, &indices, sizeof at);
    __asm__("" : "+m"(at)); /* reading them back is cheaper than taking them out of the register */
    const floats first = two_pairs_in_each_four(array, at);
    const floats second = two_pairs_in_each_four(array, at + 2);
    pair[0] = (words)X86(shuffle_ps)(first, second, _MM_SHUFFLE(2, 0, 2, 0));
    pair[1] = (words)X86(shuffle_ps)(first, second, _MM_SHUFFLE(3, 1, 3, 1));
}

KERNEL void gather_triples(const char *records, size_t stride, ints triple[3]) {
    floats rows[4];
    for (size_t i = 0; i < 4; i++)
        rows[i] = record_in_each_four(records + i * stride, stride);
    const floats firsts[2] = {X86(unpacklo_ps)(rows[0], rows[1]), X86(unpacklo_ps)(rows[2], rows[3])};
    const floats lasts[2] = {X86(unpackhi_ps)(rows[0], rows[1]), X86(unpackhi_ps)(rows[2], rows[3])};
    triple[0] = (ints)X86(shuffle_ps)(firsts[0], firsts[1], _MM_SHUFFLE(1, 0, 1, 0));
    triple[1] = (ints)X86(shuffle_ps)(firsts[0], firsts[1], _MM_SHUFFLE(3, 2, 3, 2));
    triple[2] = (ints)X86(shuffle_ps)(lasts[0], lasts[1], _MM_SHUFFLE(1, 0, 1, 0));
}

// NOLINTEND(portability-simd-intrinsics)
