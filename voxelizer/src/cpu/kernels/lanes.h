/* Vectors of as many lanes as the instruction set has. The files of this folder are compiled once for each
 * set. Every operation rounds as IEEE 754 says, and no lane depends on another, so all sets give the same
 * bytes. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define JOIN_NAMES(name, set) name##_##set
#define NAME_FOR_SET(name, set) JOIN_NAMES(name, set)
/* The name of a function that other files call. */
#define FOR_THIS_SET(name) NAME_FOR_SET(name, VXL_INSTRUCTION_SET)

/* A call would spill every vector. */
#define KERNEL static inline __attribute__((always_inline))

#if defined(__AVX2__)
#include <immintrin.h>
#define X86(operation) _mm256_##operation
enum { LANE_BITS = 3 };
#elif defined(__SSE2__)
#include <emmintrin.h>
#define X86(operation) _mm_##operation
enum { LANE_BITS = 2 };
#else
enum { LANE_BITS = 2 };
#endif
enum { LANES = 1 << LANE_BITS };

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef double doubles __attribute__((vector_size(4 * LANES)));
typedef uint64_t longs __attribute__((vector_size(4 * LANES)));

KERNEL floats every(float value) {
    return value - (floats){0};
}

KERNEL floats as_floats(ints values) {
    return __builtin_convertvector(values, floats);
}

/* They must fit. */
KERNEL ints truncated(floats values) {
    return __builtin_convertvector(values, ints);
}

/* `condition` is all ones or all zeros in each lane, as a comparison gives. */
KERNEL ints choose_ints(ints condition, ints yes, ints no) {
    return (yes & condition) | (no & ~condition);
}

KERNEL floats choose(ints condition, floats yes, floats no) {
    return (floats)choose_ints(condition, (ints)yes, (ints)no);
}

#if defined(X86)
// NOLINTBEGIN(portability-simd-intrinsics): the portable forms follow

KERNEL floats lesser(floats a, floats b) {
    return X86(min_ps)(a, b);
}

KERNEL floats greater(floats a, floats b) {
    return X86(max_ps)(a, b);
}

KERNEL floats root(floats values) {
    return X86(sqrt_ps)(values);
}

/* One bit for each lane. */
KERNEL uint32_t signs(ints values) {
    return (uint32_t)X86(movemask_ps)((floats)values);
}

KERNEL uint32_t long_signs(longs values) {
    return (uint32_t)X86(movemask_pd)((doubles)values);
}

// NOLINTEND(portability-simd-intrinsics)
#else

KERNEL floats lesser(floats a, floats b) {
    return choose(a < b, a, b);
}

KERNEL floats greater(floats a, floats b) {
    return choose(a > b, a, b);
}

KERNEL floats root(floats values) {
    return (floats){sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3])};
}

KERNEL uint32_t signs(ints values) {
    const ints bits = (values < 0) & (ints){1, 2, 4, 8};
    return (uint32_t)(bits[0] + bits[1] + bits[2] + bits[3]);
}

KERNEL uint32_t long_signs(longs values) {
    return (uint32_t)(values[0] >> 63 | values[1] >> 63 << 1);
}

#endif

KERNEL words gather(const uint32_t *array, ints indices) {
#if defined(__AVX2__)
    return (words)_mm256_i32gather_epi32((const int *)array, (__m256i)indices, sizeof *array);
#else
    return (words){array[indices[0]], array[indices[1]], array[indices[2]], array[indices[3]]};
#endif
}

KERNEL ints lane_numbers(void) {
    static const int32_t counting[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    ints numbers;
    memcpy(&numbers, counting, sizeof numbers);
    return numbers;
}

KERNEL bool in_all_lanes(ints condition) {
    return signs(condition) == (1U << LANES) - 1;
}

/* NaN gives `low`. */
KERNEL floats clamped(floats values, float low, float high) {
    return lesser(greater(values, every(low)), every(high));
}

KERNEL floats magnitude(floats values) {
    return (floats)((ints)values & INT32_MAX);
}

KERNEL floats fraction(floats values) {
    const floats bounded = clamped(values, -0x1p23F, 0x1p23F); /* larger floats are whole */
    const floats whole = as_floats(truncated(bounded));
    return bounded - (whole + as_floats(whole > bounded));
}

KERNEL floats dot(const floats points[3], const float direction[3]) {
    return points[0] * direction[0] + points[1] * direction[1] + points[2] * direction[2];
}
