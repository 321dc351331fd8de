#include "octree/planter.h"

#include <stdlib.h>
#include <string.h>

static vxl_status add_block(vxl_planter *planter) {
    if (planter->nodes.count * sizeof(uint32_t) + VXL_BLOCK_BYTES > VXL_MAX_OCTREE_BYTES)
        return VXL_FAIL(planter->context, VXL_ERROR_LIMIT, "its octree would exceed the limit of 4 GiB");
    VXL_TRY(VXL_RESERVE(planter->context, planter->nodes, VXL_BLOCK_NODES));
    memset(planter->nodes.at + planter->nodes.count, 0, VXL_BLOCK_BYTES);
    planter->nodes.count += VXL_BLOCK_NODES;
    return vxl_poll_at(planter->context, planter->nodes.count);
}

vxl_status vxl_planter_begin(vxl_context *context, const uint32_t size[3], vxl_planter *planter) {
    *planter = (vxl_planter){context, {size[0], size[1], size[2]}, vxl_levels_for(size)};
    return add_block(planter);
}

vxl_status vxl_plant(vxl_planter *planter, const vxl_cube *cube, uint32_t leaf) {
    size_t node = vxl_child_holding(cube->corner, planter->levels - 1);
    for (uint32_t height = planter->levels - 1; height > cube->levels; height--) {
        if (planter->nodes.at[node] == 0) {
            planter->nodes.at[node] = VXL_NODE_PARENT | (uint32_t)planter->nodes.count;
            VXL_TRY(add_block(planter));
        }
        node = (planter->nodes.at[node] & ~VXL_NODE_PARENT) + vxl_child_holding(cube->corner, height - 1);
    }
    planter->nodes.at[node] = leaf;
    return VXL_OK;
}

vxl_status vxl_planter_end(vxl_planter *planter, vxl_status status, const vxl_lattice *lattice,
                           vxl_octree **octree) {
    if (status != VXL_OK) {
        free(planter->nodes.at);
        return status;
    }
    VXL_TRY(vxl_octree_from_nodes(planter->context, planter->size, planter->nodes.at,
                                  (uint32_t)(planter->nodes.count / VXL_BLOCK_NODES), octree));
    (*octree)->lattice = *lattice;
    return VXL_OK;
}
