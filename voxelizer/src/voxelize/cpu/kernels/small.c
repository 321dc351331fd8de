/* Rasterizes triangles that span at most four cells along each axis, one in each lane, by rasterize.c's test.
 *
 * Their cells have different coordinates modulo 4, so each takes the bit that it has in its own brick, and
 * one mask serves for all of the up to eight bricks. */
#include "voxelize/cpu/kernels/kernels.h"

/* Loops are unrolled, so that the slabs' bits become constants. */
#define FOR_EACH(i, count)                                                                                   \
    _Pragma("GCC unroll 32") for (int i = 0; i < (count); i++) // NOLINT(bugprone-macro-parentheses)

typedef struct small_triangles {
    ints corners[3][3]; /* by corner and axis, from the first cell: below 2^10 */
    ints steps[3][4];   /* by axis and slab: how far its cell is from the first */
    ints normal[3];
    bool is_thin;
} small_triangles;

/* A brick's mask for each lane, as its low and high words. */
typedef struct mask_halves {
    words of[2];
} mask_halves;

KERNEL void add_where(mask_halves *mask, ints condition, uint64_t bits) {
    mask->of[0] |= (words)condition & (uint32_t)bits;
    mask->of[1] |= (words)condition & (uint32_t)(bits >> 32);
}

KERNEL ints positive_part(ints values) {
    return greater_ints(values, (ints){0});
}

KERNEL void add_outside_projection(const small_triangles *t, int axis, mask_halves *outside) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const ints clockwise = t->normal[axis] >> 31;
    ints by_column[3][4];
    ints by_row[3][4];
    FOR_EACH(edge, 3) {
        const ints *from = t->corners[edge];
        const ints *to = t->corners[(edge + 1) % 3];
        const ints across = ((from[v] - to[v]) ^ clockwise) - clockwise;
        const ints down = ((to[u] - from[u]) ^ clockwise) - clockwise;
        const ints reach = -edge_allowance(across, down, t->is_thin) - across * from[u] - down * from[v];
        const ints start = positive_part(across) + positive_part(down) + (reach >> VXL_FIXED_BITS);
        FOR_EACH(i, 4) {
            by_column[edge][i] = start + across * t->steps[u][i];
            by_row[edge][i] = down * t->steps[v][i];
        }
    }
    const bool swaps = u == 2; /* the inner axis is not z, so that its slabs are alike in both halves */
    FOR_EACH(outer, 4) {
        words row = {0};
        FOR_EACH(inner, 4) {
            const int i = swaps ? outer : inner;
            const int j = swaps ? inner : outer;
            const ints any_sign = (by_column[0][i] + by_row[0][j]) | (by_column[1][i] + by_row[1][j]) |
                                  (by_column[2][i] + by_row[2][j]);
            row |= (words)(any_sign >> 31) & (uint32_t)slab(swaps ? v : u, inner);
        }
        add_where(outside, (ints)row, slab(swaps ? u : v, outer));
    }
}

/* `may_tie` gets the lanes in which a thin surface may pass through the middle of a cell's face. */
KERNEL mask_halves on_plane(const small_triangles *t, ints *may_tie) {
    words reach = {0}; /* its terms may wrap, but six times a volume within 4x4x4 cells fits */
    ints gain = {0};
    ints sum = {0};
    ints largest = {0};
    ints by_slab[3][4];
    FOR_EACH(axis, 3) {
        reach -= (words)t->normal[axis] * (words)t->corners[0][axis];
        gain += positive_part(t->normal[axis]);
        sum += magnitude_of_ints(t->normal[axis]);
        largest = greater_ints(largest, magnitude_of_ints(t->normal[axis]));
        FOR_EACH(i, 4) {
            by_slab[axis][i] = t->normal[axis] * t->steps[axis][i];
        }
    }
    const ints has_plane = sum != 0;
    ints start = gain + (((ints)reach + has_plane) >> VXL_FIXED_BITS);
    ints span = greater_ints(sum + (has_plane & ((reach & (VXL_FIXED_ONE - 1)) == 0)), 1 + has_plane);
    if (t->is_thin) {
        const ints rest = (ints)(reach & (VXL_FIXED_ONE - 1)) + (2 * gain - sum + largest) * VXL_FIXED_HALF;
        start = ((ints)reach >> VXL_FIXED_BITS) + (rest >> VXL_FIXED_BITS);
        span = greater_ints(largest, 1 + has_plane);
        *may_tie = has_plane & ((rest & (VXL_FIXED_ONE - 1)) == 0);
    }
    const ints biased_span = span + INT32_MIN;
    mask_halves inside = {0};
    FOR_EACH(half, 2) {
        FOR_EACH(done, 32) { /* from the highest bit down, each shifted in */
            const int bit = 32 * half + 31 - done;
            const words row =
                (words)(start + by_slab[1][vxl_cell_of_bit(bit, 1)] + by_slab[2][vxl_cell_of_bit(bit, 2)]) ^
                1U << 31;
            inside.of[half] +=
                inside.of[half] -
                (words)(biased_span > (ints)(row + (words)by_slab[0][vxl_cell_of_bit(bit, 0)]));
        }
    }
    return inside;
}

KERNEL void load_corners(const vxl_triangle_shape *shapes, ints corners[3][3]) {
    const size_t offsets[3] = {offsetof(vxl_triangle_shape, a), offsetof(vxl_triangle_shape, b),
                               offsetof(vxl_triangle_shape, c)};
    FOR_EACH(k, 3) {
        gather_triples((const char *)shapes + offsets[k], sizeof *shapes, corners[k]);
    }
}

void vxl_test_small(const vxl_target *target, const vxl_triangle_shape *shapes, vxl_small_group *group) {
    small_triangles t;
    t.is_thin = target->is_thin;
    load_corners(shapes, t.corners);
    mask_halves outside = {0};
    ints is_small = ~(ints){0};
    FOR_EACH(axis, 3) {
        const ints own[3] = {t.corners[0][axis], t.corners[1][axis], t.corners[2][axis]};
        const ints first = lesser_ints(own[0], lesser_ints(own[1], own[2])) >> VXL_FIXED_BITS;
        const ints high = greater_ints(own[0], greater_ints(own[1], own[2])) - (first * VXL_FIXED_ONE);
        is_small &= high < 4 * VXL_FIXED_ONE;
        group->firsts[axis] = first - target->corner[axis];
        const ints fewest = target->first[axis] - group->firsts[axis];
        const ints most_steps =
            lesser_ints((high - 1) >> VXL_FIXED_BITS, target->last[axis] - group->firsts[axis]);
        FOR_EACH(k, 3) { /* the mask keeps the lanes of large triangles from overflowing */
            t.corners[k][axis] = (own[k] - first * VXL_FIXED_ONE) & (4 * VXL_FIXED_ONE - 1);
        }
        FOR_EACH(i, 4) {
            t.steps[axis][i] = (i - first) & 3;
            add_where(&outside, (fewest > t.steps[axis][i]) | (t.steps[axis][i] > most_steps), slab(axis, i));
        }
    }
    group->is_small = signs(is_small);
    if (group->is_small == 0)
        return;
    FOR_EACH(axis, 3) {
        const int u = (axis + 1) % 3;
        const int v = (axis + 2) % 3;
        const ints *a = t.corners[0];
        t.normal[axis] = (t.corners[1][u] - a[u]) * (t.corners[2][v] - a[v]) -
                         (t.corners[1][v] - a[v]) * (t.corners[2][u] - a[u]);
    }
    FOR_EACH(axis, 3) {
        add_outside_projection(&t, axis, &outside);
    }
    ints may_tie = {0};
    const mask_halves inside = on_plane(&t, &may_tie);
    group->is_small &= ~signs(may_tie);
    FOR_EACH(half, 2) {
        group->masks[half] = inside.of[half] & ~outside.of[half];
    }
}

vxl_item *vxl_add_small(const vxl_target *target, const vxl_small_group *group, size_t lane,
                        vxl_item *items) {
    const uint64_t mask = (uint64_t)group->masks[1][lane] << 32 | group->masks[0][lane];
    uint64_t shares[3][2];
    uint64_t addresses[3][2];
    FOR_EACH(axis, 3) {
        const int32_t first = group->firsts[axis][lane];
        shares[axis][1] = slabs_below[axis][first & 3];
        shares[axis][0] = ~shares[axis][1];
        FOR_EACH(side, 2) { /* a brick outside the chunk gets a wrong address, but no cell */
            addresses[axis][side] =
                target->tables->addresses[axis][((first >> 2) + side) & (VXL_MAX_CHUNK_BRICKS - 1)];
        }
    }
    FOR_EACH(z, 2) {
        FOR_EACH(y, 2) {
            FOR_EACH(x, 2) {
                const uint64_t own = mask & shares[2][z] & shares[1][y] & shares[0][x];
                *items = (vxl_item){own, addresses[2][z] | addresses[1][y] | addresses[0][x]};
                items += own != 0;
            }
        }
    }
    return items;
}
