/* Which cells a triangle enters, exactly: the strict separating-axis test of shaders/overlap.glsl, after
 * Schwarz and Seidel, "Fast Parallel Surface and Solid Voxelization on GPUs" (2010).
 *
 * One step tests a window of 4x4x4 boxes. It serves for cells, for bricks, and for boxes of 16 and 64 cells,
 * since an inequality that is divided by the box's side keeps its slopes. So work follows the surface. */
#include "cpu/kernels/kernels.h"

enum { SQUARES = 16, SQUARE_BITS = 4, BOX_BITS = 6, LONG_LANES = LANES / 2 };

/* Up to these, the tests fit 32 bits: the extent for the edges', and the normal's sum for the plane's. */
enum { NARROW_EXTENT = 1 << 21, NARROW_NORMAL = 1 << 30, FAR = 1 << 30 };

typedef int32_t quad __attribute__((vector_size(16)));

/* The three edges as seen along one axis. A cell (i, j) reaches an edge's inner side where
 * start + across * i + down * j >= 0. */
typedef struct projection {
    ints offsets[3][SQUARES / LANES];
    quad across, down, gain, start; /* the gain is the sum of the slopes that are positive */
    int64_t wide_start[3];
} projection;

/* A cell p meets the plane where 0 <= start + normal . p < span. Terms may wrap, but a sum near the plane
 * cannot. */
typedef struct plane {
    union {
        words narrow[VXL_BRICK_CELLS / LANES];
        longs wide[VXL_BRICK_CELLS / LONG_LANES];
    } offsets;
    uint64_t normal[3], gain, start, span;
    bool is_narrow;
} plane;

/* Cells count from the first brick of the triangle's bounds. */
typedef struct overlap_test {
    projection projections[3];
    plane plane;
    const vxl_cpu_tables *tables;
    int32_t first[3], last[3];
    uint32_t origin; /* as a place */
    bool has_narrow_edges;
} overlap_test;

/* By axis: the bits of the slabs up to and including each. */
static const uint64_t slabs_up_to[3][4] = {
    {0x0055005500550055U, 0x00FF00FF00FF00FFU, 0x55FF55FF55FF55FFU, UINT64_MAX},
    {0x0000333300003333U, 0x0000FFFF0000FFFFU, 0x3333FFFF3333FFFFU, UINT64_MAX},
    {0x000000000F0F0F0FU, 0x00000000FFFFFFFFU, 0x0F0F0F0FFFFFFFFFU, UINT64_MAX}};
static const uint64_t slabs_from[3][4] = {
    {UINT64_MAX, ~0x0055005500550055U, ~0x00FF00FF00FF00FFU, ~0x55FF55FF55FF55FFU},
    {UINT64_MAX, ~0x0000333300003333U, ~0x0000FFFF0000FFFFU, ~0x3333FFFF3333FFFFU},
    {UINT64_MAX, ~(uint64_t)0x0F0F0F0FU, ~(uint64_t)0xFFFFFFFFU, ~0x0F0F0F0FFFFFFFFFU}};

KERNEL int32_t saturated(int64_t value) {
    return (int32_t)(value < -FAR ? -FAR : value > FAR ? FAR : value);
}

/* Each of 2^bits lanes gets the sum of the steps that its number's bits select. */
KERNEL void spread_steps(const uint32_t *steps, int bits, words *out) {
    out[0] = (words){0};
    for (int bit = 0; bit < LANE_BITS; bit++)
        out[0] += (words)((lane_numbers() & 1 << bit) != 0) & steps[bit];
    for (int bit = LANE_BITS; bit < bits; bit++) {
        for (int k = 0; k < 1 << (bit - LANE_BITS); k++)
            out[k + (1 << (bit - LANE_BITS))] = out[k] + steps[bit];
    }
}

KERNEL void set_up_projection(int32_t corners[3][3], int axis, bool clockwise, projection *p) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    for (int edge = 0; edge < 3; edge++) {
        const int32_t *from = corners[edge];
        const int32_t *to = corners[(edge + 1) % 3];
        const int32_t across = clockwise ? to[v] - from[v] : from[v] - to[v];
        const int32_t down = clockwise ? from[u] - to[u] : to[u] - from[u];
        const int32_t gain = most(across, 0) + most(down, 0);
        const int64_t strictly = (across | down) != 0; /* an edge seen end-on separates nothing */
        p->wide_start[edge] =
            gain + ((-(int64_t)across * from[u] - (int64_t)down * from[v] - strictly) >> VXL_FIXED_BITS);
        p->across[edge] = across;
        p->down[edge] = down;
        p->gain[edge] = gain;
        p->start[edge] = saturated(p->wide_start[edge]);
        const uint32_t steps[SQUARE_BITS] = {(uint32_t)across, 2 * (uint32_t)across, (uint32_t)down,
                                             2 * (uint32_t)down};
        spread_steps(steps, SQUARE_BITS, (words *)p->offsets[edge]);
    }
    p->across[3] = p->down[3] = p->gain[3] = p->start[3] = 0;
}

static void spread_wide_steps(plane *p) {
    uint64_t offsets[VXL_BRICK_CELLS] = {0};
    for (int bit = 0; bit < BOX_BITS; bit++) {
        for (int k = 0; k < 1 << bit; k++)
            offsets[k + (1 << bit)] = offsets[k] + (p->normal[bit % 3] << bit / 3);
    }
    memcpy(p->offsets.wide, offsets, sizeof offsets);
}

KERNEL void set_up_plane(const int32_t point[3], const int64_t normal[3], plane *p) {
    uint64_t whole_cells = 0;
    int64_t rest = 0;
    int64_t gain = 0;
    int64_t sum = 0;
    uint32_t steps[BOX_BITS];
    for (int axis = 0; axis < 3; axis++) {
        p->normal[axis] = (uint64_t)normal[axis];
        whole_cells += p->normal[axis] * (uint64_t)(-point[axis] >> VXL_FIXED_BITS);
        rest += normal[axis] * (-point[axis] & (VXL_FIXED_ONE - 1));
        gain += normal[axis] > 0 ? normal[axis] : 0;
        sum += normal[axis] > 0 ? normal[axis] : -normal[axis];
        steps[axis] = (uint32_t)p->normal[axis];
        steps[3 + axis] = 2 * steps[axis];
    }
    p->gain = (uint64_t)gain;
    /* A triangle that has collapsed has no plane to miss. */
    p->start = sum == 0 ? 0 : whole_cells + (uint64_t)(gain + ((rest - 1) >> VXL_FIXED_BITS));
    p->span = sum == 0 ? 1 : (uint64_t)(sum - ((rest & (VXL_FIXED_ONE - 1)) == 0));
    p->is_narrow = sum < NARROW_NORMAL;
    if (p->is_narrow)
        spread_steps(steps, BOX_BITS, p->offsets.narrow);
    else
        spread_wide_steps(p);
}

KERNEL void set_up(int32_t corners[3][3], overlap_test *test) {
    int64_t normal[3];
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        normal[axis] = (int64_t)(corners[1][u] - corners[0][u]) * (corners[2][v] - corners[0][v]) -
                       (int64_t)(corners[1][v] - corners[0][v]) * (corners[2][u] - corners[0][u]);
    }
    set_up_projection(corners, 0, normal[0] < 0, &test->projections[0]);
    set_up_projection(corners, 1, normal[1] < 0, &test->projections[1]);
    set_up_projection(corners, 2, normal[2] < 0, &test->projections[2]);
    set_up_plane(corners[0], normal, &test->plane);
}

/* In what follows, the window starts at cell `at` and its boxes are 2^shift cells a side. A box takes the
 * best of its cells. */

static quad wide_edge_starts(const projection *p, int32_t i, int32_t j, int shift) {
    quad starts = {0};
    for (int edge = 0; edge < 3; edge++)
        starts[edge] = saturated((p->wide_start[edge] + (int64_t)p->across[edge] * i +
                                  (int64_t)p->down[edge] * j + (int64_t)p->gain[edge] * ((1 << shift) - 1)) >>
                                 shift);
    return starts;
}

KERNEL uint64_t outside_projection(const overlap_test *test, int axis, const int32_t at[3], int shift) {
    const projection *p = &test->projections[axis];
    const int v = (axis + 2) % 3;
    const int32_t i = at[(axis + 1) % 3];
    const quad starts =
        __builtin_expect(test->has_narrow_edges, true)
            ? (p->start + p->across * i + p->down * at[v] + p->gain * ((1 << shift) - 1)) >> shift
            : wide_edge_starts(p, i, at[v], shift);
    uint32_t halves[2] = {0};
    for (int k = 0; k < SQUARES / LANES; k++) {
        const ints any_sign =
            (p->offsets[0][k] + starts[0]) | (p->offsets[1][k] + starts[1]) | (p->offsets[2][k] + starts[2]);
        halves[k * LANES / 8] |= signs(any_sign) << k * LANES % 8;
    }
    const uint64_t *columns = test->tables->columns[axis];
    return columns[halves[0]] | columns[halves[1]] << (8 << v);
}

static uint64_t on_wide_plane(const plane *p, uint64_t start, uint64_t span) {
    uint64_t outside = 0;
    for (int k = 0; k < VXL_BRICK_CELLS / LONG_LANES; k++) {
        const longs values = p->offsets.wide[k] + start;
        outside |= (uint64_t)long_signs(values | (span - 1 - values)) << k * LONG_LANES;
    }
    return ~outside;
}

KERNEL uint64_t on_plane(const plane *p, const int32_t at[3], int shift) {
    uint64_t sum = p->start + p->gain * ((1U << shift) - 1);
    for (int axis = 0; axis < 3; axis++)
        sum += p->normal[axis] * (uint64_t)at[axis];
    const uint64_t start = (uint64_t)((int64_t)sum >> shift);
    const uint64_t span = p->span + (shift > 0);
    if (!p->is_narrow)
        return on_wide_plane(p, start, span);
    /* A narrow test sees the start modulo 2^32, so a window that is far from the plane goes here. */
    if (start + 3 * p->gain >= 4 * (p->span + 1))
        return 0;
    /* With the sign bit turned over, a signed comparison is an unsigned one. */
    const uint32_t biased_start = (uint32_t)start ^ 1U << 31;
    const int32_t biased_span = (int32_t)span + INT32_MIN;
    uint64_t inside = 0;
    for (int k = 0; k < VXL_BRICK_CELLS / LANES; k++)
        inside |= (uint64_t)signs((ints)(p->offsets.narrow[k] + biased_start) < biased_span) << k * LANES;
    return inside;
}

KERNEL uint64_t within_bounds(const overlap_test *test, const int32_t at[3], int shift) {
    uint64_t mask = UINT64_MAX;
    for (int axis = 0; axis < 3; axis++) {
        mask &= slabs_up_to[axis][least((test->last[axis] - at[axis]) >> shift, 3)];
        if (shift == 0)
            mask &= slabs_from[axis][most(test->first[axis] - at[axis], 0)];
    }
    return mask;
}

KERNEL uint64_t entered(const overlap_test *test, const int32_t at[3], int shift) {
    return within_bounds(test, at, shift) & on_plane(&test->plane, at, shift) &
           ~(outside_projection(test, 0, at, shift) | outside_projection(test, 1, at, shift) |
             outside_projection(test, 2, at, shift));
}

KERNEL void unpack_place(uint32_t place, int32_t at[3]) {
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (int32_t)(place >> axis * VXL_PLACE_BITS & VXL_PLACE_MASK);
}

KERNEL vxl_item item_at(const vxl_cpu_tables *tables, uint32_t place, uint64_t mask) {
    int32_t at[3];
    unpack_place(place, at);
    return (vxl_item){
        mask, tables->spread[at[0] / 4] | tables->spread[at[1] / 4] << 1 | tables->spread[at[2] / 4] << 2,
        place};
}

KERNEL vxl_item *add_bricks(const overlap_test *test, uint32_t window, uint64_t bricks, vxl_item *out) {
    for (; bricks != 0; bricks &= bricks - 1) {
        const uint32_t place = window + (test->tables->places[lowest_bit(bricks)] << VXL_BRICK_LEVELS);
        int32_t at[3];
        unpack_place(place, at);
        const uint64_t mask = entered(test, at, 0);
        *out = item_at(test->tables, test->origin + place, mask);
        out += mask != 0;
    }
    return out;
}

static vxl_item *add_window(const overlap_test *test, uint32_t window, int shift, vxl_item *out) {
    int32_t at[3];
    unpack_place(window, at);
    uint64_t boxes = entered(test, at, shift);
    if (shift == VXL_BRICK_LEVELS)
        return add_bricks(test, window, boxes, out);
    for (; boxes != 0; boxes &= boxes - 1)
        out = add_window(test, window + (test->tables->places[lowest_bit(boxes)] << shift), shift - 2, out);
    return out;
}

vxl_item *vxl_rasterize(const vxl_canvas *canvas, const vxl_triangle_shape *shape, vxl_item *items) {
    overlap_test test;
    test.tables = canvas->tables;
    test.origin = 0;
    int32_t corners[3][3];
    int32_t extents = 0;
    int32_t lasts = 0;
    int long_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t own[3] = {shape->a[axis], shape->b[axis], shape->c[axis]};
        const int32_t low = least(own[0], least(own[1], own[2]));
        const int32_t high = most(own[0], most(own[1], own[2]));
        const int32_t first = most((low >> VXL_FIXED_BITS) - canvas->corner[axis], canvas->first[axis]);
        const int32_t last = least(((high - 1) >> VXL_FIXED_BITS) - canvas->corner[axis], canvas->last[axis]);
        if (first > last)
            return items;
        const int32_t origin = first & ~3;
        test.first[axis] = first - origin;
        test.last[axis] = last - origin;
        test.origin |= (uint32_t)origin << axis * VXL_PLACE_BITS;
        for (int k = 0; k < 3; k++)
            corners[k][axis] = own[k] - (canvas->corner[axis] + origin) * VXL_FIXED_ONE;
        extents |= high - low;
        lasts |= test.last[axis];
        long_axes += low >> VXL_FIXED_BITS != (high - 1) >> VXL_FIXED_BITS;
    }
    const int32_t zero[3] = {0};
    if (long_axes <= 1 && lasts < 4) { /* within one row of cells, it enters all that it spans */
        *items = item_at(test.tables, test.origin, within_bounds(&test, zero, 0));
        return items + 1;
    }
    test.has_narrow_edges = extents < NARROW_EXTENT;
    set_up(corners, &test);
    if (lasts < 8)
        return add_bricks(&test, 0, within_bounds(&test, zero, VXL_BRICK_LEVELS), items);
    return add_window(&test, 0, lasts < 16 ? 2 : lasts < 64 ? 4 : 6, items);
}
