/* The public calls that apply an operation on volumes to an octree, or make an octree of a volume. */
#include "octree/operations.h"

#include "base/arrays.h"
#include "octree/dag.h"
#include "octree/decoder.h"
#include "octree/encoder.h"
#include "volume/compare.h"
#include "volume/operations.h"
#include "volume/voxels.h"

typedef struct memory_sink {
    vxl_node_sink sink;
    vxl_context *context;
    vxl_octree *octree;
} memory_sink;

static vxl_status allocate_nodes(vxl_node_sink *sink, const vxl_chunk *counts) {
    memory_sink *memory = (memory_sink *)sink;
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): there is always a block
    memory->octree->nodes = malloc((size_t)vxl_node_bytes(counts));
    return memory->octree->nodes ? VXL_OK : VXL_OUT_OF_MEMORY(memory->context);
}

static vxl_status copy_nodes(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count) {
    memcpy(((memory_sink *)sink)->octree->nodes + first_node, nodes, count * sizeof *nodes);
    return VXL_OK;
}

vxl_status vxl_octree_from_volume(vxl_context *context, vxl_volume *volume, vxl_octree **octree) {
    vxl_octree *made = NULL;
    VXL_TRY(VXL_ALLOCATE(context, made, 1));
    *made = (vxl_octree){{volume->size[0], volume->size[1], volume->size[2]},
                         volume->lattice,
                         .has_ids = vxl_has_channel(volume->channels, VXL_CHANNEL_ID),
                         .offered_channels = volume->channels};
    memory_sink memory = {
        {allocate_nodes, copy_nodes, .id_runs = made->has_ids ? &made->id_runs : NULL}, context, made};
    vxl_status status =
        (volume->key_of ? vxl_encode_dag : vxl_encode_octree)(context, volume, &memory.sink, &made->counts);
    if (status == VXL_OK)
        status = vxl_copy_id_names(context, volume->id_names, &made->id_names);
    if (status == VXL_OK)
        *octree = made;
    else
        vxl_octree_destroy(made);
    return status;
}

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
    if (status == VXL_OK)
        (*coarse)->offered_channels = octree->offered_channels;
    if (result)
        result->close(result);
    vxl_octree_decoder_free(&fine);
    return status;
}

vxl_status vxl_voxels_coarsen(vxl_context *context, const vxl_voxels *voxels, uint32_t level,
                              vxl_voxels **coarse) {
    VXL_REQUIRE_TO_CREATE(context, coarse, voxels);
    vxl_held_volume fine = vxl_voxels_as_volume(voxels);
    const uint32_t levels = vxl_levels_for(fine.volume.size);
    if (level < 1 || level > levels)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the volume has levels 1 to %u, and no level %u", levels,
                        level);
    vxl_volume *result = NULL;
    vxl_status status = vxl_coarsen_volume(context, "the volume", &(vxl_level_options){.level = level},
                                           &fine.volume, &result);
    if (status == VXL_OK)
        status = vxl_voxels_from_volume(context, result ? result : &fine.volume, coarse);
    if (result)
        result->close(result);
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
