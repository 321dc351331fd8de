/* Point clouds through the library: the caller's arrays, and files that a scene holds or streams. */
#include "support/support.h"

#include <unistd.h>

static vxl_scene_info facts_of(const vxl_scene *scene) {
    vxl_scene_info info = {sizeof info};
    assert_ok(vxl_scene_get_info(context, scene, &info));
    return info;
}

static vxl_scene *scene_with(vxl_points_desc desc) {
    vxl_scene *scene = empty_scene();
    desc.struct_size = sizeof desc;
    assert_ok(vxl_scene_add_points(context, scene, &desc));
    return scene;
}

TEST(the_callers_points_are_copied_from_any_type_and_stride) {
    struct {
        double position[3];
        float place[3], light[3];
        uint16_t words[3];
        uint8_t bytes[3];
    } points[] = {{{0.5, 0.5, 0.5}, {0.5F, 0.5F, 0.5F}, {1, 0, 0}, {65535, 0, 0}, {255, 0, 0}},
                  {{0.1, 0.9, 0.2}, {0.1F, 0.9F, 0.2F}, {0, 0, 1}, {0, 0, 65535}, {0, 0, 255}},
                  {{NAN, 0, 0}, {NAN, 0, 0}, {0, 1, 0}, {0, 65535, 0}, {0, 255, 0}},
                  {{2, 1, 0}, {2, 1, 0}, {0, 0.21586F, 0}, {0, 128 * 257, 0}, {0, 128, 0}}};
    const uint32_t stride = sizeof *points;
    const vxl_array doubles = {points->position, VXL_TYPE_DOUBLE, stride};
    vxl_scene *scenes[] = {
        scene_with((vxl_points_desc){.count = 4, doubles, {points->bytes, VXL_TYPE_UINT8, stride}}),
        scene_with((vxl_points_desc){.count = 4, doubles, {points->words, VXL_TYPE_UINT16, stride}}),
        scene_with((vxl_points_desc){.count = 4, {points->place, 0, stride}, {points->light, 0, stride}})};
    memset(points, 0, sizeof points);
    const vxl_grid grid = unit_grid(4, 4, 4);
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        assert_int_equal(facts_of(scenes[i]).points, 3);
        const voxel_array voxels = voxels_of(context, scenes[i], &grid);
        assert_int_equal(voxels.count, 2);
        assert_colour(voxels.at[0].colour, 188, 0, 188, 0);
        assert_colour(voxels.at[1].colour, 0, 128, 0, 0);
        assert_true(voxels.at[1].x == 2 && voxels.at[1].y == 1 && voxels.at[1].z == 0);
        free(voxels.at);
        vxl_scene_destroy(scenes[i]);
    }
}

TEST(a_turned_grid_leaves_the_scene_as_it_was) {
    static const double positions[] = {0, 0, 0, 3, 4, 0};
    vxl_scene *scene = scene_with((vxl_points_desc){.count = 2, {positions, VXL_TYPE_DOUBLE}});
    const vxl_grid_options options = {sizeof options, .voxel_size = 0.3, .rotate = {0, 0, 36.87}};
    vxl_grid grid = {sizeof grid};
    assert_ok(vxl_grid_fit(context, scene, &options, &grid));
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_int_equal(voxels.count, 2);
    assert_int_equal(voxels.at[0].y + voxels.at[1].y, 16);
    assert_true(facts_of(scene).bounds_max[1] == 4);
    free(voxels.at);
    vxl_scene_destroy(scene);
}

TEST(a_sample_is_spread_evenly_over_all_clouds) {
    enum { COUNT = 100000 };
    float(*positions)[3] = allocate(COUNT, sizeof *positions);
    for (size_t i = 0; i < COUNT; i++)
        memcpy(positions[i], (float[]){(float)i, 0, 0}, sizeof *positions);
    vxl_scene *scene = scene_with((vxl_points_desc){.count = COUNT * 3 / 4, {positions}});
    const vxl_points_desc rest = {
        sizeof rest, .count = COUNT / 4, {positions + COUNT * 3 / 4}, {positions + COUNT * 3 / 4}};
    assert_ok(vxl_scene_add_points(context, scene, &rest));
    double places[4][3];
    uint8_t colours[4][3];
    uint64_t count = 0;
    assert_ok(vxl_scene_read_points(context, scene, 4, *places, *colours, &count));
    assert_int_equal(count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(places[i][0], (i + 1) * COUNT / 4 - 1);
    assert_memory_equal(colours[2], ((uint8_t[]){200, 200, 200, 255, 0, 0}), 6);
    vxl_scene_destroy(scene);
    free(positions);
}

TEST(wrong_arrays_are_refused_and_leave_the_scene_alone) {
    static const float values[6] = {0};
    const struct {
        vxl_points_desc desc;
        const char *words;
    } cases[] = {{{.count = 1}, "positions are required"},
                 {{.count = 1, {values, VXL_TYPE_UINT8}}, "FLOAT or DOUBLE"},
                 {{.count = 1, {values}, {values, VXL_TYPE_UINT32}}, "colours must be"},
                 {{.count = 2, {values, .stride = 4}}, "stride"}};
    vxl_scene *scene = empty_scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxl_points_desc desc = cases[i].desc;
        desc.struct_size = sizeof desc;
        assert_fails(vxl_scene_add_points(context, scene, &desc), VXL_ERROR_ARGUMENT, cases[i].words);
    }
    assert_ok(vxl_scene_add_points(context, scene, &(vxl_points_desc){sizeof(vxl_points_desc)}));
    assert_int_equal(facts_of(scene).points, 0);
    vxl_scene_destroy(scene);
}

TEST(only_a_streamed_cloud_depends_on_its_file) {
    char text[] = "0 0 0\n1 2 3\n";
    const vxl_load_options streamed = {sizeof streamed, VXL_LOAD_STREAM_POINTS};
    vxl_scene *scenes[3] = {NULL};
    write_bytes(scratch_path("a.xyz"), text, strlen(text));
    assert_ok(vxl_scene_load(context, scratch_path("a.xyz"), &streamed, &scenes[0]));
    assert_ok(vxl_scene_load(context, scratch_path("a.xyz"), NULL, &scenes[1]));
    assert_ok(vxl_scene_load_memory(context, text, strlen(text), "a.xyz", &streamed, &scenes[2]));
    const vxl_grid grid = unit_grid(4, 4, 4);
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const voxel_array voxels = voxels_of(context, scenes[i], &grid);
        assert_int_equal(voxels.count, 2);
        free(voxels.at);
        write_bytes(scratch_path("a.xyz"), "0 0 0\n", 6);
        memset(text, 0, sizeof text);
    }
    vxl_voxels *voxels = NULL;
    assert_fails(vxl_voxelize(context, scenes[0], &grid, NULL, &voxels), VXL_ERROR_FILE, "changed");
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        vxl_scene_destroy(scenes[i]);
    unlink(scratch_path("a.xyz"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_points_are_copied_from_any_type_and_stride),
        cmocka_unit_test(a_turned_grid_leaves_the_scene_as_it_was),
        cmocka_unit_test(a_sample_is_spread_evenly_over_all_clouds),
        cmocka_unit_test(wrong_arrays_are_refused_and_leave_the_scene_alone),
        cmocka_unit_test(only_a_streamed_cloud_depends_on_its_file)};
    return RUN_TESTS(tests);
}
