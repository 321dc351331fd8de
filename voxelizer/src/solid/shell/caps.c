/* Each part's rim is walked into loops, and each loop is closed by cutting off its corners, those with the
 * shortest chords first. That zips a crack shut and spans a hole with little area. */
#include "solid/shell/mesh.h"

#include <stdlib.h>

/* In cells. Any cap will do for a smaller loop. */
#define SMALL_PERIMETER 2

enum { MOST_WAYS_TRIED = 8 };

typedef struct loop_corner {
    uint32_t point, before, after;
} loop_corner;

/* Lists of edges are linked by their numbers plus 1. */
typedef struct capper {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    uint32_t part;
    uint32_t *first_of_part, *next_of_part;   /* by part, and by edge */
    uint32_t *first_of_point, *next_of_point; /* of the part's edges that leave it and are not yet walked */
    uint32_t *place_on_path;                  /* by point: plus 1 */
    loop_corner *path;
} capper;

/* The squared length of the chord that cutting off this corner leaves, or 0 if the corner is straight or
 * turns right back. If the next corner is in the same plane, both may go together, which keeps a flat side of
 * a bent hole flat. Their chord then counts half. `corners` gets how many go. */
static double cost_of_cut(const vxl_shell_mesh *mesh, const loop_corner *loop, const loop_corner *corner,
                          uint32_t *corners) {
    const double *points[4] = {vxl_point_at(mesh, loop[corner->before].point),
                               vxl_point_at(mesh, corner->point),
                               vxl_point_at(mesh, loop[corner->after].point),
                               vxl_point_at(mesh, loop[loop[corner->after].after].point)};
    double normal[3];
    double across[3];
    vxl_area_normal(points[0], points[1], points[2], normal);
    vxl_subtract(points[3], points[0], across);
    const double squared_area = vxl_dot(normal, normal);
    const double squared_tolerance = mesh->tolerance * mesh->tolerance;
    const double chord = vxl_squared_distance(points[0], points[2]);
    const double height = vxl_dot(across, normal);
    const double both = vxl_dot(across, across) / 4;
    *corners = 1;
    if (4 * squared_area <= squared_tolerance * vxl_max(chord, vxl_squared_distance(points[0], points[1])))
        return 0;
    *corners += both < chord && height * height <= squared_tolerance * squared_area;
    return *corners == 2 ? both : chord;
}

/* Returns the corner after it. */
static uint32_t cut_corner(const capper *caps, loop_corner *loop, uint32_t at) {
    vxl_shell_mesh *mesh = caps->mesh;
    const loop_corner *corner = &loop[at];
    vxl_add_closing_face(mesh, loop[corner->after].point, corner->point, loop[corner->before].point,
                         caps->part);
    loop[corner->before].after = corner->after;
    loop[corner->after].before = corner->before;
    return corner->after;
}

static void cut_corners(const capper *caps, loop_corner *loop, uint32_t count) {
    double most_cost = 0;
    for (uint32_t at = 0; count > 3;) {
        double least_cost = HUGE_VAL;
        for (uint32_t left = count; left > 0 && count > 3;) {
            uint32_t corners = 0;
            const double cost = cost_of_cut(caps->mesh, loop, &loop[at], &corners);
            if (cost > most_cost) {
                least_cost = vxl_min(least_cost, cost);
                at = loop[at].after;
                left--;
                continue;
            }
            for (; corners > 0 && count > 3; corners--, count--)
                at = cut_corner(caps, loop, at);
            at = loop[loop[at].before].before;
            left++;
        }
        most_cost = vxl_max(2 * most_cost, least_cost);
        if (count == 3)
            (void)cut_corner(caps, loop, at);
    }
}

static vxl_status close_loop(const capper *caps, loop_corner *loop, uint32_t count) {
    vxl_shell_mesh *mesh = caps->mesh;
    vxl_hole hole = {caps->part, loop->point};
    const size_t first_face = mesh->faces.count;
    double perimeter = 0;
    for (uint32_t i = 0; i < count; i++) {
        loop[i].before = (i > 0 ? i : count) - 1;
        loop[i].after = i + 1 < count ? i + 1 : 0;
        perimeter += sqrt(vxl_squared_distance(vxl_point_at(mesh, loop[i].point),
                                               vxl_point_at(mesh, loop[loop[i].after].point)));
    }
    if (count <= 3 || perimeter < SMALL_PERIMETER) {
        for (uint32_t i = 2; i < count; i++)
            vxl_add_closing_face(mesh, loop[i].point, loop[i - 1].point, loop->point, caps->part);
    } else {
        cut_corners(caps, loop, count);
    }
    for (size_t face = first_face; face < mesh->faces.count; face++) {
        double normal[3];
        hole.area += vxl_face_normal(mesh, face, normal);
        for (int axis = 0; axis < 3; axis++)
            hole.normal[axis] += normal[axis];
    }
    if (hole.area <= perimeter * mesh->tolerance)
        return VXL_OK;
    double heights[2] = {0};
    for (uint32_t i = 0; i < count; i++) {
        double offset[3];
        vxl_subtract(vxl_point_at(mesh, loop[i].point), vxl_point_at(mesh, loop->point), offset);
        heights[0] = vxl_min(heights[0], vxl_dot(offset, hole.normal));
        heights[1] = vxl_max(heights[1], vxl_dot(offset, hole.normal));
    }
    const double flat_area = sqrt(vxl_dot(hole.normal, hole.normal));
    hole.warp = flat_area > 0 ? (heights[1] - heights[0]) / flat_area : perimeter / 2;
    /* The faces of a cap overlap where its loop is concave, and cancel there. */
    hole.area = vxl_min(hole.area, flat_area + hole.warp * perimeter);
    return VXL_APPEND(caps->context, mesh->holes, &hole, 1);
}

/* Of several, the one that turns back most sharply, so that a crack is a loop of its own. */
static const vxl_rim_edge *take_edge(const capper *caps, uint32_t before, uint32_t point) {
    const vxl_shell_mesh *mesh = caps->mesh;
    uint32_t *best = &caps->first_of_point[point];
    double sharpest = -HUGE_VAL;
    uint32_t *link = best;
    const bool has_choice = caps->next_of_point[*link - 1] != 0;
    for (int way = 0; has_choice && way < MOST_WAYS_TRIED && *link != 0; way++) {
        double back[3];
        double on[3];
        vxl_subtract(vxl_point_at(mesh, before), vxl_point_at(mesh, point), back);
        vxl_subtract(vxl_point_at(mesh, mesh->rim.at[*link - 1].to), vxl_point_at(mesh, point), on);
        const double sharpness = vxl_dot(back, on) / sqrt(vxl_dot(on, on));
        best = sharpness > sharpest ? link : best;
        sharpest = vxl_max(sharpness, sharpest);
        link = &caps->next_of_point[*link - 1];
    }
    const uint32_t edge = *best - 1;
    *best = caps->next_of_point[edge];
    return &mesh->rim.at[edge];
}

/* As many edges leave each point as reach it, so the walk can only end where it began. */
static vxl_status walk_from(const capper *caps, uint32_t point) {
    uint32_t length = 0;
    uint32_t before = point;
    do {
        const vxl_rim_edge *edge = take_edge(caps, before, point);
        VXL_TRY(vxl_poll_at(caps->context, (size_t)(edge - caps->mesh->rim.at)));
        caps->path[length++].point = point;
        caps->place_on_path[point] = length;
        before = point;
        point = edge->to;
        if (caps->place_on_path[point] == 0)
            continue;
        const uint32_t first = caps->place_on_path[point] - 1;
        VXL_TRY(close_loop(caps, caps->path + first, length - first));
        while (length > first)
            caps->place_on_path[caps->path[--length].point] = 0;
    } while (length > 0);
    return VXL_OK;
}

static void push(uint32_t *first, uint32_t *next, uint32_t edge) {
    next[edge] = *first;
    *first = edge + 1;
}

static vxl_status close_loops(capper *caps) {
    vxl_shell_mesh *mesh = caps->mesh;
    const vxl_rim_edge *rim = mesh->rim.at;
    VXL_TRY(VXL_RESERVE(caps->context, mesh->faces, mesh->rim.count));
    for (uint32_t edge = (uint32_t)mesh->rim.count; edge-- > 0;) {
        if (rim[edge].from != rim[edge].to)
            push(&caps->first_of_part[rim[edge].part], caps->next_of_part, edge);
    }
    for (caps->part = 0; caps->part < mesh->part_count; caps->part++) {
        const uint32_t first = caps->first_of_part[caps->part];
        for (uint32_t link = first; link != 0; link = caps->next_of_part[link - 1])
            push(&caps->first_of_point[rim[link - 1].from], caps->next_of_point, link - 1);
        for (uint32_t link = first; link != 0; link = caps->next_of_part[link - 1]) {
            while (caps->first_of_point[rim[link - 1].from] != 0)
                VXL_TRY(walk_from(caps, rim[link - 1].from));
        }
    }
    return VXL_OK;
}

vxl_status vxl_add_caps(vxl_context *context, vxl_shell_mesh *mesh) {
    const size_t edges = mesh->rim.count;
    const size_t points = mesh->points.count;
    if (edges == 0)
        return VXL_OK;
    uint32_t *numbers = vxl_large_zeros(mesh->part_count + 2 * edges + 2 * points, sizeof *numbers);
    capper caps = {context, mesh, .path = calloc(edges, sizeof(loop_corner))};
    vxl_status status = numbers && caps.path ? VXL_OK : VXL_OUT_OF_MEMORY(context);
    if (status == VXL_OK) {
        caps.first_of_part = numbers;
        caps.next_of_part = caps.first_of_part + mesh->part_count;
        caps.next_of_point = caps.next_of_part + edges;
        caps.first_of_point = caps.next_of_point + edges;
        caps.place_on_path = caps.first_of_point + points;
        status = close_loops(&caps);
    }
    free(numbers);
    free(caps.path);
    return status;
}
