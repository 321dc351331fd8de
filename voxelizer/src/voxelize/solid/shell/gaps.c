/* Closes gaps: two loops that run side by side, so near that a band between them takes less area than a cap
 * on each. A few edges of each loop look for a match in another loop, and get strips. */
#include "base/task_queue.h"
#include "voxelize/solid/shell/stitching.h"

/* The widest gap, as a share of the smaller loop's radius. */
#define GAP_PER_RADIUS 0.5
/* Faces whose angle has a larger cosine are the two sides of a wall, as at the end of a pipe. Such a wall may
 * be as thick as the larger loop's radius, and is looked for this many radii away. */
#define WALL_COSINE 0.5
#define WALL_PER_RADIUS 3
/* In cells. Cracks and caps close a smaller loop well enough. */
#define LEAST_RADIUS 1

/* Two loops are joined if more than LEAST_MATCHED of each one's samples have matches. */
enum { SAMPLES = 12, LEAST_MATCHED = 5 };
enum { MOST_VISITS = 4000, LOOPS_PER_SLICE = 1 << 8 };

typedef struct loop_measures {
    double perimeter;
    double radius;    /* twice its area over its perimeter */
    uint32_t matched; /* of its samples */
} loop_measures;

typedef struct gap_closer {
    vxl_stitcher stitcher; /* first, so that its callback can find the rest */
    loop_measures *loops;
    uint32_t *loop_of_edge;
} gap_closer;

static loop_measures measure_loop(const vxl_shell_mesh *mesh, size_t loop) {
    const uint32_t first = vxl_loop_start(mesh, loop);
    double perimeter = 0;
    double sum[3] = {0};
    for (uint32_t edge = first; edge < mesh->loop_ends.at[loop]; edge++) {
        const vxl_boundary_edge *own = &mesh->boundary.at[edge];
        vxl_add_area_normal(mesh, (uint32_t[]){mesh->boundary.at[first].from, own->from, own->to}, sum);
        perimeter += vxl_edge_length(mesh, edge);
    }
    return (loop_measures){perimeter, 2 * sqrt(vxl_dot(sum, sum)) / perimeter};
}

static bool allows_match(const vxl_stitcher *stitcher, uint32_t edge, const vxl_edge_match *match,
                         double fold_cosine) {
    const gap_closer *closer = (const gap_closer *)stitcher;
    const vxl_boundary_edge *edges[2] = {&stitcher->mesh->boundary.at[edge],
                                         &stitcher->mesh->boundary.at[match->edge]};
    const loop_measures *own = &closer->loops[closer->loop_of_edge[edge]];
    const loop_measures *other = &closer->loops[closer->loop_of_edge[match->edge]];
    if (own == other)
        return false;
    if (fold_cosine <= WALL_COSINE)
        return match->gap <= GAP_PER_RADIUS * vxl_min(own->radius, other->radius);
    /* The rest applies to the two sides of a thick wall. A double-sided face already has its other side. */
    return !edges[0]->is_doubled && !edges[1]->is_doubled && stitcher->wraps[edges[0]->part] &&
           stitcher->wraps[edges[1]->part] && !match->needs_flip && match->gap > stitcher->mesh->tolerance &&
           match->gap <= vxl_max(own->radius, other->radius);
}

/* The samples are evenly spaced, so a long edge may count as several. */
static void sample_loop(const gap_closer *closer, size_t number) {
    const vxl_shell_mesh *mesh = closer->stitcher.mesh;
    loop_measures *loop = &closer->loops[number];
    double due = 0.5;
    for (uint32_t edge = vxl_loop_start(mesh, number); edge < mesh->loop_ends.at[number]; edge++) {
        due += SAMPLES * vxl_edge_length(mesh, edge) / loop->perimeter;
        const uint32_t samples = (uint32_t)due;
        due -= samples;
        if (samples == 0)
            continue;
        vxl_edge_match *match = &closer->stitcher.matches[edge];
        *match = vxl_find_match(&closer->stitcher, edge, GAP_PER_RADIUS * loop->radius);
        if (match->edge == VXL_ABSENT && closer->stitcher.wraps[mesh->boundary.at[edge].part])
            *match = vxl_find_match(&closer->stitcher, edge, WALL_PER_RADIUS * loop->radius);
        match->joins_parts = match->edge != VXL_ABSENT;
        loop->matched += match->joins_parts ? samples : 0;
    }
}

static vxl_status sample_some_loops(void *argument, size_t slice, const vxl_pool_thread *thread) {
    (void)thread;
    const gap_closer *closer = argument;
    const size_t end = vxl_min_size((slice + 1) * LOOPS_PER_SLICE, closer->stitcher.mesh->loop_ends.count);
    for (size_t loop = slice * LOOPS_PER_SLICE; loop < end; loop++) {
        if (closer->loops[loop].radius >= LEAST_RADIUS)
            sample_loop(closer, loop);
    }
    return VXL_OK;
}

/* Measures the loops, and indexes the edges of those that are large enough. `count` gets how many are. */
static vxl_status index_loops(vxl_context *context, gap_closer *closer, size_t *count) {
    const vxl_shell_mesh *mesh = closer->stitcher.mesh;
    vxl_bvh *bvh = &closer->stitcher.bvh;
    VXL_TRY(VXL_ALLOCATE(context, closer->loops, mesh->loop_ends.count));
    VXL_TRY(VXL_ALLOCATE(context, closer->loop_of_edge, mesh->boundary.count));
    for (uint32_t loop = 0; loop < mesh->loop_ends.count; loop++) {
        VXL_TRY(vxl_poll_at(context, loop));
        closer->loops[loop] = measure_loop(mesh, loop);
        if (closer->loops[loop].radius < LEAST_RADIUS)
            continue;
        ++*count;
        VXL_TRY(VXL_RESERVE(context, bvh->items, mesh->loop_ends.at[loop] - vxl_loop_start(mesh, loop)));
        for (uint32_t edge = vxl_loop_start(mesh, loop); edge < mesh->loop_ends.at[loop]; edge++) {
            closer->loop_of_edge[edge] = loop;
            bvh->items.at[bvh->items.count++] = vxl_item_of_edge(mesh, edge);
        }
    }
    return vxl_bvh_build(context, bvh);
}

static vxl_status close_gaps(vxl_context *context, vxl_shell_mesh *mesh, gap_closer *closer) {
    vxl_stitcher *stitcher = &closer->stitcher;
    size_t count = 0;
    VXL_TRY(index_loops(context, closer, &count));
    if (count < 2)
        return VXL_OK;
    VXL_TRY(vxl_stitcher_begin(stitcher));
    VXL_TRY(vxl_find_wrapping_parts(stitcher));
    VXL_TRY(vxl_run_tasks(context, sample_some_loops, closer, mesh->loop_ends.count / LOOPS_PER_SLICE + 1,
                          context->threads));
    size_t strips = 0;
    for (size_t edge = 0; edge < mesh->boundary.count; edge++) {
        vxl_edge_match *match = &stitcher->matches[edge];
        match->joins_parts = match->joins_parts &&
                             closer->loops[closer->loop_of_edge[edge]].matched > LEAST_MATCHED &&
                             closer->loops[closer->loop_of_edge[match->edge]].matched > LEAST_MATCHED;
        strips += match->joins_parts;
    }
    if (strips == 0)
        return VXL_OK;
    VXL_TRY(vxl_join_parts(stitcher));
    VXL_TRY(VXL_RESERVE(context, mesh->faces, 2 * strips));
    for (uint32_t edge = 0; edge < mesh->boundary.count; edge++) {
        if (stitcher->matches[edge].joins_parts)
            vxl_add_strip(stitcher, edge);
    }
    return vxl_find_loops(context, mesh);
}

vxl_status vxl_close_gaps(vxl_context *context, vxl_shell_mesh *mesh) {
    gap_closer closer = {{context, mesh, MOST_VISITS, allows_match}};
    const vxl_status status = mesh->loop_ends.count >= 2 ? close_gaps(context, mesh, &closer) : VXL_OK;
    vxl_stitcher_end(&closer.stitcher);
    VXL_FREE_ALL(closer.loops, closer.loop_of_edge);
    return status;
}
