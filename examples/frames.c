/* Frames of a model's first animation, on one lattice: frames MODEL VOXEL_SIZE
 * The model is read once and baked, so that each frame only maps it. */
#include <stdio.h>
#include <stdlib.h>
#include <voxelizer/voxelizer.h>

enum { FRAMES_PER_SECOND = 4 };

static bool write_frame(vxl_context *context, const char *animation, int frame, double voxel_size) {
    char output[32];
    snprintf(output, sizeof output, "frame-%03d.svo", frame);
    const vxl_load_options pose = {
        .struct_size = sizeof pose, .animation = animation, .time = (double)frame / FRAMES_PER_SECOND};
    const vxl_grid_options grid = {.struct_size = sizeof grid, .voxel_size = voxel_size};
    const vxl_job job = {
        .struct_size = sizeof job, .model = "frames.vxb", .load = &pose, .grid = &grid, .output = output};
    return vxl_run(context, &job, NULL) == VXL_OK;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s MODEL VOXEL_SIZE\n", argv[0]);
        return 2;
    }
    const vxl_load_options options = {.struct_size = sizeof options, .flags = VXL_LOAD_ISOLATED};
    vxl_animation_info animation = {.struct_size = sizeof animation};
    vxl_context *context = NULL;
    vxl_scene *scene = NULL;
    bool done = vxl_context_create(NULL, &context) == VXL_OK &&
                vxl_scene_load(context, argv[1], &options, &scene) == VXL_OK &&
                vxl_scene_get_animation(context, scene, 0, &animation) == VXL_OK &&
                vxl_scene_save(context, scene, "frames.vxb") == VXL_OK;
    for (int frame = 0; done && frame <= animation.seconds * FRAMES_PER_SECOND; frame++)
        done = write_frame(context, animation.name, frame, strtod(argv[2], NULL));
    if (!done)
        fprintf(stderr, "%s\n", vxl_message(context));
    vxl_scene_destroy(scene);
    vxl_context_destroy(context);
    return done ? 0 : 1;
}
