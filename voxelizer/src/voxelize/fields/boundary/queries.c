#include "voxelize/fields/boundary/queries.h"

#include "voxelize/solid/surface_point.h"

/* The box of a cube's cells' centres. */
typedef struct probe {
    double centre[3], half_side;
} probe;

static probe probe_of(const vxl_cube *cube) {
    const double side = 1U << cube->levels;
    const uint32_t *corner = cube->corner;
    return (probe){{corner[0] + side / 2, corner[1] + side / 2, corner[2] + side / 2}, (side - 1) / 2};
}

double vxl_nearest_on_piece(const vxl_piece *piece, const double point[3], double nearest[3]) {
    const double(*corners)[3] = piece->corners;
    double weights[3] = {1, 0, 0};
    const double squared =
        vxl_distance_to_face((const double *[]){corners[0], corners[1], corners[2]}, point, weights);
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = vxl_dot(weights, (double[]){corners[0][axis], corners[1][axis], corners[2][axis]});
    return squared;
}

/* Lowers `least`, a squared distance, to that from the point to the pieces below the node. It stops at
 * `enough`. */
static void find_nearest(const vxl_boundary *boundary, uint32_t number, const double point[3], double enough,
                         double *least) {
    const vxl_bvh_node *nodes = boundary->bvh.nodes.at;
    const vxl_bvh_node *node = &nodes[number];
    if (*least <= enough || vxl_squared_gap(point, 0, &node->box) >= *least)
        return;
    if (node->end == number + 1) {
        for (uint32_t i = node->first_item; i < node[1].first_item; i++) {
            const vxl_piece *piece = &boundary->pieces.at[boundary->bvh.items.at[i].number];
            *least = vxl_min(vxl_nearest_on_piece(piece, point, (double[3]){0}), *least);
        }
        return;
    }
    const uint32_t children[2] = {number + 1, node[1].end};
    const bool starts_with_second = vxl_squared_gap(point, 0, &nodes[children[1]].box) <
                                    vxl_squared_gap(point, 0, &nodes[children[0]].box);
    find_nearest(boundary, children[starts_with_second], point, enough, least);
    find_nearest(boundary, children[!starts_with_second], point, enough, least);
}

/* More than the rounding of the search for distances. */
#define MARGIN 0.01

bool vxl_boundary_is_near(const vxl_boundary *boundary, const vxl_cube *cube, double reach) {
    if (boundary->pieces.count == 0 || isinf(reach))
        return boundary->pieces.count > 0;
    const probe own = probe_of(cube);
    const double radius = own.half_side * sqrt(3) + reach + MARGIN;
    const double limit = (radius + MARGIN) * (radius + MARGIN);
    double least = limit;
    find_nearest(boundary, 0, own.centre, radius * radius, &least);
    return least < limit;
}

vxl_status vxl_list_near_pieces(const vxl_boundary *boundary, const vxl_cube *cube, double reach,
                                vxl_candidates *pieces) {
    const vxl_bvh *bvh = &boundary->bvh;
    const probe own = probe_of(cube);
    double least = HUGE_VAL;
    if (boundary->pieces.count > 0 && reach > own.half_side)
        find_nearest(boundary, 0, own.centre, 0, &least);
    const double radius = sqrt(least) + 2 * sqrt(3) * (own.half_side + 0.5);
    const double most_gap = (reach + MARGIN) * (reach + MARGIN);
    pieces->count = 0;
    for (uint32_t number = 0; number + 1 < bvh->nodes.count;) {
        const vxl_bvh_node *node = &bvh->nodes.at[number];
        const bool is_near = vxl_squared_gap(own.centre, own.half_side, &node->box) <= most_gap &&
                             vxl_squared_gap(own.centre, 0, &node->box) <= radius * radius;
        number = is_near ? number + 1 : node->end;
        const uint32_t count = is_near ? node[1].first_item - node->first_item : 0;
        if (pieces->capacity - pieces->count < count)
            VXL_TRY(VXL_RESERVE(NULL, *pieces, count));
        for (uint32_t i = 0; i < count; i++) {
            const vxl_bvh_item *item = &bvh->items.at[node->first_item + i];
            pieces->at[pieces->count].triangle = item->number;
            pieces->count += vxl_squared_gap(own.centre, own.half_side, &item->box) <= most_gap;
        }
    }
    return VXL_OK;
}
