#include "volume/editing/inside_mark.h"

bool vxl_lacks_side(const vxl_volume *volume, uint64_t voxels) {
    return voxels == 0 && volume->channels & VXL_WITH_DISTANCE && volume->band >= 1 &&
           isfinite(volume->band) && volume->lattice.voxel_size > 0;
}

vxl_status vxl_mark_inside(vxl_store *store) {
    uint8_t masks[VXL_CHUNK_LEVELS];
    vxl_chunk chunk = {{.levels = store->chunk_levels}, .voxels = 1, .child_masks = masks};
    for (uint32_t level = 0; level < store->chunk_levels; level++)
        chunk.blocks[level] = masks[level] = 1;
    chunk.colour.uniform = VXL_GREY_LEAF;
    chunk.channels[VXL_CHANNEL_DISTANCE].uniform = vxl_value_of_float(-(float)vxl_store_far_distance(store));
    return vxl_store_add(store, &chunk);
}
