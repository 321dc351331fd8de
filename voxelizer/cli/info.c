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

static int describe_model(invocation *call) {
    vxl_scene *scene = NULL;
    vxl_scene_info info = {.struct_size = sizeof info};
    vxl_status status = vxl_scene_load(call->context, call->arguments.inputs[0], &scene);
    if (status == VXL_OK)
        status = vxl_scene_get_info(call->context, scene, &info);
    vxl_scene_destroy(scene);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);
    const double *low = info.bounds_min;
    const double *high = info.bounds_max;
    if (call->arguments.json) {
        json_t *facts = json_pack("{sI sI sI si s{so so} sO}", "triangles", (json_int_t)info.triangles,
                                  "meshes", (json_int_t)info.meshes, "instances", (json_int_t)info.instances,
                                  "textures", (int)info.textures, "bounds", "min", json_point(low), "max",
                                  json_point(high), "warnings", call->warnings);
        return print_json(facts) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    printf("triangles  %s\n", with_commas(info.triangles).text);
    printf("meshes     %s\n", with_commas(info.meshes).text);
    printf("instances  %s\n", with_commas(info.instances).text);
    printf("textures   %s\n", with_commas(info.textures).text);
    printf("bounds     %.9g,%.9g,%.9g,%.9g,%.9g,%.9g\n", low[0], low[1], low[2], high[0], high[1], high[2]);
    return EXIT_SUCCESS;
}

int run_info(invocation *call) {
    return vxl_is_voxel_file(call->arguments.inputs[0]) ? describe_octree(call) : describe_model(call);
}
