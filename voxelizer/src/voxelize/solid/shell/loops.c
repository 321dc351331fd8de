/* Sorts the boundary into loops. It walks each part's edges, and takes a loop off the path whenever the path
 * returns to one of its points. */
#include "voxelize/solid/shell/mesh.h"

enum { MOST_WAYS_TRIED = 8 };

/* Lists of edges are linked by their numbers plus 1. */
typedef struct walker {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    uint32_t *first_of_part, *next_of_part;   /* by part, and by edge */
    uint32_t *first_of_point, *next_of_point; /* lists of the part's unwalked edges, by their first point */
    uint32_t *place_on_path;                  /* by point: its index in the path plus 1, or 0 */
    uint32_t *path;                           /* of edges */
    vxl_boundary_edge *sorted;
    uint32_t sorted_count;
} walker;

/* Where several edges leave the point, takes the one that turns back most sharply. That makes a crack a loop
 * of its own. */
static uint32_t take_edge(const walker *walk, uint32_t before, uint32_t point) {
    const vxl_shell_mesh *mesh = walk->mesh;
    uint32_t *best = &walk->first_of_point[point];
    double sharpest = -HUGE_VAL;
    uint32_t *link = best;
    const bool has_choice = walk->next_of_point[*link - 1] != 0;
    for (int way = 0; has_choice && way < MOST_WAYS_TRIED && *link != 0; way++) {
        const vxl_point back = vxl_edge_vector(mesh, point, before);
        const vxl_point on = vxl_edge_vector(mesh, point, mesh->boundary.at[*link - 1].to);
        const double sharpness = vxl_dot(back.at, on.at) / sqrt(vxl_dot(on.at, on.at));
        best = sharpness > sharpest ? link : best;
        sharpest = vxl_max(sharpness, sharpest);
        link = &walk->next_of_point[*link - 1];
    }
    const uint32_t edge = *best - 1;
    *best = walk->next_of_point[edge];
    return edge;
}

/* As many edges leave each point as reach it, so the walk can only end where it began. */
static vxl_status walk_from(walker *walk, uint32_t point) {
    vxl_shell_mesh *mesh = walk->mesh;
    uint32_t length = 0;
    uint32_t before = point;
    do {
        const uint32_t edge = take_edge(walk, before, point);
        VXL_TRY(vxl_poll_at(walk->context, edge));
        walk->path[length++] = edge;
        walk->place_on_path[point] = length;
        before = point;
        point = mesh->boundary.at[edge].to;
        if (walk->place_on_path[point] == 0)
            continue;
        const uint32_t first = walk->place_on_path[point] - 1;
        const bool cancels = length - first == 2;
        for (uint32_t i = first; i < length; i++) {
            walk->sorted[walk->sorted_count] = mesh->boundary.at[walk->path[i]];
            walk->place_on_path[walk->sorted[walk->sorted_count].from] = 0;
            walk->sorted_count += !cancels;
        }
        mesh->loop_ends.at[mesh->loop_ends.count] = walk->sorted_count;
        mesh->loop_ends.count += !cancels;
        length = first;
    } while (length > 0);
    return VXL_OK;
}

static void push(uint32_t *first, uint32_t *next, uint32_t edge) {
    next[edge] = *first;
    *first = edge + 1;
}

static vxl_status walk_parts(walker *walk) {
    vxl_shell_mesh *mesh = walk->mesh;
    const vxl_boundary_edge *boundary = mesh->boundary.at;
    VXL_TRY(VXL_ALLOCATE_LARGE(walk->context, walk->first_of_part, mesh->part_count));
    VXL_TRY(VXL_ALLOCATE_LARGE(walk->context, walk->next_of_part, mesh->boundary.count));
    VXL_TRY(VXL_ALLOCATE_LARGE(walk->context, walk->first_of_point, mesh->points.count));
    VXL_TRY(VXL_ALLOCATE_LARGE(walk->context, walk->next_of_point, mesh->boundary.count));
    VXL_TRY(VXL_ALLOCATE_LARGE(walk->context, walk->place_on_path, mesh->points.count));
    VXL_TRY(VXL_ALLOCATE_LARGE(walk->context, walk->path, mesh->boundary.count));
    VXL_TRY(VXL_ALLOCATE_LARGE(walk->context, walk->sorted, mesh->boundary.count));
    VXL_TRY(VXL_RESERVE(walk->context, mesh->loop_ends, mesh->boundary.count / 3 + 1));
    for (uint32_t edge = (uint32_t)mesh->boundary.count; edge-- > 0;) {
        if (boundary[edge].from != boundary[edge].to)
            push(&walk->first_of_part[boundary[edge].part], walk->next_of_part, edge);
    }
    for (size_t part = 0; part < mesh->part_count; part++) {
        const uint32_t first = walk->first_of_part[part];
        for (uint32_t link = first; link != 0; link = walk->next_of_part[link - 1])
            push(&walk->first_of_point[boundary[link - 1].from], walk->next_of_point, link - 1);
        for (uint32_t link = first; link != 0; link = walk->next_of_part[link - 1]) {
            while (walk->first_of_point[boundary[link - 1].from] != 0)
                VXL_TRY(walk_from(walk, boundary[link - 1].from));
        }
    }
    memcpy(mesh->boundary.at, walk->sorted, walk->sorted_count * sizeof *boundary);
    mesh->boundary.count = walk->sorted_count;
    return VXL_OK;
}

vxl_status vxl_find_loops(vxl_context *context, vxl_shell_mesh *mesh) {
    mesh->loop_ends.count = 0;
    walker walk = {context, mesh};
    const vxl_status status = mesh->boundary.count > 0 ? walk_parts(&walk) : VXL_OK;
    VXL_FREE_ALL(walk.first_of_part, walk.next_of_part, walk.first_of_point, walk.next_of_point,
                 walk.place_on_path, walk.path, walk.sorted);
    return status;
}
