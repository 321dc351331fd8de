/* Turning and padding a grid, and loading an assembly with ids, through the library. */
#include "support/support.h"

#include <stdio.h>

static const float low[3] = {1, 2, 3};
static const float high[3] = {9, 6, 5};

static vxl_grid grid_for(const vxl_scene *scene, vxl_grid_options options) {
    options.struct_size = sizeof options;
    vxl_grid grid = {.struct_size = sizeof grid};
    assert_ok(vxl_grid_fit(context, scene, &options, &grid));
    return grid;
}

static uint64_t count_and_destroy(vxl_voxels *voxels) {
    const uint64_t count = vxl_voxels_count(voxels);
    vxl_voxels_destroy(voxels);
    return count;
}

TEST(one_scene_is_voxelized_at_many_turns_and_stays_as_it_was) {
    vxl_scene *scene = box_scene(low, high);
    vxl_scene_info before = {.struct_size = sizeof before};
    assert_ok(vxl_scene_get_info(context, scene, &before));
    seed_random(4);
    for (uint32_t i = 0; i < 16; i++) {
        const vxl_grid grid = grid_for(
            scene, (vxl_grid_options){.voxel_size = 0.125,
                                      .up = i % 2,
                                      .pad = i % 3,
                                      .mirror = i / 2,
                                      .rotate = {random_between(-180, 180), random_between(0, 360), i}});
        const uint64_t count = count_and_destroy(
            volume_with(context, scene, &grid, (vxl_shape_options){.solid = VXL_SOLID_CENTRES}));
        assert_in_range(count, 64 * 512 * 99 / 100, 64 * 512 * 101 / 100);
    }
    vxl_scene_info after = {.struct_size = sizeof after};
    assert_ok(vxl_scene_get_info(context, scene, &after));
    assert_memory_equal(&before, &after, sizeof before);
    vxl_instance_info instance = {.struct_size = sizeof instance};
    assert_ok(vxl_scene_get_instance(context, scene, 0, &instance));
    assert_true(instance.transform[0] == 1 && instance.transform[5] == 1 && instance.transform[10] == 1);
    vxl_scene_destroy(scene);
}

TEST(the_grid_fits_the_turned_triangles_and_not_their_box) {
    vxl_scene *scene = scene_of(&(triangle){{{0, 0, 0}, {4, 4, 0}, {0, 0, 1}}}, 1);
    const vxl_grid grid = grid_for(scene, (vxl_grid_options){.height = 100, .rotate = {0, 0, 45}});
    assert_int_equal(grid.size[0], 1);
    assert_true(fabs(grid.voxel_size * 100 - sqrt(32)) < 1e-12);
    vxl_scene_destroy(scene);
}

static vxl_report report_of(const vxl_scene *scene, vxl_grid_options options, vxl_shape_options shape) {
    options.struct_size = sizeof options;
    shape.struct_size = sizeof shape;
    const vxl_job job = {sizeof job, .scene = scene, .grid = &options, .output = scratch_path("out.svoz"),
                         .shape = &shape};
    vxl_report report = {.struct_size = sizeof report};
    assert_ok(vxl_run(context, &job, &report));
    assert_int_equal(remove(job.output), 0);
    return report;
}

TEST(a_job_turns_its_scene_and_pads_it_by_the_band) {
    vxl_scene *scene = box_scene(low, high);
    vxl_grid_options options = {.voxel_size = 1, .mirror = VXL_MIRROR_X, .rotate = {0, 0, 90}};
    const vxl_shape_options distance = {.channels = 1 << VXL_CHANNEL_DISTANCE, .band = 1.5};
    vxl_report report = report_of(scene, options, distance);
    assert_memory_equal(report.size, ((uint32_t[]){8, 12, 6}), sizeof report.size);
    assert_memory_equal(report.origin, ((double[]){-8, -11, 1}), sizeof report.origin);
    options.flags = VXL_GRID_FIXED_PAD;
    report = report_of(scene, options, distance);
    assert_memory_equal(report.size, ((uint32_t[]){4, 8, 2}), sizeof report.size);
    vxl_scene_destroy(scene);
}

TEST(wrong_turns_are_refused) {
    vxl_scene *scene = box_scene(low, high);
    vxl_grid grid = {.struct_size = sizeof grid};
    vxl_grid_options options = {sizeof options, 8, .rotate = {NAN}};
    assert_fails(vxl_grid_fit(context, scene, &options, &grid), VXL_ERROR_ARGUMENT, "angles must be finite");
    options.rotate[0] = 10;
    grid.struct_size = offsetof(vxl_grid, rotate);
    assert_fails(vxl_grid_fit(context, scene, &options, &grid), VXL_ERROR_ARGUMENT,
                 "no room for the rotation");
    grid = unit_grid(4, 4, 4);
    grid.mirror = 8;
    vxl_voxels *voxels = NULL;
    assert_fails(vxl_voxelize(context, scene, &grid, NULL, &voxels), VXL_ERROR_ARGUMENT, "vxl_mirror_flags");
    vxl_scene_destroy(scene);
}

TEST(a_volume_has_the_ids_and_names_that_its_scene_was_loaded_with) {
    static const char first[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\no kept\nf 1 2 3\no dropped\nf 1 3 2\n";
    static const char second[] = "v 2 0 0\nv 3 0 0\nv 2 1 0\nf 1 2 3\n";
    const char *path = scratch_path("second.obj");
    write_bytes(path, second, strlen(second));
    const vxl_load_options options = {sizeof options, .add = (const char *[]){path, NULL},
                                      .skip = (const char *[]){"drop*", NULL}, .ids = VXL_IDS_OBJECT};
    vxl_scene *scene = NULL;
    assert_ok(vxl_scene_load_memory(context, first, strlen(first), "first.obj", &options, &scene));
    assert_string_equal(vxl_scene_file(scene, 1), path);
    assert_int_equal(remove(path), 0);
    const vxl_grid grid = grid_for(scene, (vxl_grid_options){.height = 1, .mirror = VXL_MIRROR_X});
    vxl_voxels *voxels = volume_with(context, scene, &grid, (vxl_shape_options){0});
    vxl_scene_destroy(scene);
    vxl_voxels_info info = {.struct_size = sizeof info};
    assert_ok(vxl_voxels_get_info(context, voxels, &info));
    assert_int_equal(info.name_count, 2);
    assert_string_equal(info.names[0].name, "kept");
    assert_string_equal(info.names[1].name, "second.obj");
    assert_int_equal(vxl_voxels_cell(voxels, VXL_CHANNEL_ID, 2, 0, 0), 1);
    assert_int_equal(vxl_voxels_cell(voxels, VXL_CHANNEL_ID, 0, 0, 0), 2);
    vxl_voxels_destroy(voxels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_scene_is_voxelized_at_many_turns_and_stays_as_it_was),
        cmocka_unit_test(the_grid_fits_the_turned_triangles_and_not_their_box),
        cmocka_unit_test(a_job_turns_its_scene_and_pads_it_by_the_band),
        cmocka_unit_test(wrong_turns_are_refused),
        cmocka_unit_test(a_volume_has_the_ids_and_names_that_its_scene_was_loaded_with),
    };
    return RUN_TESTS(tests);
}
