#include "commands.h"
#include "json.h"

#include <stdlib.h>

vxl_status load_octree(const invocation *call, int which, vxl_octree **octree, vxl_octree_info *info) {
    *info = (vxl_octree_info){.struct_size = sizeof *info};
    const vxl_status status = vxl_octree_load(call->context, call->arguments.inputs[which], octree);
    return status == VXL_OK ? vxl_octree_get_info(call->context, *octree, info) : status;
}

static int describe_octree(invocation *call) {
    vxl_octree *octree = NULL;
    vxl_octree_info info;
    const vxl_status status = load_octree(call, 0, &octree, &info);
    vxl_octree_destroy(octree);
    if (status != VXL_OK)
        return report_failure(call, status);
    if (call->arguments.json) {
        json_t *facts = json_pack("{so sI si sI sO}", "size", json_size(info.size), "voxels",
                                  (json_int_t)info.voxels, "levels", (int)info.levels, "nodes",
                                  (json_int_t)info.node_count, "warnings", call->warnings);
        return print_json(facts) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    printf("size       %ux%ux%u\n", info.size[0], info.size[1], info.size[2]);
    printf("voxels     %s\n", with_commas(info.voxels).text);
    printf("levels     %u\n", info.levels);
    printf("nodes      %s (%s)\n", with_commas(info.node_count).text,
           as_bytes(info.node_count * sizeof(uint32_t)).text);
    return EXIT_SUCCESS;
}

int run_info(invocation *call) {
    return vxl_is_voxel_file(call->arguments.inputs[0]) ? describe_octree(call) : describe_model(call);
}
