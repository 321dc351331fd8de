/* Builds from the top down, splitting a node at the middle of the longest side of its items' centres. */
#include "voxelize/solid/shell/bvh.h"

/* Below DEEPEST_CUT a node's list is simply halved, which bounds the depth. */
enum { LEAF_ITEMS = 8, DEEPEST_CUT = 64 };
/* The splitting plane is chosen from at most about this many items. */
enum { SAMPLED_ITEMS = 32 };

void vxl_bvh_free(vxl_bvh *bvh) {
    VXL_FREE_ALL(bvh->items.at, bvh->nodes.at);
}

static vxl_float_box doubled_centre(const vxl_bvh_item *item) {
    vxl_float_box centre;
    for (int axis = 0; axis < 3; axis++)
        centre.low[axis] = centre.high[axis] = item->box.low[axis] + item->box.high[axis];
    return centre;
}

/* Partitions the items in two, and returns the size of the first group. */
static uint32_t cut(vxl_bvh_item *items, uint32_t count) {
    vxl_float_box centres = doubled_centre(items);
    for (uint32_t i = 1; i < count; i += count / SAMPLED_ITEMS + 1) {
        const vxl_float_box centre = doubled_centre(&items[i]);
        vxl_include_box(&centres, &centre);
    }
    int axis = 0;
    for (int other = 1; other < 3; other++) {
        if (centres.high[other] - centres.low[other] > centres.high[axis] - centres.low[axis])
            axis = other;
    }
    const float middle = (centres.low[axis] + centres.high[axis]) / 2;
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        const vxl_bvh_item item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += item.box.low[axis] + item.box.high[axis] < middle;
    }
    return lower > 0 && lower < count ? lower : count / 2;
}

static vxl_status add_node(vxl_context *context, vxl_bvh *bvh, uint32_t first, uint32_t count, int depth) {
    if (bvh->nodes.count == bvh->nodes.capacity)
        VXL_TRY(VXL_RESERVE(context, bvh->nodes, 1));
    const size_t own = bvh->nodes.count++;
    VXL_TRY(vxl_poll_at(context, 16 * bvh->nodes.count));
    vxl_bvh_item *items = bvh->items.at + first;
    vxl_float_box box = items->box;
    if (count <= LEAF_ITEMS) {
        for (uint32_t i = 1; i < count; i++)
            vxl_include_box(&box, &items[i].box);
    } else {
        const uint32_t lower = depth < DEEPEST_CUT ? cut(items, count) : count / 2;
        VXL_TRY(add_node(context, bvh, first, lower, depth + 1));
        const size_t second = bvh->nodes.count;
        VXL_TRY(add_node(context, bvh, first + lower, count - lower, depth + 1));
        vxl_include_box(&box, &bvh->nodes.at[own + 1].box);
        vxl_include_box(&box, &bvh->nodes.at[second].box);
    }
    bvh->nodes.at[own] = (vxl_bvh_node){box, first, (uint32_t)bvh->nodes.count};
    return VXL_OK;
}

vxl_status vxl_bvh_build(vxl_context *context, vxl_bvh *bvh) {
    const uint32_t count = (uint32_t)bvh->items.count;
    if (count > 0)
        VXL_TRY(add_node(context, bvh, 0, count, 0));
    return VXL_APPEND(context, bvh->nodes, &(vxl_bvh_node){.first_item = count}, 1);
}
