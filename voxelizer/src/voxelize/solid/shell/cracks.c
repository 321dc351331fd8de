/* A crack is narrow beside its edges' length, or has no width, as at a T-junction. Every edge of the rim
 * looks for a mate, and two that choose each other get a strip. What is left is small or thin loops. */
#include "base/task_queue.h"
#include "voxelize/solid/shell/stitching.h"

#include <stdlib.h>

/* The widest crack, as a share of an edge's length. */
#define GAP_PER_LENGTH 0.125
/* The cosine of the angle within which two faces lie upon each other, rather than side by side. */
#define OVERLAY_COSINE 0.99
/* A part needs its neighbours if it has mates along this share of its rim, or along the larger share if it
 * wraps around a space. Parts that touch are joined if either does, and parts with a gap if both do. */
#define LEAST_MATCHED 0.3
#define LEAST_MATCHED_IF_WRAPPING 0.75

/* A search among long edges that crowd could otherwise visit them all. */
enum { MOST_VISITS = 300 };
/* Doubled faces need more than one, since both of two edges may choose the same mate. */
enum { ROUNDS = 3 };
enum { EDGES_PER_SLICE = 1 << 12 };

typedef struct crack_closer {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    vxl_match_finder finder;
    vxl_edge_match *matches; /* by edge */
    bool *wraps;             /* by part */
    double *excess;          /* by part: how much more of its rim has mates than it must */
    int round;
} crack_closer;

static bool allows_match(const void *user, uint32_t edge, const vxl_edge_match *match, double fold_cosine) {
    (void)user;
    (void)edge;
    (void)match;
    return fold_cosine <= OVERLAY_COSINE;
}

/* In a later round, an edge takes only a mate that is about as near as its first. */
static vxl_status find_some_matches(void *argument, size_t slice, const vxl_pool_thread *thread) {
    (void)thread;
    const crack_closer *closer = argument;
    const vxl_bvh *bvh = &closer->finder.bvh;
    const size_t end = vxl_min_size((slice + 1) * EDGES_PER_SLICE, bvh->items.count);
    for (size_t i = slice * EDGES_PER_SLICE; i < end; i++) {
        const uint32_t edge = bvh->items.at[i].number;
        const double reach = closer->round == 0 ? GAP_PER_LENGTH * vxl_edge_length(closer->mesh, edge)
                                                : 2 * closer->matches[edge].gap + closer->mesh->tolerance;
        closer->matches[edge] = vxl_find_match(&closer->finder, edge, reach);
    }
    return VXL_OK;
}

/* Among all edges in the first round, and later among those that had a mate but got no strip. */
static vxl_status find_matches(crack_closer *closer) {
    const vxl_shell_mesh *mesh = closer->mesh;
    vxl_bvh *bvh = &closer->finder.bvh;
    bvh->items.count = bvh->nodes.count = 0;
    VXL_TRY(VXL_RESERVE(closer->context, bvh->items, mesh->boundary.count));
    for (uint32_t edge = 0; edge < mesh->boundary.count; edge++) {
        if (!closer->matches[edge].has_strip && closer->matches[edge].edge != VXL_ABSENT)
            bvh->items.at[bvh->items.count++] = vxl_item_of_edge(mesh, edge);
    }
    VXL_TRY(vxl_bvh_build(closer->context, bvh));
    return vxl_run_tasks(closer->context, find_some_matches, closer, bvh->items.count / EDGES_PER_SLICE + 1,
                         closer->context->threads);
}

static vxl_status join_matched_parts(const crack_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    const vxl_boundary_edge *boundary = mesh->boundary.at;
    bool has_other_part = false;
    for (size_t edge = 0; edge < mesh->boundary.count; edge++) {
        const vxl_edge_match *match = &closer->matches[edge];
        mesh->open_edges +=
            boundary[edge].is_counted && (match->edge == VXL_ABSENT || match->gap > mesh->tolerance);
        has_other_part = has_other_part ||
                         (match->edge != VXL_ABSENT && boundary[match->edge].part != boundary[edge].part);
    }
    if (!has_other_part)
        return VXL_OK;
    VXL_TRY(vxl_find_wrapping_parts(closer->context, mesh, closer->wraps));
    for (uint32_t edge = 0; edge < mesh->boundary.count; edge++) {
        const double least = closer->wraps[boundary[edge].part] ? LEAST_MATCHED_IF_WRAPPING : LEAST_MATCHED;
        closer->excess[boundary[edge].part] +=
            ((closer->matches[edge].edge != VXL_ABSENT) - least) * vxl_edge_length(mesh, edge);
    }
    for (size_t edge = 0; edge < mesh->boundary.count; edge++) {
        vxl_edge_match *match = &closer->matches[edge];
        if (match->edge == VXL_ABSENT)
            continue;
        const bool needs[2] = {closer->excess[boundary[edge].part] > 0,
                               closer->excess[boundary[match->edge].part] > 0};
        match->joins_parts = match->gap <= mesh->tolerance ? needs[0] || needs[1] : needs[0] && needs[1];
    }
    return vxl_join_parts(closer->context, closer->matches, mesh);
}

static vxl_status close_cracks(crack_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    for (; closer->round < ROUNDS; closer->round++) {
        VXL_TRY(find_matches(closer));
        if (closer->round == 0)
            VXL_TRY(join_matched_parts(closer));
        VXL_TRY(VXL_RESERVE(closer->context, mesh->faces, closer->finder.bvh.items.count));
        for (uint32_t edge = 0; edge < mesh->boundary.count; edge++) {
            VXL_TRY(vxl_poll_at(closer->context, edge));
            const vxl_edge_match *match = &closer->matches[edge];
            if (!match->has_strip && match->edge != VXL_ABSENT && closer->matches[match->edge].edge == edge)
                vxl_add_strip(mesh, closer->matches, edge);
        }
    }
    return VXL_OK;
}

vxl_status vxl_close_cracks(vxl_context *context, vxl_shell_mesh *mesh) {
    if (mesh->boundary.count == 0)
        return VXL_OK;
    crack_closer closer = {context,
                           mesh,
                           {mesh, .most_visits = MOST_VISITS, .allows = allows_match},
                           vxl_large_zeros(mesh->boundary.count, sizeof(vxl_edge_match)),
                           calloc(mesh->part_count, sizeof(bool)),
                           calloc(mesh->part_count, sizeof(double))};
    const vxl_status status =
        closer.matches && closer.wraps && closer.excess ? close_cracks(&closer) : VXL_OUT_OF_MEMORY(context);
    vxl_bvh_free(&closer.finder.bvh);
    free(closer.matches);
    free(closer.wraps);
    free(closer.excess);
    return status;
}
