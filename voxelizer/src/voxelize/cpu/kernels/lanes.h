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
/* Gives a function that other files call a name of its own for each instruction set. */
#define FOR_THIS_SET(name) NAME_FOR_SET(name, VXL_INSTRUCTION_SET)

/* Kernels are always inlined, since a call would spill every vector register. */
#define KERNEL static inline __attribute__((always_inline))

#if defined(__AVX512F__)
#include <immintrin.h>
#define X86(operation) _mm512_##operation
enum { LANE_BITS = 4 };
#elif defined(__AVX2__)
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
typedef uint16_t shorts __attribute__((vector_size(4 * LANES))); /* two in each lane */
typedef double doubles __attribute__((vector_size(4 * LANES)));
typedef uint64_t longs __attribute__((vector_size(4 * LANES)));

KERNEL floats every(float value) {
    return value - (floats){0};
}

KERNEL floats as_floats(ints values) {
    return __builtin_convertvector(values, floats);
}

/* Rounds toward zero. The values must fit 32 bits. */
KERNEL ints truncated(floats values) {
    return __builtin_convertvector(values, ints);
}

/* `condition` is all ones or all zeros in each lane, as a comparison gives. */
KERNEL floats choose(ints condition, floats yes, floats no) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    return _mm256_blendv_ps(no, yes, (floats)condition); // NOLINT(portability-simd-intrinsics)
#else
    return (floats)(((ints)yes & condition) | ((ints)no & ~condition));
#endif
}

/* The same for the condition `values < 0`, which AVX-512 then keeps in a mask register. */
KERNEL floats if_negative(floats values, floats yes, floats no) {
#if defined(__AVX512F__)
    // NOLINTNEXTLINE(portability-simd-intrinsics)
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(values, (floats){0}, _CMP_LT_OQ), no, yes);
#else
    return choose(values < 0, yes, no);
#endif
}

#if defined(X86)
#include "voxelize/cpu/kernels/lanes_x86.h"
#else
#include "voxelize/cpu/kernels/lanes_portable.h"
#endif

KERNEL ints lane_numbers(void) {
    static const int32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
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
    return clamped(values - rounded_down(values), 0, 1);
}

KERNEL ints lesser_ints(ints a, ints b) {
#if defined(__AVX2__)
    return (ints)X86(min_epi32)((x86_ints)a, (x86_ints)b); // NOLINT(portability-simd-intrinsics)
#else
    return b ^ ((a ^ b) & (a < b));
#endif
}

KERNEL ints greater_ints(ints a, ints b) {
#if defined(__AVX2__)
    return (ints)X86(max_epi32)((x86_ints)a, (x86_ints)b); // NOLINT(portability-simd-intrinsics)
#else
    return b ^ ((a ^ b) & (a > b));
#endif
}

KERNEL shorts greater_shorts(shorts a, shorts b) {
#if defined(__AVX2__)
    return (shorts)X86(max_epu16)((x86_ints)a, (x86_ints)b); // NOLINT(portability-simd-intrinsics)
#else
    return b ^ ((a ^ b) & (shorts)(a > b));
#endif
}

KERNEL ints magnitude_of_ints(ints values) {
    return greater_ints(values, -values);
}

/* Plain loads, since the speed of the gather instruction differs widely between processors. */
KERNEL words gather(const uint32_t *array, ints indices) {
    words values = {0};
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = array[(uint32_t)indices[lane]];
    return values;
}

KERNEL floats dot(const floats points[3], const float direction[3]) {
    return points[0] * direction[0] + points[1] * direction[1] + points[2] * direction[2];
}
