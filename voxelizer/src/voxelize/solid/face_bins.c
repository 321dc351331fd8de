/* Bins are ranges of one list, which a radix sort puts in Morton order. */
#include "voxelize/solid/face_bins.h"

#include <stdlib.h>

enum { DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS };

static uint32_t levels_above_chunk(uint32_t levels) {
    return levels > VXL_CHUNK_LEVELS ? levels - VXL_CHUNK_LEVELS : 0;
}

bool vxl_bin_face(const vxl_local_face *face, uint32_t number, uint32_t levels, vxl_binned_faces *binned) {
    assert(binned->capacity - binned->count >= 2);
    int32_t ends[2][3];
    int32_t planes_crossed = 0;
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = (face->low[axis] - 1) >> (VXL_CHUNK_LEVELS + VXL_FIXED_BITS);
        ends[1][axis] = face->high[axis] >> (VXL_CHUNK_LEVELS + VXL_FIXED_BITS);
        planes_crossed += ends[1][axis] - ends[0][axis];
    }
    for (int32_t end = 0; end <= planes_crossed && planes_crossed <= 1; end++) {
        const uint32_t *chunk = (const uint32_t *)ends[end]; /* so that negative ones are too large */
        if ((chunk[0] | chunk[1] | chunk[2]) >> levels_above_chunk(levels) == 0)
            binned->at[binned->count++] =
                (uint64_t)vxl_interleave_bits(chunk[0], chunk[1], chunk[2]) << 32 | number;
    }
    return planes_crossed <= 1;
}

/* A counting sort. It is stable, so the faces of a chunk keep their order. */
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
        uint64_t *sorted = NULL;
        VXL_TRY(VXL_ALLOCATE_LARGE(context, sorted, binned->count + 1));
        sort_by_digit(binned, 32 + done, sorted);
        free(binned->at);
        *binned = (vxl_binned_faces){sorted, binned->count, binned->count};
        VXL_TRY(vxl_poll(context));
    }
    return VXL_OK;
}

vxl_binned_faces vxl_bins_in(const vxl_binned_faces *sorted, const vxl_cube *cube) {
    assert(cube->levels >= VXL_CHUNK_LEVELS);
    const vxl_cell_range cells = vxl_cells_of(cube);
    const size_t first =
        vxl_count_below(sorted->at, sorted->count, cells.first / vxl_cells_in(VXL_CHUNK_LEVELS) << 32);
    const size_t end =
        vxl_count_below(sorted->at, sorted->count, cells.end / vxl_cells_in(VXL_CHUNK_LEVELS) << 32);
    return (vxl_binned_faces){sorted->at + first, end - first};
}
