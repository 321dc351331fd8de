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

/* Marks the instances that have a face in a body of several ids. `is_shared` starts as all false. */
static vxl_status find_shared_bodies(const vxl_nearest_ids *nearest, bool *is_shared, bool *has_any) {
    const vxl_shell_mesh *mesh = &nearest->shell->mesh;
    struct {
        uint32_t id;
        bool is_shared;
    } *parts = NULL;
    VXL_TRY(VXL_ALLOCATE(nearest->context, parts, mesh->part_count + 1));
    for (const vxl_shell_face *face = mesh->faces.at; face != VXL_END(mesh->faces); face++) {
        if (face->instance == VXL_ABSENT)
            continue;
        const uint32_t id = vxl_id_of_instance(nearest->placement->scene, face->instance);
        parts[face->part].is_shared |= parts[face->part].id != 0 && parts[face->part].id != id;
        parts[face->part].id = id;
    }
    for (const vxl_shell_face *face = mesh->faces.at; face != VXL_END(mesh->faces); face++) {
        if (face->instance != VXL_ABSENT && parts[face->part].is_shared)
            is_shared[face->instance] = *has_any = true;
    }
    free(parts);
    return VXL_OK;
}

/* `is_shared` has a flag for each instance. */
static vxl_status add_triangles(vxl_nearest_ids *nearest, bool *is_shared) {
    const vxl_scene *scene = nearest->placement->scene;
    bool has_shared_body = false;
    if (nearest->shell)
        VXL_TRY(find_shared_bodies(nearest, is_shared, &has_shared_body));
    for (uint32_t instance = 0; instance < scene->instances.count; instance++) {
        if (has_shared_body && !is_shared[instance])
            continue;
        const vxl_span all = {instance, 0, scene->meshes.at[scene->instances.at[instance].mesh].face_count};
        vxl_triangle_cursor cursor = vxl_cursor_over_spans(nearest->placement, &all, all.face_count > 0);
        for (vxl_cell_triangle triangle; vxl_next_triangle(&cursor, &triangle);)
            VXL_TRY(add_triangle(nearest, &triangle));
    }
    return VXL_OK;
}

static vxl_status build(vxl_nearest_ids *nearest) {
    bool *is_shared = NULL;
    VXL_TRY(VXL_ALLOCATE(nearest->context, is_shared, nearest->placement->scene->instances.count + 1));
    const vxl_status status = add_triangles(nearest, is_shared);
    free(is_shared);
    VXL_TRY(status);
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

static double squared_gap(const search *own, const vxl_float_box *box) {
    double gaps[3];
    for (int axis = 0; axis < 3; axis++)
        gaps[axis] = own->point[axis] - vxl_clamp(own->point[axis], box->low[axis], box->high[axis]);
    return vxl_dot(gaps, gaps);
}

static void try_item(search *own, uint32_t item) {
    const id_triangle *triangle = triangle_of(own->nearest, item);
    if (triangle->id == own->ignored_id ||
        squared_gap(own, &own->nearest->bvh.items.at[item].box) > own->least)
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
    const double gaps[2] = {squared_gap(own, &nodes[children[0]].box),
                            squared_gap(own, &nodes[children[1]].box)};
    const int nearer = gaps[1] < gaps[0];
    visit(own, children[nearer], gaps[nearer]);
    visit(own, children[!nearer], gaps[!nearer]);
}

/* Returns the id of all the cube's cells, or 0 if it must be divided. */
static uint32_t judge(const vxl_nearest_ids *nearest, uint64_t first_cell, uint32_t levels) {
    const double side = 1U << levels;
    search own = {nearest, {side / 2, side / 2, side / 2}, HUGE_VAL};
    for (uint32_t bit = 3 * levels; first_cell >> bit != 0; bit++)
        own.point[bit % 3] += (double)((first_cell >> bit & 1) << bit / 3);
    visit(&own, 0, 0);
    const double distance = sqrt(own.least);
    if (levels == 0 || distance >= DEEP_SIDES * side)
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

vxl_status vxl_nearest_id(vxl_nearest_ids *nearest, uint64_t cell, uint32_t *id, uint64_t *end) {
    if (!nearest->node_ids)
        VXL_TRY(build(nearest));
    *id = 0;
    *end = UINT64_MAX;
    for (uint32_t levels = VXL_MAX_LEVELS + 1; *id == 0 && nearest->triangles.count > 0 && levels-- > 0;) {
        struct vxl_judged_cube *cube = &nearest->judged[levels];
        const uint64_t first = cell >> 3 * levels << 3 * levels;
        *end = first + vxl_cells_in(levels);
        if (cube->end != *end)
            *cube = (struct vxl_judged_cube){*end, judge(nearest, first, levels)};
        *id = cube->id;
    }
    return VXL_OK;
}

void vxl_nearest_ids_free(vxl_nearest_ids *nearest) {
    vxl_bvh_free(&nearest->bvh);
    VXL_FREE_ALL(nearest->triangles.at, nearest->node_ids);
}
