#include "commands.h"
#include "json.h"

#include <stdlib.h>

static int describe_octree(invocation *call) {
    vxl_octree_info info = {.struct_size = sizeof info};
    const vxl_status status = vxl_describe_file(call->context, call->arguments.inputs[0], &info);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    if (call->arguments.json) {
        json_t *facts = json_pack("{so sI si sI sO}", "size", json_size(info.size), "voxels",
                                  (json_int_t)info.voxels, "levels", (int)info.levels, "nodes",
                                  (json_int_t)info.node_count, "warnings", call->warnings);
        return print_json(json_with_placement(facts, info.origin, info.voxel_size)) ? EXIT_SUCCESS
                                                                                    : EXIT_FAILURE;
    }
    printf("size       %ux%ux%u\n", info.size[0], info.size[1], info.size[2]);
    printf("voxels     %s\n", with_commas(info.voxels).text);
    if (info.voxel_size > 0)
        printf("origin     %.12g, %.12g, %.12g\nvoxel size %.12g\n", info.origin[0], info.origin[1],
               info.origin[2], info.voxel_size);
    printf("levels     %u\n", info.levels);
    printf("nodes      %s (%s)\n", with_commas(info.node_count).text,
           as_bytes(info.node_count * sizeof(uint32_t)).text);
    return EXIT_SUCCESS;
}

int run_info(invocation *call) {
    return vxl_is_voxel_file(call->arguments.inputs[0]) ? describe_octree(call) : describe_model(call);
}
