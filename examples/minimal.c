/* The whole job in one call: minimal MODEL HEIGHT OUT */
#include <stdio.h>
#include <stdlib.h>
#include <voxelizer/voxelizer.h>

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s MODEL HEIGHT OUT\n", argv[0]);
        return 2;
    }
    const vxl_grid_options grid = {.struct_size = sizeof grid,
                                   .height = (uint32_t)strtoul(argv[2], NULL, 10)};
    const vxl_job job = {.struct_size = sizeof job, .model = argv[1], .grid = &grid, .output = argv[3]};
    vxl_report report = {.struct_size = sizeof report};

    vxl_context *context = NULL;
    const bool done =
        vxl_context_create(NULL, &context) == VXL_OK && vxl_run(context, &job, &report) == VXL_OK;
    if (done)
        printf("%llu voxels\n", (unsigned long long)report.voxels);
    else
        fprintf(stderr, "%s\n", vxl_message(context));
    vxl_context_destroy(context);
    return done ? 0 : 1;
}
