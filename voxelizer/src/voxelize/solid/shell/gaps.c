/* A gap lies between two loops that run side by side, and is narrow beside their size: a band across it takes
 * less area than a cap on each. A few edges of each loop look for a mate in another, and get strips. */
#include "base/task_queue.h"
#include "voxelize/solid/shell/stitching.h"

#include <stdlib.h>

/* The widest gap, as a share of the smaller loop's radius. */
#define GAP_PER_RADIUS 0.5
/* Faces whose angle has a larger cosine are the two sides of a wall, as at the end of a pipe. Such a wall may
 * be as thick as the larger loop's radius, and is looked for this many radii away. */
#define WALL_COSINE 0.5
#define WALL_PER_RADIUS 3
/* In cells. Cracks and caps close a smaller loop well enough. */
#define LEAST_RADIUS 1

/* Two loops are joined if more than the second number of each one's samples have mates. */
enum { SAMPLES = 12, LEAST_MATCHED = 5 };
enum { MOST_VISITS = 4000, LOOPS_PER_SLICE = 1 << 8 };

typedef struct loop_measures {
    double perimeter;
    double radius; /* twice its area over its perimeter */
    uint32_t matched;
} loop_measures;

typedef struct gap_closer {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    vxl_match_finder finder;
    loop_measures *loops;
    uint32_t *loop_of_edge;
    vxl_edge_match *matches; /* by edge */
    bool *wraps;             /* by part */
} gap_closer;

static loop_measures measure_loop(const vxl_shell_mesh *mesh, size_t loop) {
    const uint32_t first = vxl_loop_start(mesh, loop);
    double perimeter = 0;
    double sum[3] = {0};
    for (uint32_t edge = first; edge < mesh->loop_ends.at[loop]; edge++) {
        double normal[3];
        vxl_area_normal(vxl_point_at(mesh, mesh->boundary.at[first].from),
                        vxl_point_at(mesh, mesh->boundary.at[edge].from),
                        vxl_point_at(mesh, mesh->boundary.at[edge].to), normal);
        for (int axis = 0; axis < 3; axis++)
            sum[axis] += normal[axis];
        perimeter += vxl_edge_length(mesh, edge);
    }
    return (loop_measures){perimeter, 2 * sqrt(vxl_dot(sum, sum)) / perimeter};
}

static bool allows_match(const void *user, uint32_t edge, const vxl_edge_match *match, double fold_cosine) {
    const gap_closer *closer = user;
    const vxl_boundary_edge *boundary = closer->mesh->boundary.at;
    const loop_measures *own = &closer->loops[closer->loop_of_edge[edge]];
    const loop_measures *other = &closer->loops[closer->loop_of_edge[match->edge]];
    if (own == other)
        return false;
    if (fold_cosine <= WALL_COSINE)
        return match->gap <= GAP_PER_RADIUS * vxl_min(own->radius, other->radius);
    /* Each side of a double-sided wall has its back for the other side. */
    return !boundary[edge].is_doubled && !boundary[match->edge].is_doubled &&
           closer->wraps[boundary[edge].part] && closer->wraps[boundary[match->edge].part] &&
           !match->needs_flip && match->gap > closer->mesh->tolerance &&
           match->gap <= vxl_max(own->radius, other->radius);
}

/* The samples are evenly spaced, so a long edge may count as several. */
static void sample_loop(const gap_closer *closer, size_t number) {
    const vxl_shell_mesh *mesh = closer->mesh;
    loop_measures *loop = &closer->loops[number];
    double due = 0.5;
    for (uint32_t edge = vxl_loop_start(mesh, number); edge < mesh->loop_ends.at[number]; edge++) {
        due += SAMPLES * vxl_edge_length(mesh, edge) / loop->perimeter;
        const uint32_t samples = (uint32_t)due;
        due -= samples;
        if (samples == 0)
            continue;
        vxl_edge_match *match = &closer->matches[edge];
        *match = vxl_find_match(&closer->finder, edge, GAP_PER_RADIUS * loop->radius);
        if (match->edge == VXL_ABSENT && closer->wraps[mesh->boundary.at[edge].part])
            *match = vxl_find_match(&closer->finder, edge, WALL_PER_RADIUS * loop->radius);
        match->joins_parts = match->edge != VXL_ABSENT;
        loop->matched += match->joins_parts ? samples : 0;
    }
}

static vxl_status sample_some_loops(void *argument, size_t slice, const vxl_pool_thread *thread) {
    (void)thread;
    const gap_closer *closer = argument;
    const size_t end = vxl_min_size((slice + 1) * LOOPS_PER_SLICE, closer->mesh->loop_ends.count);
    for (size_t loop = slice * LOOPS_PER_SLICE; loop < end; loop++) {
        if (closer->loops[loop].radius >= LEAST_RADIUS)
            sample_loop(closer, loop);
    }
    return VXL_OK;
}

/* `count` gets how many loops are large enough. */
static vxl_status index_loops(gap_closer *closer, size_t *count) {
    const vxl_shell_mesh *mesh = closer->mesh;
    vxl_bvh *bvh = &closer->finder.bvh;
    for (uint32_t loop = 0; loop < mesh->loop_ends.count; loop++) {
        VXL_TRY(vxl_poll_at(closer->context, loop));
        closer->loops[loop] = measure_loop(mesh, loop);
        if (closer->loops[loop].radius < LEAST_RADIUS)
            continue;
        ++*count;
        VXL_TRY(
            VXL_RESERVE(closer->context, bvh->items, mesh->loop_ends.at[loop] - vxl_loop_start(mesh, loop)));
        for (uint32_t edge = vxl_loop_start(mesh, loop); edge < mesh->loop_ends.at[loop]; edge++) {
            closer->loop_of_edge[edge] = loop;
            bvh->items.at[bvh->items.count++] = vxl_item_of_edge(mesh, edge);
        }
    }
    return vxl_bvh_build(closer->context, bvh);
}

static vxl_status close_gaps(gap_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    size_t count = 0;
    VXL_TRY(index_loops(closer, &count));
    if (count < 2)
        return VXL_OK;
    VXL_TRY(vxl_find_wrapping_parts(closer->context, mesh, closer->wraps));
    VXL_TRY(vxl_run_tasks(closer->context, sample_some_loops, closer,
                          mesh->loop_ends.count / LOOPS_PER_SLICE + 1, closer->context->threads));
    size_t strips = 0;
    for (size_t edge = 0; edge < mesh->boundary.count; edge++) {
        vxl_edge_match *match = &closer->matches[edge];
        match->joins_parts = match->joins_parts &&
                             closer->loops[closer->loop_of_edge[edge]].matched > LEAST_MATCHED &&
                             closer->loops[closer->loop_of_edge[match->edge]].matched > LEAST_MATCHED;
        strips += match->joins_parts;
    }
    if (strips == 0)
        return VXL_OK;
    VXL_TRY(vxl_join_parts(closer->context, closer->matches, mesh));
    VXL_TRY(VXL_RESERVE(closer->context, mesh->faces, 2 * strips));
    for (uint32_t edge = 0; edge < mesh->boundary.count; edge++) {
        if (closer->matches[edge].joins_parts)
            vxl_add_strip(mesh, closer->matches, edge);
    }
    return vxl_find_loops(closer->context, mesh);
}

vxl_status vxl_close_gaps(vxl_context *context, vxl_shell_mesh *mesh) {
    if (mesh->loop_ends.count < 2)
        return VXL_OK;
    gap_closer closer = {context,
                         mesh,
                         {mesh, .most_visits = MOST_VISITS, .allows = allows_match, .user = &closer},
                         calloc(mesh->loop_ends.count, sizeof(loop_measures)),
                         calloc(mesh->boundary.count, sizeof(uint32_t)),
                         calloc(mesh->boundary.count, sizeof(vxl_edge_match)),
                         calloc(mesh->part_count, sizeof(bool))};
    const vxl_status status = closer.loops && closer.loop_of_edge && closer.matches && closer.wraps
                                  ? close_gaps(&closer)
                                  : VXL_OUT_OF_MEMORY(context);
    vxl_bvh_free(&closer.finder.bvh);
    free(closer.loops);
    free(closer.loop_of_edge);
    free(closer.matches);
    free(closer.wraps);
    return status;
}
