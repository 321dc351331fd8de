/* Each node is cut across the middle of the longest side of its items' centres. */
#include "voxelize/solid/shell/box_tree.h"

#include <stdlib.h>

/* From the deepest cut on a node is just halved, which bounds the depth. */
enum { LEAF_ITEMS = 8, DEEPEST_CUT = 64 };
/* The cut is chosen by at most about this many items. */
enum { SAMPLED_ITEMS = 32 };

void vxl_box_tree_free(vxl_box_tree *tree) {
    free(tree->items.at);
    free(tree->nodes.at);
    *tree = (vxl_box_tree){0};
}

static void include(vxl_float_box *box, const vxl_float_box *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = other->low[axis] < box->low[axis] ? other->low[axis] : box->low[axis];
        box->high[axis] = other->high[axis] > box->high[axis] ? other->high[axis] : box->high[axis];
    }
}

static vxl_float_box doubled_centre(const vxl_boxed_item *item) {
    vxl_float_box centre;
    for (int axis = 0; axis < 3; axis++)
        centre.low[axis] = centre.high[axis] = item->box.low[axis] + item->box.high[axis];
    return centre;
}

/* Returns how many come first. */
static uint32_t cut(vxl_boxed_item *items, uint32_t count) {
    vxl_float_box centres = doubled_centre(items);
    for (uint32_t i = 1; i < count; i += count / SAMPLED_ITEMS + 1) {
        const vxl_float_box centre = doubled_centre(&items[i]);
        include(&centres, &centre);
    }
    int axis = 0;
    for (int other = 1; other < 3; other++) {
        if (centres.high[other] - centres.low[other] > centres.high[axis] - centres.low[axis])
            axis = other;
    }
    const float middle = (centres.low[axis] + centres.high[axis]) / 2;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        const vxl_boxed_item item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += item.box.low[axis] + item.box.high[axis] < middle;
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

static vxl_status add_node(vxl_context *context, vxl_box_tree *tree, uint32_t first, uint32_t count,
                           int depth) {
    if (tree->nodes.count == tree->nodes.capacity)
        VXL_TRY(VXL_RESERVE(context, tree->nodes, 1));
    const size_t own = tree->nodes.count++;
    VXL_TRY(vxl_poll_at(context, 16 * tree->nodes.count));
    vxl_boxed_item *items = tree->items.at + first;
    vxl_float_box box = items->box;
    if (count <= LEAF_ITEMS) {
        for (uint32_t i = 1; i < count; i++)
            include(&box, &items[i].box);
    } else {
        const uint32_t lower = depth < DEEPEST_CUT ? cut(items, count) : count / 2;
        VXL_TRY(add_node(context, tree, first, lower, depth + 1));
        const size_t second = tree->nodes.count;
        VXL_TRY(add_node(context, tree, first + lower, count - lower, depth + 1));
        include(&box, &tree->nodes.at[own + 1].box);
        include(&box, &tree->nodes.at[second].box);
    }
    tree->nodes.at[own] = (vxl_box_node){box, first, (uint32_t)tree->nodes.count};
    return VXL_OK;
}

vxl_status vxl_box_tree_build(vxl_context *context, vxl_box_tree *tree) {
    const uint32_t count = (uint32_t)tree->items.count;
    if (count > 0)
        VXL_TRY(add_node(context, tree, 0, count, 0));
    return VXL_APPEND(context, tree->nodes, &(vxl_box_node){.first_item = count}, 1);
}
