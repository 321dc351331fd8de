#include "octree/octree.h"

#include "base/arrays.h"

void vxl_octree_destroy(vxl_octree *octree) {
    if (!octree)
        return;
    vxl_id_names_free(&octree->id_names);
    VXL_FREE_ALL(octree->id_runs.at, octree->nodes, octree);
}

vxl_volume vxl_describe_octree(const vxl_octree *octree) {
    vxl_volume volume = {.lattice = octree->lattice,
                         .channels = VXL_WITH_COLOUR | (octree->has_ids ? VXL_WITH_ID : 0),
                         .id_names = &octree->id_names,
                         .voxels = octree->counts.voxels};
    memcpy(volume.size, octree->size, sizeof volume.size);
    for (uint32_t level = 0; level < VXL_MAX_LEVELS; level++)
        volume.blocks[level] = octree->counts.blocks[level];
    return volume;
}

vxl_status vxl_report_info(vxl_context *context, const vxl_volume *volume, const uint32_t *nodes,
                           vxl_octree_info *info) {
    vxl_octree_info facts = {.levels = vxl_levels_for(volume->size),
                             .ids = volume->id_names ? (uint32_t)volume->id_names->all.count : 0,
                             .voxels = volume->voxels,
                             .node_count = vxl_known_bytes(volume, VXL_MAX_LEVELS) / sizeof *nodes,
                             .nodes = nodes,
                             .voxel_size = volume->lattice.voxel_size,
                             .metres_per_unit = volume->lattice.metres_per_unit,
                             .channels = volume->channels,
                             .band = volume->band};
    memcpy(facts.size, volume->size, sizeof facts.size);
    memcpy(facts.origin, volume->lattice.origin, sizeof facts.origin);
    return vxl_struct_write(context, "vxl_octree_info", info, &facts, sizeof facts);
}

vxl_status vxl_octree_get_info(vxl_context *context, const vxl_octree *octree, vxl_octree_info *info) {
    VXL_REQUIRE(context, octree && info);
    vxl_volume volume = vxl_describe_octree(octree);
    volume.channels |= octree->offered_channels;
    return vxl_report_info(context, &volume, octree->nodes, info);
}
