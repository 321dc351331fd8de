#include "voxelize/solid/face_bins.h"

#include "base/bits.h"

#include <stdlib.h>

enum { DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS };

static uint32_t levels_above_chunk(uint32_t levels) {
    return levels > VXL_CHUNK_LEVELS ? levels - VXL_CHUNK_LEVELS : 0;
}

static uint64_t first_in_chunk(const int32_t chunk[3]) {
    return (uint64_t)vxl_interleave_bits((uint32_t)chunk[0], (uint32_t)chunk[1], (uint32_t)chunk[2]) << 32;
}

bool vxl_bin_face(const vxl_local_face *face, uint32_t number, uint32_t levels, vxl_binned_faces *binned) {
    int32_t ends[2][3];
    int32_t planes_crossed = 0;
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = (face->low[axis] - 1) >> (VXL_CHUNK_LEVELS + VXL_FIXED_BITS);
        ends[1][axis] = face->high[axis] >> (VXL_CHUNK_LEVELS + VXL_FIXED_BITS);
        planes_crossed += ends[1][axis] - ends[0][axis];
    }
    for (int32_t end = 0; end <= planes_crossed && planes_crossed <= 1; end++) {
        const int32_t *chunk = ends[end];
        if ((uint32_t)(chunk[0] | chunk[1] | chunk[2]) >> levels_above_chunk(levels) == 0)
            binned->at[binned->count++] = first_in_chunk(chunk) | number;
    }
    return planes_crossed <= 1;
}

/* By counting, which keeps the faces of a tile in their order. */
static void sort_by_digit(const vxl_binned_faces *from, uint32_t shift, uint64_t *to) {
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < from->count; i++)
        starts[(from->at[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < from->count; i++)
        to[starts[(from->at[i] >> shift) % DIGITS]++] = from->at[i];
}

vxl_status vxl_sort_bins(vxl_context *context, uint32_t levels, vxl_binned_faces *binned) {
    for (uint32_t done = 0; done < 3 * levels_above_chunk(levels); done += DIGIT_BITS) {
        uint64_t *sorted = vxl_large_zeros(binned->count + 1, sizeof *sorted);
        if (!sorted)
            return VXL_OUT_OF_MEMORY(context);
        sort_by_digit(binned, 32 + done, sorted);
        free(binned->at);
        *binned = (vxl_binned_faces){sorted, binned->count, binned->count};
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

static size_t count_below(const vxl_binned_faces *sorted, uint64_t key) {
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

vxl_binned_faces vxl_bins_in(const vxl_binned_faces *sorted, const vxl_cube *cube) {
    int32_t chunk[3];
    for (int axis = 0; axis < 3; axis++)
        chunk[axis] = (int32_t)cube->corner[axis] / VXL_CHUNK_SIDE;
    const size_t first = count_below(sorted, first_in_chunk(chunk));
    const size_t end = count_below(sorted, first_in_chunk(chunk) +
                                               ((uint64_t)1 << (32 + 3 * levels_above_chunk(cube->levels))));
    return (vxl_binned_faces){sorted->at + first, end - first};
}
