/* The bits of a brick's mask that lie in its four slabs along each axis. */
#pragma once

#include <stdint.h>

/* Slabs 0 to n - 1, by axis and n. */
static const uint64_t slabs_below[3][5] = {
    {0, 0x0055005500550055U, 0x00FF00FF00FF00FFU, 0x55FF55FF55FF55FFU, UINT64_MAX},
    {0, 0x0000333300003333U, 0x0000FFFF0000FFFFU, 0x3333FFFF3333FFFFU, UINT64_MAX},
    {0, 0x000000000F0F0F0FU, 0x00000000FFFFFFFFU, 0x0F0F0F0FFFFFFFFFU, UINT64_MAX}};

static inline uint64_t slab(int axis, int number) {
    return slabs_below[axis][number + 1] ^ slabs_below[axis][number];
}
