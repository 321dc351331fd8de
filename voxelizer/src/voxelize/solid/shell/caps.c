/* Fills holes by ear clipping: a loop's corners are cut off, those with the shortest chords first. That zips
 * a crack shut and spans a hole with little area. */
#include "voxelize/solid/shell/mesh.h"

#include <stdlib.h>

/* In cells. Any cap will do for a smaller loop. */
#define SMALL_PERIMETER 2
/* A corner is a spike if its edges are this many times as long as its chord. */
#define SPIKE_RATIO 32

typedef struct loop_corner {
    uint32_t point, before, after;
} loop_corner;

typedef struct capper {
    vxl_shell_mesh *mesh;
    uint32_t part;
    VXL_LIST(loop_corner) loop; /* a circular linked list; its count is of the corners that are left */
    uint32_t at;                /* the current corner */
} capper;

/* The squared length of the chord that cutting off this corner leaves, or 0 if the corner is straight or
 * turns right back. If the next corner is in the same plane, both may go together, which keeps a flat side of
 * a bent hole flat. Their chord then counts half. `corners` gets how many go. */
static double cost_of_cut(const vxl_shell_mesh *mesh, const loop_corner *loop, const loop_corner *corner,
                          uint32_t *corners) {
    const loop_corner *next = &loop[corner->after];
    const double *points[4] = {vxl_point_at(mesh, loop[corner->before].point),
                               vxl_point_at(mesh, corner->point), vxl_point_at(mesh, next->point),
                               vxl_point_at(mesh, loop[next->after].point)};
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

/* Cuts off the current corner, and goes to the next. */
static void cut_corner(capper *caps) {
    loop_corner *loop = caps->loop.at;
    const loop_corner *corner = &loop[caps->at];
    vxl_add_closing_face(caps->mesh, loop[corner->after].point, corner->point, loop[corner->before].point,
                         caps->part);
    loop[corner->before].after = corner->after;
    loop[corner->after].before = corner->before;
    caps->at = corner->after;
    caps->loop.count--;
}

/* There is only one way to close a spike, so it is no part of the hole. One vertex that has gone astray would
 * otherwise make the hole larger than its body. */
static void cut_spikes(capper *caps) {
    const loop_corner *loop = caps->loop.at;
    for (size_t left = caps->loop.count; left > 0 && caps->loop.count > 3; left--) {
        const loop_corner *corner = &loop[caps->at];
        const uint32_t before = loop[corner->before].point;
        const double chord = vxl_squared_length(caps->mesh, before, loop[corner->after].point);
        if (SPIKE_RATIO * SPIKE_RATIO * chord < vxl_squared_length(caps->mesh, before, corner->point))
            cut_corner(caps);
        else
            caps->at = corner->after;
    }
}

/* Cuts corners until three are left. In place of a heap, each sweep at least doubles the cost allowed. */
static void cut_cheapest_corners(capper *caps) {
    const loop_corner *loop = caps->loop.at;
    for (double most_cost = 0; caps->loop.count > 3;) {
        double least_cost = HUGE_VAL;
        for (size_t left = caps->loop.count; left > 0 && caps->loop.count > 3;) {
            uint32_t corners = 0;
            const double cost = cost_of_cut(caps->mesh, loop, &loop[caps->at], &corners);
            if (cost > most_cost) {
                least_cost = vxl_min(least_cost, cost);
                caps->at = loop[caps->at].after;
                left--;
                continue;
            }
            for (; corners > 0 && caps->loop.count > 3; corners--)
                cut_corner(caps);
            caps->at = loop[loop[caps->at].before].before;
            left++;
        }
        most_cost = vxl_max(2 * most_cost, least_cost);
    }
}

static double perimeter_of(const capper *caps) {
    const loop_corner *loop = caps->loop.at;
    double perimeter = 0;
    for (uint32_t i = 0, at = caps->at; i < caps->loop.count; i++, at = loop[at].after)
        perimeter += sqrt(vxl_squared_length(caps->mesh, loop[at].point, loop[loop[at].after].point));
    return perimeter;
}

/* Measures the hole whose cap is the faces from `first_face` on, and lists it if it has an area. */
static vxl_status list_hole(vxl_context *context, vxl_shell_mesh *mesh, size_t first_face, double perimeter) {
    vxl_hole hole = {mesh->faces.at[first_face].part, mesh->faces.at[first_face].corners[0]};
    for (size_t face = first_face; face < mesh->faces.count; face++)
        hole.area += vxl_add_area_normal(mesh, mesh->faces.at[face].corners, hole.normal);
    if (hole.area <= perimeter * mesh->tolerance)
        return VXL_OK;
    double heights[2] = {0};
    for (size_t i = 3 * first_face; i < 3 * mesh->faces.count; i++) {
        const double *corner = vxl_corner_of(mesh, i / 3, (int)(i % 3));
        const double height = vxl_height_above(corner, vxl_point_at(mesh, hole.point), hole.normal);
        heights[0] = vxl_min(heights[0], height);
        heights[1] = vxl_max(heights[1], height);
    }
    const double flat_area = sqrt(vxl_dot(hole.normal, hole.normal));
    hole.warp = flat_area > 0 ? (heights[1] - heights[0]) / flat_area : perimeter / 2;
    /* The faces of a cap overlap where its loop is concave, and cancel there. */
    hole.area = vxl_min(hole.area, flat_area + hole.warp * perimeter);
    return VXL_APPEND(context, mesh->holes, &hole, 1);
}

static vxl_status close_loop(vxl_context *context, capper *caps, const vxl_boundary_edge *edges,
                             uint32_t count) {
    assert(count >= 3);
    caps->loop.count = caps->at = 0;
    if (caps->loop.capacity < count)
        VXL_TRY(VXL_RESERVE(context, caps->loop, count));
    for (uint32_t i = 0; i < count; i++)
        caps->loop.at[i] = (loop_corner){edges[i].from, (i > 0 ? i : count) - 1, i + 1 < count ? i + 1 : 0};
    caps->loop.count = count;
    caps->part = edges->part;
    cut_spikes(caps);
    const size_t first_face = caps->mesh->faces.count;
    const double perimeter = perimeter_of(caps);
    if (perimeter >= SMALL_PERIMETER)
        cut_cheapest_corners(caps);
    while (caps->loop.count > 2)
        cut_corner(caps);
    return list_hole(context, caps->mesh, first_face, perimeter);
}

vxl_status vxl_add_caps(vxl_context *context, vxl_shell_mesh *mesh) {
    capper caps = {mesh};
    vxl_status status = VXL_RESERVE(context, mesh->faces, mesh->boundary.count);
    for (size_t loop = 0; loop < mesh->loop_ends.count && status == VXL_OK; loop++) {
        const uint32_t first = vxl_loop_start(mesh, loop);
        status = vxl_poll_at(context, 16 * loop);
        if (status == VXL_OK)
            status = close_loop(context, &caps, mesh->boundary.at + first, mesh->loop_ends.at[loop] - first);
    }
    free(caps.loop.at);
    return status;
}
