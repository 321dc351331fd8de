/* A crack is narrow beside its edges' length, or has no width, as at a T-junction. Every edge of the rim
 * looks for a mate, and two that choose each other get a strip. What is left is small or thin loops. */
#include "base/task_queue.h"
#include "voxelize/solid/shell/mates.h"

#include <stdlib.h>

/* The widest crack, as a share of an edge's length. */
#define GAP_PER_LENGTH 0.125
/* The cosine of the angle within which two faces lie upon each other, rather than side by side. */
#define OVERLAY_COSINE 0.99
/* A part needs its neighbours if it has mates along this share of its rim, or along the larger share if it
 * wraps around a space. Parts that touch are joined if either does, and parts with a gap if both do. */
#define LEAST_MATED 0.3
#define LEAST_MATED_IF_WRAPPING 0.75

/* A search among long edges that crowd could otherwise visit them all. */
enum { MOST_VISITS = 300 };
/* Doubled faces need more than one, since both of two edges may choose the same mate. */
enum { ROUNDS = 3 };
enum { EDGES_PER_SLICE = 1 << 12 };

typedef struct crack_closer {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    vxl_mate_finder finder;
    vxl_mate *mates; /* by edge */
    bool *wraps;     /* by part */
    double *excess;  /* by part: how much more of its rim has mates than it must */
    int round;
} crack_closer;

static bool allows_mate(const void *user, uint32_t edge, const vxl_mate *mate, double folds) {
    (void)user;
    (void)edge;
    (void)mate;
    return folds <= OVERLAY_COSINE;
}

/* In a later round, an edge takes only a mate that is about as near as its first. */
static vxl_status find_some_mates(void *argument, size_t slice, const vxl_pool_thread *thread) {
    (void)thread;
    const crack_closer *closer = argument;
    const vxl_box_tree *tree = &closer->finder.tree;
    const size_t end = vxl_min_size((slice + 1) * EDGES_PER_SLICE, tree->items.count);
    for (size_t i = slice * EDGES_PER_SLICE; i < end; i++) {
        const uint32_t edge = tree->items.at[i].number;
        const double reach = closer->round == 0 ? GAP_PER_LENGTH * vxl_rim_length(closer->mesh, edge)
                                                : 2 * closer->mates[edge].gap + closer->mesh->tolerance;
        closer->mates[edge] = vxl_find_mate(&closer->finder, edge, reach);
    }
    return VXL_OK;
}

/* Among all edges in the first round, and later among those that had a mate but got no strip. */
static vxl_status find_mates(crack_closer *closer) {
    const vxl_shell_mesh *mesh = closer->mesh;
    vxl_box_tree *tree = &closer->finder.tree;
    tree->items.count = tree->nodes.count = 0;
    VXL_TRY(VXL_RESERVE(closer->context, tree->items, mesh->rim.count));
    for (uint32_t edge = 0; edge < mesh->rim.count; edge++) {
        if (!closer->mates[edge].has_strip && closer->mates[edge].edge != VXL_ABSENT)
            tree->items.at[tree->items.count++] = vxl_item_of_rim_edge(mesh, edge);
    }
    VXL_TRY(vxl_box_tree_build(closer->context, tree));
    return vxl_run_tasks(closer->context, find_some_mates, closer, tree->items.count / EDGES_PER_SLICE + 1,
                         closer->context->threads);
}

static vxl_status join_needy_parts(const crack_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    const vxl_rim_edge *rim = mesh->rim.at;
    bool has_other_part = false;
    for (size_t edge = 0; edge < mesh->rim.count; edge++) {
        const vxl_mate *mate = &closer->mates[edge];
        mesh->open_edges += rim[edge].is_counted && (mate->edge == VXL_ABSENT || mate->gap > mesh->tolerance);
        has_other_part =
            has_other_part || (mate->edge != VXL_ABSENT && rim[mate->edge].part != rim[edge].part);
    }
    if (!has_other_part)
        return VXL_OK;
    VXL_TRY(vxl_find_wrapping_parts(closer->context, mesh, closer->wraps));
    for (uint32_t edge = 0; edge < mesh->rim.count; edge++) {
        const double least = closer->wraps[rim[edge].part] ? LEAST_MATED_IF_WRAPPING : LEAST_MATED;
        closer->excess[rim[edge].part] +=
            ((closer->mates[edge].edge != VXL_ABSENT) - least) * vxl_rim_length(mesh, edge);
    }
    for (size_t edge = 0; edge < mesh->rim.count; edge++) {
        vxl_mate *mate = &closer->mates[edge];
        if (mate->edge == VXL_ABSENT)
            continue;
        const bool needs[2] = {closer->excess[rim[edge].part] > 0, closer->excess[rim[mate->edge].part] > 0};
        mate->joins_parts = mate->gap <= mesh->tolerance ? needs[0] || needs[1] : needs[0] && needs[1];
    }
    return vxl_join_parts(closer->context, closer->mates, mesh);
}

static vxl_status close_cracks(crack_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    for (; closer->round < ROUNDS; closer->round++) {
        VXL_TRY(find_mates(closer));
        if (closer->round == 0)
            VXL_TRY(join_needy_parts(closer));
        VXL_TRY(VXL_RESERVE(closer->context, mesh->faces, closer->finder.tree.items.count));
        for (uint32_t edge = 0; edge < mesh->rim.count; edge++) {
            VXL_TRY(vxl_poll_at(closer->context, edge));
            const vxl_mate *mate = &closer->mates[edge];
            if (!mate->has_strip && mate->edge != VXL_ABSENT && closer->mates[mate->edge].edge == edge)
                vxl_add_strip(mesh, closer->mates, edge);
        }
    }
    return VXL_OK;
}

vxl_status vxl_close_cracks(vxl_context *context, vxl_shell_mesh *mesh) {
    if (mesh->rim.count == 0)
        return VXL_OK;
    crack_closer closer = {context,
                           mesh,
                           {mesh, .most_visits = MOST_VISITS, .allows = allows_mate},
                           vxl_large_zeros(mesh->rim.count, sizeof(vxl_mate)),
                           calloc(mesh->part_count, sizeof(bool)),
                           calloc(mesh->part_count, sizeof(double))};
    const vxl_status status =
        closer.mates && closer.wraps && closer.excess ? close_cracks(&closer) : VXL_OUT_OF_MEMORY(context);
    vxl_box_tree_free(&closer.finder.tree);
    free(closer.mates);
    free(closer.wraps);
    free(closer.excess);
    return status;
}
