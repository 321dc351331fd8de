/* The rim is walked into loops, and each loop is closed by cutting off its corners, those with the shortest
 * chords first. That zips a crack shut and spans a hole with little area. */
#include "solid/shell/mesh.h"

#include <stdlib.h>

enum { MOST_WAYS_TRIED = 8 };

typedef struct loop_corner {
    uint32_t point, before, after;
    bool is_repeat; /* the edge that leaves it */
} loop_corner;

typedef struct capper {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    uint32_t *next_edge;     /* by point: the first of its edges that is not yet walked */
    uint32_t *place_on_path; /* by point: plus 1 */
    loop_corner *path;
} capper;

static int by_points(const void *first, const void *second) {
    const vxl_rim_edge *a = first;
    const vxl_rim_edge *b = second;
    const uint64_t keys[2] = {(uint64_t)a->from << 32 | a->to << 1 | a->is_repeat,
                              (uint64_t)b->from << 32 | b->to << 1 | b->is_repeat};
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

static double squared_length(const vxl_shell_mesh *mesh, uint32_t from, uint32_t to) {
    return vxl_squared_distance(mesh->points.at[from].at, mesh->points.at[to].at);
}

/* Returns the cap's area. */
static double cut_corner(vxl_shell_mesh *mesh, loop_corner *loop, const loop_corner *corner) {
    mesh->faces.at[mesh->faces.count] =
        (vxl_shell_face){{loop[corner->after].point, corner->point, loop[corner->before].point}, VXL_ABSENT};
    loop[corner->before].after = corner->after;
    loop[corner->after].before = corner->before;
    double normal[3];
    return vxl_face_normal(mesh, mesh->faces.count++, normal);
}

static void close_loop(capper *caps, loop_corner *loop, uint32_t count) {
    vxl_shell_mesh *mesh = caps->mesh;
    double perimeter = 0;
    uint64_t edges = 0;
    for (uint32_t i = 0; i < count; i++) {
        loop[i].before = (i + count - 1) % count;
        loop[i].after = (i + 1) % count;
        perimeter += sqrt(squared_length(mesh, loop[i].point, loop[loop[i].after].point));
        edges += !loop[i].is_repeat;
    }
    double area = 0;
    double longest = 0;
    for (uint32_t at = 0; count > 2;) {
        double shortest = HUGE_VAL;
        for (uint32_t left = count; left > 0 && count > 2;) {
            const double chord =
                squared_length(mesh, loop[loop[at].before].point, loop[loop[at].after].point);
            if (chord <= longest) {
                area += cut_corner(mesh, loop, &loop[at]);
                at = loop[at].before;
                count--;
            } else {
                shortest = vxl_min(shortest, chord);
                at = loop[at].after;
                left--;
            }
        }
        longest = vxl_max(2 * longest, shortest);
    }
    /* Otherwise it is only a corner on a neighbour's edge. */
    mesh->open_edges += area > perimeter * mesh->weld_step ? edges : 0;
}

/* Of several, the one that turns back most sharply, so that a crack is a loop of its own. */
static const vxl_rim_edge *take_edge(const capper *caps, uint32_t before, uint32_t point) {
    const vxl_shell_mesh *mesh = caps->mesh;
    vxl_rim_edge *first = &mesh->rim.at[caps->next_edge[point]++];
    const size_t most = vxl_min_size((size_t)(mesh->rim.at + mesh->rim.count - first), MOST_WAYS_TRIED);
    double back[3];
    vxl_subtract(mesh->points.at[before].at, mesh->points.at[point].at, back);
    double sharpest = -HUGE_VAL;
    for (vxl_rim_edge *edge = first; edge < first + most && edge->from == point; edge++) {
        double on[3];
        vxl_subtract(mesh->points.at[edge->to].at, mesh->points.at[point].at, on);
        const double sharpness = vxl_dot(back, on) / sqrt(vxl_dot(on, on));
        if (sharpness > sharpest) {
            const vxl_rim_edge better = *edge;
            *edge = *first;
            *first = better;
            sharpest = sharpness;
        }
    }
    return first;
}

/* As many edges leave each point as reach it, so the walk can only end where it began. */
static vxl_status walk_from(capper *caps, uint32_t point) {
    uint32_t length = 0;
    uint32_t before = point;
    do {
        VXL_TRY(vxl_poll_at(caps->context, caps->next_edge[point]));
        const vxl_rim_edge *edge = take_edge(caps, before, point);
        caps->path[length++] = (loop_corner){point, .is_repeat = edge->is_repeat};
        caps->place_on_path[point] = length;
        before = point;
        point = edge->to;
        if (caps->place_on_path[point] == 0)
            continue;
        const uint32_t first = caps->place_on_path[point] - 1;
        close_loop(caps, caps->path + first, length - first);
        while (length > first)
            caps->place_on_path[caps->path[--length].point] = 0;
    } while (length > 0);
    return VXL_OK;
}

static vxl_status close_loops(capper *caps) {
    vxl_shell_mesh *mesh = caps->mesh;
    VXL_TRY(VXL_RESERVE(caps->context, mesh->faces, mesh->rim.count));
    qsort(mesh->rim.at, mesh->rim.count, sizeof *mesh->rim.at, by_points);
    for (size_t i = mesh->rim.count; i-- > 0;)
        caps->next_edge[mesh->rim.at[i].from] = (uint32_t)i;
    for (size_t i = 0; i < mesh->rim.count; i++) {
        if (caps->next_edge[mesh->rim.at[i].from] <= i)
            VXL_TRY(walk_from(caps, mesh->rim.at[i].from));
    }
    return VXL_OK;
}

vxl_status vxl_add_caps(vxl_context *context, vxl_shell_mesh *mesh) {
    if (mesh->rim.count == 0)
        return VXL_OK;
    capper caps = {context, mesh, calloc(mesh->points.count, sizeof(uint32_t)),
                   calloc(mesh->points.count, sizeof(uint32_t)),
                   calloc(mesh->rim.count, sizeof(loop_corner))};
    const vxl_status status =
        caps.next_edge && caps.place_on_path && caps.path ? close_loops(&caps) : VXL_OUT_OF_MEMORY(context);
    free(caps.next_edge);
    free(caps.place_on_path);
    free(caps.path);
    return status;
}
