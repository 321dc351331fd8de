/* A cell's coverage is exact, and needs only the boundary within that cell. Any point of the cell can be
 * reached from a reference point near its centre by moving along z, then y, then x, and it is inside if the
 * reference point is, give or take the crossings on that path. Averaged over the cell, the crossings along x
 * become an integral over each fragment, those along y an integral over its cut with the plane of constant x
 * through the reference point, and those along z one term where the fragment meets the line through it. */
#include "voxelize/fields/coverage.h"

#include "voxelize/fields/convex.h"

/* It lies off the centre by more than any crack is wide, at a place where no regular model has an edge. */
static const double reference[3] = {0.5113, 0.5127, 0.5139};
/* A boundary that comes this near a centre may pass between it and the reference point. */
#define NEAR_CENTRE 0.03
/* Sums are whole numbers in these units, so that the order of the pieces cannot change them. */
#define UNIT 0x1p-28
/* Coverage that is this near to 0 or 1 differs from it only by rounding. */
#define NOISE 1e-6

enum { PIECES_PER_POLL = 256 };

typedef struct clipper {
    vxl_coverage_sums *sums;
    uint32_t piece;
    int32_t side;             /* of the cube */
    double normal[3], offset; /* of the piece's plane, from the cube's corner */
} clipper;

/* Twice the signed area between the cell's corner and an edge, as seen along x. */
static double swept_area(const double from[3], const double to[3]) {
    return from[1] * to[2] - from[2] * to[1];
}

/* The terms along y and z, from the fragment's cut with the reference point's plane. The inside is on its
 * left. */
static double cut_terms(const double from[3], const double to[3]) {
    const double heights[2] = {from[1] - reference[1], to[1] - reference[1]};
    const double along_y = (from[1] + to[1]) / 2 * (to[2] - from[2]);
    if ((heights[0] > 0) == (heights[1] > 0))
        return along_y - (heights[0] > 0) * (to[2] - from[2]);
    double crossing[3];
    vxl_zero_between(from, to, heights[0], heights[1], crossing);
    const double along_z = crossing[2] - (crossing[2] > reference[2]);
    return heights[0] > 0 ? along_y - (crossing[2] - from[2]) + along_z
                          : along_y - (to[2] - crossing[2]) - along_z;
}

/* What a fragment adds to its cell. Its corners count from the cell's. */
static double share_of(const vxl_convex *fragment) {
    const double(*corners)[3] = fragment->corners;
    double moment = 0;
    for (int k = 2; k < fragment->count; k++)
        moment += (swept_area(corners[0], corners[k - 1]) + swept_area(corners[k - 1], corners[k]) +
                   swept_area(corners[k], corners[0])) *
                  (corners[0][0] + corners[k - 1][0] + corners[k][0]);
    double area_beyond = 0;
    double crossings[2][3] = {
        0}; /* where the outline leaves the far side of the plane, and where it enters it */
    bool is_cut = false;
    for (int k = 0, before = fragment->count - 1; k < fragment->count; before = k++) {
        const double heights[2] = {corners[before][0] - reference[0], corners[k][0] - reference[0]};
        const bool enters = heights[1] > 0;
        if ((heights[0] > 0) == enters) {
            area_beyond += enters ? swept_area(corners[before], corners[k]) : 0;
            continue;
        }
        is_cut = true;
        vxl_zero_between(corners[before], corners[k], heights[0], heights[1], crossings[enters]);
        area_beyond +=
            enters ? swept_area(crossings[1], corners[k]) : swept_area(corners[before], crossings[0]);
    }
    area_beyond += swept_area(crossings[0], crossings[1]);
    return moment / 6 - area_beyond / 2 + (is_cut ? cut_terms(crossings[0], crossings[1]) : 0);
}

static bool passes_centre(const clipper *own, const vxl_convex *fragment, const int32_t cell[3]) {
    const double centre[3] = {cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5};
    bool is_near = fabs(vxl_dot(own->normal, centre) - own->offset) < NEAR_CENTRE;
    for (int axis = 0; axis < 3 && is_near; axis++) {
        double low = 0;
        double high = 0;
        vxl_span_of_convex(fragment, axis, &low, &high);
        is_near = low < 0.5 + NEAR_CENTRE && high > 0.5 - NEAR_CENTRE;
    }
    return is_near;
}

static void add_fragment(const clipper *own, vxl_convex *fragment, const int32_t cell[3]) {
    for (int k = 0; k < fragment->count; k++) {
        for (int axis = 0; axis < 3; axis++)
            fragment->corners[k][axis] -= cell[axis];
    }
    vxl_coverage_sums *sums = own->sums;
    const uint32_t number = vxl_interleave_bits((uint32_t)cell[0], (uint32_t)cell[1], (uint32_t)cell[2]);
    const uint64_t bit = (uint64_t)1 << number % 64;
    const double share = share_of(fragment) / UNIT;
    sums->sums[number] = (sums->entered.at[number / 64] & bit ? sums->sums[number] : 0) +
                         (uint32_t)(int64_t)(share + copysign(0.5, share));
    sums->entered.at[number / 64] |= bit;
    sums->at_centre.at[number / 64] |= passes_centre(own, fragment, cell) ? bit : 0;
    if (sums->last_piece)
        sums->last_piece[number] = own->piece;
}

/* Cuts the polygon into layers of cells across the axis, and each of those across the axes before it. It is
 * used up. */
static void slice(const clipper *own, vxl_convex *polygon, int axis, int32_t cell[3]) {
    double low = 0;
    double high = 0;
    vxl_span_of_convex(polygon, axis, &low, &high);
    if (high <= 0 || low >= own->side)
        return;
    vxl_convex layer;
    vxl_convex spare;
    vxl_convex *rest = polygon;
    vxl_convex *next = &spare;
    for (cell[axis] = low < 0 ? -1 : (int32_t)low; cell[axis] < own->side; cell[axis]++) {
        const bool is_last = high <= cell[axis] + 1;
        if (!is_last)
            vxl_split_across(rest, axis, cell[axis] + 1, &layer, next);
        vxl_convex *part = is_last ? rest : &layer;
        if (cell[axis] >= 0 && part->count > 0 && axis > 0)
            slice(own, part, axis - 1, cell);
        else if (cell[axis] >= 0 && part->count > 0)
            add_fragment(own, part, cell);
        if (is_last)
            return;
        next = rest;
        rest = rest == polygon ? &spare : polygon;
    }
}

vxl_status vxl_sum_coverage(const vxl_boundary *boundary, const vxl_candidates *pieces, const vxl_cube *cube,
                            const vxl_pool_thread *thread, vxl_coverage_sums *sums) {
    sums->entered = sums->at_centre = (vxl_brick_masks){0};
    for (size_t i = 0; i < pieces->count; i++) {
        if (i % PIECES_PER_POLL == PIECES_PER_POLL - 1)
            VXL_TRY(vxl_check_cancelled(thread));
        const uint32_t number = pieces->at[i].triangle;
        const vxl_piece *piece = &boundary->pieces.at[number];
        if (piece->kind == VXL_PIECE_OF_SHEET)
            continue;
        vxl_convex polygon;
        polygon.count = 3;
        for (int k = 0; k < 9; k++)
            polygon.corners[k / 3][k % 3] = piece->corners[k / 3][k % 3] - cube->corner[k % 3];
        const float *normal = boundary->frames[number].axes[2];
        clipper own = {sums, number, 1 << cube->levels, {normal[0], normal[1], normal[2]}};
        own.offset = vxl_dot(own.normal, polygon.corners[0]);
        slice(&own, &polygon, 2, (int32_t[3]){0});
    }
    return VXL_OK;
}

uint64_t vxl_finish_coverage(const vxl_coverage_sums *sums, size_t brick, uint64_t inside,
                             uint64_t fillable) {
    uint32_t *values = sums->sums + brick * 64;
    const uint64_t entered = sums->entered.at[brick] & fillable;
    uint64_t covered = inside & fillable & ~entered;
    const uint32_t full = vxl_value_of_float(1);
    if (entered == 0 && covered == UINT64_MAX) {
        for (int cell = 0; cell < 64; cell++)
            values[cell] = full;
        return covered;
    }
    for (int cell = 0; cell < 64; cell++)
        values[cell] = entered >> cell & 1 ? values[cell] : (uint32_t)(covered >> cell & 1) * full;
    for (uint64_t left = entered; left != 0; left &= left - 1) {
        const uint32_t cell = vxl_lowest_bit(left);
        double share = (double)(inside >> cell & 1) + (int32_t)values[cell] * UNIT;
        /* If the reference point is on the other side than the centre, the share is out of range by a whole
         * cell. */
        if (sums->at_centre.at[brick] >> cell & 1)
            share += (share < -NOISE) - (share > 1 + NOISE);
        share = share < NOISE ? 0 : share > 1 - NOISE ? 1 : share;
        values[cell] = vxl_value_of_float((float)share);
        covered |= (uint64_t)(share > 0) << cell;
    }
    return covered;
}
