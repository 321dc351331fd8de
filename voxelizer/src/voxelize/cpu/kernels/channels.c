/* Makes the normals, metallic, roughness and emission, as shaders/channels.glsl does. Each is sampled and
 * summed as a colour is, and differs only in how its three parts become a value. */
#include "volume/normal.h"
#include "voxelize/cpu/kernels/shading_state.h"

#define NORMAL_ZERO (0.5F * VXL_LINEAR_ONE)

KERNEL uint32_t value_of(const vxl_cpu_tables *tables, uint32_t channel, const uint32_t parts[3]) {
    if (channel == VXL_CHANNEL_EMISSION)
        return colour_of(tables, parts[0], parts[1], parts[2]);
    return (parts[channel == VXL_CHANNEL_ROUGHNESS] * UINT8_MAX + VXL_LINEAR_ONE / 2) / VXL_LINEAR_ONE;
}

/* Turns each normal to the side that is seen, and packs it as vxl_pack_normal() does. */
static void pack_normals(shading_state *p, queued_words *normals) {
    const words otherwise = (words){0} - (uint32_t)p->is_seen_from_behind;
    for (size_t k = 0; k < p->vectors; k++) {
        floats parts[3];
        for (int axis = 0; axis < 3; axis++) {
            p->quantized[axis].vectors[k] ^=
                (p->has_layers ? p->reversed.vectors[k] : otherwise) & VXL_LINEAR_ONE;
            parts[axis] = as_floats((ints)p->quantized[axis].vectors[k]) - NORMAL_ZERO; /* never 0 */
        }
        const floats scale =
            VXL_NORMAL_ONE / root(parts[0] * parts[0] + parts[1] * parts[1] + parts[2] * parts[2]);
        words packed = {0};
        for (int axis = 0; axis < 3; axis++)
            packed |= ((words)truncated(parts[axis] * scale + 256.5F) & 0xFF) << 8 * axis;
        normals->vectors[k] = packed;
    }
}

static void pack_values(const shading_state *p, uint32_t channel, const source *from, queued_words *values) {
    const bool is_flat = from->taps == 0;
    for (size_t i = 0; i < (is_flat ? 1 : p->first_shared); i++)
        values->at[i] =
            value_of(p->target->tables, channel,
                     (uint32_t[]){p->quantized[0].at[i], p->quantized[1].at[i], p->quantized[2].at[i]});
    for (size_t k = 0; is_flat && k < p->vectors; k++)
        values->vectors[k] = values->at[0] + (words){0};
}

/* `sums` are the first shared cell's, and each cell's lie `stride` after those of the one before. A cell also
 * keeps the normal of its heaviest fragment, under the logarithm of that weight. */
static void add_to_channel_sums(const shading_state *p, const queued_words *normals, vxl_channel_sums *sums,
                                size_t stride) {
    for (size_t i = p->first_shared; i < p->queue.count; i++) {
        vxl_channel_sums *own = &sums[p->queue.slots.at[i] * stride];
        const uint64_t weight = p->weights.at[i];
        for (int part = 0; part < 3; part++)
            own->parts[part] += weight * p->quantized[part].at[i];
        const uint32_t offered =
            normals ? (32U - (uint32_t)__builtin_clz(p->weights.at[i])) << 24 | normals->at[i] : 0;
        own->heaviest = offered > own->heaviest ? offered : own->heaviest;
    }
}

void vxl_shade_channels(shading_state *p) {
    const vxl_channel_set varying = p->target->placement->varying;
    size_t number = 0;
    for (vxl_channel_set left = varying; left != 0; left &= left - 1, number++) {
        const uint32_t channel = vxl_lowest_bit(left);
        queued_words *values = &p->values;
        vxl_sample(p, &p->channels[number]);
        if (channel == VXL_CHANNEL_NORMAL)
            pack_normals(p, values);
        else
            pack_values(p, channel, &p->channels[number], values);
        uint32_t *out = p->target->values[channel];
        for (size_t i = 0, end = p->first_shared; i < end; i++)
            out[p->queue.slots.at[i]] = values->at[i];
        add_to_channel_sums(p, channel == VXL_CHANNEL_NORMAL ? values : NULL,
                            p->target->scratch->channel_sums.at + number, vxl_count_bits(varying));
    }
}

/* The normals of a thin wall that is seen from both sides cancel. It then gets its heaviest fragment's,
 * turned upward, so that all of the wall's voxels agree. */
static uint32_t resolve_normal(const vxl_channel_sums *sums, double per_weight) {
    float mean[3];
    for (int axis = 0; axis < 3; axis++)
        mean[axis] = (float)((double)(int64_t)sums->parts[axis] * per_weight) / NORMAL_ZERO - 1;
    if (scalar_dot(mean, mean) < VXL_SHORTEST_MEAN_NORMAL * VXL_SHORTEST_MEAN_NORMAL) {
        for (int axis = 0; axis < 3; axis++)
            mean[axis] = (float)vxl_part_of_normal(sums->heaviest, axis);
        const float sign = scalar_dot(mean, (const float[]){VXL_UPWARD}) < 0 ? -1 : 1;
        for (int axis = 0; axis < 3; axis++)
            mean[axis] *= sign;
    }
    return vxl_pack_normal(mean);
}

void vxl_resolve_channels(const vxl_target *target, uint32_t brick) {
    const vxl_scratch *scratch = target->scratch;
    const vxl_channel_set varying = target->placement->varying;
    uint32_t cell = scratch->ranks[brick].shared;
    const vxl_channel_sums *sums = scratch->channel_sums.at + (size_t)cell * vxl_count_bits(varying);
    for (uint64_t mask = scratch->shared[brick]; mask != 0; mask &= mask - 1, cell++) {
        const double per_weight = 1 / (double)(int64_t)scratch->sums.at[cell].weight;
        const uint32_t voxel = scratch->ranks[brick].filled + rank_of_lowest(scratch->filled[brick], mask);
        for (vxl_channel_set left = varying; left != 0; left &= left - 1, sums++) {
            const uint32_t channel = vxl_lowest_bit(left);
            uint32_t mean[3] = {0};
            for (int part = 0; part < 3 && channel != VXL_CHANNEL_NORMAL; part++)
                mean[part] = (uint32_t)((double)(int64_t)sums->parts[part] * per_weight + 0.5);
            target->values[channel][voxel] = channel == VXL_CHANNEL_NORMAL
                                                 ? resolve_normal(sums, per_weight)
                                                 : value_of(target->tables, channel, mean);
        }
    }
}
