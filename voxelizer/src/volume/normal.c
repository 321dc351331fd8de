#include "volume/normal.h"

#include "volume/channels.h"

/* The part of a mean that says what share of the cube has a normal. */
enum { WITH_NORMAL = 3 };

/* Of two opposite normals, the one that points up counts slightly more (or else the one that points to +z, or
 * else to +x). So the two sides of a wall do not cancel out: one of them remains. */
static void to_means(const vxl_srgb_tables *srgb, const uint32_t *normals, size_t count, vxl_mean *means) {
    (void)srgb;
    for (size_t i = 0; i < count; i++) {
        const int32_t x = vxl_part_of_normal(normals[i], 0);
        const int32_t y = vxl_part_of_normal(normals[i], 1);
        const int32_t z = vxl_part_of_normal(normals[i], 2);
        const float weight = (y * 256 + z) * 256 + x > 0 ? 1 + 1.0F / 64 : 1;
        means[i] = (vxl_mean){
            {weight * (float)x, weight * (float)y, weight * (float)z, (float)(normals[i] != 0)}, 1};
    }
}

/* Normals that cancel out all the same give one that points up. */
static void from_means(const vxl_srgb_tables *srgb, const vxl_mean *means, size_t count, uint32_t *normals) {
    (void)srgb;
    for (size_t i = 0; i < count; i++) {
        const float *parts = means[i].parts;
        const float share = parts[WITH_NORMAL];
        if (share == 0) {
            normals[i] = 0;
            continue;
        }
        const uint32_t normal =
            vxl_pack_normal((float[3]){parts[0] / share, parts[1] / share, parts[2] / share});
        normals[i] = normal ? normal : VXL_NORMAL_ONE << 8;
    }
}

const vxl_channel_type vxl_normal_channel = {"normal", "normals", .to_means = to_means,
                                             .from_means = from_means};
