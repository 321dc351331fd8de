/* The seen and the dominant colour. */
#include "support/reference.h"
#include "support/sheets.h"

enum { SIDE = 12, MIDDLE = 5, FRONT = 10 };
#define WALL 10.5F /* the z of the building's front wall, within the cells of FRONT */

static vxl_voxels *in_mode(vxl_scene *scene, vxl_shape_options shape) {
    const vxl_grid grid = unit_grid(SIDE, SIDE, SIDE);
    vxl_voxels *volume = volume_with(context, scene, &grid, shape);
    vxl_scene_destroy(scene);
    return volume;
}

/* The colour of a cell in the middle of the front wall. */
static uint32_t front_of(vxl_scene *scene, vxl_colour_mode mode) {
    vxl_voxels *volume = in_mode(scene, (vxl_shape_options){.colour = mode});
    const uint32_t colour = vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, MIDDLE, MIDDLE + 1, FRONT);
    vxl_voxels_destroy(volume);
    return colour;
}

static vxl_scene *building(const float colour[3]) {
    vxl_scene *scene = empty_scene();
    add_painted_cube(scene, 1.5F, WALL, (vxl_mesh_desc){.colour = colour});
    return scene;
}

static vxl_scene *with_decal(float gap, vxl_mesh_desc decal) {
    vxl_scene *scene = building(white);
    add_square(scene, 3, 9, WALL + gap, decal);
    return scene;
}

static void assert_all_are(vxl_voxels *volume, uint32_t colour) {
    const voxel_array voxels = list_voxels(volume);
    assert_true(voxels.count > 0);
    for (size_t i = 0; i < voxels.count; i++) {
        if (voxels.at[i].colour != colour)
            fail_msg("cell %d %d %d is %08x", voxels.at[i].x, voxels.at[i].y, voxels.at[i].z,
                     voxels.at[i].colour);
    }
    free(voxels.at);
}

TEST(a_decal_hides_its_wall_however_near_it_is) {
    static const float gaps[] = {0.45F, 0.1F, 0.01F, 0.001F};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        const vxl_mesh_desc decal = {.colour = black};
        assert_colour(front_of(with_decal(gaps[i], decal), VXL_COLOUR_SEEN), 0, 0, 0, 0);
        assert_colour(front_of(with_decal(gaps[i], decal), VXL_COLOUR_DOMINANT), 0, 0, 0, 0);
        assert_colour(front_of(with_decal(gaps[i], decal), VXL_COLOUR_MEAN), 188, 188, 188, 1);
        assert_colour(front_of(with_decal(-gaps[i], decal), VXL_COLOUR_SEEN), 255, 255, 255, 0);
    }
}

TEST(the_back_of_a_single_sheet_does_not_dilute_its_decal) {
    for (uint32_t i = 0; i < 4; i++) {
        vxl_scene *scene = empty_scene();
        add_square(scene, 0, SIDE, WALL, (vxl_mesh_desc){.colour = white});
        add_square(scene, 3, 9, WALL + (i % 2 ? 0.3F : 0.01F), (vxl_mesh_desc){.colour = black});
        assert_colour(front_of(scene, i < 2 ? VXL_COLOUR_SEEN : VXL_COLOUR_DOMINANT), 0, 0, 0, 0);
    }
}

TEST(faces_in_one_place_that_face_the_same_way_mix) {
    assert_colour(front_of(with_decal(0, (vxl_mesh_desc){.colour = black}), VXL_COLOUR_SEEN), 188, 188, 188,
                  1);
}

TEST(a_decal_on_part_of_a_cell_counts_for_that_part) {
    for (int quarters = 1; quarters <= 3; quarters += 2) {
        for (vxl_colour_mode mode = VXL_COLOUR_SEEN; mode <= VXL_COLOUR_DOMINANT; mode += 2) {
            vxl_scene *scene = building(red);
            add_sheet(scene, (float[]){3, 3, WALL + 0.01F}, (float[]){2 + (float)quarters / 4, 0, 0},
                      (float[]){0, 6, 0}, (vxl_mesh_desc){.colour = blue});
            const bool blends = mode == VXL_COLOUR_SEEN;
            const double share = blends ? quarters / 4.0 : round(quarters / 4.0);
            assert_colour(front_of(scene, mode), (int)lround(srgb_byte_of(1 - share)), 0,
                          (int)lround(srgb_byte_of(share)), blends ? 3 : 0);
        }
    }
}

/* A red cube, turned at random, with a white one that faces in, `inset` within it. */
static vxl_scene *lined_cube(float inset) {
    const double a = random_between(0, 6);
    const double b = random_between(0, 6);
    const double turned[12] = {cos(a),  sin(a) * sin(b), sin(a) * cos(b), 6, 0, cos(b), -sin(b), 6,
                               -sin(a), cos(a) * sin(b), cos(a) * cos(b), 6};
    vxl_scene *scene = empty_scene();
    add_painted_cube(scene, -3, 3, (vxl_mesh_desc){.colour = red, .transforms = turned, .instance_count = 1});
    add_painted_cube(scene, 3 - inset, inset - 3,
                     (vxl_mesh_desc){.colour = white, .transforms = turned, .instance_count = 1});
    return scene;
}

/* The share of the voxels in which a white lining shows. */
static double share_with_white(vxl_voxels *volume) {
    const voxel_array voxels = list_voxels(volume);
    size_t wrong = 0;
    for (size_t i = 0; i < voxels.count; i++)
        wrong += channel_of(voxels.at[i].colour, 1) > 32;
    free(voxels.at);
    return (double)wrong / (double)voxels.count;
}

TEST(the_front_of_a_double_sided_face_hides_its_back) {
    for (uint32_t kind = 0; kind < 6; kind++) {
        const vxl_shape_options shape = {.flags = kind / 2 == 1 ? VXL_SHAPE_THIN : 0,
                                         .solid = kind / 2 == 2 ? VXL_SOLID_ENCLOSED : VXL_SOLID_NONE,
                                         .colour = kind % 2 ? VXL_COLOUR_DOMINANT : VXL_COLOUR_SEEN};
        vxl_scene *scene = building(red);
        add_painted_cube(scene, WALL, 1.5F, (vxl_mesh_desc){.colour = white});
        vxl_voxels *volume = in_mode(scene, shape);
        assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, MIDDLE, MIDDLE, FRONT), 255, 0, 0, 0);
        if (shape.solid == VXL_SOLID_NONE)
            assert_all_are(volume, 0x7F0000FF);
        else
            vxl_voxels_destroy(volume);
    }
}

TEST(so_it_does_at_any_angle) {
    seed_random(1);
    double seen = 0;
    for (int i = 0; i < 20; i++)
        seen += share_with_white(in_mode(lined_cube(0), (vxl_shape_options){0})) / 20;
    print_message("%.2f%% of the voxels show the back\n", 100 * seen);
    assert_true(seen < 0.01);
    assert_true(share_with_white(in_mode(lined_cube(0), (vxl_shape_options){.colour = VXL_COLOUR_MEAN})) >
                0.99);
}

TEST(the_outer_face_of_a_thin_wall_decides) {
    vxl_scene *scene = building(red);
    add_painted_cube(scene, WALL - 0.3F, 1.8F, (vxl_mesh_desc){.colour = white});
    assert_all_are(in_mode(scene, (vxl_shape_options){0}), 0x7F0000FF);
}

TEST(the_outside_decides_even_if_the_faces_are_wound_the_wrong_way) {
    vxl_scene *scene = empty_scene();
    add_painted_cube(scene, WALL, 1.5F, (vxl_mesh_desc){.colour = red});
    add_painted_cube(scene, 1.8F, WALL - 0.3F, (vxl_mesh_desc){.colour = white});
    assert_colour(front_of(scene, VXL_COLOUR_SEEN), 255, 0, 0, 0);
}

TEST(indoors_the_side_that_faces_empty_cells_decides) {
    vxl_scene *scene = building(white);
    add_square(scene, 3, 9, 5.5F, (vxl_mesh_desc){.colour = green});
    add_square(scene, 3, 9, 5.6F, (vxl_mesh_desc){.colour = blue});
    vxl_voxels *volume = in_mode(scene, (vxl_shape_options){0});
    assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, MIDDLE, MIDDLE + 1, 5), 0, 0, 255, 0);
    vxl_voxels_destroy(volume);
}

TEST(a_cell_that_nothing_can_see_has_the_plain_mean) {
    vxl_scene *scene = building(white);
    for (int z = 4; z <= 6; z += 2)
        add_square(scene, 3, 9, (float)z + 0.5F, (vxl_mesh_desc){.colour = white});
    add_square(scene, 3, 9, 5.5F, (vxl_mesh_desc){.colour = green});
    add_square(scene, 3, 9, 5.6F, (vxl_mesh_desc){.colour = blue});
    vxl_voxels *volume = in_mode(scene, (vxl_shape_options){0});
    assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, MIDDLE, MIDDLE + 1, 5), 0, 188, 188, 1);
    vxl_voxels_destroy(volume);
}

TEST(glass_hides_nothing) {
    vxl_scene *scene = building(red);
    add_square(scene, 3, 9, WALL + 0.2F, (vxl_mesh_desc){.colour = blue, .transparency = 0.75F});
    const uint32_t colour = front_of(scene, VXL_COLOUR_SEEN);
    assert_colour(colour | 0x7F000000U, 231, 0, 124, 2); /* 0.8 and 0.2 in linear light */
}

TEST(glass_behind_a_wall_leaves_it_opaque) {
    vxl_scene *scene = building(red);
    add_square(scene, 3, 9, WALL - 0.2F, (vxl_mesh_desc){.colour = blue, .transparency = 0.75F});
    assert_colour(front_of(scene, VXL_COLOUR_SEEN), 255, 0, 0, 0);
}

TEST(a_wall_shows_where_its_decal_is_cut_away) {
    static const uint8_t texels[2][4] = {{0, 0, 255, 255}, {0, 255, 0, 0}};
    const vxl_texture_desc image = {sizeof image, 4, 2, 1, texels, .alpha_mode = VXL_ALPHA_CUT_OUT};
    vxl_scene *scene = building(red);
    vxl_mesh_desc decal = {0};
    assert_ok(vxl_scene_add_texture(context, scene, &image, &decal.texture));
    add_square(scene, 2.5F, 8.5F, WALL + 0.01F, decal);
    vxl_voxels *volume = in_mode(scene, (vxl_shape_options){0});
    assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, 4, 6, FRONT), 0, 0, 255, 0);
    assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, 5, 6, FRONT), 188, 0, 188, 4);
    assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, 6, 6, FRONT), 255, 0, 0, 0);
    vxl_voxels_destroy(volume);
}

TEST(a_grille_that_is_finer_than_the_rays_hides_its_share_of_a_wall) {
    enum { TEXELS = 256 };
    static uint8_t texels[TEXELS * TEXELS][4];
    for (size_t quarters = 1; quarters <= 3; quarters++) {
        for (size_t i = 0; i < COUNT_OF(texels); i++)
            memcpy(texels[i], (uint8_t[]){0, 255, 0, i % 4 < quarters ? 255 : 0}, sizeof texels[i]);
        const vxl_texture_desc image = {sizeof image, 4,      TEXELS,
                                        TEXELS,       texels, .alpha_mode = VXL_ALPHA_CUT_OUT};
        vxl_scene *scene = building(red);
        vxl_mesh_desc grille = {0};
        assert_ok(vxl_scene_add_texture(context, scene, &image, &grille.texture));
        add_square(scene, 4, 8, WALL + 0.01F, grille);
        const double share = (double)quarters / 4;
        assert_colour(front_of(scene, VXL_COLOUR_SEEN), (int)lround(srgb_byte_of(1 - share)),
                      (int)lround(srgb_byte_of(share)), 0, 2);
    }
}

TEST(the_dominant_colour_is_one_of_the_textures_own) {
    enum { TEXELS = 64 };
    static uint8_t texels[TEXELS * TEXELS][3];
    seed_random(2);
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i][random_below(8) ? 1 : 0] = 255;
    const vxl_texture_desc image = {sizeof image, 3, TEXELS, TEXELS, texels};
    vxl_scene *scene = empty_scene();
    vxl_mesh_desc sheet = {0};
    assert_ok(vxl_scene_add_texture(context, scene, &image, &sheet.texture));
    add_square(scene, 2, 10, 5.5F, sheet);
    assert_all_are(in_mode(scene, (vxl_shape_options){.colour = VXL_COLOUR_DOMINANT}), 0x7F00FF00);
}

TEST(limits_change_no_value_in_any_mode) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 24);
    vxl_context *limited = limited_context(64 << 10, 0);
    vxl_context *alone = context_on(NULL, 1, 1 << 20);
    for (vxl_colour_mode mode = VXL_COLOUR_SEEN; mode <= VXL_COLOUR_DOMINANT; mode++) {
        const vxl_shape_options shape = {.colour = mode, .channels = 15U << VXL_CHANNEL_NORMAL};
        vxl_context *contexts[] = {context, limited, alone};
        void *files[COUNT_OF(contexts)];
        uint64_t bytes[COUNT_OF(contexts)];
        for (size_t i = 0; i < COUNT_OF(contexts); i++) {
            vxl_voxels *volume = volume_with(contexts[i], scene, &grid, shape);
            assert_ok(vxl_voxels_save_memory(context, volume, ".ply", NULL, &files[i], &bytes[i]));
            vxl_voxels_destroy(volume);
            assert_true(bytes[i] == bytes[0] && memcmp(files[i], files[0], bytes[0]) == 0);
        }
        for (size_t i = 0; i < COUNT_OF(contexts); i++)
            vxl_free(files[i]);
    }
    vxl_context_destroy(alone);
    vxl_context_destroy(limited);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decal_hides_its_wall_however_near_it_is),
        cmocka_unit_test(the_back_of_a_single_sheet_does_not_dilute_its_decal),
        cmocka_unit_test(faces_in_one_place_that_face_the_same_way_mix),
        cmocka_unit_test(a_decal_on_part_of_a_cell_counts_for_that_part),
        cmocka_unit_test(the_front_of_a_double_sided_face_hides_its_back),
        cmocka_unit_test(so_it_does_at_any_angle),
        cmocka_unit_test(the_outer_face_of_a_thin_wall_decides),
        cmocka_unit_test(the_outside_decides_even_if_the_faces_are_wound_the_wrong_way),
        cmocka_unit_test(indoors_the_side_that_faces_empty_cells_decides),
        cmocka_unit_test(a_cell_that_nothing_can_see_has_the_plain_mean),
        cmocka_unit_test(glass_hides_nothing),
        cmocka_unit_test(glass_behind_a_wall_leaves_it_opaque),
        cmocka_unit_test(a_wall_shows_where_its_decal_is_cut_away),
        cmocka_unit_test(a_grille_that_is_finer_than_the_rays_hides_its_share_of_a_wall),
        cmocka_unit_test(the_dominant_colour_is_one_of_the_textures_own),
        cmocka_unit_test(limits_change_no_value_in_any_mode),
    };
    return RUN_TESTS(tests);
}
