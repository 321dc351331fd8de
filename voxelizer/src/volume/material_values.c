/* The metallic and roughness channels. Each has one linear byte. */
#include "volume/channels.h"

static void to_means(const vxl_srgb_tables *srgb, const uint32_t *values, size_t count, vxl_mean *means) {
    (void)srgb;
    for (size_t i = 0; i < count; i++)
        means[i] = (vxl_mean){{(float)values[i]}, 1};
}

static void from_means(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count, uint32_t *values) {
    (void)srgb;
    for (size_t i = 0; i < count; i++) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative
        values[i] = (uint32_t)(means[i].parts[0] / means[i].filled + 0.5F);
    }
}

const vxl_channel_type vxl_metallic_channel = {"metallic", "metallic values", .to_means = to_means,
                                               .from_means = from_means};
const vxl_channel_type vxl_roughness_channel = {"roughness", "roughness values", .to_means = to_means,
                                                .from_means = from_means};
