/* Unmatched edges close each other if, at every point, as many arrive along each line as leave along it.
 * Faces that share points and pass that test are wound alike already. Mending them edge by edge could only
 * harm them: beside a T-junction, two faces that share an edge need not be neighbours. */
#include "solid/shell/seamless.h"

#include "base/sets.h"

#include <stdlib.h>

/* About the angle by which lines may differ. The rim of a hole would need millions of edges to bend so
 * little. */
#define TOLERANCE 1e-6

typedef struct point_facts {
    double balance[2]; /* sums of a line's two marks */
    bool is_on_edge;
} point_facts;

typedef struct piece {
    vxl_moments moments;
    bool has_unmatched_edges, is_open;
    uint32_t body;
} piece;

static bool is_balanced(const point_facts *point) {
    return fabs(point->balance[0]) + fabs(point->balance[1]) < TOLERANCE;
}

/* Returns whether any point of an unmatched edge is balanced. A line's marks are its slopes against two
 * arbitrary directions, whichever way it is run along. */
static bool weigh_points(const vxl_shell_mesh *mesh, const vxl_patches *patches, point_facts *points) {
    static const double directions[2][3] = {{0.8147, 0.4621, 0.3503}, {-0.2719, 0.6931, -0.6676}};
    const vxl_unmatched_edge *edges = patches->unmatched.at;
    for (size_t i = 0; i < patches->unmatched.count; i++) {
        double along[3];
        vxl_subtract(mesh->points.at[edges[i].high].at, mesh->points.at[edges[i].low].at, along);
        for (int k = 0; k < 2; k++) {
            const double mark =
                edges[i].excess * fabs(vxl_dot(along, directions[k])) / sqrt(vxl_dot(along, along));
            points[edges[i].low].balance[k] -= mark;
            points[edges[i].high].balance[k] += mark;
        }
        points[edges[i].low].is_on_edge = points[edges[i].high].is_on_edge = true;
    }
    bool found = false;
    for (size_t i = 0; i < patches->unmatched.count && !found; i++)
        found = is_balanced(&points[edges[i].low]) && is_balanced(&points[edges[i].high]);
    return found;
}

static bool may_be_body(const piece *own) {
    return own->has_unmatched_edges && !own->is_open;
}

/* From each point's piece to its body. */
static vxl_status judge_pieces(vxl_context *context, const vxl_shell_mesh *mesh, const point_facts *points,
                               uint32_t *numbers, uint32_t *count) {
    const uint32_t piece_count = vxl_number_sets(numbers, (uint32_t)mesh->points.count);
    piece *pieces = calloc(piece_count + 1, sizeof *pieces);
    if (!pieces)
        return VXL_OUT_OF_MEMORY(context);
    for (size_t point = 0; point < mesh->points.count; point++) {
        pieces[numbers[point]].has_unmatched_edges |= points[point].is_on_edge;
        pieces[numbers[point]].is_open |= !is_balanced(&points[point]);
    }
    for (size_t face = 0; face < mesh->faces.count; face++) {
        piece *own = &pieces[numbers[mesh->faces.at[face].corners[0]]];
        if (may_be_body(own))
            vxl_moments_add(&own->moments, mesh, face, 1);
    }
    for (piece *own = pieces; own < pieces + piece_count; own++)
        own->body = fabs(vxl_fullness(&own->moments)) > VXL_LEAST_BODY_FULLNESS ? (*count)++ : VXL_ABSENT;
    for (size_t point = 0; point < mesh->points.count; point++)
        numbers[point] = pieces[numbers[point]].body;
    free(pieces);
    return VXL_OK;
}

static vxl_status find_bodies(vxl_context *context, const vxl_shell_mesh *mesh, const point_facts *points,
                              uint32_t **bodies, uint32_t *count) {
    uint32_t *sets = *bodies = calloc(mesh->points.count, sizeof *sets);
    if (!sets)
        return VXL_OUT_OF_MEMORY(context);
    for (uint32_t point = 0; point < mesh->points.count; point++)
        sets[point] = point;
    for (size_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(context, face));
        const uint32_t *corners = mesh->faces.at[face].corners;
        vxl_unite(sets, corners[0], corners[1]);
        vxl_unite(sets, corners[0], corners[2]);
    }
    return judge_pieces(context, mesh, points, sets, count);
}

vxl_status vxl_find_seamless_bodies(vxl_context *context, const vxl_shell_mesh *mesh,
                                    const vxl_patches *patches, uint32_t **bodies, uint32_t *count) {
    *bodies = NULL;
    *count = 0;
    if (patches->unmatched.count == 0)
        return VXL_OK;
    point_facts *points = calloc(mesh->points.count, sizeof *points);
    if (!points)
        return VXL_OUT_OF_MEMORY(context);
    const vxl_status status =
        weigh_points(mesh, patches, points) ? find_bodies(context, mesh, points, bodies, count) : VXL_OK;
    free(points);
    return status;
}
