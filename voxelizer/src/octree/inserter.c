#include "octree/inserter.h"
#include "octree/validate.h"

#include <stdlib.h>
#include <string.h>

static vxl_status add_block(vxl_inserter *inserter) {
    if (inserter->nodes.count * sizeof(uint32_t) + VXL_BLOCK_BYTES > VXL_MAX_OCTREE_BYTES)
        return VXL_FAIL(inserter->context, VXL_ERROR_LIMIT, "its octree would exceed the limit of 4 GiB");
    VXL_TRY(VXL_APPEND(inserter->context, inserter->nodes, (uint32_t[VXL_BLOCK_NODES]){0}, VXL_BLOCK_NODES));
    return vxl_poll_at(inserter->context, inserter->nodes.count);
}

vxl_status vxl_inserter_begin(vxl_context *context, const uint32_t size[3], vxl_inserter *inserter) {
    *inserter = (vxl_inserter){context, {size[0], size[1], size[2]}, vxl_levels_for(size)};
    return add_block(inserter);
}

vxl_status vxl_insert_leaf(vxl_inserter *inserter, const vxl_cube *cube, uint32_t leaf) {
    assert(cube->levels < inserter->levels);
    size_t node = vxl_child_holding(cube->corner, inserter->levels - 1);
    for (uint32_t height = inserter->levels - 1; height > cube->levels; height--) {
        if (inserter->nodes.at[node] == 0) {
            inserter->nodes.at[node] = VXL_NODE_PARENT | (uint32_t)inserter->nodes.count;
            VXL_TRY(add_block(inserter));
        }
        node = (inserter->nodes.at[node] & ~VXL_NODE_PARENT) + vxl_child_holding(cube->corner, height - 1);
    }
    inserter->nodes.at[node] = leaf;
    return VXL_OK;
}

vxl_status vxl_inserter_end(vxl_inserter *inserter, vxl_status status, const vxl_lattice *lattice,
                            vxl_octree **octree) {
    if (status != VXL_OK) {
        free(inserter->nodes.at);
        return status;
    }
    VXL_TRY(vxl_octree_from_nodes(inserter->context, inserter->size, inserter->nodes.at,
                                  (uint32_t)(inserter->nodes.count / VXL_BLOCK_NODES), octree));
    (*octree)->lattice = *lattice;
    return VXL_OK;
}
