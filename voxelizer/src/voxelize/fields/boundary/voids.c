/* An enclosed space is known only by its cells. A face bounds one where it sees the centre of such a cell
 * nearby, and of no cell outside. */
#include "voxelize/fields/boundary/voids.h"

#include "voxelize/solid/borders.h"

/* Cells are tried in a cube of this side. Even in a room's corner it has one that no wall enters. */
enum { SIDE = 5 };

static bool passes_through(const vxl_face_set *faces, uint32_t face, const double from[3],
                           const double to[3]) {
    const double *normal = faces->normals[face].at;
    const double *origin = vxl_corner_of(faces->mesh, face, 0);
    const double heights[2] = {vxl_rounded_height(faces, from, origin, normal),
                               vxl_height_above(to, origin, normal)};
    if (heights[0] * heights[1] >= 0)
        return false;
    double crossing[3];
    vxl_zero_between(from, to, heights[0], heights[1], crossing);
    for (int k = 0; k < 3; k++) {
        double part[3];
        vxl_area_normal(vxl_corner_of(faces->mesh, face, k), vxl_corner_of(faces->mesh, face, (k + 1) % 3),
                        crossing, part);
        if (vxl_dot(part, normal) < -faces->tolerance)
            return false;
    }
    return true;
}

static bool is_in_sight(const vxl_face_set *faces, const double from[3], const double to[3]) {
    double low[3];
    double high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = vxl_min(from[axis], to[axis]);
        high[axis] = vxl_max(from[axis], to[axis]);
    }
    vxl_bvh_search search = {&faces->bvh, vxl_widened_box(low, high, 0), INT64_MAX};
    for (const vxl_bvh_item *item; (item = vxl_next_item(&search));) {
        if (passes_through(faces, item->number, from, to))
            return false;
    }
    return true;
}

bool vxl_faces_void(const vxl_face_set *faces, const vxl_octree *enclosed, uint32_t face,
                    const double point[3], double side) {
    const double *normal = faces->normals[face].at;
    bool sees_void = false;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int steps[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
        double centre[3];
        vxl_cube cell = {0};
        bool is_in_grid = true;
        for (int axis = 0; axis < 3; axis++) {
            centre[axis] = floor(point[axis] + side * normal[axis]) + steps[axis] + 1 - SIDE / 2.0;
            is_in_grid &= centre[axis] > 0 && centre[axis] < enclosed->size[axis];
            cell.corner[axis] = is_in_grid ? (uint32_t)centre[axis] : 0;
        }
        if (!is_in_grid || side * vxl_height_above(centre, point, normal) <= 0)
            continue;
        const uint32_t node = vxl_node_of(enclosed, &cell);
        if (node == 0 && is_in_sight(faces, point, centre))
            return false;
        sees_void = sees_void || (node == VXL_PROXY_INTERIOR && is_in_sight(faces, point, centre));
    }
    return sees_void;
}

static bool has_void_in(const vxl_octree *enclosed, uint32_t node, const vxl_cube *cube, const vxl_box *box) {
    for (int axis = 0; axis < 3; axis++) {
        if (cube->corner[axis] > box->high[axis] + SIDE ||
            cube->corner[axis] + (1U << cube->levels) < box->low[axis] - SIDE)
            return false;
    }
    for (uint32_t child = 0; child < VXL_BLOCK_NODES && node & VXL_NODE_PARENT; child++) {
        const vxl_cube part = vxl_child_cube(cube, child);
        if (has_void_in(enclosed, vxl_children_of(enclosed, node)[child], &part, box))
            return true;
    }
    return node == VXL_PROXY_INTERIOR;
}

bool vxl_is_near_void(const vxl_octree *enclosed, const vxl_box *box) {
    return has_void_in(enclosed, VXL_NODE_PARENT, &enclosed->counts.cube, box);
}
