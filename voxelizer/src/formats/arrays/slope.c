/* Slopes are measured in blocks of 2x2x2 voxels. The median is used, since the greatest is wrong wherever a
 * field jumps, as a distance transform of a mask does at its surface. */
#include "formats/arrays/slope.h"

#include "base/arrays.h"

#include <float.h>
#include <math.h>

enum { BIN_SHIFT = 19, BINS = 1 << (31 - BIN_SHIFT) }; /* a slope's bin is the top of its float */

#define SLOPE_TOLERANCE 1.25 /* slopes within this factor of the median agree with it */
#define UNIT_TOLERANCE 0.02  /* a slope so near 1 is that of distances in cells */
#define LEAST_PLANAR 0.75    /* the share of a block's variance that its slope must explain */

typedef struct slopes {
    float least, most;
    bool skips_surface; /* blocks that have both signs do not count */
    uint64_t blocks, planar_blocks;
    uint64_t counts[BINS]; /* of the planar blocks */
    double sums[BINS];
} slopes;

static void find_extremes(slopes *all, const vxl_chunk *chunk) {
    for (size_t i = 0, count = vxl_count_leaves(chunk); i < count; i++) {
        const float value = vxl_float_of_value(vxl_value_of_leaf(&chunk->channels[VXL_CHANNEL_DISTANCE], i));
        all->least = value < all->least ? value : all->least;
        all->most = value > all->most ? value : all->most;
    }
}

static bool is_truncated(const slopes *all, uint32_t value) {
    return vxl_float_of_value(value) == all->least || vxl_float_of_value(value) == all->most;
}

static size_t bin_of(double slope) {
    return vxl_value_of_float((float)fmin(slope, FLT_MAX)) >> BIN_SHIFT;
}

static void measure_block(slopes *all, const uint32_t *values) {
    double rises[3] = {0};
    double sum = 0;
    double squares = 0;
    for (uint32_t child = 0; child < VXL_BLOCK_NODES; child++) {
        if (is_truncated(all, values[child]) || (all->skips_surface && (values[child] ^ *values) >> 31))
            return;
        const double value = (double)vxl_float_of_value(values[child]) - (double)vxl_float_of_value(*values);
        for (int axis = 0; axis < 3; axis++)
            rises[axis] += child >> axis & 1 ? value : -value;
        sum += value;
        squares += value * value;
    }
    const double slope = sqrt(rises[0] * rises[0] + rises[1] * rises[1] + rises[2] * rises[2]) / 4;
    all->blocks++;
    if (2 * slope * slope <= LEAST_PLANAR * (squares - sum * sum / VXL_BLOCK_NODES))
        return;
    all->planar_blocks++;
    all->counts[bin_of(slope)]++;
    all->sums[bin_of(slope)] += slope;
}

/* A leaf that is larger than a cell is flat, and counts against the slope. */
static void measure_chunk(slopes *all, const vxl_chunk *chunk) {
    const uint32_t *values = chunk->channels[VXL_CHANNEL_DISTANCE].by_leaf;
    if (!values || vxl_is_one_leaf(chunk))
        return;
    const uint8_t *masks = chunk->child_masks + vxl_upper_block_count(chunk);
    const size_t blocks = chunk->blocks[chunk->cube.levels - 1];
    for (size_t left = vxl_count_leaves(chunk) - vxl_count_bits_in(masks, blocks); left > 0; left--)
        all->blocks += !is_truncated(all, *values++);
    for (size_t i = 0; i < blocks; values += vxl_count_bits(masks[i++])) {
        if (masks[i] == UINT8_MAX)
            measure_block(all, values);
    }
}

static vxl_status visit_chunks(vxl_store *store, void (*visit)(slopes *, const vxl_chunk *), slopes *all) {
    for (size_t i = 0; i < store->chunks.count; i++) {
        vxl_chunk chunk;
        VXL_TRY(vxl_store_read(store, &store->chunks.at[i], &chunk));
        visit(all, &chunk);
        VXL_TRY(vxl_poll(store->context));
    }
    return VXL_OK;
}

static double common_slope(const slopes *all) {
    if (all->planar_blocks == 0)
        return 0;
    size_t middle = 0;
    for (uint64_t passed = all->counts[0]; 2 * passed < all->planar_blocks;)
        passed += all->counts[++middle];
    const double median = all->sums[middle] / (double)all->counts[middle];
    uint64_t agreeing = 0;
    for (size_t bin = bin_of(median / SLOPE_TOLERANCE); bin <= bin_of(median * SLOPE_TOLERANCE); bin++)
        agreeing += all->counts[bin];
    /* A resampled mask may slope evenly above 0 too, but it has no inside that is two cells deep. */
    if (2 * agreeing <= all->blocks || (all->skips_surface && (double)all->least > -2 * median))
        return 0;
    return fabs(median - 1) < UNIT_TOLERANCE ? 1 : median;
}

vxl_status vxl_find_slope(vxl_store *store, double *slope) {
    slopes *all = NULL;
    VXL_TRY(VXL_ALLOCATE(store->context, all, 1));
    all->least = INFINITY;
    all->most = -INFINITY;
    vxl_status status = visit_chunks(store, find_extremes, all);
    /* In a narrow band, a jump at the surface can hide the slope, so a second try leaves the surface out. */
    *slope = 0;
    for (int tries = 0; tries < 2 && status == VXL_OK && *slope == 0; tries++) {
        *all = (slopes){all->least, all->most, .skips_surface = tries > 0};
        status = visit_chunks(store, measure_chunk, all);
        *slope = common_slope(all);
    }
    free(all);
    return status;
}
