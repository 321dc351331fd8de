/* The coverage and distance channels. Each value is a float. */
#include "volume/channels.h"

static void to_means(const vxl_srgb_tables *srgb, const uint32_t *values, size_t count, vxl_mean *means) {
    (void)srgb;
    for (size_t i = 0; i < count; i++)
        means[i] = (vxl_mean){{vxl_float_of_value(values[i])}, 1};
}

/* An empty cell covers nothing, so it counts in the mean. */
static void to_coverage(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count, uint32_t *values) {
    (void)srgb;
    for (size_t i = 0; i < count; i++)
        values[i] = vxl_value_of_float(means[i].parts[0]);
}

static void to_distance(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count, uint32_t *values) {
    (void)srgb;
    for (size_t i = 0; i < count; i++)
        values[i] = vxl_value_of_float(means[i].parts[0] / means[i].filled);
}

const vxl_channel_type vxl_coverage_channel = {"coverage", "coverage values", .to_means = to_means,
                                               .from_means = to_coverage};
const vxl_channel_type vxl_distance_channel = {"distance", "distances", .to_means = to_means,
                                               .from_means = to_distance};
