/* `info` on a voxel file or a tileset. A model goes on to model_info.c. */
#include "channels.h"
#include "commands.h"
#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void print_placement(const double origin[3], double voxel_size, double metres_per_unit) {
    if (voxel_size > 0)
        printf("origin     %.12g, %.12g, %.12g\nvoxel size %.12g\nunits      %s\n", origin[0], origin[1],
               origin[2], voxel_size, as_unit(metres_per_unit).text);
}

static int describe_tileset(invocation *call) {
    vxl_tileset_info info = {.struct_size = sizeof info};
    const vxl_status status = vxl_describe_tileset(call->context, call->arguments.inputs[0], &info);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    if (call->arguments.json) {
        json_t *facts =
            json_pack("{s[III] sI sI si sI si}", "size", (json_int_t)info.size[0], (json_int_t)info.size[1],
                      (json_int_t)info.size[2], "voxels", (json_int_t)info.voxels, "all_voxels",
                      (json_int_t)info.all_voxels, "levels", (int)info.levels, "tiles",
                      (json_int_t)info.tiles, "tile_size", (int)info.tile_size);
        json_object_set_new(facts, "with", json_channels(info.channels));
        facts = json_with_unit(facts, info.metres_per_unit);
        return print_json(json_with_placement(facts, info.origin, info.voxel_size), call->warnings);
    }
    if (info.voxel_size > 0)
        printf("size       %" PRIu64 "x%" PRIu64 "x%" PRIu64 "\n", info.size[0], info.size[1], info.size[2]);
    printf("voxels     %s, and %s on all levels\n", with_commas(info.voxels).text,
           with_commas(info.all_voxels).text);
    print_placement(info.origin, info.voxel_size, info.metres_per_unit);
    if (info.channels)
        print_channels("with", info.channels);
    printf("levels     %u\ntiles      %s\n", info.levels, with_commas(info.tiles).text);
    return EXIT_SUCCESS;
}

static int describe_octree(invocation *call) {
    vxl_octree_info info = {.struct_size = sizeof info};
    const vxl_status status = vxl_describe_file(call->context, call->arguments.inputs[0], &info);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    const bool has_band = info.band > 0 && isfinite(info.band);
    if (call->arguments.json) {
        json_t *facts =
            json_pack("{so sI si sI si}", "size", json_size(info.size), "voxels", (json_int_t)info.voxels,
                      "levels", (int)info.levels, "nodes", (json_int_t)info.node_count, "ids", (int)info.ids);
        json_object_set_new(facts, "channels", json_channels(info.channels));
        if (has_band)
            json_object_set_new(facts, "band", json_real(info.band));
        facts = json_with_unit(facts, info.metres_per_unit);
        return print_json(json_with_placement(facts, info.origin, info.voxel_size), call->warnings);
    }
    printf("size       %ux%ux%u\n", info.size[0], info.size[1], info.size[2]);
    printf("voxels     %s\n", with_commas(info.voxels).text);
    print_placement(info.origin, info.voxel_size, info.metres_per_unit);
    print_channels("channels", info.channels);
    if (has_band)
        printf("band       %g cells\n", info.band);
    if (info.ids > 0)
        printf("ids        %s\n", with_commas(info.ids).text);
    printf("levels     %u\n", info.levels);
    printf("nodes      %s (%s)\n", with_commas(info.node_count).text,
           as_bytes(info.node_count * sizeof(uint32_t)).text);
    return EXIT_SUCCESS;
}

int run_info(invocation *call) {
    if (vxl_is_tileset_file(call->arguments.inputs[0]))
        return describe_tileset(call);
    return vxl_is_voxel_file(call->arguments.inputs[0]) ? describe_octree(call) : describe_model(call);
}
