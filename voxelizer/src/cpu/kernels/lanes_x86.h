/* What lanes_portable.h has, in SSE2 or AVX2. Part of lanes.h. */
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

KERNEL uint32_t signs(ints values) {
    return (uint32_t)X86(movemask_ps)((floats)values);
}

KERNEL uint32_t long_signs(longs values) {
    return (uint32_t)X86(movemask_pd)((doubles)values);
}

#define SHUFFLED(values, a, b, c, d) ((ints)X86(shuffle_epi32)((x86_ints)(values), _MM_SHUFFLE(d, c, b, a)))

KERNEL __m128 two_pairs(const uint32_t *first, const uint32_t *second) {
    return _mm_loadh_pi((__m128)_mm_loadl_epi64((const __m128i *)first), (const __m64 *)second);
}

#if defined(__AVX2__)
typedef __m256i x86_ints;

KERNEL floats choose(ints condition, floats yes, floats no) {
    return _mm256_blendv_ps(no, yes, (floats)condition);
}

KERNEL floats rounded_down(floats values) {
    return _mm256_floor_ps(values);
}

/* Packing works within each half. */
KERNEL x86_ints in_lane_order(x86_ints packed) {
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

KERNEL floats two_pairs_in_each_half(const uint32_t *array, const uint32_t *at) {
    return _mm256_set_m128(two_pairs(array + at[4], array + at[5]), two_pairs(array + at[0], array + at[1]));
}

KERNEL floats record_in_each_half(const char *record, size_t stride) {
    return _mm256_set_m128(_mm_loadu_ps((const float *)(record + 4 * stride)),
                           _mm_loadu_ps((const float *)record));
}
#else
typedef __m128i x86_ints;

KERNEL floats choose(ints condition, floats yes, floats no) {
    return (floats)(((ints)yes & condition) | ((ints)no & ~condition));
}

KERNEL floats rounded_down(floats values) {
    const floats whole = as_floats(truncated(values));
    const ints has_fraction_bits = greater(values, -values) < 0x1p23F;
    return choose(has_fraction_bits, whole + as_floats(whole > values), values);
}

KERNEL x86_ints in_lane_order(x86_ints packed) {
    return packed;
}

KERNEL floats two_pairs_in_each_half(const uint32_t *array, const uint32_t *at) {
    return two_pairs(array + at[0], array + at[1]);
}

KERNEL floats record_in_each_half(const char *record, size_t stride) {
    (void)stride;
    return _mm_loadu_ps((const float *)record);
}
#endif

KERNEL shorts high_product(shorts a, shorts b) {
    return (shorts)X86(mulhi_epu16)((x86_ints)a, (x86_ints)b);
}

KERNEL uint32_t signs_of_four(const ints values[4]) {
    const x86_ints packed = X86(packs_epi16)(X86(packs_epi32)((x86_ints)values[0], (x86_ints)values[1]),
                                             X86(packs_epi32)((x86_ints)values[2], (x86_ints)values[3]));
    return (uint32_t)X86(movemask_epi8)(in_lane_order(packed));
}

KERNEL void gather_pairs(const uint32_t *array, ints indices, words pair[2]) {
    uint32_t at[LANES];
    memcpy(at, &indices, sizeof at);
    __asm__("" : "+m"(at)); /* reading them back is cheaper than taking them out of the register */
    const floats first = two_pairs_in_each_half(array, at);
    const floats second = two_pairs_in_each_half(array, at + 2);
    pair[0] = (words)X86(shuffle_ps)(first, second, _MM_SHUFFLE(2, 0, 2, 0));
    pair[1] = (words)X86(shuffle_ps)(first, second, _MM_SHUFFLE(3, 1, 3, 1));
}

KERNEL void gather_triples(const char *records, size_t stride, ints triple[3]) {
    floats rows[4];
    for (size_t i = 0; i < 4; i++)
        rows[i] = record_in_each_half(records + i * stride, stride);
    const floats firsts[2] = {X86(unpacklo_ps)(rows[0], rows[1]), X86(unpacklo_ps)(rows[2], rows[3])};
    const floats lasts[2] = {X86(unpackhi_ps)(rows[0], rows[1]), X86(unpackhi_ps)(rows[2], rows[3])};
    triple[0] = (ints)X86(shuffle_ps)(firsts[0], firsts[1], _MM_SHUFFLE(1, 0, 1, 0));
    triple[1] = (ints)X86(shuffle_ps)(firsts[0], firsts[1], _MM_SHUFFLE(3, 2, 3, 2));
    triple[2] = (ints)X86(shuffle_ps)(lasts[0], lasts[1], _MM_SHUFFLE(1, 0, 1, 0));
}

// NOLINTEND(portability-simd-intrinsics)
