/* Closes cracks, which are narrow for their edges' length or, at a T-junction, have no width. Every boundary
 * edge looks for a match, and two that choose each other get a strip. What is left is small or thin loops. */
#include "base/task_queue.h"
#include "voxelize/solid/shell/stitching.h"

/* The widest crack, as a share of an edge's length. */
#define GAP_PER_LENGTH 0.125
/* A part needs its neighbours if this share of its boundary has matches, or the larger share if it wraps
 * around a volume. Parts that touch are joined if either does, and parts with a gap if both do. */
#define LEAST_MATCHED 0.3
#define LEAST_MATCHED_IF_WRAPPING 0.75

/* A search among long, crowded edges could otherwise visit them all. */
enum { MOST_VISITS = 300 };
/* Doubled faces need more than one round, since two edges may choose the same match. */
enum { ROUNDS = 3 };
enum { EDGES_PER_SLICE = 1 << 12 };

typedef struct crack_closer {
    vxl_stitcher stitcher;
    double *excess; /* by part: how much more of its boundary has matches than it must */
    int round;
} crack_closer;

/* In a later round, an edge takes only a match that is about as near as its first. */
static vxl_status find_some_matches(void *argument, size_t slice, const vxl_pool_thread *thread) {
    (void)thread;
    const crack_closer *closer = argument;
    const vxl_stitcher *stitcher = &closer->stitcher;
    const size_t end = vxl_min_size((slice + 1) * EDGES_PER_SLICE, stitcher->bvh.items.count);
    for (size_t i = slice * EDGES_PER_SLICE; i < end; i++) {
        const uint32_t edge = stitcher->bvh.items.at[i].number;
        const double reach = closer->round == 0 ? GAP_PER_LENGTH * vxl_edge_length(stitcher->mesh, edge)
                                                : 2 * stitcher->matches[edge].gap + stitcher->mesh->tolerance;
        stitcher->matches[edge] = vxl_find_match(stitcher, edge, reach);
    }
    return VXL_OK;
}

/* Matches all edges in the first round, and later those that had a match but got no strip. */
static vxl_status find_matches(vxl_context *context, const vxl_shell_mesh *mesh, crack_closer *closer) {
    vxl_bvh *bvh = &closer->stitcher.bvh;
    bvh->items.count = bvh->nodes.count = 0;
    VXL_TRY(VXL_RESERVE(context, bvh->items, mesh->boundary.count));
    for (uint32_t edge = 0; edge < mesh->boundary.count; edge++) {
        if (!closer->stitcher.matches[edge].has_strip && closer->stitcher.matches[edge].edge != VXL_ABSENT)
            bvh->items.at[bvh->items.count++] = vxl_item_of_edge(mesh, edge);
    }
    VXL_TRY(vxl_bvh_build(context, bvh));
    return vxl_run_tasks(context, find_some_matches, closer, bvh->items.count / EDGES_PER_SLICE + 1,
                         context->threads);
}

/* Counts the open edges, and joins the parts that need their neighbours. */
static vxl_status join_matched_parts(const vxl_stitcher *stitcher, double *excess) {
    vxl_shell_mesh *mesh = stitcher->mesh;
    const vxl_boundary_edge *edges = mesh->boundary.at;
    bool has_other_part = false;
    for (size_t i = 0; i < mesh->boundary.count; i++) {
        const vxl_edge_match *match = &stitcher->matches[i];
        mesh->open_edges +=
            edges[i].is_counted && (match->edge == VXL_ABSENT || match->gap > mesh->tolerance);
        has_other_part =
            has_other_part || (match->edge != VXL_ABSENT && edges[match->edge].part != edges[i].part);
    }
    if (!has_other_part)
        return VXL_OK;
    VXL_TRY(vxl_find_wrapping_parts(stitcher));
    for (uint32_t i = 0; i < mesh->boundary.count; i++) {
        const double least = stitcher->wraps[edges[i].part] ? LEAST_MATCHED_IF_WRAPPING : LEAST_MATCHED;
        excess[edges[i].part] +=
            ((stitcher->matches[i].edge != VXL_ABSENT) - least) * vxl_edge_length(mesh, i);
    }
    for (size_t i = 0; i < mesh->boundary.count; i++) {
        vxl_edge_match *match = &stitcher->matches[i];
        if (match->edge == VXL_ABSENT)
            continue;
        const bool needs[2] = {excess[edges[i].part] > 0, excess[edges[match->edge].part] > 0};
        match->joins_parts = match->gap <= mesh->tolerance ? needs[0] || needs[1] : needs[0] && needs[1];
    }
    return vxl_join_parts(stitcher);
}

static vxl_status close_cracks(vxl_context *context, vxl_shell_mesh *mesh, crack_closer *closer) {
    vxl_stitcher *stitcher = &closer->stitcher;
    VXL_TRY(vxl_stitcher_begin(stitcher));
    VXL_TRY(VXL_ALLOCATE(context, closer->excess, mesh->part_count));
    for (; closer->round < ROUNDS; closer->round++) {
        VXL_TRY(find_matches(context, mesh, closer));
        if (closer->round == 0)
            VXL_TRY(join_matched_parts(stitcher, closer->excess));
        VXL_TRY(VXL_RESERVE(context, mesh->faces, stitcher->bvh.items.count));
        for (uint32_t edge = 0; edge < mesh->boundary.count; edge++) {
            VXL_TRY(vxl_poll_at(context, edge));
            const vxl_edge_match *match = &stitcher->matches[edge];
            if (!match->has_strip && match->edge != VXL_ABSENT && stitcher->matches[match->edge].edge == edge)
                vxl_add_strip(stitcher, edge);
        }
    }
    return VXL_OK;
}

vxl_status vxl_close_cracks(vxl_context *context, vxl_shell_mesh *mesh) {
    crack_closer closer = {{context, mesh, MOST_VISITS}};
    const vxl_status status = mesh->boundary.count > 0 ? close_cracks(context, mesh, &closer) : VXL_OK;
    vxl_stitcher_end(&closer.stitcher);
    free(closer.excess);
    return status;
}
