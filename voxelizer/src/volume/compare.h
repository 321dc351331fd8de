/* What a comparison finds in the cells that both sides fill. */
#pragma once

#include "volume/volume.h"

#include <stdlib.h>

typedef struct vxl_tally {
    uint64_t cells, changed, difference_sum;
    uint32_t max_difference;
} vxl_tally;

static inline void vxl_add_tally(vxl_tally *sum, const vxl_tally *part) {
    sum->cells += part->cells;
    sum->changed += part->changed;
    sum->difference_sum += part->difference_sum;
    if (part->max_difference > sum->max_difference)
        sum->max_difference = part->max_difference;
}

static inline void vxl_tally_leaves(uint32_t a, uint32_t b, uint64_t cells, vxl_tally *sum) {
    sum->cells += cells;
    if (a == b)
        return;
    sum->changed += cells;
    for (int shift = 0; shift < 24; shift += 8) {
        const uint32_t difference = (uint32_t)abs((int)(a >> shift & 0xFF) - (int)(b >> shift & 0xFF));
        vxl_add_tally(sum, &(vxl_tally){.difference_sum = cells * difference, .max_difference = difference});
    }
}

/* Fills in the caller's struct. */
vxl_status vxl_report_comparison(vxl_context *context, const vxl_tally *both, const uint32_t *sizes[2],
                                 const uint64_t voxels[2], vxl_comparison *comparison);

/* Pulls each volume once. Both must know their voxels. */
vxl_status vxl_compare_volumes(vxl_context *context, vxl_volume *a, vxl_volume *b,
                               vxl_comparison *comparison);
