/* Faces in cell boundaries, specks, and triangles that are ignored. */
#include "support/support.h"

static uint64_t count_in(vxl_scene *scene, vxl_grid grid) {
    vxl_octree *octree = octree_of(context, scene, &grid);
    const uint64_t voxels = info_of(octree).voxels;
    vxl_octree_destroy(octree);
    vxl_scene_destroy(scene);
    return voxels;
}

static void assert_only_cell(triangle t, uint32_t x, uint32_t y, uint32_t z) {
    vxl_scene *scene = scene_of(&t, 1);
    const vxl_grid grid = unit_grid(8, 8, 8);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_int_equal(voxels.count, 1);
    assert_int_equal(morton_code(voxels.at[0].x, voxels.at[0].y, voxels.at[0].z), morton_code(x, y, z));
    free(voxels.at);
    vxl_scene_destroy(scene);
}

static triangle reversed(triangle t) {
    triangle turned = t;
    memcpy(turned.corners[1], t.corners[2], sizeof t.corners[0]);
    memcpy(turned.corners[2], t.corners[1], sizeof t.corners[0]);
    return turned;
}

TEST(a_cube_has_six_faces_one_voxel_thick) {
    static const uint32_t heights[] = {1, 2, 3, 4, 5, 16, 17, 63, 300};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        const uint64_t side = heights[i];
        const uint64_t hollow = side > 2 ? side - 2 : 0;
        vxl_scene *scene = box_scene((float[]){150.1F, 400.1F, -0.3F}, (float[]){550.1F, 800.1F, 399.7F});
        assert_int_equal(count_in(scene, fitted_grid(scene, heights[i])),
                         side * side * side - hollow * hollow * hollow);
    }
}

TEST(unit_boxes_come_back_as_their_cells) {
    enum { SIDE = 9, CELLS = SIDE * SIDE * SIDE };
    seed_random(1);
    bool filled[CELLS];
    vxl_scene *scene = empty_scene();
    for (uint32_t i = 0; i < CELLS; i++) {
        filled[i] = random_below(3) == 0;
        const uint32_t cell[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
        const float low[3] = {(float)cell[0], (float)cell[1], (float)cell[2]};
        triangle box[12];
        box_triangles(low, (float[]){low[0] + 1, low[1] + 1, low[2] + 1}, box);
        if (filled[i])
            add_triangles(scene, box, 12, NULL);
    }
    const vxl_grid grid = unit_grid(SIDE, SIDE, SIDE);
    vxl_octree *octree = octree_of(context, scene, &grid);
    for (uint32_t i = 0; i < CELLS; i++)
        assert_int_equal(vxl_octree_cell(octree, i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE) != 0, filled[i]);
    vxl_octree_destroy(octree);
    vxl_scene_destroy(scene);
}

TEST(a_face_in_a_boundary_takes_the_cell_behind_it) {
    const triangle facing_up = {{{2, 4, 2}, {2, 4, 3}, {3, 4, 2}}};
    assert_only_cell(facing_up, 2, 3, 2);
    assert_only_cell(reversed(facing_up), 2, 4, 2);
}

TEST(facing_is_judged_before_rounding) {
    const triangle facing_up = {{{2.5F, 4, 2.5F}, {2.5F, 4, 2.5001F}, {2.5001F, 4, 2.5F}}};
    assert_only_cell(facing_up, 2, 3, 2);
    assert_only_cell(reversed(facing_up), 2, 4, 2);
}

TEST(what_enters_no_cell_marks_its_centroids) {
    assert_only_cell(
        (triangle){{{3.9999F, 4.0001F, 5.5F}, {3.9998F, 4.0001F, 5.5F}, {3.9999F, 4.0002F, 5.5F}}}, 3, 4, 5);
    assert_only_cell((triangle){{{1, 4.0001F, 2.5F}, {7, 4.0001F, 2.5F}, {2.5F, 4.001F, 2.5F}}}, 3, 4, 2);
    assert_only_cell((triangle){{{0, 0, 0}, {1e-20F, 0, 0}, {0, 1e-20F, 0}}}, 0, 0, 0);
    assert_only_cell((triangle){{{8, 8, 8}, {7.9999F, 8, 8}, {8, 7.9999F, 8}}}, 7, 7, 7);
}

TEST(colour_does_not_change_the_cells) {
    /* Centroids in a boundary, where the last bit of their sum picks the cell. */
    enum { COUNT = 400 };
    seed_random(3);
    triangle slivers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const float y = (float)(3 * random_below(80));
        const float z = (float)(3 * i + 1);
        slivers[i] = (triangle){{{0, y + 1, z}, {0, y + 2, z}, {0.001F, y + 33, z}}};
    }
    static const uint8_t black[COUNT][3][3];
    vxl_scene *scenes[] = {scene_of(slivers, COUNT), empty_scene()};
    add_triangles(scenes[1], slivers, COUNT, black[0][0]);
    vxl_grid grid = unit_grid(1, 100, COUNT);
    grid.voxel_size = 3;
    const voxel_array plain = voxels_of(context, scenes[0], &grid);
    const voxel_array coloured = voxels_of(context, scenes[1], &grid);
    assert_int_equal(plain.count, coloured.count);
    for (size_t i = 0; i < plain.count; i++)
        assert_memory_equal(&plain.at[i], &coloured.at[i], offsetof(vxl_voxel, colour));
    free(plain.at);
    free(coloured.at);
    vxl_scene_destroy(scenes[0]);
    vxl_scene_destroy(scenes[1]);
}

TEST(a_room_keeps_its_floor_unless_the_model_goes_on_below) {
    triangle room[13];
    box_triangles((float[]){0, 0, 0}, (float[]){8, 8, 8}, room);
    for (int i = 0; i < 12; i++)
        room[i] = reversed(room[i]);
    assert_int_equal(count_in(scene_of(room, 12), unit_grid(8, 8, 8)), 8 * 8 * 8 - 6 * 6 * 6);
    room[12] = (triangle){{{1, -3, 1}, {2, -3, 1}, {1, -2, 1}}};
    assert_int_equal(count_in(scene_of(room, 13), unit_grid(8, 8, 8)), 8 * 8 * 8 - 6 * 7 * 6);
}

TEST(a_part_that_only_touches_the_grid_adds_nothing) {
    vxl_scene *scene = box_scene((float[]){-4, 0, 0}, (float[]){0, 4, 4});
    const vxl_grid grid = unit_grid(4, 4, 4);
    vxl_voxels *voxels = NULL;
    assert_ok(vxl_voxelize(context, scene, &grid, NULL, &voxels));
    assert_int_equal(vxl_voxels_count(voxels), 0);
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
}

TEST(a_mirrored_instance_still_faces_out) {
    triangle box[12];
    box_triangles((float[]){0, 0, 0}, (float[]){1, 1, 1}, box);
    const double transforms[] = {1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1, 1, -1, 0, 0, 6, 0, 1, 0, 1, 0, 0, 1, 1};
    const vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                                .vertex_count = 36,
                                .triangle_count = 12,
                                .positions = {box},
                                .transforms = transforms,
                                .instance_count = 2};
    vxl_scene *scene = empty_scene();
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    assert_int_equal(count_in(scene, unit_grid(8, 8, 8)), 2);
}

TEST(triangles_without_area_or_not_finite_change_nothing) {
    triangle triangles[15];
    box_triangles((float[]){0, 0, 0}, (float[]){1, 1, 1}, triangles);
    triangles[12] = (triangle){{{0, 0, 0}, {2, 2, 2}, {90, 90, 90}}};
    triangles[13] = (triangle){{{0, 0, 0}, {5, 0, 0}, {NAN, 1, 1}}};
    triangles[14] = (triangle){{{0, 0, 0}, {5, 0, 0}, {1, INFINITY, 1}}};
    vxl_scene *scene = scene_of(triangles, 15);
    assert_int_equal(count_in(scene, fitted_grid(scene, 16)), 16 * 16 * 16 - 14 * 14 * 14);
}

TEST(a_vertex_absurdly_far_outside_is_cut_off) {
    const triangle spike = {{{0, 0, 0.5F}, {0, 4, 0.5F}, {1e30F, 2, 0.5F}}};
    assert_int_equal(count_in(scene_of(&spike, 1), unit_grid(8, 8, 1)), 8 * 4);
}

enum { FLOOD_SIDE = 16 };

static void flood(const vxl_octree *octree, bool reached[FLOOD_SIDE][FLOOD_SIDE][FLOOD_SIDE], uint32_t x,
                  uint32_t y, uint32_t z) {
    if (x >= FLOOD_SIDE || y >= FLOOD_SIDE || z >= FLOOD_SIDE || reached[x][y][z] ||
        vxl_octree_cell(octree, x, y, z))
        return;
    reached[x][y][z] = true;
    for (uint32_t way = 0; way < 6; way++) {
        const uint32_t step = way % 2 ? 1 : UINT32_MAX;
        flood(octree, reached, x + (way / 2 == 0) * step, y + (way / 2 == 1) * step,
              z + (way / 2 == 2) * step);
    }
}

/* Corners on half cells put edges and faces through the cells' corners and centres, where leaks would be. */
TEST(a_closed_surface_does_not_leak) {
    seed_random(2);
    for (int round = 0; round < 60; round++) {
        float tips[6][3];
        for (int i = 0; i < 18; i++) {
            const float reach = i / 6 == i % 3 ? (i / 3 % 2 ? 6.0F : -6.0F) : 0;
            tips[i / 3][i % 3] = 8 + reach + 0.5F * ((float)random_below(3) - 1);
        }
        triangle faces[8];
        for (int i = 0; i < 24; i++)
            memcpy(faces[i / 3].corners[i % 3], tips[2 * (i % 3) + (i / 3 >> i % 3 & 1)], sizeof tips[0]);
        vxl_scene *scene = scene_of(faces, 8);
        const vxl_grid grid = unit_grid(FLOOD_SIDE, FLOOD_SIDE, FLOOD_SIDE);
        vxl_octree *octree = octree_of(context, scene, &grid);
        bool reached[FLOOD_SIDE][FLOOD_SIDE][FLOOD_SIDE] = {0};
        flood(octree, reached, 8, 8, 8);
        assert_true(reached[8][8][8]);
        assert_false(reached[0][0][0]);
        vxl_octree_destroy(octree);
        vxl_scene_destroy(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_has_six_faces_one_voxel_thick),
        cmocka_unit_test(unit_boxes_come_back_as_their_cells),
        cmocka_unit_test(a_face_in_a_boundary_takes_the_cell_behind_it),
        cmocka_unit_test(facing_is_judged_before_rounding),
        cmocka_unit_test(what_enters_no_cell_marks_its_centroids),
        cmocka_unit_test(colour_does_not_change_the_cells),
        cmocka_unit_test(a_room_keeps_its_floor_unless_the_model_goes_on_below),
        cmocka_unit_test(a_part_that_only_touches_the_grid_adds_nothing),
        cmocka_unit_test(a_mirrored_instance_still_faces_out),
        cmocka_unit_test(triangles_without_area_or_not_finite_change_nothing),
        cmocka_unit_test(a_vertex_absurdly_far_outside_is_cut_off),
        cmocka_unit_test(a_closed_surface_does_not_leak),
    };
    return RUN_TESTS(tests);
}
