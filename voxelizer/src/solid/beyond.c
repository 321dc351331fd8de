#include "solid/beyond.h"

/* The sketch's cells are the grid's own, or doubled until the model spans no more than this many. */
enum { MOST_SKETCH_CELLS = 508 };

bool vxl_plan_sketch(const vxl_placement *placement, vxl_beyond *beyond, vxl_grid *grid) {
    const vxl_grid *own = &placement->grid;
    *beyond = (vxl_beyond){placement, .scale = 1};
    if (!vxl_is_cut(placement))
        return false;
    *grid = (vxl_grid){sizeof *grid, .voxel_size = own->voxel_size, .up = own->up};
    double bounds[2][3];
    double sides[3];
    vxl_upright_bounds(&placement->scene->totals.bounds, own->up, bounds);
    vxl_subtract(bounds[1], bounds[0], sides);
    while (vxl_max_abs(sides) / grid->voxel_size > MOST_SKETCH_CELLS) {
        grid->voxel_size *= 2;
        beyond->scale /= 2;
    }
    for (int axis = 0; axis < 3; axis++) {
        beyond->offset[axis] = ceil((own->origin[axis] - bounds[0][axis]) / grid->voxel_size) + 1;
        grid->origin[axis] = own->origin[axis] - beyond->offset[axis] * grid->voxel_size;
        grid->size[axis] = (uint32_t)vxl_clamp(sides[axis] / grid->voxel_size, 0, MOST_SKETCH_CELLS) + 4;
    }
    return true;
}

static uint8_t contacts_in(const uint32_t *nodes, uint32_t node, const vxl_cube *cube, const vxl_box *cells) {
    if (!vxl_box_meets_cube(cells, cube))
        return 0;
    if (!(node & VXL_NODE_PARENT))
        return node == 0 ? VXL_MEETS_OUTSIDE : node == VXL_SKETCH_INTERIOR ? VXL_MEETS_INTERIOR : 0;
    uint8_t contacts = 0;
    for (uint32_t child = 0; child < VXL_BLOCK_NODES && !(contacts & VXL_MEETS_OUTSIDE); child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        contacts |= contacts_in(nodes, nodes[(node & ~VXL_NODE_PARENT) + child], &inner, cells);
    }
    return contacts;
}

static uint8_t contacts_at_cut(const vxl_beyond *beyond, vxl_box box) {
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = floor(box.low[axis] * beyond->scale) + beyond->offset[axis];
        box.high[axis] = floor((box.high[axis] - 1) * beyond->scale) + beyond->offset[axis] + 1;
        if (!beyond->sketch || !(box.low[axis] >= 0 && box.high[axis] <= beyond->sketch->size[axis]))
            return VXL_MEETS_OUTSIDE;
    }
    const vxl_subtree *tree = &beyond->sketch->tree;
    return VXL_MEETS_CUT | contacts_in(tree->nodes, VXL_NODE_PARENT, &tree->cube, &box);
}

uint8_t vxl_contacts_of(const vxl_beyond *beyond, const vxl_box *box) {
    const vxl_placement *placement = beyond->placement;
    uint8_t contacts = 0;
    for (int axis = 0; axis < 3; axis++) {
        vxl_box layer = *box;
        if (box->low[axis] == placement->low[axis]) {
            layer.high[axis] = box->low[axis] + 1;
            contacts |= placement->ends_low[axis] ? VXL_MEETS_OUTSIDE : contacts_at_cut(beyond, layer);
        }
        if (box->high[axis] == placement->high[axis]) {
            layer.low[axis] = box->high[axis] - 1;
            layer.high[axis] = box->high[axis];
            contacts |= placement->ends_high[axis] ? VXL_MEETS_OUTSIDE : contacts_at_cut(beyond, layer);
        }
    }
    return contacts;
}
