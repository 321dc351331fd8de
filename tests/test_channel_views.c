/* The viewer with channels: false colour, light by stored normals, and emission. */
#include "support/studio.h"

#include <pick.h>
#include <slice.h>

enum {
    SIDE = 40,
    CELLS = SIDE * SIDE * SIDE,
    BACKGROUND = 0xFF00FF,
    ALL_CHANNELS = ((1 << CHANNEL_COUNT) - 1) & ~FIELD_CHANNELS
};
#define RADIUS 18.3F

static uint32_t values[CHANNEL_COUNT][CELLS];

static vec3s from_centre(int cell) {
    const int at[3] = {cell / SIDE / SIDE, cell / SIDE % SIDE, cell % SIDE};
    return glms_vec3_subs((vec3s){{(float)at[0], (float)at[1], (float)at[2]}}, (SIDE - 1) / 2.0F);
}

static uint32_t packed(vec3s normal) {
    uint32_t value = 0;
    for (int axis = 0; axis < 3; axis++)
        value |= ((uint32_t)lroundf(127 * glms_vec3_normalize(normal).raw[axis]) & 0xFF) << 8 * axis;
    return value;
}

/* Fills `values` with the grey cells that a sphere passes through. Their normals are the sphere's times
 * `outwards`. */
static void make_sphere(float outwards) {
    memset(values, 0, sizeof values);
    for (int cell = 0; cell < CELLS; cell++) {
        const vec3s offset = glms_vec3_abs(from_centre(cell));
        if (glms_vec3_norm(glms_vec3_subs(offset, 0.5F)) > RADIUS ||
            glms_vec3_norm(glms_vec3_adds(offset, 0.5F)) < RADIUS)
            continue;
        values[VXL_CHANNEL_COLOUR][cell] = 0x808080;
        values[VXL_CHANNEL_NORMAL][cell] = packed(glms_vec3_scale(from_centre(cell), outwards));
    }
}

static void show_values(uint32_t channels) {
    vxl_array arrays[CHANNEL_COUNT];
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++)
        arrays[channel] = (vxl_array){has_channel(channels | 1, channel) ? values[channel] : NULL};
    const vxl_voxels_desc desc = {sizeof desc,
                                  {SIDE, SIDE, SIDE},
                                  .filled = {values[0], VXL_TYPE_UINT32},
                                  .channels = arrays,
                                  .channel_count = CHANNEL_COUNT};
    vxl_voxels *volume = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &volume));
    put_volume_on_show(volume);
}

/* Checks that each pixel has the false colour of the voxel that is picked there, but for a few at edges. */
static void assert_false_colours(uint32_t channel, cutting_plane cut) {
    view how = default_view();
    how.flat = true;
    how.cut = cut;
    how.background = BACKGROUND;
    document_show_channel(&shown, channel);
    const photo *taken = photograph(&how);
    int wrong = 0;
    int hits = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const picked cell = pick(&how, &shown, WIDTH, HEIGHT, x + 0.5, y + 0.5);
            hits += cell.found;
            if (cell.found && !has_channel(FIELD_CHANNELS, channel))
                assert_int_equal(cell.colour, false_colour(channel, cell.values.of[channel]));
            wrong += taken->at[y][x] != (cell.found ? cell.colour & 0xFFFFFF : BACKGROUND);
        }
    }
    assert_in_range(wrong, 0, 3);
    assert_true(hits > WIDTH * HEIGHT / 10);
}

TEST(false_colours_and_texts_are_as_the_manual_says) {
    assert_int_equal(false_colour(VXL_CHANNEL_NORMAL, 0x81007F), 0x7F0080FF);
    assert_int_equal(false_colour(VXL_CHANNEL_ROUGHNESS, 0x40), 0x7F404040);
    assert_int_equal(false_colour(VXL_CHANNEL_EMISSION, 0x123456), 0x7F123456);
    assert_int_equal(false_colour(VXL_CHANNEL_ID, 0), 0x7F808080);
    for (uint32_t id = 1; id < 100; id++)
        assert_int_not_equal(false_colour(VXL_CHANNEL_ID, id), false_colour(VXL_CHANNEL_ID, id + 1));
    char text[100];
    describe_values(&(voxel_values){ALL_CHANNELS, {RED, 7, 0x81007F, 255, 64, 0x0080FF}}, text, sizeof text);
    assert_string_equal(text,
                        "normal 1.00, 0.00, -1.00  metallic 255/255  roughness 64/255  emission #ff8000");
}

TEST(every_channel_shows_at_every_level_and_behind_a_cut) {
    make_sphere(1);
    seed_random(1);
    for (int cell = 0; cell < CELLS; cell++) {
        values[VXL_CHANNEL_ID][cell] = (uint32_t)cell / 5000;
        values[VXL_CHANNEL_METALLIC][cell] = random_below(256);
        values[VXL_CHANNEL_ROUGHNESS][cell] = (uint32_t)cell % 256;
        values[VXL_CHANNEL_EMISSION][cell] = random_below(1 << 24);
    }
    show_values(ALL_CHANNELS);
    for (uint32_t level = shown.info.levels; level >= 4; level -= 2) {
        assert_true(document_show_level(&shown, level));
        assert_int_equal(shown.level.channels, ALL_CHANNELS);
        for (uint32_t channel = 0; has_channel(ALL_CHANNELS, channel); channel++)
            assert_false_colours(channel, (cutting_plane){channel % 2 ? NO_CUT : 2, 21, true});
    }
}

/* Shows the cells within a band around a ball, with their distances and something like their coverage. */
static void show_ball_in_band(float radius) {
    for (int cell = 0; cell < CELLS; cell++) {
        const float distance = glms_vec3_norm(from_centre(cell)) - radius;
        values[VXL_CHANNEL_COLOUR][cell] = fabsf(distance) <= 3 ? 0x808080 : 0;
        values[VXL_CHANNEL_DISTANCE][cell] = value_of(distance);
        values[VXL_CHANNEL_COVERAGE][cell] = value_of(glm_clamp_zo(0.5F - distance));
    }
    show_values(FIELD_CHANNELS);
}

TEST(only_the_shape_within_a_band_is_drawn_and_picked) {
    show_ball_in_band(14);
    assert_float_equal(shown.finest.scale.cell, 1, 0.01F);
    assert_false_colours(VXL_CHANNEL_COLOUR, (cutting_plane){NO_CUT});
    view how = default_view();
    how.camera = camera_from(VIEW_Z);
    view_keep_framed(&how, &shown, WIDTH, HEIGHT);
    assert_int_equal(pick(&how, &shown, WIDTH, HEIGHT, WIDTH / 2.0 + 0.5, HEIGHT / 2.0 + 0.5).cell[2], 33);
}

TEST(a_slice_has_what_is_picked_from_either_side_and_at_every_level) {
    show_ball_in_band(14);
    for (uint32_t level = shown.info.levels; level >= 4; level -= 2) {
        assert_true(document_show_level(&shown, level));
        for (int round = 0; round < 6; round++) {
            const cutting_plane cut = {round % 3, 13 + round, round % 2};
            assert_false_colours(VXL_CHANNEL_COVERAGE, cut);
            assert_false_colours(VXL_CHANNEL_DISTANCE, cut);
        }
    }
}

TEST(beyond_the_band_a_slice_has_the_side_of_the_surface_even_in_rows_without_a_voxel) {
    for (int round = 0; round < 2; round++) {
        const float radius = round == 0 ? 12 : 33; /* which leaves voxels only in the grid's corners */
        show_ball_in_band(radius);
        document_show_channel(&shown, VXL_CHANNEL_DISTANCE);
        const slice_image image = read_slice(&shown, (slice_place){0, SIDE / 2});
        for (uint32_t y = 0; y < SIDE; y++) {
            for (uint32_t z = 0; z < SIDE; z++) {
                const float expected = glm_clamp(
                    float_of(values[VXL_CHANNEL_DISTANCE][(SIDE / 2 * SIDE + y) * SIDE + z]), -3, 3);
                const voxel_values picked_values = values_in_slice(&shown, (uint32_t[]){SIDE / 2, y, z});
                assert_float_equal(image.texels[z * SIDE + y].lines * line_spacing(shown.finest.scale),
                                   expected, 0.1F);
                assert_float_equal(float_of(picked_values.of[VXL_CHANNEL_DISTANCE]), expected, 0.1F);
            }
        }
        free(image.texels);
    }
    char text[100];
    describe_values(&(voxel_values){FIELD_CHANNELS, {[VXL_CHANNEL_DISTANCE] = value_of(-0.25F)}}, text,
                    sizeof text);
    assert_string_equal(text, "coverage 0  distance beyond -0.25");
}

TEST(a_large_leaf_of_two_objects_shows_both_ids) {
    vxl_scene *scene = empty_scene();
    for (uint32_t id = 1; id <= 2; id++) {
        triangle faces[12];
        box_triangles((float[]){id == 1 ? 0 : 11, 0, 0}, (float[]){id == 1 ? 11 : 32, 32, 32}, faces);
        assert_ok(vxl_scene_add_mesh(
            context, scene, &(vxl_mesh_desc){sizeof(vxl_mesh_desc), 36, 12, .positions = {faces}, .id = id}));
    }
    const vxl_grid grid = unit_grid(32, 32, 32);
    vxl_voxels *volume = NULL;
    assert_ok(vxl_voxelize(context, scene, &grid,
                           &(vxl_shape_options){sizeof(vxl_shape_options), .solid = VXL_SOLID_CENTRES},
                           &volume));
    vxl_scene_destroy(scene);
    put_volume_on_show(volume);
    assert_true(shown.info.node_count < 32 * 32);
    assert_false_colours(VXL_CHANNEL_ID, (cutting_plane){2, 13, true});
}

/* Counts the pixels of the sphere, away from its outline, that differ much from the one to their right. */
static int count_jumps(void) {
    view how = default_view();
    const photo *taken = photograph(&how);
    int jumps = 0;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (hypot(x - WIDTH / 2.0, y - HEIGHT / 2.0) < 0.36 * HEIGHT)
                jumps += abs(channel_of(taken->at[y][x], 1) - channel_of(taken->at[y][x + 1], 1)) > 7;
        }
    }
    return jumps;
}

TEST(a_sphere_with_normals_is_smooth_whichever_way_they_face) {
    for (int outwards = -1; outwards <= 1; outwards += 2) {
        make_sphere((float)outwards);
        show_values(1 << VXL_CHANNEL_NORMAL);
        assert_in_range(count_jumps(), 0, 20);
    }
    show_values(0);
    assert_true(count_jumps() > 500);
}

TEST(voxels_without_a_normal_are_lit_by_their_faces) {
    make_sphere(0);
    view how = default_view();
    show_values(0);
    const photo *plain = photograph(&how);
    show_values(1 << VXL_CHANNEL_NORMAL);
    assert_memory_equal(photograph(&how), plain, sizeof *plain);
}

TEST(emission_is_added_to_the_lit_colour_and_other_channels_are_not_lit) {
    make_sphere(1);
    for (int cell = 0; cell < CELLS; cell++) {
        values[VXL_CHANNEL_COLOUR][cell] &= 0x00FF00;
        values[VXL_CHANNEL_EMISSION][cell] = 0x4000C0;
    }
    show_values(1 << VXL_CHANNEL_EMISSION);
    view how = default_view();
    const uint32_t lit = photograph(&how)->at[HEIGHT / 2][WIDTH / 2];
    assert_true(channel_of(lit, 1) > 60);
    assert_colour(lit | 0x7F000000, 0xC0, channel_of(lit, 1), 0x40, 1);
    document_show_channel(&shown, VXL_CHANNEL_EMISSION);
    assert_colour(photograph(&how)->at[HEIGHT / 2][WIDTH / 2] | 0x7F000000, 0xC0, 0, 0x40, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_colours_and_texts_are_as_the_manual_says),
        cmocka_unit_test(every_channel_shows_at_every_level_and_behind_a_cut),
        cmocka_unit_test(only_the_shape_within_a_band_is_drawn_and_picked),
        cmocka_unit_test(a_slice_has_what_is_picked_from_either_side_and_at_every_level),
        cmocka_unit_test(beyond_the_band_a_slice_has_the_side_of_the_surface_even_in_rows_without_a_voxel),
        cmocka_unit_test(a_large_leaf_of_two_objects_shows_both_ids),
        cmocka_unit_test(a_sphere_with_normals_is_smooth_whichever_way_they_face),
        cmocka_unit_test(voxels_without_a_normal_are_lit_by_their_faces),
        cmocka_unit_test(emission_is_added_to_the_lit_colour_and_other_channels_are_not_lit),
    };
    return RUN_IN_STUDIO(tests);
}
