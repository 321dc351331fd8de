/* The viewer's light: a pillar on a floor, as a model on the left and as voxels on the right. */
#include "support/studio.h"

enum { MODEL_PANE, VOXEL_PANE };

static void show_a_pillar(void) {
    triangle boxes[2][12];
    box_triangles((float[]){0, 0, 0}, (float[]){24, 1, 24}, boxes[0]);
    box_triangles((float[]){8, 1, 12}, (float[]){14, 13, 18}, boxes[1]);
    vxl_scene *scene = scene_of((triangle *)boxes, 24);
    const vxl_grid grid = unit_grid(24, 13, 24);
    put_on_show(octree_of(context, scene, &grid), scene);
}

static int green_at(const photo *taken, const view *how, int pane_number, float x, float y, float z) {
    return channel_of(colour_at(taken, how, pane_number, (vec3s){{x, y, z}}), 1);
}

/* Where the sun's ray through a point reaches the floor. */
static vec3s shadow_of(vec3s point) {
    const vec3s way = sun_frustum(shown.extent).forward;
    return glms_vec3_muladds(way, (1 - point.y) / way.y, point);
}

TEST(the_pillar_casts_a_shadow_until_it_is_cut_away) {
    show_a_pillar();
    view how = default_view();
    how.camera = camera_from(VIEW_Y);
    const photo *whole = photograph(&how);
    how.cut = (cutting_plane){1, 2, true};
    const photo *cut = photograph(&how);
    const vec3s shade = shadow_of((vec3s){{11, 11, 15}});
    for (int side = MODEL_PANE; side <= VOXEL_PANE; side++) {
        const int sunny = green_at(whole, &how, side, 3, 1, 3);
        assert_in_range(green_at(whole, &how, side, shade.x, 1, shade.z), sunny / 2, sunny - 40);
        assert_in_range(green_at(cut, &how, side, shade.x, 1, shade.z), sunny - 1, sunny + 1);
    }
}

TEST(both_panes_have_the_same_light) {
    show_a_pillar();
    view how = default_view();
    how.camera.target = (vec3s){{12, 6, 15}};
    how.camera.distance = 45; /* near enough for each voxel's faces to show */
    how.camera.follows_frame = false;
    const photo *taken = photograph(&how);
    int different = 0;
    for (int i = 0; i < HEIGHT * (WIDTH / 2); i++) {
        const uint32_t *pixel = &taken->at[i % HEIGHT][i / HEIGHT];
        different += abs(channel_of(pixel[0], 1) - channel_of(pixel[WIDTH / 2], 1)) > 3;
    }
    assert_in_range(different, 0, 25);
    const int top = green_at(taken, &how, VOXEL_PANE, 11, 13, 15);
    const int front = green_at(taken, &how, VOXEL_PANE, 11, 7, 18);
    assert_true(top > front + 5 && front > green_at(taken, &how, VOXEL_PANE, 14, 7, 15) + 20);
}

TEST(a_corner_gets_less_of_the_sky) {
    show_a_pillar();
    view how = default_view();
    how.camera.target = (vec3s){{14, 2, 15}};
    how.camera.distance = 12;
    how.camera.follows_frame = false;
    const photo *taken = photograph(&how);
    for (int side = MODEL_PANE; side <= VOXEL_PANE; side++)
        assert_true(green_at(taken, &how, side, 14, 1.1F, 15) < green_at(taken, &how, side, 14, 4, 15) - 8);
}

TEST(glass_casts_a_paler_shadow) {
    int greens[3];
    const uint32_t roofs[3] = {0, 0x40FFFFFF, 0x7FFFFFFF};
    for (int i = 0; i < 3; i++) {
        const uint32_t floor = 0x7F808080;
        put_on_show(
            tree_of(2, (uint32_t[2 * 8]){floor, floor, 0, 0, floor, floor, TO(1), 0, [8 + 2] = roofs[i]}, 2),
            NULL);
        view how = default_view();
        how.camera = camera_from(VIEW_Y);
        const vec3s shade = shadow_of((vec3s){{0.5F, 3.5F - 1, 2.5F}});
        greens[i] = green_at(photograph(&how), &how, 0, shade.x, 2, shade.z);
    }
    assert_true(greens[0] > greens[1] + 10 && greens[1] > greens[2] + 10);
}

TEST(the_bounds_are_drawn_but_not_through_the_voxels) {
    show_a_pillar();
    view how = default_view();
    how.flat = how.shows_bounds = true;
    how.shows_model = false;
    const photo *taken = photograph(&how);
    const uint32_t edge = colour_at(taken, &how, 0, (vec3s){{24, 7, 24}});
    assert_true(channel_of(edge, 0) > channel_of(edge, 2) + 40);
    assert_int_equal(colour_at(taken, &how, 0, (vec3s){{0, 0, 12}}), 0xC8C8C8);
}

TEST(a_slope_of_tiny_voxels_is_lit_as_the_slope_and_has_smooth_edges) {
    vxl_scene *scene = scene_of(&(triangle){{{0, 0, 400}, {400, 0, 0}, {0, 300, 0}}}, 1);
    const vxl_grid grid = unit_grid(400, 300, 400);
    put_on_show(octree_of(context, scene, &grid), scene);
    view how = default_view();
    how.background = 0;
    const photo *taken = photograph(&how);
    const int slope = green_at(taken, &how, MODEL_PANE, 133, 100, 133);
    for (int step = 0; step < 10; step++) {
        const float y = 80 + 6 * (float)step;
        const float aside = (400 - y * 4 / 3) / 2;
        assert_in_range(green_at(taken, &how, VOXEL_PANE, aside, y, aside), slope - 6, slope + 6);
    }
    int partly_covered = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int green = channel_of(taken->at[i / WIDTH][i % WIDTH], 1);
        partly_covered += green > 0 && green < slope * 3 / 4;
    }
    assert_true(partly_covered > 100);
}

/* A red square that faces +z and a blue one that faces -z, in one slanted plane and split along different
 * diagonals. */
static vxl_scene *double_sided_square(bool is_blue_first, bool has_blue, bool is_mirrored) {
    static const float corners[4][3] = {{1, 1, 7.3F}, {19, 1, 9.1F}, {19, 19, 12.7F}, {1, 19, 10.9F}};
    static const uint32_t indices[2][6] = {{0, 1, 2, 0, 2, 3}, {3, 2, 1, 3, 1, 0}};
    static const float colours[2][3] = {{1, 0, 0}, {0, 0, 1}};
    static const double mirror[12] = {-1, 0, 0, 20, 0, 1, 0, 0, 0, 0, 1, 0};
    vxl_scene *scene = empty_scene();
    for (int i = 0; i < 1 + has_blue; i++) {
        const int side = i ^ is_blue_first;
        const vxl_mesh_desc mesh = {sizeof mesh,
                                    4,
                                    2,
                                    .positions = {corners},
                                    .indices = {indices[side]},
                                    .colour = colours[side],
                                    .transforms = is_mirrored ? mirror : NULL,
                                    .instance_count = is_mirrored};
        assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    }
    return scene;
}

static void assert_model_is_all(vxl_scene *scene, uint32_t from_front, uint32_t from_behind) {
    const vxl_grid grid = unit_grid(20, 20, 20);
    put_on_show(octree_of(context, scene, &grid), scene);
    for (int round = 0; round < 4; round++) {
        view how = default_view();
        how.camera = camera_from(round < 2 ? VIEW_ISO : VIEW_Z);
        how.camera.yaw += (float)(round % 2) * GLM_PIf;
        how.flat = true;
        how.shows_octree = false;
        how.background = 0;
        const photo *taken = photograph(&how);
        int covered = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const uint32_t pixel = taken->at[i / WIDTH][i % WIDTH];
            covered += pixel != 0;
            assert_true(pixel == 0 || pixel == (round % 2 ? from_behind : from_front));
        }
        assert_true(covered > WIDTH * HEIGHT / 20);
    }
}

TEST(a_front_face_hides_a_back_in_the_same_place_but_a_lone_back_is_drawn) {
    for (int round = 0; round < 4; round++)
        assert_model_is_all(double_sided_square(round % 2, true, round / 2), 0x0000FF, 0xFF0000);
    assert_model_is_all(double_sided_square(false, false, false), 0x0000FF, 0x0000FF);
}

TEST(the_model_has_its_emission_added_and_clamped) {
    static const float corners[3][3] = {{0, 0, 1}, {20, 0, 1}, {0, 20, 1}};
    static const float uvs[3][2] = {{0.75F, 0.5F}, {0.75F, 0.5F}, {0.75F, 0.5F}};
    static const uint8_t pixels[2][3] = {{255, 255, 255}, {255, 0, 128}};
    for (int has_map = 0; has_map <= 1; has_map++) {
        vxl_scene *scene = empty_scene();
        vxl_mesh_desc mesh = {sizeof mesh,
                              3,
                              1,
                              .positions = {corners},
                              .colour = (float[]){0.5F, 0, 0},
                              .emission = (float[]){3, 1, 1},
                              .emission_map.uvs = {uvs}};
        if (has_map)
            assert_ok(vxl_scene_add_texture(context, scene,
                                            &(vxl_texture_desc){sizeof(vxl_texture_desc), 3, 2, 1, pixels},
                                            &mesh.emission_map.texture));
        assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
        const vxl_grid grid = unit_grid(20, 20, 2);
        put_on_show(octree_of(context, scene, &grid), scene);
        view how = default_view();
        how.flat = true;
        const uint32_t found = colour_at(photograph(&how), &how, MODEL_PANE, (vec3s){{5, 5, 1}});
        assert_colour(found | 0x7F000000, 255, has_map ? 0 : 255, has_map ? 128 : 255, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pillar_casts_a_shadow_until_it_is_cut_away),
        cmocka_unit_test(both_panes_have_the_same_light),
        cmocka_unit_test(a_corner_gets_less_of_the_sky),
        cmocka_unit_test(glass_casts_a_paler_shadow),
        cmocka_unit_test(a_slope_of_tiny_voxels_is_lit_as_the_slope_and_has_smooth_edges),
        cmocka_unit_test(a_front_face_hides_a_back_in_the_same_place_but_a_lone_back_is_drawn),
        cmocka_unit_test(the_model_has_its_emission_added_and_clamped),
        cmocka_unit_test(the_bounds_are_drawn_but_not_through_the_voxels),
    };
    return RUN_IN_STUDIO(tests);
}
