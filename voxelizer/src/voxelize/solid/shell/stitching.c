/* Matches boundary edges by distance and direction, for closing both cracks and gaps. */
#include "voxelize/solid/shell/stitching.h"

#include "base/sets.h"

#include <stdlib.h>

/* The cosine of the largest angle between two matched edges. */
#define PARALLEL_COSINE 0.9
/* How far along an edge its match's nearest point may be from its midpoint, as a share of its length. */
#define MOST_AHEAD 0.125
/* The cosine of the angle within which two faces overlap, rather than lie side by side. */
#define OVERLAP_COSINE 0.99

typedef struct edge_shape {
    double middle[3], along[3], length;
    double inward[3], depth; /* from the edge straight across to its face's third point */
} edge_shape;

typedef struct match_search {
    const vxl_stitcher *stitcher;
    uint32_t edge;
    edge_shape shape;
    vxl_edge_match best;
    double least_cost;
} match_search;

vxl_status vxl_stitcher_begin(vxl_stitcher *stitcher) {
    VXL_TRY(VXL_ALLOCATE_LARGE(stitcher->context, stitcher->matches, stitcher->mesh->boundary.count));
    return VXL_ALLOCATE(stitcher->context, stitcher->wraps, stitcher->mesh->part_count);
}

void vxl_stitcher_end(vxl_stitcher *stitcher) {
    vxl_bvh_free(&stitcher->bvh);
    VXL_FREE_ALL(stitcher->matches, stitcher->wraps);
}

vxl_bvh_item vxl_item_of_edge(const vxl_shell_mesh *mesh, uint32_t edge) {
    vxl_bounds bounds = VXL_NO_BOUNDS;
    vxl_bounds_extend(&bounds, vxl_point_at(mesh, mesh->boundary.at[edge].from));
    vxl_bounds_extend(&bounds, vxl_point_at(mesh, mesh->boundary.at[edge].to));
    return (vxl_bvh_item){vxl_widened_box(bounds.low, bounds.high, 0), edge};
}

static edge_shape shape_of(const vxl_shell_mesh *mesh, const vxl_boundary_edge *edge) {
    edge_shape shape;
    const double *from = vxl_point_at(mesh, edge->from);
    vxl_subtract(vxl_point_at(mesh, edge->to), from, shape.along);
    vxl_subtract(vxl_point_at(mesh, edge->apex), from, shape.inward);
    shape.length = sqrt(vxl_dot(shape.along, shape.along));
    const double share = vxl_dot(shape.inward, shape.along) / (shape.length * shape.length);
    for (int axis = 0; axis < 3; axis++) {
        shape.middle[axis] = from[axis] + shape.along[axis] / 2;
        shape.inward[axis] -= share * shape.along[axis];
    }
    shape.depth = sqrt(vxl_dot(shape.inward, shape.inward));
    return shape;
}

/* `offset` leads from the searching edge's midpoint to the nearest point of the other edge. */
static bool may_be_match(const match_search *search, const vxl_edge_match *match, const double offset[3]) {
    const vxl_stitcher *stitcher = search->stitcher;
    const vxl_shell_mesh *mesh = stitcher->mesh;
    const vxl_boundary_edge *own = &mesh->boundary.at[search->edge];
    const vxl_boundary_edge *other = &mesh->boundary.at[match->edge];
    const edge_shape *shape = &search->shape;
    const bool is_ahead = fabs(vxl_dot(offset, shape->along)) > MOST_AHEAD * shape->length * shape->length;
    /* The two sides of a narrow ribbon are no crack. */
    const bool is_across_own_part =
        other->part == own->part &&
        vxl_dot(offset, shape->inward) > vxl_max(mesh->tolerance, match->gap / 2) * shape->depth;
    const bool were_kept_apart = other->from == own->to && other->to == own->from;
    if (is_ahead || is_across_own_part || were_kept_apart || (match->needs_flip && other->part == own->part))
        return false;
    const edge_shape theirs = shape_of(mesh, other);
    const bool have_area = vxl_min(shape->depth, theirs.depth) > mesh->tolerance;
    const double fold_cosine =
        have_area ? vxl_dot(shape->inward, theirs.inward) / (shape->depth * theirs.depth) : 0;
    return stitcher->allows ? stitcher->allows(stitcher, search->edge, match, fold_cosine)
                            : fold_cosine <= OVERLAP_COSINE;
}

static void try_match(match_search *search, uint32_t edge, double reach) {
    const vxl_shell_mesh *mesh = search->stitcher->mesh;
    const edge_shape *shape = &search->shape;
    const double *from = vxl_point_at(mesh, mesh->boundary.at[edge].from);
    double along[3];
    double offset[3];
    vxl_subtract(vxl_point_at(mesh, mesh->boundary.at[edge].to), from, along);
    const double product = vxl_dot(along, shape->along);
    const double squared_length = vxl_dot(along, along);
    if (product * product <
        PARALLEL_COSINE * PARALLEL_COSINE * squared_length * shape->length * shape->length)
        return;
    vxl_subtract(from, shape->middle, offset);
    const double share = vxl_clamp(-vxl_dot(offset, along) / squared_length, 0, 1);
    for (int axis = 0; axis < 3; axis++)
        offset[axis] += share * along[axis];
    const double gap = sqrt(vxl_dot(offset, offset));
    /* Edges that run the same way need a flip, and such a match costs more. */
    const vxl_edge_match match = {edge, (float)gap, product > 0};
    const double cost =
        (match.needs_flip ? 2 : 1) * vxl_max(gap, mesh->tolerance) + fabs(share - 0.5) * mesh->tolerance;
    const bool is_better = cost != search->least_cost ? cost < search->least_cost : edge < search->best.edge;
    if (gap <= reach && is_better && may_be_match(search, &match, offset)) {
        search->least_cost = cost;
        search->best = match;
    }
}

vxl_edge_match vxl_find_match(const vxl_stitcher *stitcher, uint32_t edge, double reach) {
    const vxl_boundary_edge *boundary = stitcher->mesh->boundary.at;
    match_search search = {stitcher, edge, shape_of(stitcher->mesh, &boundary[edge]), {VXL_ABSENT}, HUGE_VAL};
    const double *middle = search.shape.middle;
    vxl_bvh_search boxes = {&stitcher->bvh, vxl_widened_box(middle, middle, reach), stitcher->most_visits};
    for (const vxl_bvh_item *item = vxl_next_item(&boxes); item; item = vxl_next_item(&boxes)) {
        if (item->number != edge && boundary[item->number].range == boundary[edge].range)
            try_match(&search, item->number, reach);
    }
    return search.best;
}

/* A part wraps if its faces' area normals mostly cancel. */
vxl_status vxl_find_wrapping_parts(const vxl_stitcher *stitcher) {
    const vxl_shell_mesh *mesh = stitcher->mesh;
    struct {
        double area, normal[3];
    } *sums = NULL;
    VXL_TRY(VXL_ALLOCATE_LARGE(stitcher->context, sums, mesh->part_count));
    for (size_t face = 0; face < mesh->faces.count; face++) {
        const uint32_t part = mesh->faces.at[face].part;
        sums[part].area += vxl_add_area_normal(mesh, mesh->faces.at[face].corners, sums[part].normal);
    }
    for (size_t part = 0; part < mesh->part_count; part++)
        stitcher->wraps[part] = sqrt(vxl_dot(sums[part].normal, sums[part].normal)) < sums[part].area / 2;
    free(sums);
    return vxl_poll(stitcher->context);
}

/* Matches that need no flip go first, so that no part is flipped against them. */
vxl_status vxl_join_parts(const vxl_stitcher *stitcher) {
    vxl_shell_mesh *mesh = stitcher->mesh;
    const vxl_edge_match *matches = stitcher->matches;
    uint32_t *links = NULL;
    VXL_TRY(VXL_ALLOCATE(stitcher->context, links, mesh->part_count));
    vxl_separate_signed(links, mesh->part_count);
    const vxl_boundary_edge *boundary = mesh->boundary.at;
    for (uint32_t flips = 0; flips < 2; flips++) {
        for (size_t i = 0; i < mesh->boundary.count; i++) {
            if (matches[i].joins_parts && matches[i].needs_flip == flips)
                (void)vxl_unite_opposed(links, boundary[i].part << 1 | !flips,
                                        boundary[matches[i].edge].part << 1);
        }
    }
    mesh->part_count = vxl_number_signed_sets(links, mesh->part_count);
    for (vxl_shell_face *face = mesh->faces.at; face < VXL_END(mesh->faces); face++)
        vxl_move_face(face, links[face->part]);
    vxl_move_boundary(mesh, links);
    free(links);
    return vxl_poll(stitcher->context);
}

void vxl_add_strip(const vxl_stitcher *stitcher, uint32_t edge) {
    vxl_shell_mesh *mesh = stitcher->mesh;
    vxl_edge_match *match = &stitcher->matches[edge];
    assert(match->edge != VXL_ABSENT);
    vxl_boundary_edge *own = &mesh->boundary.at[edge];
    vxl_boundary_edge *other = &mesh->boundary.at[match->edge];
    const vxl_point along[2] = {vxl_edge_vector(mesh, own->from, own->to),
                                vxl_edge_vector(mesh, other->from, other->to)};
    if (match->has_strip || stitcher->matches[match->edge].has_strip || own->part != other->part ||
        vxl_dot(along[0].at, along[1].at) > 0)
        return;
    vxl_add_closing_face(mesh, own->to, own->from, other->to, own->part);
    vxl_add_closing_face(mesh, other->to, other->from, own->to, own->part);
    const uint32_t end = own->to;
    own->to = other->to;
    other->to = end;
    match->has_strip = stitcher->matches[match->edge].has_strip = true;
}
