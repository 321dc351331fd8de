/* The fallback for 128-bit integers gives what the compiler's own type does. */
#define VXL_PORTABLE_INT128
#include "platform/int128.h"

#include "support/support.h"

__extension__ typedef unsigned __int128 unsigned_wide;
__extension__ typedef __int128 wide;

static uint64_t next_random(uint64_t *seed) {
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    return *seed ^= *seed << 17;
}

/* Of any length and either sign, and often at a limit of 32 or 64 bits, where carries are. */
static int64_t random_factor(uint64_t *seed) {
    static const int64_t limits[] = {0,         1,        -1, INT32_MIN, UINT32_MAX, 1LL << 32, -(1LL << 32),
                                     INT64_MIN, INT64_MAX};
    const uint64_t choice = next_random(seed) % 96;
    return choice < 64 ? (int64_t)next_random(seed) >> choice
                       : limits[choice % (sizeof limits / sizeof *limits)];
}

static void sums_of_products_match(void **state) {
    (void)state;
    uint64_t seed = 2024;
    size_t signs[3] = {0};
    for (int trial = 0; trial < 200000; trial++) {
        vxl_int128 sum = {0};
        unsigned_wide expected = 0; /* unsigned, since a sum may wrap around */
        for (int term = 0; term < 3; term++) {
            const int64_t a = random_factor(&seed);
            const int64_t b = random_factor(&seed);
            sum = vxl_add_product(sum, a, b);
            expected += (unsigned_wide)((wide)a * b);
            assert_true(sum.low == (uint64_t)expected && sum.high == (uint64_t)(expected >> 64));
            assert_int_equal(VXL_INT128_IS_ZERO(sum), expected == 0);
            assert_int_equal(VXL_INT128_IS_POSITIVE(sum), (wide)expected > 0);
            signs[((wide)expected >= 0) + ((wide)expected > 0)]++;
        }
    }
    assert_true(signs[0] > 1000 && signs[1] > 1000 && signs[2] > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_of_products_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
