/* Fitting grids. */
#include "support/support.h"

static vxl_status fit_box(const float box[6], vxl_grid_options options, vxl_grid *grid) {
    vxl_scene *scene = box_scene(box, box + 3);
    options.struct_size = sizeof options;
    *grid = (vxl_grid){.struct_size = sizeof *grid};
    const vxl_status status = vxl_grid_fit(context, scene, &options, grid);
    vxl_scene_destroy(scene);
    return status;
}

TEST(options_give_the_size_and_the_placement) {
    const double bounds[] = {-1, 0.5, 2, 3, 2.5, 3.25};
    const struct {
        float box[6];
        vxl_grid_options options;
        uint32_t size[3];
        double origin[3], voxel_size;
    } cases[] = {
        {{0.1F, 0.2F, 0.3F, 0.4F, 0.7F, 1}, {.height = 5}, {3, 5, 7}, {0.1, 0.2, 0.3}, 0.1},
        {{0, 0, 0, 1.01F, 1, 0.001F}, {.height = 4}, {5, 4, 1}, {0, 0, 0}, 0.25},
        {{0, 0, 0, 8, 4, 2}, {.height = 16, .fit = VXL_FIT_LONGEST}, {16, 8, 4}, {0, 0, 0}, 0.5},
        {{0, 0, 0, 8, 4, 2}, {.height = 8, .fit = VXL_FIT_CUBE}, {8, 8, 8}, {0, -2, -3}, 1},
        {{0, 5, 0, 2, 5, 1}, {.height = 8}, {8, 1, 4}, {0, 5, 0}, 0.25},
        {{0, 0, 0, 2, 1e-8F, 1}, {.height = 8}, {8, 1, 4}, {0, 0, 0}, 0.25},
        {{0, 0, 0, 0.3F, 0.3F, 0.3F}, {.voxel_size = 0.1}, {3, 3, 3}, {0, 0, 0}, 0.1},
        {{-1.5F, 0.7F, 2.1F, 1.5F, 0.8F, 4.2F}, {.voxel_size = 0.7}, {6, 1, 3}, {-2.1, 0.7, 2.1}, 0.7},
        {{0, 0, 0, 4, 2, 3}, {.height = 3, .up = VXL_UP_Z}, {4, 3, 2}, {0, 0, -2}, 1},
        {{0, 0, 0, 9, 9, 9}, {.height = 4, .bounds = bounds}, {8, 4, 3}, {-1, 0.5, 2}, 0.5},
        {{0, 0, 0, 9, 9, 9}, {.voxel_size = 2, .bounds = bounds}, {2, 1, 1}, {-1, 0.5, 2}, 2},
        {{0, 0, 0, 1, 1, 1}, {.height = VXL_MAX_SIDE}, {65536, 65536, 65536}, {0, 0, 0}, 1.0 / 65536},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxl_grid grid;
        assert_ok(fit_box(cases[i].box, cases[i].options, &grid));
        assert_memory_equal(grid.size, cases[i].size, sizeof grid.size);
        assert_true(fabs(grid.voxel_size - cases[i].voxel_size) < 1e-7);
        for (int axis = 0; axis < 3; axis++)
            assert_true(fabs(grid.origin[axis] - cases[i].origin[axis]) < 1e-7);
    }
}

TEST(wrong_options_are_named) {
    const struct {
        vxl_grid_options options;
        vxl_status status;
        const char *words;
    } cases[] = {
        {{0}, VXL_ERROR_ARGUMENT, "height"},
        {{.height = 65537}, VXL_ERROR_ARGUMENT, "65,536"},
        {{.height = 4, .fit = 9}, VXL_ERROR_ARGUMENT, "fit"},
        {{.height = 4, .voxel_size = 1}, VXL_ERROR_ARGUMENT, "combined"},
        {{.voxel_size = -1}, VXL_ERROR_ARGUMENT, "positive"},
        {{.voxel_size = NAN}, VXL_ERROR_ARGUMENT, "positive"},
        {{.height = 4, .bounds = (double[]){0, 0, 0, 1, -1, 1}}, VXL_ERROR_ARGUMENT, "bounds"},
        {{.height = 4, .bounds = (double[]){0, 0, 0, 1, INFINITY, 1}}, VXL_ERROR_ARGUMENT, "bounds"},
        {{.voxel_size = 1, .in_metres = VXL_METRES_VOXEL_SIZE}, VXL_ERROR_ARGUMENT, "metres_per_unit"},
        {{.voxel_size = 1, .in_metres = 128}, VXL_ERROR_ARGUMENT, "newer library"},
        {{.voxel_size = 1, .reserved = 1}, VXL_ERROR_ARGUMENT, "newer library"},
        {{.height = 40000}, VXL_ERROR_LIMIT, "80000x40000x40000"},
        {{.voxel_size = 1e-300}, VXL_ERROR_LIMIT, "larger voxel size"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxl_grid grid;
        assert_fails(fit_box((float[]){1, 1, 1, 3, 2, 2}, cases[i].options, &grid), cases[i].status,
                     cases[i].words);
    }
}

TEST(a_cube_around_bounds_still_cuts_at_them) {
    const float box[] = {0, -20, 0, 8, 20, 8};
    vxl_grid grid;
    assert_ok(fit_box(
        box, (vxl_grid_options){.height = 8, .fit = VXL_FIT_CUBE, .bounds = (double[]){0, 0, 0, 8, 2, 8}},
        &grid));
    vxl_scene *scene = box_scene(box, box + 3);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_int_equal(voxels.count, 2 * (8 * 8 - 6 * 6));
    for (size_t i = 0; i < voxels.count; i++)
        assert_in_range(voxels.at[i].y, 3, 4);
    free(voxels.at);
    vxl_scene_destroy(scene);
}

TEST(z_up_turns_without_mirroring) {
    vxl_scene *scene = box_scene((float[]){2, -4, 5}, (float[]){3, -3, 6});
    vxl_grid grid = unit_grid(8, 8, 8);
    grid.up = VXL_UP_Z;
    vxl_octree *octree = octree_of(context, scene, &grid);
    assert_int_equal(info_of(octree).voxels, 1);
    assert_int_not_equal(vxl_octree_cell(octree, 2, 5, 3), 0);
    vxl_octree_destroy(octree);
    vxl_scene_destroy(scene);
}

TEST(doubles_keep_their_digits_at_map_coordinates) {
    triangle box[12];
    box_triangles((float[]){0, 0, 0}, (float[]){1, 1, 1}, box);
    double positions[36][3];
    for (int i = 0; i < 108; i++)
        positions[i / 3][i % 3] = 5000000.123 + 0.1 * box[i / 9].corners[i / 3 % 3][i % 3];
    const vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                                .vertex_count = 36,
                                .triangle_count = 12,
                                .positions = {positions, VXL_TYPE_DOUBLE}};
    vxl_scene *scene = empty_scene();
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    const vxl_grid grid = fitted_grid(scene, 10);
    assert_true(fabs(grid.origin[0] - 5000000.123) < 1e-6);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_int_equal(voxels.count, 10 * 10 * 10 - 8 * 8 * 8);
    free(voxels.at);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_give_the_size_and_the_placement),
        cmocka_unit_test(wrong_options_are_named),
        cmocka_unit_test(a_cube_around_bounds_still_cuts_at_them),
        cmocka_unit_test(z_up_turns_without_mirroring),
        cmocka_unit_test(doubles_keep_their_digits_at_map_coordinates),
    };
    return RUN_TESTS(tests);
}
