/* A job's keys for tilesets. */
#include "batch/job.h"

#include <math.h>

enum { USUAL_TILE_SIZE = 128, USUAL_SUBTREE_SIZE = 1000, USUAL_PACK_BYTES = 256 << 10 };

/* Past the list's end, each level has `growth` times the one before. A falling list is from the coarsest
 * level down, which is clear only if the job says how many there are. */
static vxl_status read_by_level(vxl_context *context, const vxl_batch_job *job, const char *key,
                                double growth, double values[VXL_MOST_TILESET_LEVELS]) {
    double given[VXL_MOST_TILESET_LEVELS] = {0};
    const size_t count = vxl_lengths_at(job, key, given);
    const bool falls = count > 0 && given[0] > given[count - 1] && count == job->tiles.levels;
    for (size_t level = 0; level < VXL_MOST_TILESET_LEVELS; level++) {
        if (level < count)
            values[level] = given[falls ? count - 1 - level : level];
        else if (level > 0)
            values[level] = vxl_min(values[level - 1] * growth, 1e300);
        if (values[level] < (level > 0 ? values[level - 1] : 0) && level < count)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "\"%s\" goes from the finest level to the coarsest, so its numbers cannot fall "
                            "or be negative",
                            key);
    }
    return VXL_OK;
}

void vxl_read_tile_options(vxl_batch_job *job) {
    const double pack_bytes = vxl_bytes_of(json_object_get(job->document, "batchedFileSize"));
    job->tiles =
        (vxl_tile_options){vxl_lowest_bit((uint64_t)vxl_number_at(job, "tileSize", USUAL_TILE_SIZE)),
                           .levels = (uint32_t)vxl_number_at(job, "levels", 0),
                           .tints_levels = vxl_has_key(job, "colorizeLevels"),
                           .has_master = !vxl_has_key(job, "skipAsset"),
                           .subtree_size = (uint32_t)vxl_number_at(job, "subtreeSize", USUAL_SUBTREE_SIZE),
                           .pack_bytes = pack_bytes > 0 ? (uint64_t)pack_bytes : USUAL_PACK_BYTES};
}

vxl_status vxl_read_tile_lengths(vxl_context *context, vxl_batch_job *job) {
    vxl_tile_options *tiles = &job->tiles;
    tiles->first_level = 0;
    tiles->errors[0] = sqrt(3) * job->grid.voxel_size;
    if (job->grid.voxel_size > 1e100)
        return VXL_FAIL(context, VXL_ERROR_DATA, "\"voxelSize\" exceeds the limit of 1e100");
    const uint32_t most_levels = tiles->levels ? tiles->levels : VXL_MOST_TILESET_LEVELS;
    double least_side = 0;
    vxl_lengths_at(job, "minCellSize", &least_side);
    least_side *= 1 - 1e-9;
    while (ldexp(job->grid.voxel_size, (int)(tiles->tile_levels + tiles->first_level)) < least_side) {
        if (++tiles->first_level == most_levels)
            return VXL_FAIL(context, VXL_ERROR_DATA, "\"minCellSize\" leaves out every one of the %u levels",
                            most_levels);
    }
    VXL_TRY(read_by_level(context, job, "levelCulling", 1, tiles->least_sizes));
    return read_by_level(context, job, "levelThresholds", 2, tiles->errors);
}
