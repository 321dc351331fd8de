#include "voxelize/solid/nearest_id.h"

#include "voxelize/solid/surface_point.h"

/* A cube is not divided if its centre is this many of its sides from the surface. */
#define DEEP_SIDES 4.0
/* Far beyond any grid, and within the range of floats. */
#define FARTHEST_CELL 1e18

typedef struct vxl_id_triangle {
    float corners[3][3]; /* in cells */
    uint32_t id;
} id_triangle;

static vxl_status add_triangle(vxl_nearest_ids *nearest, const vxl_cell_triangle *triangle) {
    id_triangle own = {.id = vxl_id_of_instance(nearest->placement->scene, triangle->instance)};
    const vxl_box box = vxl_triangle_bounds(triangle);
    if (own.id == 0 || !(vxl_max_abs(box.low) + vxl_max_abs(box.high) < FARTHEST_CELL))
        return VXL_OK;
    for (int i = 0; i < 9; i++)
        own.corners[i / 3][i % 3] = (float)triangle->corners[i / 3][i % 3];
    const vxl_bvh_item item = {vxl_widened_box(box.low, box.high, 0), (uint32_t)nearest->triangles.count};
    VXL_TRY(VXL_PUSH(nearest->context, nearest->triangles, own));
    VXL_TRY(VXL_PUSH(nearest->context, nearest->bvh.items, item));
    return vxl_poll_at(nearest->context, nearest->triangles.count);
}

static const id_triangle *triangle_of(const vxl_nearest_ids *nearest, uint32_t item) {
    return &nearest->triangles.at[nearest->bvh.items.at[item].number];
}

static vxl_status build(vxl_nearest_ids *nearest) {
    const vxl_scene *scene = nearest->placement->scene;
    for (uint32_t instance = 0; instance < scene->instances.count; instance++) {
        if (nearest->boxes->is_shared && !nearest->boxes->is_shared[instance])
            continue;
        const vxl_span all = {instance, 0, scene->meshes.at[scene->instances.at[instance].mesh].face_count};
        vxl_triangle_cursor cursor = vxl_cursor_over_spans(nearest->placement, &all, all.face_count > 0);
        for (vxl_cell_triangle triangle; vxl_next_triangle(&cursor, &triangle);)
            VXL_TRY(add_triangle(nearest, &triangle));
    }
    VXL_TRY(vxl_bvh_build(nearest->context, &nearest->bvh));
    VXL_TRY(VXL_ALLOCATE(nearest->context, nearest->node_ids, nearest->bvh.nodes.count));
    uint32_t *ids = nearest->node_ids;
    for (size_t i = nearest->bvh.nodes.count - 1; i-- > 0;) {
        const vxl_bvh_node *node = &nearest->bvh.nodes.at[i];
        if (node->end != i + 1) {
            ids[i] = ids[i + 1] == ids[node[1].end] ? ids[i + 1] : 0;
            continue;
        }
        ids[i] = triangle_of(nearest, node->first_item)->id;
        for (uint32_t item = node->first_item; item < node[1].first_item; item++)
            ids[i] = triangle_of(nearest, item)->id == ids[i] ? ids[i] : 0;
    }
    return VXL_OK;
}

/* A search for the triangle nearest to a point. */
typedef struct search {
    const vxl_nearest_ids *nearest;
    double point[3];
    double least;        /* squared; only nearer triangles count */
    uint32_t id;         /* of the nearest so far, or 0 */
    uint32_t ignored_id; /* if not 0, the search passes over that id, and ends at its first find */
} search;

static void try_item(search *own, uint32_t item) {
    const id_triangle *triangle = triangle_of(own->nearest, item);
    if (triangle->id == own->ignored_id ||
        vxl_squared_gap(own->point, 0, &own->nearest->bvh.items.at[item].box) > own->least)
        return;
    double corners[3][3];
    for (int i = 0; i < 9; i++)
        corners[i / 3][i % 3] = triangle->corners[i / 3][i % 3];
    const double distance = vxl_distance_to_face((const double *[]){corners[0], corners[1], corners[2]},
                                                 own->point, (double[3]){0});
    if (distance < own->least || (distance == own->least && triangle->id < own->id)) {
        own->least = distance;
        own->id = triangle->id;
    }
}

static void visit(search *own, uint32_t number, double gap) {
    const vxl_bvh_node *nodes = own->nearest->bvh.nodes.at;
    if (gap > own->least ||
        (own->ignored_id && (own->id || own->nearest->node_ids[number] == own->ignored_id)))
        return;
    if (nodes[number].end == number + 1) {
        for (uint32_t item = nodes[number].first_item; item < nodes[number + 1].first_item; item++)
            try_item(own, item);
        return;
    }
    const uint32_t children[2] = {number + 1, nodes[number + 1].end};
    const double gaps[2] = {vxl_squared_gap(own->point, 0, &nodes[children[0]].box),
                            vxl_squared_gap(own->point, 0, &nodes[children[1]].box)};
    const int nearer = gaps[1] < gaps[0];
    visit(own, children[nearer], gaps[nearer]);
    visit(own, children[!nearer], gaps[!nearer]);
}

/* Returns the id of all the cube's cells, or 0 if it must be divided. */
static uint32_t judge_by_surface(const vxl_nearest_ids *nearest, const vxl_cube *cube) {
    const double side = 1U << cube->levels;
    search own = {nearest, .least = HUGE_VAL};
    for (int axis = 0; axis < 3; axis++)
        own.point[axis] = cube->corner[axis] + side / 2;
    visit(&own, 0, 0);
    const double distance = sqrt(own.least);
    if (cube->levels == 0 || distance >= DEEP_SIDES * side)
        return own.id;
    /* No cell's centre is farther than half of this from the cube's. */
    const double reach = distance + sqrt(3) * (side - 1);
    search rival = own;
    rival.least = reach * reach;
    rival.ignored_id = own.id;
    rival.id = 0;
    visit(&rival, 0, 0);
    return rival.id ? 0 : own.id;
}

/* Gets the id of all the cube's cells, or 0 if it must be divided. */
static vxl_status judge(vxl_nearest_ids *nearest, uint64_t first_cell, uint32_t levels, uint32_t *id) {
    const vxl_cube cube = vxl_cube_at(first_cell, levels);
    if (vxl_meets_id_box(nearest->boxes, &cube, id))
        return VXL_OK;
    if (!nearest->node_ids)
        VXL_TRY(build(nearest));
    *id = nearest->triangles.count > 0 ? judge_by_surface(nearest, &cube) : 0;
    return VXL_OK;
}

vxl_status vxl_nearest_id(vxl_nearest_ids *nearest, uint64_t cell, uint32_t *id, uint64_t *end) {
    const struct vxl_judged_cube *last = &nearest->judged[nearest->last_levels];
    const bool is_in_last = cell < last->end && last->end - cell <= vxl_cells_in(nearest->last_levels);
    *id = is_in_last ? last->id : 0;
    *end = last->end;
    for (uint32_t levels = VXL_MAX_LEVELS + 1; *id == 0 && levels-- > 0;) {
        struct vxl_judged_cube *cube = &nearest->judged[levels];
        const uint64_t first = cell >> 3 * levels << 3 * levels;
        *end = first + vxl_cells_in(levels);
        nearest->last_levels = levels;
        if (cube->end != *end)
            VXL_TRY(judge(nearest, first, levels, &cube->id));
        cube->end = *end;
        *id = cube->id;
    }
    return VXL_OK;
}

void vxl_nearest_ids_free(vxl_nearest_ids *nearest) {
    vxl_bvh_free(&nearest->bvh);
    VXL_FREE_ALL(nearest->triangles.at, nearest->node_ids);
}
