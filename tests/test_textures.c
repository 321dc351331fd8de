/* Textures on a wall in the z = 0.5 plane. */
#include "support/support.h"

typedef struct wall {
    float left, width, height;
    float u_low, u_high;
    uint32_t wrap;
    const float *colour;
} wall;

static void add_wall(vxl_scene *scene, wall shape, vxl_texture_desc image) {
    const float right = shape.left + shape.width;
    const float vertices[4][5] = {{shape.left, 0, 0.5F, shape.u_low, 1},
                                  {right, 0, 0.5F, shape.u_high, 1},
                                  {right, shape.height, 0.5F, shape.u_high, 0},
                                  {shape.left, shape.height, 0.5F, shape.u_low, 0}};
    vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                          .vertex_count = 4,
                          .triangle_count = 2,
                          .positions = {vertices, VXL_TYPE_FLOAT, sizeof vertices[0]},
                          .uvs = {&vertices[0][3], VXL_TYPE_FLOAT, sizeof vertices[0]},
                          .indices = {(uint32_t[]){0, 1, 2, 0, 2, 3}},
                          .colour = shape.colour,
                          .wrap_u = shape.wrap};
    image.struct_size = sizeof image;
    assert_ok(vxl_scene_add_texture(context, scene, &image, &mesh.texture));
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
}

static voxel_array voxels_within(vxl_scene *scene, uint32_t width, uint32_t height) {
    const vxl_grid grid = unit_grid(width, height, 1);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_int_equal(voxels.count, width * height);
    vxl_scene_destroy(scene);
    return voxels;
}

static voxel_array wall_voxels(wall shape, vxl_texture_desc image) {
    vxl_scene *scene = empty_scene();
    add_wall(scene, shape, image);
    return voxels_within(scene, (uint32_t)shape.width, (uint32_t)shape.height);
}

static vxl_texture_desc grey_image(uint32_t width, uint32_t height, const uint8_t *pixels) {
    return (vxl_texture_desc){.channels = 1, .width = width, .height = height, .pixels = pixels};
}

static void assert_grey(uint32_t colour, int value, int tolerance) {
    assert_colour(colour, value, value, value, tolerance);
}

TEST(texels_come_back_exactly_upright_and_unmirrored) {
    uint8_t pixels[16][20][4] = {0}; /* four texels of padding in each row */
    for (int i = 0; i < 256; i++)
        memcpy(pixels[i / 16][i % 16], (uint8_t[]){(uint8_t)i, (uint8_t)(255 - i), 7, 255}, 4);
    for (int scale = 1; scale <= 3; scale++) {
        const voxel_array voxels = wall_voxels(
            (wall){.width = 16.0F * (float)scale, .height = 16.0F * (float)scale, .u_high = 1},
            (vxl_texture_desc){.width = 16, .height = 16, .pixels = pixels, .row_stride = sizeof pixels[0]});
        for (size_t i = 0; i < voxels.count; i++) {
            const int value = (15 - voxels.at[i].y / scale) * 16 + voxels.at[i].x / scale;
            assert_colour(voxels.at[i].colour, value, 255 - value, 7, 0);
        }
        free(voxels.at);
    }
}

TEST(wrap_modes_hold_below_zero_and_far_from_it) {
    static const struct {
        uint32_t wrap;
        float u_low;
        int columns[6];
    } cases[] = {{VXL_WRAP_REPEAT, -1, {10, 200, 10, 200, 10, 200}},
                 {VXL_WRAP_REPEAT, 100001, {10, 200, 10, 200, 10, 200}},
                 {VXL_WRAP_CLAMP, -1, {10, 10, 10, 200, 200, 200}},
                 {VXL_WRAP_MIRROR, -1, {200, 10, 10, 200, 200, 10}},
                 {VXL_WRAP_MIRROR, -1002, {10, 200, 200, 10, 10, 200}}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const wall shape = {.width = 24,
                            .height = 4,
                            .u_low = cases[c].u_low,
                            .u_high = cases[c].u_low + 3,
                            .wrap = cases[c].wrap};
        const voxel_array voxels = wall_voxels(shape, grey_image(2, 1, (uint8_t[]){10, 200}));
        for (size_t i = 0; i < voxels.count; i++)
            assert_grey(voxels.at[i].colour, cases[c].columns[voxels.at[i].x / 4], 0);
        free(voxels.at);
    }
}

TEST(detail_finer_than_a_cell_is_averaged_in_linear_light) {
    static const uint32_t sides[] = {64, 100, 255};
    for (size_t s = 0; s < COUNT_OF(sides); s++) {
        const uint32_t side = sides[s];
        uint8_t *checks = allocate(side, side);
        for (uint32_t i = 0; i < side * side; i++)
            checks[i] = (i / side + i % side) % 2 ? 255 : 0;
        const voxel_array voxels =
            wall_voxels((wall){.width = 4, .height = 4, .u_high = 1}, grey_image(side, side, checks));
        for (size_t i = 0; i < voxels.count; i++)
            assert_grey(voxels.at[i].colour, 188, 2);
        free(voxels.at);
        free(checks);
    }
}

TEST(a_stretched_texture_is_averaged_one_way_and_sharp_the_other) {
    uint8_t pixels[8][64];
    for (int i = 0; i < 8 * 64; i++)
        pixels[i / 64][i % 64] = i / 64 % 2 && i % 8 < 4 ? 255 : 0;
    const voxel_array voxels =
        wall_voxels((wall){.width = 8, .height = 8, .u_high = 1}, grey_image(64, 8, pixels[0]));
    for (size_t i = 0; i < voxels.count; i++) {
        if (voxels.at[i].x != voxels.at[i].y)
            assert_grey(voxels.at[i].colour, voxels.at[i].y % 2 ? 0 : 188, 1);
    }
    free(voxels.at);
}

TEST(constant_uvs_give_that_texel_and_the_colour_multiplies) {
    const wall shape = {
        .width = 2, .height = 2, .u_low = 0.51F, .u_high = 0.51F, .colour = (float[]){1, 0.5F, 0}};
    const voxel_array voxels = wall_voxels(shape, grey_image(4, 1, (uint8_t[]){0, 0, 255, 0}));
    for (size_t i = 0; i < voxels.count; i++)
        assert_colour(voxels.at[i].colour, 255, 188, 0, 0);
    free(voxels.at);
}

TEST(more_textures_than_units_and_one_longer_than_gl_allows) {
    enum { COUNT = 100, LONG_SIDE = 20000 };
    vxl_scene *scene = empty_scene();
    uint8_t *pixels = allocate(LONG_SIDE, 64);
    for (int i = 0; i < COUNT; i++) {
        const uint32_t width = i == 3 ? LONG_SIDE : 1 + 7 * (uint32_t)i;
        memset(pixels, 2 * i, (size_t)width * 64);
        add_wall(scene, (wall){.left = (float)i, .width = 1, .height = 1, .u_high = 1},
                 grey_image(width, 64, pixels));
    }
    free(pixels);
    const voxel_array voxels = voxels_within(scene, COUNT, 1);
    for (size_t i = 0; i < voxels.count; i++)
        assert_grey(voxels.at[i].colour, 2 * voxels.at[i].x, 0);
    free(voxels.at);
}

TEST(a_wall_that_is_cut_far_outside_keeps_its_mapping) {
    vxl_scene *scene = empty_scene();
    add_wall(scene, (wall){.left = -200000, .width = 400000, .height = 2, .u_high = 100},
             grey_image(2, 1, (uint8_t[]){10, 200}));
    const voxel_array voxels = voxels_within(scene, 4000, 2);
    for (size_t i = 0; i < voxels.count; i++) {
        if (voxels.at[i].x % 2000 > 2 && voxels.at[i].x % 2000 < 1997)
            assert_grey(voxels.at[i].colour, voxels.at[i].x < 2000 ? 10 : 200, 0);
    }
    free(voxels.at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texels_come_back_exactly_upright_and_unmirrored),
        cmocka_unit_test(wrap_modes_hold_below_zero_and_far_from_it),
        cmocka_unit_test(detail_finer_than_a_cell_is_averaged_in_linear_light),
        cmocka_unit_test(a_stretched_texture_is_averaged_one_way_and_sharp_the_other),
        cmocka_unit_test(constant_uvs_give_that_texel_and_the_colour_multiplies),
        cmocka_unit_test(more_textures_than_units_and_one_longer_than_gl_allows),
        cmocka_unit_test(a_wall_that_is_cut_far_outside_keeps_its_mapping),
    };
    return RUN_TESTS(tests);
}
