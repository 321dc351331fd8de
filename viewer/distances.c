#include "distances.h"

#include <math.h>

enum { VALUES_PER_READ = 4096, SAMPLES = 1 << 16, MOST_LINES_ON_A_SIDE = 10 };

static bool has_voxel(const vxl_voxels *volume, const uint32_t cell[3]) {
    return vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, cell[0], cell[1], cell[2]) != 0;
}

static float stored_distance(const vxl_voxels *volume, const uint32_t cell[3]) {
    return float_of(vxl_voxels_cell(volume, VXL_CHANNEL_DISTANCE, cell[0], cell[1], cell[2]));
}

static float greatest_distance(vxl_context *context, const vxl_voxels *volume, uint64_t voxels) {
    float greatest = 0;
    for (uint64_t first = 0; first < voxels; first += VALUES_PER_READ) {
        uint32_t values[VALUES_PER_READ];
        const uint64_t count = voxels - first < VALUES_PER_READ ? voxels - first : VALUES_PER_READ;
        vxl_voxels_read_sparse(context, volume, VXL_CHANNEL_DISTANCE, first, count, NULL, values);
        for (uint64_t i = 0; i < count; i++)
            greatest = fmaxf(greatest, fabsf(float_of(values[i])));
    }
    return greatest;
}

/* A distance changes by at most a cell's side from one cell to the next, and somewhere by nearly that. */
static float greatest_step(const vxl_voxels *volume, uint64_t voxels) {
    float greatest = 0;
    for (uint64_t number = 0; number < voxels; number += voxels / SAMPLES | 1) {
        vxl_voxel voxel = {0};
        vxl_voxels_read(volume, number, 1, &voxel);
        const uint32_t cell[3] = {voxel.x, voxel.y, voxel.z};
        for (uint32_t axis = 0; axis < 3; axis++) {
            const uint32_t next[3] = {cell[0] + (axis == 0), cell[1] + (axis == 1), cell[2] + (axis == 2)};
            if (has_voxel(volume, next))
                greatest =
                    fmaxf(greatest, fabsf(stored_distance(volume, next) - stored_distance(volume, cell)));
        }
    }
    return greatest;
}

distance_scale measure_distances(vxl_context *context, const vxl_voxels *volume) {
    vxl_voxels_info info = {.struct_size = sizeof info};
    if (!volume || vxl_voxels_get_info(context, volume, &info) != VXL_OK ||
        !has_channel(info.channels, VXL_CHANNEL_DISTANCE))
        return (distance_scale){0};
    const bool has_band = info.band > 0 && isfinite(info.band) && info.voxel_size > 0;
    return (distance_scale){info.voxel_size > 0 ? (float)info.voxel_size : greatest_step(volume, info.voxels),
                            has_band ? (float)(info.band * info.voxel_size)
                                     : greatest_distance(context, volume, info.voxels)};
}

float line_spacing(distance_scale scale) {
    const float least = fmaxf(scale.reach / scale.cell / MOST_LINES_ON_A_SIDE, 1);
    const float power = powf(10, floorf(log10f(least)));
    return scale.cell * power *
           (least <= power       ? 1.0F
            : least <= 2 * power ? 2.0F
            : least <= 5 * power ? 5.0F
                                 : 10.0F);
}

/* Empty cells are on the same side as the voxels next to them, so any voxel that a ray from one meets first
 * tells. The ray starts off the centre, so that it passes through no edge of a cell. */
float distance_at(const vxl_voxels *volume, distance_scale scale, const uint32_t cell[3]) {
    if (has_voxel(volume, cell))
        return stored_distance(volume, cell);
    vxl_voxel goal = {0};
    vxl_voxels_read(volume, 0, 1, &goal);
    const double origin[3] = {cell[0] + 0.4142136, cell[1] + 0.7320508, cell[2] + 0.2360680};
    const double direction[3] = {goal.x + 0.5 - origin[0], goal.y + 0.5 - origin[1],
                                 goal.z + 0.5 - origin[2]};
    vxl_hit hit = {0};
    return vxl_voxels_raycast(volume, origin, direction, INFINITY, &hit)
               ? copysignf(scale.reach, stored_distance(volume, hit.cell))
               : scale.reach;
}
