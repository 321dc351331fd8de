/* Finds exactly where a face crosses the lines that join the points of a regular grid.
 *
 * Ties are broken by simulation of simplicity: each point counts as moved by (e, e^2, e^3) for a tiny e, so
 * none lies on a face and no line meets an edge. A closed mesh then gives a point the same winding number
 * along every path, so it can be counted from any neighbour's. */
#pragma once

#include "base/bits.h"
#include "platform/int128.h"
#include "voxelize/solid/shell/shell.h"

typedef struct vxl_line_grid {
    int32_t first[3]; /* the first point, in fixed point */
    int shift;        /* points are 2^shift of those units apart */
    int32_t last[3];  /* a point's indices run from 0 to these */
} vxl_line_grid;

/* A cubic grid whose points are the centres of cells that lie 2^levels apart, from `cell` on. */
static inline vxl_line_grid vxl_line_grid_from(const uint32_t cell[3], uint32_t levels, int32_t last) {
    vxl_line_grid grid = {.shift = (int)levels + VXL_FIXED_BITS, .last = {last, last, last}};
    for (int axis = 0; axis < 3; axis++)
        grid.first[axis] = (int32_t)cell[axis] * VXL_FIXED_ONE + VXL_FIXED_HALF;
    return grid;
}

/* A face in fixed-point coordinates relative to a line grid's first point. */
typedef struct vxl_local_face {
    int32_t corners[3][3];
    int32_t low[3], high[3]; /* its bounding box */
    int32_t weight;
} vxl_local_face;

static inline vxl_local_face vxl_face_in_grid(const vxl_shell *shell, uint32_t face,
                                              const vxl_line_grid *grid) {
    const uint32_t *corners = shell->mesh.faces.at[face].corners;
    vxl_local_face own;
    own.weight = shell->mesh.faces.at[face].weight;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t a = own.corners[0][axis] = shell->fixed.at[corners[0]].at[axis] - grid->first[axis];
        const int32_t b = own.corners[1][axis] = shell->fixed.at[corners[1]].at[axis] - grid->first[axis];
        const int32_t c = own.corners[2][axis] = shell->fixed.at[corners[2]].at[axis] - grid->first[axis];
        own.low[axis] = vxl_min_int(a, vxl_min_int(b, c));
        own.high[axis] = vxl_max_int(a, vxl_max_int(b, c));
    }
    return own;
}

VXL_ALWAYS_INLINE void vxl_fetch_corners(const vxl_shell *shell, uint32_t face) {
    for (int k = 0; k < 3; k++)
        __builtin_prefetch(&shell->fixed.at[shell->mesh.faces.at[face].corners[k]]);
}

/* The winding number at `point` is `change` more than at the point before it on the line. */
typedef void (*vxl_crossing_fn)(void *user, const int32_t point[3], int32_t change);

/* An edge seen along the lines. Line (i, j) is on its inner side if start + across * i + down * j >= 0. */
typedef struct vxl_edge_function {
    int64_t start, across, down;
} vxl_edge_function;

static inline vxl_edge_function vxl_project_edge(const int32_t *from, const int32_t *to, int u, int v,
                                                 int64_t sign, int shift) {
    const int64_t across = sign * (from[v] - to[v]);
    const int64_t down = sign * (to[u] - from[u]);
    const bool takes_ties = (across > 0) | ((across == 0) & (down > 0));
    return (vxl_edge_function){(-across * from[u] - down * from[v] - !takes_ties) >> shift, across, down};
}

/* In fixed point. A narrower face meets at most 4x4 lines, at which its edges' values fit 16 bits. */
enum { VXL_SMALL_FACE = 4 * VXL_FIXED_ONE };

/* Which of the `columns` x `rows` lines from (i, j) on pass through a small face, in bit 16 * column + row. A
 * word holds one row's four edge values, each biased so that its top bit is set if it is not negative. */
static inline uint64_t vxl_lines_within(const vxl_edge_function edges[3], int32_t i, int32_t j,
                                        int32_t columns, int32_t rows) {
    const uint64_t ones = 0x0001000100010001U;
    uint64_t within[4] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    for (const vxl_edge_function *edge = edges; edge < edges + 3; edge++) {
        const uint64_t first_row =
            (uint64_t)(edge->start + edge->across * i + edge->down * j + 0x8000) * ones +
            (uint64_t)edge->across * 0x0003000200010000U;
        for (uint64_t row = 0; row < 4; row++)
            within[row] &= first_row + row * (uint64_t)edge->down * ones;
    }
    uint64_t lines = 0;
    for (int row = 0; row < 4; row++)
        lines |= (within[row] >> 15 & ones) << row;
    return lines & vxl_bit_range(0, 16 * (uint32_t)columns) & vxl_bit_range(0, (uint32_t)rows) * ones;
}

/* An edge function solved for i. With q = (start + down * j) / across, an edge at which row j enters the face
 * needs i >= -q, and one at which it leaves needs i <= q. */
typedef struct vxl_row_bound {
    double start, down, across;
    double unless_first, unless_last; /* 0 for the end of the row that it bounds; infinite for the other */
} vxl_row_bound;

static inline vxl_row_bound vxl_row_bound_of(vxl_edge_function edge) {
    static const double unless[2] = {HUGE_VAL, 0};
    /* An edge along the rows keeps a row whole, or none of it. */
    return (vxl_row_bound){(double)edge.start + (edge.across == 0) * 0.5, (double)edge.down,
                           vxl_max(fabs((double)edge.across), 0x1p-10), unless[edge.across > 0],
                           unless[edge.across <= 0]};
}

/* Narrows `first` and `last`, which are below 64, to the lines of row j that are within all three edges. The
 * floor of a quotient is exact, since both of its integers fit a double. */
static inline void vxl_clip_row(const vxl_row_bound edges[3], int32_t j, int32_t *first, int32_t *last) {
    double before = -*first;
    double after = *last;
    for (const vxl_row_bound *edge = edges; edge < edges + 3; edge++) {
        const double steps = (edge->start + edge->down * j) / edge->across;
        before = vxl_min(before, steps + edge->unless_first);
        after = vxl_min(after, steps + edge->unless_last);
    }
    enum { BIAS = 128 }; /* makes the values positive, so that the cast rounds down */
    *first = BIAS - (int32_t)(vxl_max(before, -BIAS) + BIAS);
    *last = (int32_t)(vxl_max(after, -BIAS) + BIAS) - BIAS;
}

/* A face's plane, both exactly and as a floating-point estimate of where it crosses each line. */
typedef struct vxl_face_plane {
    int64_t normal[3];
    const int32_t *corner;
    double start, steps[3]; /* the crossing on the first line, and its change from line to line */
    double error_bound;
} vxl_face_plane;

static inline void vxl_estimate_plane(const int32_t corner[3], int axis, int shift, vxl_face_plane *plane) {
    const double per_step = 1 / (double)plane->normal[axis];
    double sizes = 0;
    plane->start = 0;
    plane->corner = corner;
    const double per_unit = 1.0 / (1 << shift);
    for (int i = 0; i < 3; i++) {
        plane->steps[i] = -(double)plane->normal[i] * per_step;
        const double share = plane->steps[i] * corner[i] * per_unit;
        plane->start -= share;
        sizes += fabs(share) + 64 * fabs(plane->steps[i]);
    }
    plane->error_bound = sizes * 0x1p-44;
}

/* Whether the point comes after the plane on its line, by an exact test. */
static inline bool vxl_is_past(const vxl_face_plane *plane, const int32_t point[3], int axis, int shift) {
    const int64_t *normal = plane->normal;
    vxl_int128 height = {0};
    for (int i = 0; i < 3; i++)
        height = vxl_add_product(height, normal[i], (point[i] << shift) - plane->corner[i]);
    const int64_t tie_break = normal[0] ? normal[0] : normal[1] ? normal[1] : normal[2];
    const bool is_in_front = VXL_INT128_IS_ZERO(height) ? tie_break > 0 : VXL_INT128_IS_POSITIVE(height);
    return is_in_front == (normal[axis] > 0);
}

/* Sets point[axis] to the first point after the plane. Returns whether both it and the one before are in the
 * grid. The exact test runs only where the estimate cannot decide. */
static inline bool vxl_find_crossing(const vxl_face_plane *plane, const vxl_line_grid *grid, int axis,
                                     int32_t point[3]) {
    const int32_t end = grid->last[axis] + 1;
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const double at = plane->start + plane->steps[u] * point[u] + plane->steps[v] * point[v] + 1;
    const int32_t latest = (int32_t)vxl_clamp(at + plane->error_bound, 0, end);
    point[axis] = (int32_t)vxl_clamp(at - plane->error_bound, 0, end);
    while (point[axis] < latest && !vxl_is_past(plane, point, axis, grid->shift))
        point[axis]++;
    return point[axis] > 0 && point[axis] < end;
}

/* Reports each crossing between two points of a line along `axis`. The grid has at most 64 points a side. */
VXL_ALWAYS_INLINE void vxl_cross_lines(const vxl_local_face *face, const vxl_line_grid *grid, int axis,
                                       vxl_crossing_fn report, void *user) {
    const int u = axis == 0 ? 1 : 0;
    const int v = axis == 2 ? 1 : 2;
    int32_t first[3];
    int32_t last[3];
    for (int i = 0; i < 3; i++) {
        first[i] = vxl_max_int(-(-face->low[i] >> grid->shift), i == axis);
        last[i] = vxl_min_int(((face->high[i] - 1) >> grid->shift) + (i == axis), grid->last[i]);
    }
    if ((first[0] > last[0]) | (first[1] > last[1]) | (first[2] > last[2]))
        return;
    const int32_t(*corners)[3] = face->corners;
    vxl_face_plane plane;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        plane.normal[i] = (int64_t)(corners[1][j] - corners[0][j]) * (corners[2][k] - corners[0][k]) -
                          (int64_t)(corners[1][k] - corners[0][k]) * (corners[2][j] - corners[0][j]);
    }
    if (plane.normal[axis] == 0)
        return;
    const int32_t change = plane.normal[axis] > 0 ? -1 : 1;
    vxl_edge_function edges[3];
    for (int k = 0; k < 3; k++)
        edges[k] = vxl_project_edge(corners[k], corners[(k + 1) % 3], u, v, axis == 1 ? change : -change,
                                    grid->shift);
    vxl_estimate_plane(corners[0], axis, grid->shift, &plane);

    int32_t point[3];
    if (((face->high[u] - face->low[u]) | (face->high[v] - face->low[v])) < VXL_SMALL_FACE) {
        uint64_t lines =
            vxl_lines_within(edges, first[u], first[v], last[u] - first[u] + 1, last[v] - first[v] + 1);
        for (; lines != 0; lines &= lines - 1) {
            point[u] = first[u] + (int32_t)vxl_lowest_bit(lines) / 16;
            point[v] = first[v] + (int32_t)vxl_lowest_bit(lines) % 16;
            if (vxl_find_crossing(&plane, grid, axis, point))
                report(user, point, change * face->weight);
        }
        return;
    }
    const vxl_row_bound bounds[3] = {vxl_row_bound_of(edges[0]), vxl_row_bound_of(edges[1]),
                                     vxl_row_bound_of(edges[2])};
    for (point[v] = first[v]; point[v] <= last[v]; point[v]++) {
        int32_t row_last = last[u];
        point[u] = first[u];
        vxl_clip_row(bounds, point[v], &point[u], &row_last);
        for (; point[u] <= row_last; point[u]++) {
            if (vxl_find_crossing(&plane, grid, axis, point))
                report(user, point, change * face->weight);
        }
    }
}

/* Reports the crossings on the paths from the first point to all others: along z, then y, then x. */
VXL_ALWAYS_INLINE void vxl_cross_grid(const vxl_local_face *face, vxl_line_grid grid, vxl_crossing_fn along_x,
                                      vxl_crossing_fn along_others, void *user) {
    vxl_cross_lines(face, &grid, 0, along_x, user);
    if (face->low[0] > 0)
        return;
    grid.last[0] = 0;
    vxl_cross_lines(face, &grid, 1, along_others, user);
    grid.last[1] = 0;
    vxl_cross_lines(face, &grid, 2, along_others, user);
}
