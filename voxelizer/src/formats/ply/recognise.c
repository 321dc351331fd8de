/* Whether we wrote a .ply. Release 1.0 left no mark, and many a scanned point cloud has the very header that
 * it wrote. So such a file counts only if its first points are cells of one lattice, in Morton order. */
#include "base/list.h"
#include "base/vector.h"
#include "formats/ply/ply.h"

#include <stdlib.h>

enum { MOST_POINTS = 128 };

typedef struct points {
    size_t count;
    double at[MOST_POINTS][3];
    double rounding;               /* no coordinate is off by more */
    int64_t cells[MOST_POINTS][3]; /* counted from the first point's */
} points;

/* False if one is not finite. */
static bool read_points(const char *data, vxl_ply_layout layout, points *read) {
    double sum = 0;
    for (size_t i = 0; i < read->count; i++, data += vxl_ply_point_bytes(layout)) {
        float narrow[3];
        memcpy(layout.in_doubles ? (void *)read->at[i] : narrow, data,
               layout.in_doubles ? sizeof read->at[i] : sizeof narrow);
        for (int axis = 0; axis < 3 && !layout.in_doubles; axis++)
            read->at[i][axis] = narrow[axis];
        sum += vxl_sum_abs(read->at[i]);
        read->rounding = vxl_max(read->rounding, vxl_max_abs(read->at[i]));
    }
    /* Doubles have been through a product and a sum, with an origin that may be far larger. */
    read->rounding *= layout.in_doubles ? 1024 * DBL_EPSILON : FLT_EPSILON;
    return isfinite(sum);
}

/* The least distance between one point and the next, along the axis where they differ most. */
static double least_step(const points *read) {
    double least = HUGE_VAL;
    for (size_t i = 1; i < read->count; i++) {
        double apart[3];
        vxl_subtract(read->at[i], read->at[i - 1], apart);
        least = vxl_min(least, vxl_max_abs(apart));
    }
    return least;
}

static bool find_cells(points *read) {
    const double step = least_step(read);
    for (size_t i = 1; i < read->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            const double cells = (read->at[i][axis] - read->at[i - 1][axis]) / step;
            const double doubt = (fabs(cells) + 1) * read->rounding / step;
            if (!(doubt < 0.25 && fabs(cells - round(cells)) <= doubt))
                return false;
            read->cells[i][axis] = read->cells[i - 1][axis] + llround(cells);
        }
    }
    return true;
}

/* Which child of its block of 2x2x2 a cell is, if the first point is child `first`. Fills in that block. */
static int child_of(const int64_t cell[3], int first, int64_t block[3]) {
    int child = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t shifted = cell[axis] + (first >> axis & 1);
        child |= (int)(shifted & 1) << axis;
        block[axis] = shifted >> 1;
    }
    return child;
}

/* The last level of Morton order: the points of a block follow one another, and x varies fastest. */
static bool is_in_order(const points *read, int first) {
    int64_t blocks[MOST_POINTS][3];
    int last_child = 0;
    for (size_t i = 0; i < read->count; i++) {
        const int child = child_of(read->cells[i], first, blocks[i]);
        size_t since = 1;
        while (since <= i && memcmp(blocks[i - since], blocks[i], sizeof blocks[i]) != 0)
            since++;
        if (since <= i && (since > 1 || child <= last_child))
            return false;
        last_child = child;
    }
    return true;
}

static bool holds_cells(const char *data, vxl_ply_layout layout, size_t count) {
    points read = {count};
    if (!read_points(data, layout, &read) || !find_cells(&read))
        return false;
    int first = 0;
    while (first < VXL_BLOCK_NODES && !is_in_order(&read, first))
        first++;
    return first < VXL_BLOCK_NODES;
}

static bool skip(const char **at, const char *text) {
    const bool is_there = strncmp(*at, text, strlen(text)) == 0;
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

bool vxl_is_our_ply(const vxl_file_start *start) {
    const char *elements = start->data;
    if (!skip(&elements, VXL_PLY_START))
        return false;
    const bool is_marked = skip(&elements, VXL_PLY_MARK);
    const char *number = elements;
    const uint64_t count = skip(&number, "element vertex ") ? strtoull(number, NULL, 10) : 0;
    for (int kind = 0; kind < 8 && count > 0 && count <= INT32_MAX; kind++) {
        const vxl_ply_layout layout = {kind & 1, kind & 2, kind & 4};
        const char *data = elements;
        if (!skip(&data, vxl_ply_elements_of(layout, count).text))
            continue;
        const size_t header_bytes = (size_t)(data - start->data);
        const size_t at_hand = (start->bytes - header_bytes) / vxl_ply_point_bytes(layout);
        return is_marked || (start->file_bytes == header_bytes + count * vxl_ply_point_bytes(layout) &&
                             holds_cells(data, layout, vxl_min_size(at_hand, MOST_POINTS)));
    }
    return false;
}
