/* Finds exactly which cells a triangle enters, by the strict separating-axis test of shaders/overlap.glsl,
 * after Schwarz and Seidel, "Fast Parallel Surface and Solid Voxelization on GPUs" (2010). That file also
 * states the rule for thin surfaces.
 *
 * One step tests a range of 4x4x4 boxes. It serves for cells, for bricks, and for boxes of 16 and 64 cells,
 * since an inequality that is divided by the box's side keeps its slopes. So work follows the surface. */
#include "voxelize/cpu/kernels/kernels.h"

enum { SQUARES = 16, BOX_BITS = 6, LONG_LANES = LANES / 2, FAR = 1 << 30 };

/* Limits on a triangle's extent, in fixed point. Below TINY, its bricks are too few to be worth culling
 * first. Below WITHOUT_INTERIOR, nearly all need the edge tests. Below SHORT, its edges are set up in 32
 * bits, and below NARROW they are stepped in 32 bits. */
enum { TINY = 1 << 11, WITHOUT_INTERIOR = 1 << 13, SHORT = 1 << 14, NARROW = 1 << 21 };

/* The three edges as seen along one axis, in the first three of each four lanes. A cell (i, j) reaches an
 * edge's inner side where start + across * i + down * j >= 0. */
typedef struct projection {
    ints offsets[3][SQUARES / LANES];
    ints across, down, gain, start; /* the gain is the sum of the slopes that are positive */
    int64_t wide_start[3];          /* set only if the triangle is not short */
} projection;

/* A cell p meets the plane where 0 <= start + normal . p < span. Terms may wrap, but a sum near the plane
 * cannot. */
typedef struct plane {
    union {
        words narrow[VXL_BRICK_CELLS / LANES];
        uint32_t each[VXL_BRICK_CELLS]; /* the narrow offsets, one by one */
        longs wide[VXL_BRICK_CELLS / LONG_LANES];
    } offsets;
    uint64_t normal[3], gain, start, span;
    uint64_t box_span;     /* for larger boxes: the sum of the normal's sizes */
    int32_t tie_layers[3]; /* the cells along each axis in which a thin surface keeps its ties, or -1 */
    bool keeps_ties;
    bool matters; /* false if it has collapsed or lies along two axes, as its bounds then decide */
    bool is_narrow;
    int faced_axis; /* -1 if no brick is to be spared its edge tests */
} plane;

/* Cells count from the first brick of the triangle's bounds. */
typedef struct overlap_test {
    projection projections[3];
    plane plane;
    const vxl_cpu_tables *tables;
    int32_t first[3], last[3];
    int32_t first_brick[3]; /* in the chunk */
    int32_t extent;         /* has the highest bit of any side of its bounds */
} overlap_test;

KERNEL int32_t saturated(int64_t value) {
    return (int32_t)(value < -FAR ? -FAR : value > FAR ? FAR : value);
}

KERNEL ints edge_in_all_lanes(ints values, int edge) {
    return edge == 0   ? SHUFFLED(values, 0, 0, 0, 0)
           : edge == 1 ? SHUFFLED(values, 1, 1, 1, 1)
                       : SHUFFLED(values, 2, 2, 2, 2);
}

static void set_wide_starts(projection *p, ints from_u, ints from_v, bool is_thin) {
    const ints insets = diamond_inset(p->across, p->down);
    for (int edge = 0; edge < 3; edge++) {
        const int64_t across = p->across[edge];
        const int64_t down = p->down[edge];
        const int64_t allowance =
            is_thin && insets[edge] > 0 ? (int64_t)insets[edge] * VXL_FIXED_HALF : (across | down) != 0;
        const int64_t reach = -across * from_u[edge] - down * from_v[edge] - allowance;
        p->wide_start[edge] = p->gain[edge] + (reach >> VXL_FIXED_BITS);
    }
    for (int lane = 0; lane < LANES; lane++)
        p->start[lane] = saturated(p->wide_start[lane % 4 % 3]);
}

/* Multiplies by the two lowest bits of `times`, which is a constant. */
KERNEL ints times_up_to_three(ints values, ints times) {
    return (values & -(times & 1)) + ((values + values) & -(times >> 1 & 1));
}

/* `u` and `v` are the corners' coordinates. */
KERNEL void set_up_projection(ints u, ints v, bool clockwise, bool is_short, bool is_thin, projection *p) {
    const int32_t turn = -(int32_t)clockwise;
    const ints across = ((v - SHUFFLED(v, 1, 2, 0, 1)) ^ turn) - turn;
    const ints down = ((SHUFFLED(u, 1, 2, 0, 1) - u) ^ turn) - turn;
    p->across = across;
    p->down = down;
    p->gain = greater_ints(across, (ints){0}) + greater_ints(down, (ints){0});
    if (is_short)
        p->start =
            p->gain + ((-edge_allowance(across, down, is_thin) - across * u - down * v) >> VXL_FIXED_BITS);
    else
        set_wide_starts(p, u, v, is_thin);
    for (int edge = 0; edge < 3; edge++) {
        const ints step_down = edge_in_all_lanes(down, edge);
        p->offsets[edge][0] = times_up_to_three(edge_in_all_lanes(across, edge), lane_numbers()) +
                              times_up_to_three(step_down, lane_numbers() >> 2);
        for (int k = 1; k < SQUARES / LANES; k++)
            p->offsets[edge][k] = p->offsets[edge][k - 1] + step_down * (LANES / 4);
    }
}

/* Finds the plane's offset for each cell of a brick. Each bit of a cell's number is a step along one axis. */
KERNEL void spread_narrow_steps(plane *p) {
    words *out = p->offsets.narrow;
    out[0] = (words){0};
    for (int bit = 0; bit < LANE_BITS; bit++)
        out[0] += (words)((lane_numbers() >> bit & 1) != 0) & (uint32_t)p->normal[bit % 3] << bit / 3;
    for (int bit = LANE_BITS; bit < BOX_BITS; bit++) {
        for (int k = 0; k < 1 << (bit - LANE_BITS); k++)
            out[k + (1 << (bit - LANE_BITS))] = out[k] + ((uint32_t)p->normal[bit % 3] << bit / 3);
    }
}

static void spread_wide_steps(plane *p) {
    uint64_t offsets[VXL_BRICK_CELLS] = {0};
    for (int bit = 0; bit < BOX_BITS; bit++) {
        for (int k = 0; k < 1 << bit; k++)
            offsets[k + (1 << bit)] = offsets[k] + (p->normal[bit % 3] << bit / 3);
    }
    memcpy(p->offsets.wide, offsets, sizeof offsets);
}

/* Narrows the plane test for a thin surface. `reach` is the plane's value at the first cell's corner, apart
 * from `whole_cells`. */
static void make_plane_thin(int32_t corners[3][3], const int64_t sizes[3], uint64_t whole_cells,
                            int64_t reach, plane *p) {
    const int64_t larger = sizes[0] > sizes[1] ? sizes[0] : sizes[1];
    const int64_t largest = larger > sizes[2] ? larger : sizes[2];
    reach += (int64_t)(p->normal[0] + p->normal[1] + p->normal[2] + (uint64_t)largest) * VXL_FIXED_HALF;
    p->start = whole_cells + (uint64_t)(reach >> VXL_FIXED_BITS);
    p->span = (uint64_t)largest;
    for (int axis = 0; axis < 3; axis++) {
        const bool rises = (int64_t)p->normal[axis] > 0;
        const int32_t back =
            rises ? vxl_min_int(corners[0][axis], vxl_min_int(corners[1][axis], corners[2][axis]))
                  : vxl_max_int(corners[0][axis], vxl_max_int(corners[1][axis], corners[2][axis]));
        const bool keeps = sizes[axis] == largest && ((reach | back) & (VXL_FIXED_ONE - 1)) == 0;
        p->tie_layers[axis] = keeps ? (back >> VXL_FIXED_BITS) - !rises : -1;
        p->keeps_ties |= keeps;
    }
}

KERNEL void set_up_plane(int32_t corners[3][3], const int64_t normal[3], bool may_have_interior, bool is_thin,
                         plane *p) {
    const int32_t *point = corners[0];
    uint64_t whole_cells = 0;
    int64_t rest = 0;
    int64_t gain = 0;
    int64_t sizes[3];
    for (int axis = 0; axis < 3; axis++) {
        p->normal[axis] = (uint64_t)normal[axis];
        whole_cells += p->normal[axis] * (uint64_t)(-point[axis] >> VXL_FIXED_BITS);
        rest += normal[axis] * (-point[axis] & (VXL_FIXED_ONE - 1));
        gain += normal[axis] > 0 ? normal[axis] : 0;
        sizes[axis] = normal[axis] > 0 ? normal[axis] : -normal[axis];
    }
    const int64_t sum = sizes[0] + sizes[1] + sizes[2];
    p->gain = (uint64_t)gain;
    p->start = whole_cells + (uint64_t)(gain + ((rest - 1) >> VXL_FIXED_BITS));
    p->span = (uint64_t)(sum - ((rest & (VXL_FIXED_ONE - 1)) == 0));
    p->box_span = (uint64_t)sum;
    p->keeps_ties = false;
    if (is_thin)
        make_plane_thin(corners, sizes, whole_cells, rest, p);
    p->matters = (sizes[0] != 0) + (sizes[1] != 0) + (sizes[2] != 0) > 1;
    p->faced_axis = -1;
    if (may_have_interior && sum > 0) {
        const int better = sizes[1] > sizes[0];
        p->faced_axis = sizes[2] > sizes[better] ? 2 : better;
    }
    p->is_narrow = sum < FAR;
    if (p->matters && p->is_narrow)
        spread_narrow_steps(p);
    else if (p->matters)
        spread_wide_steps(p);
}

KERNEL void set_up(int32_t corners[3][3], bool is_thin, overlap_test *test) {
    int64_t normal[3];
    ints by_axis[3];
    for (int axis = 0; axis < 3; axis++) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        normal[axis] = (int64_t)(corners[1][u] - corners[0][u]) * (corners[2][v] - corners[0][v]) -
                       (int64_t)(corners[1][v] - corners[0][v]) * (corners[2][u] - corners[0][u]);
        for (int lane = 0; lane < LANES; lane++)
            by_axis[axis][lane] = corners[lane % 4 % 3][axis];
    }
    const bool is_short = test->extent < SHORT;
    set_up_projection(by_axis[1], by_axis[2], normal[0] < 0, is_short, is_thin, &test->projections[0]);
    set_up_projection(by_axis[2], by_axis[0], normal[1] < 0, is_short, is_thin, &test->projections[1]);
    set_up_projection(by_axis[0], by_axis[1], normal[2] < 0, is_short, is_thin, &test->projections[2]);
    set_up_plane(corners, normal, test->extent >= WITHOUT_INTERIOR, is_thin, &test->plane);
}

/* In what follows, the range starts at cell `at` and its boxes are 2^shift cells a side. */

/* The three edge functions at the cell `at`, plus `lead`, in the boxes' units. */
KERNEL ints edge_starts(const projection *p, int axis, const int32_t at[3], ints lead, int shift,
                        bool is_narrow) {
    const int32_t i = at[(axis + 1) % 3];
    const int32_t j = at[(axis + 2) % 3];
    if (is_narrow)
        return (p->start + p->across * i + p->down * j + lead) >> shift;
    ints starts;
    for (int lane = 0; lane < LANES; lane++) {
        const int edge = lane % 4 % 3;
        starts[lane] = saturated(
            (p->wide_start[edge] + (int64_t)p->across[edge] * i + (int64_t)p->down[edge] * j + lead[edge]) >>
            shift);
    }
    return starts;
}

/* The cells of a brick that lie, along the axis, behind the squares whose values are negative. */
KERNEL uint64_t under_negative_squares(const vxl_cpu_tables *tables, int axis,
                                       const ints values[SQUARES / LANES]) {
#if defined(__AVX512VBMI__)
    // NOLINTBEGIN(portability-simd-intrinsics)
    return _mm512_movepi8_mask(
        _mm512_permutexvar_epi8(_mm512_loadu_si512(tables->sign_bytes[axis]), (__m512i)values[0]));
    // NOLINTEND(portability-simd-intrinsics)
#else
    uint32_t squares = 0;
    for (int k = 0; k < SQUARES / LANES; k++)
        squares |= signs(values[k]) << k * LANES;
    const uint64_t *columns = tables->columns[axis];
    return columns[squares & 0xFF] | columns[squares >> 8] << (8 << (axis + 2) % 3);
#endif
}

/* The boxes outside any edge, as seen along the axis. `each` has every edge's start in all its lanes. */
KERNEL uint64_t outside_any(const overlap_test *test, int axis, const ints each[3]) {
    const projection *p = &test->projections[axis];
    ints any_sign[SQUARES / LANES];
    for (int k = 0; k < SQUARES / LANES; k++)
        any_sign[k] =
            (p->offsets[0][k] + each[0]) | (p->offsets[1][k] + each[1]) | (p->offsets[2][k] + each[2]);
    return under_negative_squares(test->tables, axis, any_sign);
}

KERNEL uint64_t outside_edges(const overlap_test *test, int axis, ints starts) {
    return outside_any(
        test, axis,
        (ints[]){edge_in_all_lanes(starts, 0), edge_in_all_lanes(starts, 1), edge_in_all_lanes(starts, 2)});
}

KERNEL uint64_t outside_at_cells(const overlap_test *test, const int32_t at[3], bool is_narrow) {
    return outside_edges(test, 0, edge_starts(&test->projections[0], 0, at, (ints){0}, 0, is_narrow)) |
           outside_edges(test, 1, edge_starts(&test->projections[1], 1, at, (ints){0}, 0, is_narrow)) |
           outside_edges(test, 2, edge_starts(&test->projections[2], 2, at, (ints){0}, 0, is_narrow));
}

/* The boxes whose cells are all outside one edge, judged by the cell that lies farthest inward. */
KERNEL uint64_t outside_at_boxes(const overlap_test *test, int axis, const int32_t at[3], int shift) {
    const projection *p = &test->projections[axis];
    if (test->extent < NARROW)
        return outside_edges(test, axis, edge_starts(p, axis, at, (p->gain << shift) - p->gain, shift, true));
    /* The lead would overflow, but a whole gain passes through the shift. */
    return outside_edges(test, axis, edge_starts(p, axis, at, -p->gain, shift, false) + p->gain);
}

/* The bricks that lie wholly within the triangle as seen along the axis that it faces. There its plane
 * decides. */
static uint64_t interior_bricks(const overlap_test *test, const int32_t at[3]) {
    const int axis = test->plane.faced_axis;
    const projection *p = &test->projections[axis];
    const ints to_worst_corner = 4 * (p->across + p->down - p->gain) - p->gain;
    return ~outside_edges(test, axis,
                          edge_starts(p, axis, at, to_worst_corner, VXL_BRICK_LEVELS, test->extent < NARROW));
}

KERNEL uint64_t plane_start(const plane *p, const int32_t at[3], int shift) {
    uint64_t sum = p->start + p->gain * ((1U << shift) - 1);
    for (int axis = 0; axis < 3; axis++)
        sum += p->normal[axis] * (uint64_t)at[axis];
    return (uint64_t)((int64_t)sum >> shift);
}

/* A narrow test sees the start modulo 2^32, so the range must be near the plane. */
KERNEL uint64_t on_plane(const plane *p, uint64_t start, uint64_t span, bool is_narrow) {
    if (!p->matters)
        return UINT64_MAX;
    uint64_t bits = 0;
    if (!is_narrow) {
        for (int k = 0; k < VXL_BRICK_CELLS / LONG_LANES; k++)
            bits |=
                (uint64_t)long_signs((p->offsets.wide[k] + start) | (span - 1 - start - p->offsets.wide[k]))
                << k * LONG_LANES;
        return ~bits;
    }
    for (int k = 0; k < VXL_BRICK_CELLS / LANES; k += 4)
        bits |= four_below(&p->offsets.narrow[k], (uint32_t)start, (uint32_t)span) << k * LANES;
    return bits;
}

static uint64_t ties_kept(const plane *p, const int32_t at[3]) {
    uint64_t layers = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t layer = p->tie_layers[axis] - at[axis];
        layers |= layer >= 0 && layer < 4 ? slab(axis, layer) : 0;
    }
    return layers & on_plane(p, plane_start(p, at, 0), p->span + 1, p->is_narrow);
}

KERNEL uint64_t boxes_in_bounds(const overlap_test *test, const int32_t at[3], int shift) {
    uint64_t mask = UINT64_MAX;
    for (int axis = 0; axis < 3; axis++)
        mask &= slabs_below[axis][vxl_min_int((test->last[axis] - at[axis]) >> shift, 3) + 1];
    return mask;
}

KERNEL uint64_t boxes_entered(const overlap_test *test, const int32_t at[3], int shift) {
    const plane *p = &test->plane;
    const uint64_t start = plane_start(p, at, shift);
    if (p->matters && start + 3 * p->gain >= 4 * p->box_span)
        return 0;
    return boxes_in_bounds(test, at, shift) & on_plane(p, start, p->box_span, p->is_narrow) &
           ~(outside_at_boxes(test, 0, at, shift) | outside_at_boxes(test, 1, at, shift) |
             outside_at_boxes(test, 2, at, shift));
}

/* A range of 4x4x4 bricks. */
typedef struct brick_range {
    /* The starts are set only for a narrow test. */
    union {
        ints all[SQUARES / LANES];
        int32_t at[SQUARES];
    } edge_starts[3][3]; /* by axis, edge and column of bricks */
    uint32_t plane_start;
    const int32_t *at;
    uint64_t in_bounds[3][5]; /* by axis and brick, and one to spare */
    const uint64_t *addresses[3];
} brick_range;

/* A range's bricks lie as a brick's cells do, four times as far apart. */
KERNEL void find_narrow_starts(const overlap_test *test, brick_range *range) {
    for (int axis = 0; axis < 3; axis++) {
        const projection *p = &test->projections[axis];
        const ints starts = edge_starts(p, axis, range->at, (ints){0}, 0, true);
        for (int edge = 0; edge < 3; edge++) {
            for (int k = 0; k < SQUARES / LANES; k++)
                range->edge_starts[axis][edge].all[k] =
                    edge_in_all_lanes(starts, edge) + 4 * p->offsets[edge][k];
        }
    }
    range->plane_start = (uint32_t)plane_start(&test->plane, range->at, 0);
}

KERNEL uint64_t outside_in_column(const overlap_test *test, const brick_range *range, int axis,
                                  const uint8_t brick[3]) {
    const size_t column = brick[(axis + 1) % 3] + 4U * brick[(axis + 2) % 3];
    ints each[3];
    for (int edge = 0; edge < 3; edge++)
        each[edge] = (ints){0} + range->edge_starts[axis][edge].at[column];
    return outside_any(test, axis, each);
}

KERNEL uint64_t narrow_cells_entered(const overlap_test *test, const brick_range *range, uint32_t number) {
    const plane *p = &test->plane;
    const uint8_t *brick = test->tables->cells[number];
    const uint64_t near = p->matters
                              ? on_plane(p, range->plane_start + 4 * p->offsets.each[number], p->span, true)
                              : UINT64_MAX;
    return near & ~(outside_in_column(test, range, 0, brick) | outside_in_column(test, range, 1, brick) |
                    outside_in_column(test, range, 2, brick));
}

/* Interior bricks need only the plane. A narrow test has no ties to keep, and starts from the range's
 * tables. */
typedef enum brick_test { PLANE_ONLY, NARROW_TEST, ANY_TEST } brick_test;

KERNEL uint64_t cells_entered(const overlap_test *test, const int32_t at[3], brick_test kind) {
    const plane *p = &test->plane;
    const uint64_t near =
        on_plane(p, plane_start(p, at, 0), p->span, p->is_narrow) | (p->keeps_ties ? ties_kept(p, at) : 0);
    return kind == PLANE_ONLY ? near : near & ~outside_at_cells(test, at, test->extent < NARROW);
}

KERNEL vxl_item *add_bricks(const overlap_test *test, const brick_range *range, uint64_t bricks,
                            brick_test kind, vxl_item *restrict out) {
    for (; bricks != 0; bricks &= bricks - 1) {
        const uint8_t *brick = test->tables->cells[vxl_lowest_bit(bricks)];
        int32_t at[3];
        vxl_item item = {UINT64_MAX};
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = range->at[axis] + 4 * brick[axis];
            item.mask &= range->in_bounds[axis][brick[axis]];
            item.address |= range->addresses[axis][brick[axis]];
        }
        item.mask &= kind == NARROW_TEST ? narrow_cells_entered(test, range, vxl_lowest_bit(bricks))
                                         : cells_entered(test, at, kind);
        *out = item;
        out += item.mask != 0;
    }
    return out;
}

static vxl_item *add_brick_range(const overlap_test *test, const int32_t at[3], uint64_t bricks,
                                 vxl_item *out) {
    brick_range range;
    range.at = at;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t *in_bounds = range.in_bounds[axis];
        in_bounds[0] = ~slabs_below[axis][vxl_max_int(test->first[axis] - at[axis], 0)];
        in_bounds[1] = in_bounds[2] = in_bounds[3] = in_bounds[4] = UINT64_MAX;
        in_bounds[vxl_min_int((test->last[axis] - at[axis]) >> 2, 4)] &=
            slabs_below[axis][(test->last[axis] & 3) + 1];
        range.addresses[axis] = test->tables->addresses[axis] + test->first_brick[axis] + (at[axis] >> 2);
    }
    if (test->plane.faced_axis >= 0) {
        const uint64_t interior = bricks & interior_bricks(test, at);
        out = add_bricks(test, &range, interior, PLANE_ONLY, out);
        bricks ^= interior;
    }
    if (!test->plane.is_narrow || test->plane.keeps_ties || test->extent >= NARROW)
        return add_bricks(test, &range, bricks, ANY_TEST, out);
    find_narrow_starts(test, &range);
    return add_bricks(test, &range, bricks, NARROW_TEST, out);
}

static vxl_item *add_box_range(const overlap_test *test, const int32_t at[3], int shift, vxl_item *out) {
    uint64_t boxes = boxes_entered(test, at, shift);
    if (shift == VXL_BRICK_LEVELS)
        return add_brick_range(test, at, boxes, out);
    for (; boxes != 0; boxes &= boxes - 1) {
        const uint8_t *box = test->tables->cells[vxl_lowest_bit(boxes)];
        const int32_t inner[3] = {at[0] + (box[0] << shift), at[1] + (box[1] << shift),
                                  at[2] + (box[2] << shift)};
        out = add_box_range(test, inner, shift - 2, out);
    }
    return out;
}

vxl_item *vxl_rasterize(const vxl_target *target, const vxl_triangle_shape *shape, vxl_item *items) {
    overlap_test test;
    test.tables = target->tables;
    test.extent = 0;
    int32_t corners[3][3];
    for (int axis = 0; axis < 3; axis++) {
        const int32_t own[3] = {shape->a[axis], shape->b[axis], shape->c[axis]};
        const int32_t low = vxl_min_int(own[0], vxl_min_int(own[1], own[2]));
        const int32_t high = vxl_max_int(own[0], vxl_max_int(own[1], own[2]));
        const int32_t first =
            vxl_max_int((low >> VXL_FIXED_BITS) - target->corner[axis], target->first[axis]);
        const int32_t last =
            vxl_min_int(((high - 1) >> VXL_FIXED_BITS) - target->corner[axis], target->last[axis]);
        if (first > last)
            return items;
        const int32_t origin = first & ~3;
        test.first[axis] = first - origin;
        test.last[axis] = last - origin;
        test.first_brick[axis] = first >> 2;
        test.extent |= high - low;
        for (int k = 0; k < 3; k++)
            corners[k][axis] = own[k] - (target->corner[axis] + origin) * VXL_FIXED_ONE;
    }
    set_up(corners, target->is_thin, &test);
    static const int32_t origin[3] = {0};
    const int32_t lasts = test.last[0] | test.last[1] | test.last[2];
    if (lasts < 8 && test.extent < TINY)
        return add_brick_range(&test, origin, boxes_in_bounds(&test, origin, VXL_BRICK_LEVELS), items);
    return add_box_range(&test, origin, lasts < 16 ? 2 : lasts < 64 ? 4 : 6, items);
}
