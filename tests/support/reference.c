#include "reference.h"

__extension__ typedef __int128 wide;

enum { FRACTION_BITS = 20, MAX_CORNERS = 16 };

typedef struct exact_triangle {
    wide corners[3][3];
    wide axes[13][3];
} exact_triangle;

static void cross(const wide a[3], const wide b[3], wide out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static exact_triangle exact_of(const triangle *t) {
    exact_triangle exact = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    wide edges[3][3];
    for (int i = 0; i < 9; i++)
        exact.corners[i / 3][i % 3] = llround(ldexp(t->corners[i / 3][i % 3], FRACTION_BITS));
    for (int i = 0; i < 9; i++)
        edges[i / 3][i % 3] = exact.corners[(i / 3 + 1) % 3][i % 3] - exact.corners[i / 3][i % 3];
    for (int i = 0; i < 9; i++)
        cross(edges[i / 3], exact.axes[i % 3], exact.axes[3 + i]);
    cross(edges[0], edges[1], exact.axes[12]);
    return exact;
}

static bool separates(const exact_triangle *t, const wide axis[3], const wide low[3], wide side) {
    int before = 0;
    int beyond = 0;
    for (int k = 0; k < 3; k++) {
        wide from_nearest = 0;
        wide from_farthest = 0;
        for (int i = 0; i < 3; i++) {
            from_nearest += axis[i] * (t->corners[k][i] - low[i] - (axis[i] < 0 ? side : 0));
            from_farthest += axis[i] * (t->corners[k][i] - low[i] - (axis[i] > 0 ? side : 0));
        }
        before += from_nearest <= 0;
        beyond += from_farthest >= 0;
    }
    return (axis[0] || axis[1] || axis[2]) && (before == 3 || beyond == 3);
}

static void add_code(cell_set *set, uint64_t code) {
    if (set->count == set->capacity) {
        set->capacity *= 2;
        uint64_t *grown = allocate(set->capacity, sizeof code);
        memcpy(grown, set->codes, set->count * sizeof code);
        free(set->codes);
        set->codes = grown;
    }
    set->codes[set->count++] = code;
}

static void trace(const exact_triangle *t, const vxl_grid *grid, int margin, const uint32_t at[3],
                  uint32_t side, cell_set *set) {
    wide low[3];
    for (int i = 0; i < 3; i++) {
        if (at[i] >= grid->size[i])
            return;
        low[i] = ((wide)at[i] << FRACTION_BITS) - margin;
    }
    for (int i = 0; i < 13; i++) {
        if (separates(t, t->axes[i], low, ((wide)side << FRACTION_BITS) + margin + margin))
            return;
    }
    if (side == 1)
        add_code(set, morton_code(at[0], at[1], at[2]));
    for (uint32_t i = 0, half = side / 2; i < 8 && half > 0; i++) {
        const uint32_t child[3] = {at[0] + (i & 1) * half, at[1] + (i >> 1 & 1) * half,
                                   at[2] + (i >> 2) * half};
        trace(t, grid, margin, child, half, set);
    }
}

static int compare_codes(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

cell_set reference_cells(const triangle *triangles, size_t count, const vxl_grid *grid, int margin) {
    cell_set set = {allocate(64, sizeof(uint64_t)), 0, 64};
    for (size_t i = 0; i < count; i++) {
        const exact_triangle exact = exact_of(&triangles[i]);
        trace(&exact, grid, margin, (uint32_t[3]){0}, VXL_MAX_SIDE, &set);
    }
    qsort(set.codes, set.count, sizeof *set.codes, compare_codes);
    size_t unique = 0;
    for (size_t i = 0; i < set.count; i++) {
        if (unique == 0 || set.codes[i] != set.codes[unique - 1])
            set.codes[unique++] = set.codes[i];
    }
    set.count = unique;
    return set;
}

bool set_has(const cell_set *set, uint64_t code) {
    return bsearch(&code, set->codes, set->count, sizeof code, compare_codes) != NULL;
}

/* The polygon is in the triangle's own (s, t) plane, and `heights` are a plane's values at its three corners.
 */
static int keep_positive(double polygon[MAX_CORNERS][2], int count, const double heights[3]) {
    double old[MAX_CORNERS][3];
    for (int k = 0; k < count; k++) {
        memcpy(old[k], polygon[k], sizeof polygon[k]);
        old[k][2] = heights[0] + polygon[k][0] * (heights[1] - heights[0]) +
                    polygon[k][1] * (heights[2] - heights[0]);
    }
    int kept = 0;
    for (int k = 0; k < count; k++) {
        const double *from = old[k];
        const double *to = old[(k + 1) % count];
        if (from[2] >= 0)
            memcpy(polygon[kept++], from, sizeof polygon[0]);
        if ((from[2] >= 0) == (to[2] >= 0))
            continue;
        for (int i = 0; i < 2; i++)
            polygon[kept][i] = from[i] + (to[i] - from[i]) * from[2] / (from[2] - to[2]);
        kept++;
    }
    return kept;
}

static double area_of(const triangle *t) {
    const exact_triangle exact = exact_of(t);
    const wide *normal = exact.axes[12];
    return ldexp(hypot((double)normal[0], hypot((double)normal[1], (double)normal[2])),
                 -2 * FRACTION_BITS - 1);
}

double reference_piece(const triangle *t, const uint32_t cell[3], double weights[3]) {
    double polygon[MAX_CORNERS][2] = {{0, 0}, {1, 0}, {0, 1}};
    int count = 3;
    for (int plane = 0; plane < 6; plane++) {
        double heights[3];
        for (int k = 0; k < 3; k++) {
            const int axis = plane / 2;
            const double within = t->corners[k][axis] - (double)cell[axis];
            heights[k] = plane % 2 ? 1 - within : within;
        }
        count = keep_positive(polygon, count, heights);
    }
    double share = 0;
    double centroid[2] = {0};
    for (int k = 0; k < count; k++) {
        const double *from = polygon[k];
        const double *to = polygon[(k + 1) % count];
        const double fan = from[0] * to[1] - from[1] * to[0];
        share += fan;
        for (int i = 0; i < 2; i++)
            centroid[i] += fan * (from[i] + to[i]) / 3;
    }
    if (share < 1e-12)
        return 0;
    weights[1] = centroid[0] / share;
    weights[2] = centroid[1] / share;
    weights[0] = 1 - weights[1] - weights[2];
    return share * area_of(t);
}

double linear_of(double srgb_byte) {
    const double value = srgb_byte / 255;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

double srgb_byte_of(double linear) {
    return 255 * (linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}
