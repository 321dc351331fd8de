/* Each edge of the rim looks for its mate: the nearest edge that runs beside its middle. Mates put their
 * parts together and wind them alike, and a strip of two faces closes the gap between two that chose each
 * other. What is left of a crack is small or thin loops, which caps close. No point moves. */
#include "base/conveyor.h"
#include "base/sets.h"
#include "solid/shell/mesh.h"

#include <stdlib.h>

/* The widest crack, as a share of an edge's length. Between two parts it may also be the second share of the
 * smaller one's width, which is taken as the root of its area. */
#define GAP_PER_LENGTH 0.125
#define GAP_PER_WIDTH 0.03
/* Of the angle between two mates, and of that within which one's face lies upon the other's. */
#define PARALLEL_COSINE 0.9
#define FOLD_COSINE 0.99
/* A part needs its neighbours if it has mates along this share of its rim, or along the larger share if it
 * wraps around a space. Parts that touch are joined if either does, and parts with a gap if both do. */
#define LEAST_MATED 0.3
#define LEAST_MATED_IF_WRAPPING 0.75

/* A search among long edges that crowd could otherwise visit them all. */
enum { MOST_VISITS = 300 };
/* Doubled faces need more than one, since both of two edges may choose the same mate. */
enum { ROUNDS = 3 };
enum { EDGES_PER_SLICE = 1 << 12 };

typedef struct part_sums {
    double area, normal[3];
    double rim_length, mated_length;
} part_sums;

typedef struct mate {
    uint32_t edge; /* or VXL_ABSENT */
    float gap;
    bool needs_turning, is_bridged;
} mate;

typedef struct crack_closer {
    vxl_context *context;
    vxl_shell_mesh *mesh;
    vxl_box_tree tree;
    mate *mates;      /* by edge */
    part_sums *sums;  /* by part */
    uint32_t *links;  /* by part: signed sets */
    uint32_t *places; /* by part, once they are joined: as vxl_move_face() takes them */
    bool has_several_open_parts;
} crack_closer;

typedef struct edge_shape {
    double middle[3], along[3], length;
    double inward[3]; /* across the edge, into its face; of any length */
} edge_shape;

static edge_shape shape_of(const vxl_shell_mesh *mesh, const vxl_rim_edge *edge) {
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
    return shape;
}

typedef struct mate_search {
    const crack_closer *closer;
    uint32_t number;
    edge_shape shape;
    mate best;
    double least_cost;
} mate_search;

/* `offset` leads from the own edge's middle to the nearest point of the other edge. */
static bool may_be_mate(const mate_search *search, const vxl_rim_edge *other, const double offset[3]) {
    const vxl_shell_mesh *mesh = search->closer->mesh;
    const vxl_rim_edge *own = &mesh->rim.at[search->number];
    const edge_shape *shape = &search->shape;
    const edge_shape theirs = shape_of(mesh, other);
    const double depths[2] = {sqrt(vxl_dot(shape->inward, shape->inward)),
                              sqrt(vxl_dot(theirs.inward, theirs.inward))};
    const bool is_ahead =
        fabs(vxl_dot(offset, shape->along)) > GAP_PER_LENGTH * shape->length * shape->length;
    const bool is_fold = vxl_dot(shape->inward, theirs.inward) > FOLD_COSINE * depths[0] * depths[1] &&
                         vxl_min(depths[0], depths[1]) > mesh->tolerance;
    /* Two sides of a narrow strip are no crack. */
    const bool is_across_own_part =
        other->part == own->part && vxl_dot(offset, shape->inward) > mesh->tolerance * depths[0];
    const bool was_refused = other->from == own->to && other->to == own->from;
    return !is_ahead && !is_fold && !is_across_own_part && !was_refused;
}

static void try_mate(mate_search *search, uint32_t number, double reach) {
    const crack_closer *closer = search->closer;
    const vxl_shell_mesh *mesh = closer->mesh;
    const vxl_rim_edge *other = &mesh->rim.at[number];
    const edge_shape *shape = &search->shape;
    const double *from = vxl_point_at(mesh, other->from);
    double along[3];
    double offset[3];
    vxl_subtract(vxl_point_at(mesh, other->to), from, along);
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
    const uint32_t part = mesh->rim.at[search->number].part;
    const double width_reach = other->part == part ? 0 : GAP_PER_WIDTH * sqrt(closer->sums[other->part].area);
    if (gap > vxl_min(reach, vxl_max(GAP_PER_LENGTH * shape->length, width_reach)))
        return;
    /* Neighbours that are wound alike run opposite ways. A mate that would have to be turned costs more. */
    const bool agrees = product < 0;
    if (!agrees && other->part == part)
        return;
    const double cost =
        (agrees ? 1 : 2) * vxl_max(gap, mesh->tolerance) + fabs(share - 0.5) * mesh->tolerance;
    const bool is_better =
        cost != search->least_cost ? cost < search->least_cost : number < search->best.edge;
    if (is_better && may_be_mate(search, other, offset)) {
        search->least_cost = cost;
        search->best = (mate){number, (float)gap, !agrees};
    }
}

static void search_within(mate_search *search, double reach) {
    const vxl_rim_edge *rim = search->closer->mesh->rim.at;
    const double *middle = search->shape.middle;
    vxl_box_search boxes = {&search->closer->tree, vxl_widened_box(middle, middle, reach), MOST_VISITS};
    for (const vxl_boxed_item *item = vxl_next_item(&boxes); item; item = vxl_next_item(&boxes)) {
        if (item->number != search->number && rim[item->number].body == rim[search->number].body)
            try_mate(search, item->number, reach);
    }
}

/* In a later round, an edge takes only a mate that is about as near as its first. */
static mate find_mate(const crack_closer *closer, uint32_t number) {
    const vxl_shell_mesh *mesh = closer->mesh;
    const vxl_rim_edge *own = &mesh->rim.at[number];
    mate_search search = {closer, number, shape_of(mesh, own), {VXL_ABSENT}, HUGE_VAL};
    const double reach = GAP_PER_LENGTH * search.shape.length;
    const double width_reach = GAP_PER_WIDTH * sqrt(closer->sums[own->part].area);
    search_within(&search, closer->places ? 2 * closer->mates[number].gap + mesh->tolerance : reach);
    if (search.best.edge == VXL_ABSENT && !closer->places && closer->has_several_open_parts &&
        width_reach > reach)
        search_within(&search, width_reach);
    return search.best;
}

static vxl_status find_some_mates(void *argument, size_t slice, const vxl_hand *hand) {
    (void)hand;
    const crack_closer *closer = argument;
    const size_t end = vxl_min_size((slice + 1) * EDGES_PER_SLICE, closer->tree.items.count);
    for (size_t i = slice * EDGES_PER_SLICE; i < end; i++) {
        const uint32_t edge = closer->tree.items.at[i].number;
        closer->mates[edge] = find_mate(closer, edge);
    }
    return VXL_OK;
}

/* Among all edges in the first round, and later among those that had a mate but got no strip. */
static vxl_status find_mates(crack_closer *closer) {
    const vxl_shell_mesh *mesh = closer->mesh;
    vxl_box_tree *tree = &closer->tree;
    tree->items.count = tree->nodes.count = 0;
    VXL_TRY(VXL_RESERVE(closer->context, tree->items, mesh->rim.count));
    for (uint32_t i = 0; i < mesh->rim.count; i++) {
        if (closer->mates[i].is_bridged || closer->mates[i].edge == VXL_ABSENT)
            continue;
        vxl_bounds bounds = VXL_NO_BOUNDS;
        vxl_bounds_extend(&bounds, vxl_point_at(mesh, mesh->rim.at[i].from));
        vxl_bounds_extend(&bounds, vxl_point_at(mesh, mesh->rim.at[i].to));
        tree->items.at[tree->items.count++] =
            (vxl_boxed_item){vxl_widened_box(bounds.low, bounds.high, 0), i};
    }
    VXL_TRY(vxl_box_tree_build(closer->context, tree));
    return vxl_convey_all(closer->context, find_some_mates, closer, tree->items.count / EDGES_PER_SLICE + 1,
                          closer->context->threads);
}

static vxl_status sum_faces(const crack_closer *closer) {
    const vxl_shell_mesh *mesh = closer->mesh;
    for (size_t face = 0; face < mesh->faces.count; face++) {
        VXL_TRY(vxl_poll_at(closer->context, face));
        part_sums *sums = &closer->sums[mesh->faces.at[face].part];
        double normal[3];
        sums->area += vxl_face_normal(mesh, face, normal);
        for (int axis = 0; axis < 3; axis++)
            sums->normal[axis] += normal[axis];
    }
    return VXL_OK;
}

static void sum_rims(const crack_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    for (size_t i = 0; i < mesh->rim.count; i++) {
        const vxl_rim_edge *edge = &mesh->rim.at[i];
        const double length =
            sqrt(vxl_squared_distance(vxl_point_at(mesh, edge->from), vxl_point_at(mesh, edge->to)));
        const bool has_mate = closer->mates[i].edge != VXL_ABSENT;
        closer->sums[edge->part].rim_length += length;
        closer->sums[edge->part].mated_length += has_mate ? length : 0;
        mesh->open_edges += edge->is_counted && !(has_mate && closer->mates[i].gap <= mesh->tolerance);
    }
}

static bool needs_neighbours(const part_sums *sums) {
    const bool wraps = 4 * vxl_dot(sums->normal, sums->normal) < sums->area * sums->area;
    return sums->mated_length > (wraps ? LEAST_MATED_IF_WRAPPING : LEAST_MATED) * sums->rim_length;
}

static bool run_opposite_ways(const vxl_shell_mesh *mesh, const vxl_rim_edge *a, const vxl_rim_edge *b) {
    double along[2][3];
    vxl_subtract(vxl_point_at(mesh, a->to), vxl_point_at(mesh, a->from), along[0]);
    vxl_subtract(vxl_point_at(mesh, b->to), vxl_point_at(mesh, b->from), along[1]);
    return vxl_dot(along[0], along[1]) < 0;
}

/* Mates that are wound alike go first, so that no part is turned against them. */
static vxl_status join_parts(crack_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    vxl_separate_signed(closer->links, mesh->part_count);
    for (uint32_t turns = 0; turns < 2; turns++) {
        for (size_t i = 0; i < mesh->rim.count; i++) {
            VXL_TRY(vxl_poll_at(closer->context, i));
            if (closer->mates[i].edge == VXL_ABSENT || closer->mates[i].needs_turning != turns)
                continue;
            const vxl_rim_edge *own = &mesh->rim.at[i];
            const vxl_rim_edge *other = &mesh->rim.at[closer->mates[i].edge];
            const int needs =
                needs_neighbours(&closer->sums[own->part]) + needs_neighbours(&closer->sums[other->part]);
            if (needs > (closer->mates[i].gap > mesh->tolerance))
                (void)vxl_unite_opposed(closer->links, own->part << 1 | !turns, other->part << 1);
        }
    }
    mesh->part_count = vxl_number_signed_sets(closer->links, mesh->part_count);
    closer->places = closer->links;
    for (vxl_shell_face *face = mesh->faces.at; face < VXL_END(mesh->faces); face++)
        vxl_move_face(face, closer->places[face->part]);
    for (vxl_rim_edge *edge = mesh->rim.at; edge < VXL_END(mesh->rim); edge++)
        vxl_move_rim_edge(edge, closer->places[edge->part]);
    return VXL_OK;
}

/* The two ends of a strip take the place of the two mates in the rim. */
static vxl_status add_strips(const crack_closer *closer) {
    vxl_shell_mesh *mesh = closer->mesh;
    VXL_TRY(VXL_RESERVE(closer->context, mesh->faces, closer->tree.items.count));
    for (uint32_t i = 0; i < mesh->rim.count; i++) {
        VXL_TRY(vxl_poll_at(closer->context, i));
        const uint32_t j = closer->mates[i].edge;
        if (closer->mates[i].is_bridged || j == VXL_ABSENT || closer->mates[j].edge != i)
            continue;
        vxl_rim_edge *own = &mesh->rim.at[i];
        vxl_rim_edge *other = &mesh->rim.at[j];
        if (own->part != other->part || !run_opposite_ways(mesh, own, other))
            continue;
        vxl_add_closing_face(mesh, own->to, own->from, other->to, own->part);
        vxl_add_closing_face(mesh, other->to, other->from, own->to, own->part);
        const uint32_t end = own->to;
        own->to = other->to;
        other->to = end;
        closer->mates[i].is_bridged = closer->mates[j].is_bridged = true;
    }
    return VXL_OK;
}

static vxl_status close_cracks(crack_closer *closer) {
    const vxl_shell_mesh *mesh = closer->mesh;
    for (size_t i = 0; i < mesh->rim.count; i++)
        closer->has_several_open_parts |= mesh->rim.at[i].part != mesh->rim.at[0].part;
    if (closer->has_several_open_parts)
        VXL_TRY(sum_faces(closer));
    VXL_TRY(find_mates(closer));
    sum_rims(closer);
    VXL_TRY(join_parts(closer));
    VXL_TRY(add_strips(closer));
    for (int round = 1; round < ROUNDS; round++) {
        VXL_TRY(find_mates(closer));
        VXL_TRY(add_strips(closer));
    }
    return VXL_OK;
}

vxl_status vxl_close_cracks(vxl_context *context, vxl_shell_mesh *mesh) {
    if (mesh->rim.count == 0)
        return VXL_OK;
    crack_closer closer = {context, mesh, .mates = vxl_large_zeros(mesh->rim.count, sizeof(mate)),
                           .sums = vxl_large_zeros(mesh->part_count, sizeof(part_sums)),
                           .links = calloc(mesh->part_count, sizeof(uint32_t))};
    const vxl_status status =
        closer.mates && closer.sums && closer.links ? close_cracks(&closer) : VXL_OUT_OF_MEMORY(context);
    vxl_box_tree_free(&closer.tree);
    free(closer.mates);
    free(closer.sums);
    free(closer.links);
    return status;
}
