/* Ear clipping (Meisters, "Polygons Have Ears", 1975). Only a reflex corner can spoil an ear, and those lie
 * in a grid, so that an ear is tested against its neighbourhood alone. */
#include "import/polygons/polygons.h"

/* The polygon seen along its normal's largest component, mirrored if needed to run anticlockwise. */
typedef struct view {
    const double *points;
    const uint32_t *corners;
    int axes[2]; /* across and up */
} view;

static view view_of(const double *points, const uint32_t *corners, size_t count) {
    double normal[3] = {0};
    for (size_t i = 2; i < count; i++) {
        double part[3];
        vxl_area_normal(points + 3 * (size_t)corners[0], points + 3 * (size_t)corners[i - 1],
                        points + 3 * (size_t)corners[i], part);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] += part[axis];
    }
    const int axis = fabs(normal[0]) == vxl_max_abs(normal)   ? 0
                     : fabs(normal[1]) == vxl_max_abs(normal) ? 1
                                                              : 2;
    const int step = normal[axis] < 0 ? 2 : 1;
    return (view){points, corners, {(axis + step) % 3, (axis + 2 * step) % 3}};
}

static const double *point_of(const view *seen, size_t corner) {
    return seen->points + 3 * (size_t)seen->corners[corner];
}

/* Positive if c is to the left of the way from a to b. */
static double turn(const view *seen, size_t a, size_t b, size_t c) {
    const double *from = point_of(seen, a);
    const double *to = point_of(seen, b);
    const double *point = point_of(seen, c);
    return (to[seen->axes[0]] - from[seen->axes[0]]) * (point[seen->axes[1]] - from[seen->axes[1]]) -
           (to[seen->axes[1]] - from[seen->axes[1]]) * (point[seen->axes[0]] - from[seen->axes[0]]);
}

bool vxl_fan_covers_polygon(const double *points, const uint32_t *corners, size_t count) {
    const view seen = view_of(points, corners, count);
    bool folds = false;
    for (size_t i = 2; i < count; i++)
        folds |= turn(&seen, 0, i - 1, i) < 0;
    return !folds;
}

typedef struct link {
    uint32_t before, after; /* `after` is VXL_ABSENT once the corner is clipped */
    uint32_t next_in_cell;
    uint32_t first_in_cell; /* of the grid's cell with this number */
    uint32_t in_queue;      /* the corner at this place in the queue */
    enum { SETTLED, QUEUED, POSTPONED } state;
} link;

typedef struct outline {
    view seen;
    link *links;
    uint32_t side; /* of the grid */
    double low[2], cells_per_unit[2];
    uint32_t count, left; /* corners */
    uint32_t first_queued, queued;
} outline;

static uint32_t cell_along(const outline *shape, uint32_t corner, int axis) {
    const double coordinate = point_of(&shape->seen, corner)[shape->seen.axes[axis]];
    return (uint32_t)vxl_clamp((coordinate - shape->low[axis]) * shape->cells_per_unit[axis], 0,
                               shape->side - 1);
}

static double turn_at(const outline *shape, uint32_t corner) {
    return turn(&shape->seen, shape->links[corner].before, corner, shape->links[corner].after);
}

static void fill_grid(outline *shape, uint32_t count) {
    shape->side = (uint32_t)sqrt(count);
    for (int axis = 0; axis < 2; axis++) {
        double high = -HUGE_VAL;
        shape->low[axis] = HUGE_VAL;
        for (uint32_t corner = 0; corner < count; corner++) {
            const double coordinate = point_of(&shape->seen, corner)[shape->seen.axes[axis]];
            shape->low[axis] = vxl_min(shape->low[axis], coordinate);
            high = vxl_max(high, coordinate);
        }
        shape->cells_per_unit[axis] = shape->side / vxl_max(high - shape->low[axis], 1e-300);
    }
    for (uint32_t corner = 0; corner < count; corner++) {
        if (turn_at(shape, corner) > 0)
            continue;
        link *cell = &shape->links[cell_along(shape, corner, 1) * shape->side + cell_along(shape, corner, 0)];
        shape->links[corner].next_in_cell = cell->first_in_cell;
        cell->first_in_cell = corner;
    }
}

/* Whether this reflex corner lies in the ear. A polygon with a hole passes some points twice, and those do
 * not count. */
static bool spoils(const outline *shape, uint32_t corner, const uint32_t ear[3]) {
    const view *seen = &shape->seen;
    const double *point = point_of(seen, corner);
    for (int k = 0; k < 3; k++) {
        const double *tip = point_of(seen, ear[k]);
        if (turn(seen, ear[k], ear[(k + 1) % 3], corner) < 0 ||
            (tip[seen->axes[0]] == point[seen->axes[0]] && tip[seen->axes[1]] == point[seen->axes[1]]))
            return false;
    }
    return turn_at(shape, corner) <= 0;
}

static bool cell_spoils(outline *shape, uint32_t cell, const uint32_t ear[3]) {
    for (uint32_t *corner = &shape->links[cell].first_in_cell; *corner != VXL_ABSENT;) {
        link *member = &shape->links[*corner];
        if (member->after == VXL_ABSENT)
            *corner = member->next_in_cell;
        else if (spoils(shape, *corner, ear))
            return true;
        else
            corner = &member->next_in_cell;
    }
    return false;
}

static bool is_ear(outline *shape, const uint32_t ear[3]) {
    const double area = turn(&shape->seen, ear[0], ear[1], ear[2]);
    if (!(area > 0))
        return area == 0;
    uint32_t low[2] = {UINT32_MAX, UINT32_MAX};
    uint32_t high[2] = {0};
    for (int i = 0; i < 6; i++) {
        const uint32_t cell = cell_along(shape, ear[i / 2], i % 2);
        low[i % 2] = cell < low[i % 2] ? cell : low[i % 2];
        high[i % 2] = cell > high[i % 2] ? cell : high[i % 2];
    }
    for (uint32_t y = low[1]; y <= high[1]; y++) {
        for (uint32_t x = low[0]; x <= high[0]; x++) {
            if (cell_spoils(shape, y * shape->side + x, ear))
                return false;
        }
    }
    return true;
}

static uint32_t place_in_queue(const outline *shape, uint32_t from_first) {
    const uint32_t place = shape->first_queued + from_first;
    return place < shape->count ? place : place - shape->count;
}

/* Queues a corner. One that is waiting already will go to the back once more, which keeps ears small. */
static void enqueue(outline *shape, uint32_t corner) {
    if (shape->links[corner].state == SETTLED)
        shape->links[place_in_queue(shape, shape->queued++)].in_queue = corner;
    shape->links[corner].state = shape->links[corner].state == SETTLED ? QUEUED : POSTPONED;
}

/* Clipping an ear can make ears only of its neighbours. With `any`, every corner counts as an ear. */
static void clip_ears(outline *shape, bool any, vxl_face *triangles) {
    for (uint32_t corner = 0; corner < shape->count; corner++) {
        if (shape->links[corner].after != VXL_ABSENT)
            enqueue(shape, corner);
    }
    while (shape->queued > 0 && shape->left > 2) {
        const uint32_t corner = shape->links[shape->first_queued].in_queue;
        link *own = &shape->links[corner];
        const uint32_t ear[3] = {own->before, corner, own->after};
        const bool is_postponed = own->state == POSTPONED;
        shape->first_queued = place_in_queue(shape, 1);
        shape->queued--;
        own->state = SETTLED;
        if (is_postponed)
            enqueue(shape, corner);
        if (is_postponed || !(any || shape->left == 3 || is_ear(shape, ear)))
            continue;
        triangles[shape->count - shape->left] = (vxl_face){{ear[0], ear[1], ear[2]}};
        shape->left--;
        shape->links[ear[0]].after = ear[2];
        shape->links[ear[2]].before = ear[0];
        own->after = VXL_ABSENT;
        enqueue(shape, ear[0]);
        enqueue(shape, ear[2]);
    }
}

vxl_status vxl_triangulate(const double *points, const uint32_t *corners, size_t corner_count,
                           vxl_face *triangles) {
    enum { MOST_CORNERS = 65536 };
    enum { MOST_ROUNDS = 16 }; /* more than one is needed only where the outline touches or crosses itself */
    assert(corner_count >= 3);
    if (corner_count > MOST_CORNERS)
        return VXL_ERROR_LIMIT;
    const uint32_t count = (uint32_t)corner_count;
    outline shape = {view_of(points, corners, count), .count = count, .left = count};
    VXL_TRY(VXL_ALLOCATE(NULL, shape.links, count));
    for (uint32_t i = 0; i < count; i++)
        shape.links[i] = (link){(i + count - 1) % count, (i + 1) % count, VXL_ABSENT, VXL_ABSENT};
    fill_grid(&shape, count);
    for (int round = 1; shape.left > 2; round++)
        clip_ears(&shape, round == MOST_ROUNDS, triangles);
    free(shape.links);
    return VXL_OK;
}
