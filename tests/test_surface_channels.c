/* The normals, metallic, roughness and emission that voxelizing gives a surface. */
#include "support/bodies.h"
#include "support/sheets.h"

enum { SIDE = 12, ALL_CHANNELS = 15U << VXL_CHANNEL_NORMAL, UP_Z = 127 << 16, DOWN_Z = 129 << 16 };

static vxl_voxels *with_channels(vxl_scene *scene, uint32_t side, vxl_colour_mode mode, uint32_t channels) {
    const vxl_grid grid = unit_grid(side, side, side);
    vxl_voxels *volume =
        volume_with(context, scene, &grid, (vxl_shape_options){.colour = mode, .channels = channels});
    vxl_scene_destroy(scene);
    return volume;
}

/* A sphere in the middle of a grid of 64 cells. It faces in if its radius is negative. */
static vxl_scene *sphere(int rings, double radius, bool has_normals) {
    static const int corners[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    const uint32_t count = (uint32_t)(12 * rings * rings);
    float(*normals)[3] = allocate(count, sizeof *normals);
    for (int i = 0; i < (int)count; i++) {
        const int ring = i / 6 / (2 * rings) + corners[i % 6][0];
        const double down = M_PI * ring / rings;
        const double around = M_PI * (i / 6 % (2 * rings) + corners[i % 6][1]) / rings;
        memcpy(
            normals[i],
            (float[]){(float)(sin(down) * cos(around)), (float)cos(down), (float)(sin(down) * sin(around))},
            sizeof *normals);
    }
    const double size = fabs(radius);
    const double placed[12] = {size, 0, 0, 32, 0, size, 0, 32, 0, 0, size, 32};
    if (radius < 0)
        turn_triangles(&(body){(triangle *)normals, count / 3}, 0, count / 3);
    const vxl_mesh_desc mesh = {sizeof mesh,
                                count,
                                count / 3,
                                .positions = {normals},
                                .transforms = placed,
                                .instance_count = 1,
                                .normals = {has_normals ? normals : NULL}};
    vxl_scene *scene = empty_scene();
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    free(normals);
    return scene;
}

/* The mean angle, in degrees, between each voxel's normal and the way from the sphere's centre to the
 * voxel's. */
static double error_on_sphere(vxl_scene *scene, vxl_colour_mode mode) {
    vxl_voxels *volume = with_channels(scene, 64, mode, 1U << VXL_CHANNEL_NORMAL);
    const uint64_t count = vxl_voxels_count(volume);
    uint32_t(*cells)[3] = allocate(count, sizeof *cells);
    int8_t(*normals)[4] = allocate(count, sizeof *normals);
    assert_ok(
        vxl_voxels_read_sparse(context, volume, VXL_CHANNEL_NORMAL, 0, count, cells[0], (uint32_t *)normals));
    double sum = 0;
    for (uint64_t i = 0; i < count; i++) {
        const double out[3] = {cells[i][0] - 31.5, cells[i][1] - 31.5, cells[i][2] - 31.5};
        const int8_t *own = normals[i];
        const double length = hypot(hypot(own[0], own[1]), own[2]);
        assert_true(fabs(length - 127) < 1);
        sum += acos(fmin((out[0] * own[0] + out[1] * own[1] + out[2] * own[2]) /
                             (length * hypot(hypot(out[0], out[1]), out[2])),
                         1));
    }
    free(normals);
    free(cells);
    vxl_voxels_destroy(volume);
    return sum / (double)count * 180 / M_PI;
}

TEST(a_spheres_normals_point_outward) {
    for (vxl_colour_mode mode = VXL_COLOUR_SEEN; mode <= VXL_COLOUR_MEAN; mode++) {
        const double errors[] = {error_on_sphere(sphere(96, 30, false), mode),
                                 error_on_sphere(sphere(24, 30, true), mode),
                                 error_on_sphere(sphere(96, -30, false), mode)};
        print_message("degrees off: %.2f fine, %.2f coarse with normals, %.2f inside out\n", errors[0],
                      errors[1], errors[2]);
        for (size_t i = 0; i < COUNT_OF(errors); i++)
            assert_true(errors[i] < 1.5);
    }
}

TEST(a_stretched_instance_keeps_its_normals_at_right_angles) {
    static const double stretched[12] = {-2, 0, 0, SIDE, 0, 1, 0, 0, 0, 0, 1, 0};
    static const float normals[4][3] = {{-1, 0, 1}, {-1, 0, 1}, {-1, 0, 1}, {-1, 0, 1}};
    vxl_scene *scene = empty_scene();
    add_sheet(scene, (float[]){0, 0, 0.2F}, (float[]){6, 0, 6}, (float[]){0, SIDE, 0},
              (vxl_mesh_desc){.transforms = stretched, .instance_count = 1, .normals = {normals}});
    vxl_voxels *volume = with_channels(scene, SIDE, VXL_COLOUR_SEEN, ALL_CHANNELS);
    assert_int_equal(vxl_voxels_cell(volume, VXL_CHANNEL_NORMAL, 5, 3, 3),
                     114 << 16 | 57); /* (1, 0, 2) / √5 */
    vxl_voxels_destroy(volume);
}

TEST(a_thin_wall_has_the_normal_of_its_outer_face) {
    for (int inset = 0; inset < 2; inset++) {
        vxl_scene *scene = empty_scene();
        add_painted_cube(scene, 1.5F, 10.5F, (vxl_mesh_desc){0});
        add_painted_cube(scene, 10.5F - 0.3F * (float)inset, 1.5F + 0.3F * (float)inset, (vxl_mesh_desc){0});
        vxl_voxels *volume = with_channels(scene, SIDE, VXL_COLOUR_SEEN, ALL_CHANNELS);
        assert_int_equal(vxl_voxels_cell(volume, VXL_CHANNEL_NORMAL, 5, 6, 10), UP_Z);
        assert_int_equal(vxl_voxels_cell(volume, VXL_CHANNEL_NORMAL, 5, 6, 1), DOWN_Z);
        vxl_voxels_destroy(volume);
    }
}

TEST(the_ground_between_tall_walls_keeps_its_normal) {
    vxl_scene *scene = empty_scene();
    add_square(scene, 0, SIDE, 0.5F, (vxl_mesh_desc){0});
    for (int wall = 0; wall < 2; wall++)
        add_sheet(scene, (float[]){wall ? 7.5F : 3.5F, 0, 0.5F}, (float[]){0, SIDE, 0}, (float[]){0, 0, 8},
                  (vxl_mesh_desc){0});
    vxl_voxels *volume = with_channels(scene, SIDE, VXL_COLOUR_SEEN, ALL_CHANNELS);
    for (uint32_t y = 0; y < SIDE; y++)
        assert_int_equal(vxl_voxels_cell(volume, VXL_CHANNEL_NORMAL, 5, y, 0), UP_Z);
    vxl_voxels_destroy(volume);
}

TEST(a_sheet_that_is_seen_from_both_sides_has_one_normal_all_over) {
    for (vxl_colour_mode mode = VXL_COLOUR_SEEN; mode <= VXL_COLOUR_MEAN; mode++) {
        vxl_scene *scene = empty_scene();
        add_square(scene, SIDE, 0, 5.5F, (vxl_mesh_desc){0});
        add_square(scene, 0, SIDE, 5.5F, (vxl_mesh_desc){0});
        vxl_voxels *volume = with_channels(scene, SIDE, mode, ALL_CHANNELS);
        for (uint32_t i = 0; i < SIDE * SIDE; i++)
            assert_int_equal(vxl_voxels_cell(volume, VXL_CHANNEL_NORMAL, i % SIDE, i / SIDE, 5), UP_Z);
        vxl_voxels_destroy(volume);
    }
}

static vxl_scene *wall_with_lamp(void) {
    vxl_scene *scene = empty_scene();
    add_painted_cube(scene, 1.5F, 10.5F, (vxl_mesh_desc){.colour = white});
    add_square(scene, 3, 9, 10.6F,
               (vxl_mesh_desc){.colour = red,
                               .metallic = &(float){1},
                               .roughness = &(float){0.2F},
                               .emission = (float[]){0.5F, 0.5F, 0}});
    return scene;
}

TEST(the_channels_are_weighted_as_the_colour_is) {
    static const struct {
        uint32_t metallic, roughness, emission;
    } expected[] = {[VXL_COLOUR_SEEN] = {255, 51, 188},
                    [VXL_COLOUR_MEAN] = {128, 153, 137},
                    [VXL_COLOUR_DOMINANT] = {255, 51, 188}};
    for (vxl_colour_mode mode = VXL_COLOUR_SEEN; mode <= VXL_COLOUR_DOMINANT; mode++) {
        vxl_voxels *volume = with_channels(wall_with_lamp(), SIDE, mode, ALL_CHANNELS);
        const int glow = (int)expected[mode].emission;
        assert_in_range(vxl_voxels_cell(volume, VXL_CHANNEL_METALLIC, 5, 6, 10), expected[mode].metallic - 1,
                        expected[mode].metallic);
        assert_int_equal(vxl_voxels_cell(volume, VXL_CHANNEL_ROUGHNESS, 5, 6, 10), expected[mode].roughness);
        assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_EMISSION, 5, 6, 10) | 0x7F000000U, glow, glow, 0,
                      1);
        assert_int_equal(vxl_voxels_cell(volume, VXL_CHANNEL_EMISSION, 5, 6, 1), 0);
        vxl_voxels_destroy(volume);
    }
}

TEST(the_colour_includes_the_emission_unless_that_is_stored_apart) {
    for (uint32_t i = 0; i < 4; i++) {
        const bool is_apart = i % 2;
        vxl_voxels *volume =
            with_channels(wall_with_lamp(), SIDE, i < 2 ? VXL_COLOUR_SEEN : VXL_COLOUR_DOMINANT,
                          1U << (is_apart ? VXL_CHANNEL_EMISSION : VXL_CHANNEL_METALLIC));
        assert_colour(vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, 5, 6, 10), 255, is_apart ? 0 : 188, 0, 1);
        vxl_voxels_destroy(volume);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spheres_normals_point_outward),
        cmocka_unit_test(a_stretched_instance_keeps_its_normals_at_right_angles),
        cmocka_unit_test(a_thin_wall_has_the_normal_of_its_outer_face),
        cmocka_unit_test(the_ground_between_tall_walls_keeps_its_normal),
        cmocka_unit_test(a_sheet_that_is_seen_from_both_sides_has_one_normal_all_over),
        cmocka_unit_test(the_channels_are_weighted_as_the_colour_is),
        cmocka_unit_test(the_colour_includes_the_emission_unless_that_is_stored_apart),
    };
    return RUN_TESTS(tests);
}
