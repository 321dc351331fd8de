/* Colours against right values that are computed here, from the model alone. Each test prints its result. */
#include "support/bodies.h"

enum { TEXTURE_SIDE = 256 };

static double linear_of(double srgb) {
    return srgb <= 0.04045 * 255 ? srgb / 255 / 12.92 : pow((srgb / 255 + 0.055) / 1.055, 2.4);
}

static double srgb_of(double linear) {
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

/* The length that the interval from `low` to `high` shares with a texel. */
static double overlap(double low, double high, uint32_t texel) {
    return fmin(high, texel + 1) - fmax(low, texel);
}

/* The exact mean, in linear light, of the texels that a cell of the wall covers. */
static double mean_under(const uint8_t *texels, const uint32_t size[3], vxl_voxel cell) {
    const double left = (double)TEXTURE_SIDE * cell.x / size[0];
    const double right = (double)TEXTURE_SIDE * (cell.x + 1) / size[0];
    const double top = (double)TEXTURE_SIDE * cell.y / size[1];
    const double bottom = (double)TEXTURE_SIDE * (cell.y + 1) / size[1];
    double sum = 0;
    for (uint32_t row = (uint32_t)top; row < bottom; row++) {
        for (uint32_t column = (uint32_t)left; column < right; column++)
            sum += overlap(left, right, column) * overlap(top, bottom, row) *
                   linear_of(texels[row * TEXTURE_SIDE + column]);
    }
    return srgb_of(sum / ((right - left) * (bottom - top)));
}

/* Voxelizes a wall of so many cells that shows the whole texture, and returns the mean error, of 255. */
static double mean_error_on_wall(const uint8_t *texels, uint32_t width, uint32_t height) {
    const float right = (float)width;
    const float top = (float)height;
    const vxl_texture_desc image = {sizeof image, 1, TEXTURE_SIDE, TEXTURE_SIDE, texels};
    vxl_mesh_desc mesh = {
        sizeof mesh,
        .vertex_count = 4,
        .triangle_count = 2,
        .positions = {(float[]){0, 0, 0.5F, right, 0, 0.5F, right, top, 0.5F, 0, top, 0.5F}},
        .uvs = {(float[]){0, 0, 1, 0, 1, 1, 0, 1}},
        .indices = {(uint32_t[]){0, 1, 2, 0, 2, 3}}};
    vxl_scene *scene = empty_scene();
    assert_ok(vxl_scene_add_texture(context, scene, &image, &mesh.texture));
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    const vxl_grid grid = unit_grid(width, height, 1);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_int_equal(voxels.count, width * height);
    double sum = 0;
    for (size_t i = 0; i < voxels.count; i++)
        sum += fabs(channel_of(voxels.at[i].colour, 0) - mean_under(texels, grid.size, voxels.at[i]));
    free(voxels.at);
    vxl_scene_destroy(scene);
    return sum / (width * height);
}

/* The texture has detail at every scale, so a mipmap level that is too coarse shows as blur. No cell is a
 * whole number of texels wide, and the last two walls stretch the texture. No wall is square: a footprint
 * that is exactly square takes the level's nearest texel, which more than doubles the error. */
TEST(a_cell_has_the_mean_of_the_texels_under_it) {
    static const uint32_t sizes[][2] = {{100, 99}, {76, 77}, {59, 58}, {44, 45},
                                        {35, 34},  {22, 23}, {90, 21}, {30, 70}};
    uint8_t *texels = allocate(TEXTURE_SIDE, TEXTURE_SIDE);
    seed_random(1);
    for (uint32_t side = 1; side <= 16; side *= 2) {
        for (uint32_t square = 0; square < TEXTURE_SIDE * TEXTURE_SIDE / (side * side); square++) {
            const uint32_t first =
                square * side / TEXTURE_SIDE * side * TEXTURE_SIDE + square * side % TEXTURE_SIDE;
            const uint32_t step = random_below(52);
            for (uint32_t i = 0; i < side * side; i++)
                texels[first + i / side * TEXTURE_SIDE + i % side] += (uint8_t)step;
        }
    }
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sum += mean_error_on_wall(texels, sizes[i][0], sizes[i][1]);
    free(texels);
    const size_t walls = COUNT_OF(sizes);
    print_message("cells differ from the exact mean by %.2f of 255 on average\n", sum / (double)walls);
    assert_true(sum / (double)walls < 6);
}

enum {
    DARK = 20,
    GREY = 128,
    BRIGHT = 250,
    SQUARES = 50,
    SQUARE_SIDE = 4,
    CUBE_SIDE = SQUARES * SQUARE_SIDE
};

/* A cube whose faces are small squares: a fifth dark, a fifth bright and the rest grey, at random. */
static vxl_scene *speckled_cube(void) {
    enum { COUNT = 6 * SQUARES * SQUARES };
    body cube = {0};
    uint8_t *rgb = allocate(COUNT, 18);
    seed_random(2);
    for (uint32_t i = 0; i < COUNT; i++) {
        const uint32_t axis = i % 3;
        const uint32_t is_high = i / 3 % 2;
        const uint32_t column = i / 6 % SQUARES;
        const uint32_t row = i / 6 / SQUARES;
        float corners[4][3];
        for (uint32_t k = 0; k < 4; k++) {
            float *corner = corners[is_high ? k : 3 - k];
            corner[axis] = (float)(is_high * CUBE_SIDE);
            corner[(axis + 1) % 3] = (float)(SQUARE_SIDE * (column + (k == 1 || k == 2)));
            corner[(axis + 2) % 3] = (float)(SQUARE_SIDE * (row + (k >= 2)));
        }
        add_quad(&cube, (const float(*)[3])corners);
        memset(rgb + 18 * (size_t)i, (int[]){DARK, GREY, GREY, GREY, BRIGHT}[random_below(5)], 18);
    }
    vxl_scene *scene = empty_scene();
    add_triangles(scene, cube.at, cube.count, rgb);
    free(cube.at);
    free(rgb);
    return scene;
}

/* Of the cells from `low` up to `high` on every axis, the share that is grey. */
static double grey_share(const vxl_scene *scene, const vxl_grid *grid, uint32_t low, uint32_t high) {
    vxl_octree *solid = shaped_octree(context, scene, grid, 0, VXL_SOLID_FILLED);
    const uint32_t size[3] = {high - low, high - low, high - low};
    double grey = 0;
    FOR_EACH_CELL(size) {
        grey += channel_of(vxl_octree_cell(solid, low + x, low + y, low + z), 0) == GREY;
    }
    vxl_octree_destroy(solid);
    return grey / pow(high - low, 3);
}

/* The median of the surface's colours is grey. One sample of the surface would be grey for 60% of the
 * interior, and the darkest, the brightest or the mean of several for far less. */
TEST(an_interior_has_the_median_colour_of_the_surface) {
    vxl_scene *scene = speckled_cube();
    vxl_grid grid = unit_grid(CUBE_SIDE, CUBE_SIDE, CUBE_SIDE);
    const double from_voxels = grey_share(scene, &grid, 16, 64);
    /* This grid holds no surface, so the colours come from the triangles. */
    grid = unit_grid(130, 130, 130);
    grid.origin[0] = grid.origin[1] = grid.origin[2] = 30;
    const double from_triangles = grey_share(scene, &grid, 0, 130);
    vxl_scene_destroy(scene);
    print_message("grey: %.0f%% near the surface, %.0f%% far from it\n", 100 * from_voxels,
                  100 * from_triangles);
    assert_true(from_voxels > 0.8);
    assert_true(from_triangles > 0.8);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cell_has_the_mean_of_the_texels_under_it),
                                       cmocka_unit_test(an_interior_has_the_median_colour_of_the_surface)};
    return RUN_TESTS(tests);
}
