/* The weights of the mean colour, and vertex colours. */
#include "support/reference.h"

static const uint8_t red[3] = {255, 0, 0};
static const uint8_t blue[3] = {0, 0, 255};
static const vxl_shape_options mean = {.colour = VXL_COLOUR_MEAN};

static void add_painted(vxl_scene *scene, const triangle *triangles, size_t count, const uint8_t colour[3]) {
    uint8_t(*corners)[3] = allocate(3 * count, sizeof *corners);
    for (size_t i = 0; i < 3 * count; i++)
        memcpy(corners[i], colour, sizeof *corners);
    add_triangles(scene, triangles, count, corners[0]);
    free(corners);
}

static void add_rectangle(vxl_scene *scene, float left, float right, float top, const uint8_t colour[3]) {
    const triangle halves[] = {{{{left, 0, 0.5F}, {right, 0, 0.5F}, {right, top, 0.5F}}},
                               {{{left, 0, 0.5F}, {right, top, 0.5F}, {left, top, 0.5F}}}};
    add_painted(scene, halves, 2, colour);
}

static uint32_t first_cell_of(vxl_scene *scene) {
    const vxl_grid grid = unit_grid(1, 1, 1);
    vxl_voxels *volume = volume_with(context, scene, &grid, mean);
    const uint32_t colour = vxl_voxels_cell(volume, VXL_CHANNEL_COLOUR, 0, 0, 0);
    vxl_voxels_destroy(volume);
    vxl_scene_destroy(scene);
    return colour;
}

static void add_specks(vxl_scene *scene, size_t count, float side, const uint8_t colour[3]) {
    triangle *specks = allocate(count, sizeof *specks);
    for (size_t i = 0; i < count; i++) {
        const float x = (float)random_between(0.1, 0.8);
        const float y = (float)random_between(0.1, 0.8);
        const float z = (float)random_between(0.1, 0.8);
        specks[i] = (triangle){{{x, y, z}, {x + side, y, z}, {x, y + side, z}}};
    }
    add_painted(scene, specks, count, colour);
    free(specks);
}

TEST(every_byte_survives_alone_and_shared) {
    vxl_scene *scene = empty_scene();
    for (int value = 0; value < 256; value++)
        add_rectangle(scene, (float)(2 * value), (float)(2 * value + 2), 2,
                      (uint8_t[]){(uint8_t)value, (uint8_t)(255 - value), (uint8_t)(value / 2)});
    const vxl_grid grid = unit_grid(512, 2, 1);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    assert_int_equal(voxels.count, 1024);
    for (size_t i = 0; i < voxels.count; i++) {
        const int value = voxels.at[i].x / 2;
        assert_colour(voxels.at[i].colour, value, 255 - value, value / 2, 0);
    }
    free(voxels.at);
    vxl_scene_destroy(scene);
}

TEST(a_mesh_without_colour_is_light_grey) {
    assert_colour(first_cell_of(box_scene((float[]){0, 0, 0}, (float[]){1, 1, 1})), 200, 200, 200, 0);
}

TEST(colours_mix_by_area_in_linear_light) {
    vxl_scene *scene = empty_scene();
    add_rectangle(scene, -5, 0.25F, 9, red);
    add_rectangle(scene, 0.25F, 7, 1, blue);
    assert_colour(first_cell_of(scene), (int)lround(srgb_byte_of(0.25)), 0, (int)lround(srgb_byte_of(0.75)),
                  3);
}

TEST(a_million_specks_in_one_cell_keep_their_colour) {
    seed_random(1);
    vxl_scene *scene = empty_scene();
    add_specks(scene, 1000000, 0.001F, (uint8_t[]){3, 130, 250});
    assert_colour(first_cell_of(scene), 3, 130, 250, 0);
}

TEST(a_million_whole_layers_in_one_cell_keep_their_colour) {
    enum { COUNT = 1000000 };
    triangle *layers = allocate(COUNT, sizeof *layers);
    for (size_t i = 0; i < COUNT; i++)
        layers[i] = (triangle){{{-3, -3, 0.5F}, {9, -3, 0.5F}, {-3, 9, 0.5F}}};
    vxl_scene *scene = empty_scene();
    add_painted(scene, layers, COUNT, (uint8_t[]){255, 130, 1});
    free(layers);
    assert_colour(first_cell_of(scene), 255, 130, 1, 0);
}

TEST(specks_weigh_in_by_their_area_and_not_their_number) {
    seed_random(2);
    vxl_scene *scene = empty_scene();
    add_rectangle(scene, 0, 1, 1, red);
    add_specks(scene, 125000, 0.002F, blue);
    assert_colour(first_cell_of(scene), (int)lround(srgb_byte_of(0.8)), 0, (int)lround(srgb_byte_of(0.2)), 2);
}

TEST(the_hub_of_a_fan_weighs_no_more_than_its_area) {
    enum { BLADES = 512 };
    triangle fan[BLADES];
    for (int i = 0; i < BLADES; i++) {
        fan[i] = (triangle){{{0.3F, 0.3F, 0.7F}}};
        for (int k = 1; k < 3; k++) {
            const float angle = (float)(2 * M_PI * (i + k) / BLADES);
            memcpy(fan[i].corners[k], (float[]){7 * cosf(angle), 7 * sinf(angle), 0.7F}, sizeof(float[3]));
        }
    }
    vxl_scene *scene = empty_scene();
    add_painted(scene, fan, BLADES, red);
    add_rectangle(scene, 0, 1, 1, blue);
    assert_colour(first_cell_of(scene), 188, 0, 188, 4);
}

TEST(a_long_sliver_keeps_its_gradient) {
    const triangle sliver = {{{0.2F, 0.3F, 0.4F}, {200.2F, 90.3F, 30.4F}, {200.2F, 90.31F, 30.4F}}};
    vxl_scene *scene = empty_scene();
    add_triangles(scene, &sliver, 1, (uint8_t[]){0, 0, 0, 255, 0, 0, 255, 0, 0});
    const vxl_grid grid = unit_grid(201, 91, 31);
    const voxel_array voxels = voxels_of(context, scene, &grid);
    for (size_t i = 0; i < voxels.count; i++)
        assert_true(fabs(linear_of(channel_of(voxels.at[i].colour, 0)) - (voxels.at[i].x + 0.3) / 200) <
                    0.01);
    free(voxels.at);
    vxl_scene_destroy(scene);
}

enum { QUADS = 14, FACES = 2 * QUADS * QUADS, POINTS = (QUADS + 1) * (QUADS + 1) };

/* A tilted, crumpled sheet. Each face has a colour of its own, which is the hardest case for weights. */
static void make_sheet(double pitch, triangle faces[FACES], uint8_t colours[FACES][3][3]) {
    float points[POINTS][3];
    for (int i = 0; i < POINTS; i++) {
        const int row = i / (QUADS + 1);
        const double u = i % (QUADS + 1) + random_between(0, 0.6);
        const double v = row + random_between(0, 0.6);
        points[i][0] = (float)(pitch * (0.9 * u + 0.2 * v));
        points[i][1] = (float)(pitch * (0.3 * u + 0.4 * v + random_between(0, 0.5)));
        points[i][2] = (float)(pitch * v);
    }
    static const int offsets[2][3] = {{0, 1, QUADS + 2}, {0, QUADS + 2, QUADS + 1}};
    for (int face = 0; face < FACES; face++) {
        const int first = face / 2 + face / 2 / QUADS;
        for (int i = 0; i < 3; i++) {
            memcpy(faces[face].corners[i], points[first + offsets[face % 2][i]], sizeof points[0]);
            const uint32_t base = random_below(200);
            for (int k = 0; k < 3; k++)
                colours[face][k][i] = (uint8_t)(base + random_below(56));
        }
    }
}

static double error_in_cell(const vxl_voxel *voxel, const triangle faces[FACES],
                            uint8_t colours[FACES][3][3]) {
    double sums[3] = {0};
    double total = 0;
    for (int face = 0; face < FACES; face++) {
        double weights[3];
        const double area =
            reference_piece(&faces[face], (uint32_t[]){voxel->x, voxel->y, voxel->z}, weights);
        total += area;
        for (int k = 0; k < 3 && area > 0; k++) {
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += area * weights[k] * linear_of(colours[face][k][channel]);
        }
    }
    double error = 0;
    for (int channel = 0; channel < 3 && total > 0; channel++)
        error += fabs(srgb_byte_of(sums[channel] / total) - channel_of(voxel->colour, channel)) / 3;
    return error;
}

TEST(colours_are_close_to_those_from_exact_clipping) {
    seed_random(3);
    static const double pitches[] = {0.2, 0.5, 1, 2, 4};
    for (size_t i = 0; i < COUNT_OF(pitches); i++) {
        triangle faces[FACES];
        uint8_t colours[FACES][3][3];
        make_sheet(pitches[i], faces, colours);
        vxl_scene *scene = empty_scene();
        add_triangles(scene, faces, FACES, colours[0][0]);
        const vxl_grid grid = unit_grid(80, 80, 80);
        const voxel_array voxels = list_voxels(volume_with(context, scene, &grid, mean));
        double error = 0;
        for (size_t voxel = 0; voxel < voxels.count; voxel++)
            error += error_in_cell(&voxels.at[voxel], faces, colours) / (double)voxels.count;
        print_message("triangles of %.1f cells: mean error %.2f\n", pitches[i], error);
        assert_true(error < 6);
        free(voxels.at);
        vxl_scene_destroy(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_survives_alone_and_shared),
        cmocka_unit_test(a_mesh_without_colour_is_light_grey),
        cmocka_unit_test(colours_mix_by_area_in_linear_light),
        cmocka_unit_test(a_million_specks_in_one_cell_keep_their_colour),
        cmocka_unit_test(a_million_whole_layers_in_one_cell_keep_their_colour),
        cmocka_unit_test(specks_weigh_in_by_their_area_and_not_their_number),
        cmocka_unit_test(the_hub_of_a_fan_weighs_no_more_than_its_area),
        cmocka_unit_test(a_long_sliver_keeps_its_gradient),
        cmocka_unit_test(colours_are_close_to_those_from_exact_clipping),
    };
    return RUN_TESTS(tests);
}
