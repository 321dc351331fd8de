#include "commands.h"
#include "json.h"

#include <stdlib.h>

int run_convert(invocation *call) {
    const char *output = call->arguments.inputs[1];
    vxl_octree *octree = NULL;
    vxl_octree_info info;
    vxl_status status = load_octree(call, 0, &octree, &info);
    if (status == VXL_OK)
        status = vxl_octree_save(call->context, octree, output, &call->arguments.save);
    vxl_octree_destroy(octree);
    clear_progress();
    if (status != VXL_OK)
        return report_failure(call, status);

    const uint64_t bytes = file_bytes(output);
    if (call->arguments.json) {
        json_t *facts =
            json_pack("{so sI sI sO}", "size", json_size(info.size), "voxels", (json_int_t)info.voxels,
                      "bytes", (json_int_t)bytes, "warnings", call->warnings);
        return print_json(facts) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (!call->arguments.quiet) {
        print_text(stdout, output);
        printf(": %ux%ux%u, %s voxel%s, %s\n", info.size[0], info.size[1], info.size[2],
               with_commas(info.voxels).text, info.voxels == 1 ? "" : "s", as_bytes(bytes).text);
    }
    return EXIT_SUCCESS;
}
