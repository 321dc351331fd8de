#include "voxelize/solid/id_boxes.h"

/* In cells. A surface voxel's centre is up to half a cell from its face, which snapping moves a little. */
#define MARGIN 0.55
/* Far beyond any grid, and within the range of floats. */
#define FARTHEST_CELL 1e18

/* An id with more boxes near it than this is filled. */
enum { MOST_VISITS = 1024 };

typedef struct body {
    vxl_bounds bounds;
    uint32_t id; /* of one of its faces */
    bool is_shared;
} body;

static vxl_float_box box_around(vxl_bounds bounds) {
    for (int axis = 0; axis < 3; axis++) {
        bounds.low[axis] = vxl_clamp(bounds.low[axis], -FARTHEST_CELL, FARTHEST_CELL);
        bounds.high[axis] = vxl_clamp(bounds.high[axis], -FARTHEST_CELL, FARTHEST_CELL);
    }
    return vxl_widened_box(bounds.low, bounds.high, MARGIN);
}

/* Returns whether any body has several ids. */
static bool find_shared_bodies(const vxl_scene *scene, const vxl_shell_mesh *mesh, body *bodies) {
    bool has_any = false;
    for (const vxl_shell_face *face = mesh->faces.at; face != VXL_END(mesh->faces); face++) {
        if (face->instance == VXL_ABSENT)
            continue;
        body *own = &bodies[face->part];
        const uint32_t id = vxl_id_of_instance(scene, face->instance);
        if (own->id != 0 && own->id != id && !own->is_shared) {
            own->bounds = VXL_NO_BOUNDS;
            own->is_shared = has_any = true;
        }
        own->id = id;
    }
    return has_any;
}

static vxl_status add_shared_bodies(vxl_context *context, const vxl_scene *scene, const vxl_shell_mesh *mesh,
                                    body *bodies, vxl_id_boxes *boxes) {
    if (!find_shared_bodies(scene, mesh, bodies))
        return VXL_OK;
    VXL_TRY(VXL_ALLOCATE(context, boxes->is_shared, scene->instances.count));
    for (const vxl_shell_face *face = mesh->faces.at; face != VXL_END(mesh->faces); face++) {
        if (face->instance == VXL_ABSENT || !bodies[face->part].is_shared)
            continue;
        boxes->is_shared[face->instance] = true;
        for (int k = 0; k < 3; k++)
            vxl_bounds_extend(&bodies[face->part].bounds, vxl_point_at(mesh, face->corners[k]));
    }
    for (const body *own = bodies; own < bodies + mesh->part_count; own++) {
        if (own->is_shared)
            VXL_TRY(VXL_PUSH(context, boxes->bvh.items, (vxl_bvh_item){box_around(own->bounds), VXL_ABSENT}));
    }
    return VXL_OK;
}

static bool meets_later_rank(const vxl_bvh *bvh, const vxl_bvh_item *own) {
    vxl_bvh_search search = {bvh, own->box, MOST_VISITS};
    for (const vxl_bvh_item *other; (other = vxl_next_item(&search));) {
        if (other->number > own->number)
            return true;
    }
    return search.visits_left < 0;
}

/* The items are numbered by rank at first, and the shared bodies as VXL_ABSENT, which is later than any. */
static vxl_status keep_last_ranks(vxl_context *context, vxl_id_groups *groups, vxl_bvh *bvh) {
    VXL_TRY(vxl_bvh_build(context, bvh));
    for (size_t i = 0; i < bvh->items.count; i++) {
        if (bvh->items.at[i].number != VXL_ABSENT)
            groups->all.at[bvh->items.at[i].number].needs_no_fill = !meets_later_rank(bvh, &bvh->items.at[i]);
        VXL_TRY(vxl_poll_at(context, 64 * i));
    }
    size_t kept = 0;
    bool has_id = false;
    for (const vxl_bvh_item *item = bvh->items.at; item != VXL_END(bvh->items); item++) {
        const vxl_id_group *group = item->number == VXL_ABSENT ? NULL : &groups->all.at[item->number];
        if (!group || group->needs_no_fill)
            bvh->items.at[kept++] = (vxl_bvh_item){item->box, group ? group->id : 0};
        has_id |= group && group->needs_no_fill;
    }
    bvh->items.count = has_id ? kept : 0;
    bvh->nodes.count = 0;
    return vxl_bvh_build(context, bvh);
}

vxl_status vxl_find_id_boxes(vxl_context *context, const vxl_placement *placement, const vxl_shell *shell,
                             vxl_id_groups *groups, vxl_id_boxes *boxes) {
    *boxes = (vxl_id_boxes){0};
    body *bodies = NULL;
    VXL_TRY(VXL_ALLOCATE(context, bodies, shell->mesh.part_count + 1));
    const vxl_status status = add_shared_bodies(context, placement->scene, &shell->mesh, bodies, boxes);
    free(bodies);
    VXL_TRY(status);
    for (uint32_t rank = 0; rank < groups->all.count; rank++) {
        const vxl_bounds bounds =
            vxl_transform_bounds(&placement->world_to_cell, &groups->all.at[rank].totals.bounds);
        VXL_TRY(VXL_PUSH(context, boxes->bvh.items, (vxl_bvh_item){box_around(bounds), rank}));
    }
    return keep_last_ranks(context, groups, &boxes->bvh);
}

void vxl_id_boxes_free(vxl_id_boxes *boxes) {
    vxl_bvh_free(&boxes->bvh);
    free(boxes->is_shared);
}

bool vxl_meets_id_box(const vxl_id_boxes *boxes, const vxl_cube *cube, uint32_t *id) {
    vxl_bvh_search search = {&boxes->bvh, .visits_left = INT64_MAX};
    for (int axis = 0; axis < 3; axis++) {
        search.box.low[axis] = (float)cube->corner[axis] + 0.5F;
        search.box.high[axis] = (float)(cube->corner[axis] + (1U << cube->levels)) - 0.5F;
    }
    *id = 0;
    size_t count = 0;
    for (const vxl_bvh_item *item; (*id == 0 || count == 1) && (item = vxl_next_item(&search)); count++)
        *id = item->number != 0 ? item->number : *id;
    const bool meets = *id != 0;
    *id = count == 1 ? *id : 0;
    return meets;
}
