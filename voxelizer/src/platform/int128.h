/* Exact sums of products of 64-bit integers. Defining VXL_PORTABLE_INT128 tests the fallback. */
#pragma once

#include <stdint.h>

#if defined(__SIZEOF_INT128__) && !defined(VXL_PORTABLE_INT128)
__extension__ typedef __int128 vxl_int128;

static inline vxl_int128 vxl_add_product(vxl_int128 sum, int64_t a, int64_t b) {
    return sum + (vxl_int128)a * b;
}

#define VXL_INT128_IS_ZERO(value) ((value) == 0)
#define VXL_INT128_IS_POSITIVE(value) ((value) > 0)
#else
typedef struct vxl_int128 {
    uint64_t low, high; /* in two's complement */
} vxl_int128;

/* Multiplies in halves as if unsigned. A negative factor then counts as 2^64 too much, which is taken off
 * again. */
static inline vxl_int128 vxl_add_product(vxl_int128 sum, int64_t a, int64_t b) {
    const uint64_t x = (uint64_t)a;
    const uint64_t y = (uint64_t)b;
    const uint64_t middle = (x >> 32) * (uint32_t)y + ((x & UINT32_MAX) * (uint32_t)y >> 32);
    const uint64_t carried = (y >> 32) * (uint32_t)x + (uint32_t)middle;
    const uint64_t high = (x >> 32) * (y >> 32) + (middle >> 32) + (carried >> 32);
    const uint64_t low = sum.low + x * y;
    return (vxl_int128){low, sum.high + (low < sum.low) + high - (a < 0 ? y : 0) - (b < 0 ? x : 0)};
}

#define VXL_INT128_IS_ZERO(value) (((value).low | (value).high) == 0)
#define VXL_INT128_IS_POSITIVE(value) ((value).high >> 63 == 0 && !VXL_INT128_IS_ZERO(value))
#endif
