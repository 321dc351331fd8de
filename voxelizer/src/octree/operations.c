/* The public calls that apply an operation on volumes to an octree, or make an octree of a volume. */
#include "volume/operations.h"
#include "octree/build.h"
#include "octree/decoder.h"
#include "volume/compare.h"
#include "volume/voxels.h"

vxl_status vxl_octree_build(vxl_context *context, const vxl_voxels *voxels, vxl_octree **octree) {
    VXL_REQUIRE_TO_CREATE(context, octree, voxels);
    VXL_TRY(vxl_progress(context, VXL_STAGE_BUILD, 0));
    vxl_held_volume held = vxl_voxels_as_volume(voxels);
    return vxl_octree_from_volume(context, &held.volume, octree);
}

vxl_status vxl_octree_coarsen(vxl_context *context, const vxl_octree *octree, uint32_t level,
                              vxl_octree **coarse) {
    VXL_REQUIRE_TO_CREATE(context, coarse, octree);
    if (level < 1 || level > octree->counts.cube.levels)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the octree has levels 1 to %u, and no level %u",
                        octree->counts.cube.levels, level);
    vxl_octree_decoder fine = vxl_decode_octree(context, octree);
    vxl_volume *result = NULL;
    vxl_status status =
        vxl_coarsen_volume(context, "", &(vxl_level_options){.level = level}, &fine.volume, &result);
    if (status == VXL_OK)
        status = vxl_octree_from_volume(context, result ? result : &fine.volume, coarse);
    if (result)
        result->close(result);
    vxl_octree_decoder_free(&fine);
    return status;
}

vxl_status vxl_octree_compare(vxl_context *context, const vxl_octree *a, const vxl_octree *b,
                              vxl_comparison *comparison) {
    VXL_REQUIRE(context, a && b && comparison);
    vxl_octree_decoder decoders[2] = {vxl_decode_octree(context, a), vxl_decode_octree(context, b)};
    const vxl_status status =
        vxl_compare_volumes(context, &decoders[0].volume, &decoders[1].volume, comparison);
    vxl_octree_decoder_free(&decoders[0]);
    vxl_octree_decoder_free(&decoders[1]);
    return status;
}
