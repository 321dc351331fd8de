/* CRC-32 by carry-less multiplication, which takes less time than reading the bytes did. After Gopal et al.,
 * "Fast CRC Computation for Generic Polynomials Using PCLMULQDQ Instruction" (Intel, 2009). */
#include "scene/baked/baked.h"

#include <zlib.h>

#if defined(__x86_64__)
#include <immintrin.h>

enum { LANES = 4, BLOCK_BYTES = LANES * sizeof(__m128i) };

/* x to that power, modulo the polynomial, with x^0 in the top bit. */
static int64_t power_of_x(int exponent) {
    const uint32_t polynomial = 0xEDB88320;
    uint32_t remainder = 1U << 31;
    while (exponent-- > 0)
        remainder = remainder >> 1 ^ (remainder & 1 ? polynomial : 0);
    return remainder;
}

/* Folds all the blocks onto the last, which then has the same remainder as they had together. */
__attribute__((target("pclmul"))) static uint32_t checksum_of_blocks(const __m128i *data, size_t blocks) {
    /* Each half of a lane moves on by a block. The product of reflected numbers brings a factor of x^33. */
    const __m128i factors =
        _mm_set_epi64x(power_of_x(8 * BLOCK_BYTES - 33), power_of_x(8 * BLOCK_BYTES + 31));
    __m128i lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = _mm_loadu_si128(data++);
    lanes[0] ^= _mm_cvtsi32_si128(-1); /* the value that a CRC-32 starts from */
    for (size_t block = 1; block < blocks; block++) {
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = _mm_clmulepi64_si128(lanes[lane], factors, 0x00) ^
                          _mm_clmulepi64_si128(lanes[lane], factors, 0x11) ^ _mm_loadu_si128(data++);
    }
    return (uint32_t)crc32_z(UINT32_MAX, (const Bytef *)lanes, sizeof lanes);
}
#endif

uint32_t vxl_baked_checksum(const void *data, size_t bytes) {
    uint32_t checksum = 0;
    size_t done = 0;
#if defined(__x86_64__)
    if (bytes >= BLOCK_BYTES && __builtin_cpu_supports("pclmul")) {
        checksum = checksum_of_blocks(data, bytes / BLOCK_BYTES);
        done = bytes - bytes % BLOCK_BYTES;
    }
#endif
    return (uint32_t)crc32_z(checksum, (const Bytef *)data + done, bytes - done);
}
