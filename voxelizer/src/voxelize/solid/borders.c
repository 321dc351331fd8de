/* Chooses the proxy's grid, and looks up border cells in the proxy. */
#include "voxelize/solid/borders.h"

/* The proxy's cells are the grid's own, or doubled until the model spans no more than this many. */
enum { MOST_PROXY_CELLS = 508 };

/* The layers between two distances from a border. Bit k is the layer from 2^k - 1 to 2^(k + 1) - 1 cells. */
static uint64_t layers_between(double nearest, double farthest) {
    if (farthest < 0)
        return 0;
    const uint64_t first = (uint64_t)1 << ilogb(vxl_clamp(nearest + 1, 1, 0x1p62));
    return ((uint64_t)2 << ilogb(vxl_min(farthest + 1, 0x1p62))) - first;
}

/* Moves each side of `kept` to the first layer beyond that border which none of its triangles reaches. */
static void shrink_to_empty_layers(const vxl_placement *placement, vxl_box *kept) {
    const vxl_scene *scene = placement->scene;
    const uint32_t *size = placement->grid.size;
    uint64_t layers[2][3] = {{0}};
    for (uint32_t instance = 0; instance < scene->instances.count; instance++) {
        const vxl_span all = {instance, 0, scene->meshes.at[scene->instances.at[instance].mesh].face_count};
        vxl_triangle_cursor cursor = vxl_cursor_over_spans(placement, &all, all.face_count > 0);
        for (vxl_cell_triangle triangle; vxl_next_triangle(&cursor, &triangle);) {
            const vxl_box box = vxl_triangle_bounds(&triangle);
            for (int axis = 0; axis < 3 && vxl_boxes_meet(&box, kept); axis++) {
                layers[0][axis] |= layers_between(-box.high[axis], -box.low[axis]);
                layers[1][axis] |= layers_between(box.low[axis] - size[axis], box.high[axis] - size[axis]);
            }
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        kept->low[axis] = 0.5 - ldexp(1, (int)vxl_lowest_bit(~layers[0][axis]));
        kept->high[axis] = size[axis] - 0.5 + ldexp(1, (int)vxl_lowest_bit(~layers[1][axis]));
    }
}

/* What lies beyond an empty layer encloses nothing on this side of it, so the proxy can end there. Otherwise
 * one stray triangle would make it too coarse to show any room. The second pass stops a large triangle that
 * was left out along one axis from counting along the others. */
static void leave_out_strays(const vxl_placement *placement, double bounds[2][3]) {
    const vxl_grid *grid = &placement->grid;
    vxl_box kept = {{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}};
    for (int pass = 0; pass < 2; pass++)
        shrink_to_empty_layers(placement, &kept);
    for (int axis = 0; axis < 3; axis++) {
        bounds[0][axis] = vxl_max(bounds[0][axis], grid->origin[axis] + kept.low[axis] * grid->voxel_size);
        bounds[1][axis] = vxl_min(bounds[1][axis], grid->origin[axis] + kept.high[axis] * grid->voxel_size);
    }
}

bool vxl_plan_proxy(const vxl_placement *placement, vxl_borders *borders, vxl_grid *grid) {
    const vxl_grid *own = &placement->grid;
    *borders = (vxl_borders){placement, .scale = 1};
    if (!vxl_is_cut(placement))
        return false;
    *grid = (vxl_grid){sizeof *grid, .voxel_size = own->voxel_size, .up = own->up};
    double bounds[2][3];
    double sides[3];
    vxl_upright_bounds(&placement->scene->totals.bounds, own->up, bounds);
    vxl_subtract(bounds[1], bounds[0], sides);
    if (vxl_max_abs(sides) / grid->voxel_size > MOST_PROXY_CELLS) {
        leave_out_strays(placement, bounds);
        vxl_subtract(bounds[1], bounds[0], sides);
    }
    while (vxl_max_abs(sides) / grid->voxel_size > MOST_PROXY_CELLS) {
        grid->voxel_size *= 2;
        borders->scale /= 2;
    }
    for (int axis = 0; axis < 3; axis++) {
        borders->offset[axis] = ceil((own->origin[axis] - bounds[0][axis]) / grid->voxel_size) + 1;
        grid->origin[axis] = own->origin[axis] - borders->offset[axis] * grid->voxel_size;
        grid->size[axis] = (uint32_t)vxl_clamp(sides[axis] / grid->voxel_size, 0, MOST_PROXY_CELLS) + 4;
    }
    return true;
}

/* What the box `cells` meets in the proxy's `node`, which covers `cube`. */
static uint8_t contacts_in(const uint32_t *nodes, uint32_t node, const vxl_cube *cube, const vxl_box *cells) {
    for (int axis = 0; axis < 3; axis++) {
        if (cells->high[axis] <= cube->corner[axis] ||
            cells->low[axis] >= cube->corner[axis] + (1U << cube->levels))
            return 0;
    }
    if (!(node & VXL_NODE_PARENT))
        return node == 0 ? VXL_MEETS_OUTSIDE : node == VXL_PROXY_INTERIOR ? VXL_MEETS_INTERIOR : 0;
    uint8_t contacts = 0;
    for (uint32_t child = 0; child < VXL_BLOCK_NODES && !(contacts & VXL_MEETS_OUTSIDE); child++) {
        const vxl_cube inner = vxl_child_cube(cube, child);
        contacts |= contacts_in(nodes, nodes[(node & ~VXL_NODE_PARENT) + child], &inner, cells);
    }
    return contacts;
}

static uint8_t contacts_at_cut(const vxl_borders *borders, vxl_box box) {
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = floor(box.low[axis] * borders->scale) + borders->offset[axis];
        box.high[axis] = floor((box.high[axis] - 1) * borders->scale) + borders->offset[axis] + 1;
        if (!borders->proxy || !(box.low[axis] >= 0 && box.high[axis] <= borders->proxy->size[axis]))
            return VXL_MEETS_OUTSIDE;
    }
    const vxl_octree *tree = borders->proxy;
    return VXL_MEETS_CUT | contacts_in(tree->nodes, VXL_NODE_PARENT, &tree->counts.cube, &box);
}

uint8_t vxl_contacts_of(const vxl_borders *borders, const vxl_box *box) {
    const vxl_placement *placement = borders->placement;
    uint8_t contacts = 0;
    for (int axis = 0; axis < 3; axis++) {
        vxl_box layer = *box;
        if (box->low[axis] == placement->low[axis]) {
            layer.high[axis] = box->low[axis] + 1;
            contacts |= placement->ends_low[axis] ? VXL_MEETS_OUTSIDE : contacts_at_cut(borders, layer);
        }
        if (box->high[axis] == placement->high[axis]) {
            layer.low[axis] = box->high[axis] - 1;
            layer.high[axis] = box->high[axis];
            contacts |= placement->ends_high[axis] ? VXL_MEETS_OUTSIDE : contacts_at_cut(borders, layer);
        }
    }
    return contacts;
}
