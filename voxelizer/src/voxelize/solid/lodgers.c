#include "voxelize/solid/lodgers.h"

#include "base/bits.h"

#include <stdlib.h>

enum { DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS };

static uint32_t tile_levels(uint32_t levels) {
    return levels > VXL_FILL_LEVELS ? levels - VXL_FILL_LEVELS : 0;
}

static uint64_t first_in_tile(const int32_t tile[3]) {
    return (uint64_t)vxl_interleave_bits((uint32_t)tile[0], (uint32_t)tile[1], (uint32_t)tile[2]) << 32;
}

bool vxl_lodge(const vxl_lattice_face *face, uint32_t number, uint32_t levels, vxl_lodgers *lodgers) {
    int32_t ends[2][3];
    int32_t planes_crossed = 0;
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = (face->low[axis] - 1) >> (VXL_FILL_LEVELS + VXL_FIXED_BITS);
        ends[1][axis] = face->high[axis] >> (VXL_FILL_LEVELS + VXL_FIXED_BITS);
        planes_crossed += ends[1][axis] - ends[0][axis];
    }
    for (int32_t end = 0; end <= planes_crossed && planes_crossed <= 1; end++) {
        const int32_t *tile = ends[end];
        if ((uint32_t)(tile[0] | tile[1] | tile[2]) >> tile_levels(levels) == 0)
            lodgers->at[lodgers->count++] = first_in_tile(tile) | number;
    }
    return planes_crossed <= 1;
}

/* By counting, which keeps the faces of a tile in their order. */
static void sort_by_digit(const vxl_lodgers *from, uint32_t shift, uint64_t *to) {
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < from->count; i++)
        starts[(from->at[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < from->count; i++)
        to[starts[(from->at[i] >> shift) % DIGITS]++] = from->at[i];
}

vxl_status vxl_sort_lodgers(vxl_context *context, uint32_t levels, vxl_lodgers *lodgers) {
    for (uint32_t done = 0; done < 3 * tile_levels(levels); done += DIGIT_BITS) {
        uint64_t *sorted = vxl_large_zeros(lodgers->count + 1, sizeof *sorted);
        if (!sorted)
            return VXL_OUT_OF_MEMORY(context);
        sort_by_digit(lodgers, 32 + done, sorted);
        free(lodgers->at);
        *lodgers = (vxl_lodgers){sorted, lodgers->count, lodgers->count};
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

static size_t count_below(const vxl_lodgers *sorted, uint64_t key) {
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (sorted->at[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

vxl_lodgers vxl_lodgers_in(const vxl_lodgers *sorted, const vxl_cube *cube) {
    int32_t tile[3];
    for (int axis = 0; axis < 3; axis++)
        tile[axis] = (int32_t)cube->corner[axis] / VXL_FILL_SIDE;
    const size_t first = count_below(sorted, first_in_tile(tile));
    const size_t end =
        count_below(sorted, first_in_tile(tile) + ((uint64_t)1 << (32 + 3 * tile_levels(cube->levels))));
    return (vxl_lodgers){sorted->at + first, end - first};
}
