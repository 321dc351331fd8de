#include "volume/coarse_band.h"

#include <math.h>

void vxl_coarsen_band(vxl_context *context, const char *name, uint32_t dropped_levels, vxl_volume *coarse) {
    if (!(coarse->channels & VXL_WITH_DISTANCE) || coarse->band == 0)
        return;
    const double side = 1U << dropped_levels;
    const double reach = (side - 1) * sqrt(3) / 2; /* from a coarse cell's centre to its farthest fine one */
    coarse->band = (coarse->band - reach) / side;
    if (coarse->band >= 1)
        return;
    vxl_log(context, VXL_LOG_WARNING,
            "%s: the distance is left out, since its band is too narrow for this level; voxelize with fewer "
            "cells, or with a " VXL_NAME("band") " of %.0f",
            name, ceil(side + reach));
    coarse->channels &= ~(vxl_channel_set)VXL_WITH_DISTANCE;
    coarse->band = 0;
}

vxl_status vxl_clamp_to_band(vxl_context *context, const vxl_volume *coarse, vxl_value_list *values,
                             vxl_chunk *chunk) {
    if (coarse->lattice.voxel_size == 0) /* the band's width in the distances' units is not known */
        return VXL_OK;
    vxl_values *distances = &chunk->channels[VXL_CHANNEL_DISTANCE];
    const size_t count = distances->by_leaf ? vxl_count_leaves(chunk) : 1;
    const double limit = coarse->band * coarse->lattice.voxel_size;
    VXL_TRY(VXL_RESERVE(context, *values, count));
    for (size_t i = 0; i < count; i++) {
        const double distance = vxl_float_of_value(vxl_value_of_leaf(distances, i));
        values->at[i] = vxl_value_of_float((float)fmax(-limit, fmin(distance, limit)));
    }
    *distances = (vxl_values){distances->by_leaf ? values->at : NULL, values->at[0]};
    return VXL_OK;
}
