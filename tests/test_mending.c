/* Solids of meshes that are wound carelessly, doubled, or pieced together. */
#include "support/bodies.h"

TEST(careless_winding_changes_nothing) {
    seed_random(4);
    for (uint32_t turned_in_ten = 1; turned_in_ten <= 10; turned_in_ten++) {
        body own = {0};
        add_blobs(&own, 60, 6, 1.0 / 64);
        body careless = {0};
        for (size_t i = 0; i < own.count; i++) {
            add_triangle(&careless, own.at[i]);
            turn_triangles(&careless, i, i + (random_below(10) < turned_in_ten));
        }
        assert_volume(&careless, 60, volume_of(&own, 60), 0);
    }
}

TEST(a_part_that_is_inside_out_is_still_part_of_the_union) {
    for (size_t turned = 0; turned < 4; turned++) {
        body own = {0};
        add_cube(&own, 0, 8);
        add_cube(&own, 1, 9);
        turn_triangles(&own, turned & 1 ? 0 : 12, turned & 2 ? 24 : 12);
        assert_volume(&own, 9, 2 * 512 - 343, 0);
    }
}

TEST(a_shell_is_a_cavity_if_it_is_wound_against_its_container) {
    for (int is_inverted = 0; is_inverted < 2; is_inverted++) {
        body own = {0};
        add_cube(&own, 0, 20);
        add_cube(&own, 2, 18);
        turn_triangles(&own, 12, 24);
        add_cube(&own, 4, 16);
        add_cube(&own, 6, 14);
        turn_triangles(&own, 0, is_inverted ? own.count : 0);
        add_cube(&own, 22, 24);
        assert_volume(&own, 24, 8000 - 4096 + 1728 + 8, 0);
    }
}

TEST(a_foam_keeps_every_cavity) {
    body own = {0};
    add_cube(&own, 0, 37);
    const uint32_t counts[3] = {18, 18, 18};
    FOR_EACH_CELL(counts) {
        const float low[3] = {(float)(2 * x + 1), (float)(2 * y + 1), (float)(2 * z + 1)};
        add_box(&own, low, (float[]){low[0] + 1, low[1] + 1, low[2] + 1});
    }
    turn_triangles(&own, 12, own.count);
    assert_volume(&own, 37, 37 * 37 * 37 - 18 * 18 * 18, 0);
}

/* Each quad again, as it is or from behind, where its other diagonal splits it. */
static void add_doubled_cube(body *own, float low, float high, int sides, bool from_behind) {
    triangle faces[12];
    box_triangles((float[]){low, low, low}, (float[]){high, high, high}, faces);
    for (int copy = 0; copy < 2 * sides; copy++) {
        float corners[4][3];
        const triangle *pair = &faces[copy / 2 * 2];
        for (int k = 0; k < 4; k++)
            memcpy(corners[copy % 2 && from_behind ? 3 - k : k],
                   k < 3 ? pair[0].corners[k] : pair[1].corners[2], sizeof corners[k]);
        add_quad(own, (const float(*)[3])corners);
    }
}

TEST(doubled_faces_neither_cancel_nor_swell) {
    for (int i = 0; i < 4; i++) {
        body own = {0};
        add_doubled_cube(&own, 10, 30, i < 2 ? 6 : 5, i % 2);
        assert_volume(&own, 40, 8000, i < 2 ? 0 : 4);
    }
}

TEST(cubes_that_share_their_faces_are_one_closed_solid) {
    seed_random(5);
    for (int round = 0; round < 10; round++) {
        body own = {0};
        for (uint32_t i = 0; i < 125; i++) {
            const uint32_t place[3] = {i % 5, i / 5 % 5, i / 25};
            const float low[3] = {3 * (float)place[0], 3 * (float)place[1], 3 * (float)place[2]};
            if (random_below(10) < 7)
                add_box(&own, low, (float[]){low[0] + 3, low[1] + 3, low[2] + 3});
        }
        const uint64_t volume = own.count / 12 * 27;
        assert_volume(&own, 15, volume, 0);
    }
}

TEST(an_inner_wall_is_no_hole) {
    body own = {0};
    add_box(&own, (float[]){0, 0, 0}, (float[]){10, 10, 10});
    add_box(&own, (float[]){10, 0, 0}, (float[]){12, 10, 10});
    drop_triangles(&own, 12, 2);
    assert_volume(&own, 12, 1200, 0);
}

TEST(a_corner_on_a_neighbours_edge_is_no_hole) {
    for (int is_turned = 0; is_turned < 2; is_turned++) {
        body own = {0};
        add_cube(&own, 0, 10);
        drop_triangles(&own, 10, 2);
        add_quad(&own, (const float[4][3]){{0, 0, 10}, {3, 0, 10}, {3, 10, 10}, {0, 10, 10}});
        add_quad(&own, (const float[4][3]){{3, 0, 10}, {10, 0, 10}, {10, 10, 10}, {3, 10, 10}});
        turn_triangles(&own, 10, is_turned ? 14 : 10);
        assert_volume(&own, 10, 1000, 0);
    }
}

TEST(a_thin_slab_is_no_double_of_its_own_base) {
    body own = {0};
    add_box(&own, (float[]){0, 0, 0}, (float[]){300, 2, 300});
    add_box(&own, (float[]){0, 2, 0}, (float[]){300, 4, 300});
    drop_triangles(&own, 12 + 4, 2);
    assert_volume(&own, 300, 300 * 300 * 4, 0);
}

TEST(winding_spreads_across_fine_cracks) {
    seed_random(7);
    for (int is_two_sided = 0; is_two_sided < 2; is_two_sided++) {
        body own = {0};
        add_blob(&own, (double[]){20, 20, 20}, 19, 8, 1.0 / 256);
        body cracked = {0};
        for (size_t i = 0; i < own.count; i++) {
            add_triangle(&cracked, own.at[i]);
            for (int k = 0; k < 9; k++)
                cracked.at[i].corners[k / 3][k % 3] += (float)random_between(-1e-3, 1e-3);
            turn_triangles(&cracked, i, i + (random_below(4) == 0));
        }
        if (is_two_sided)
            add_backs(&cracked, true);
        assert_int_equal(volume_of(&cracked, 40), volume_of(&own, 40));
    }
}

/* Each triangle is shrunk towards its middle, so that no two touch. */
TEST(wide_cracks_are_closed) {
    seed_random(8);
    for (int percent = 1; percent <= 10; percent += 3) {
        body own = {0};
        add_blob(&own, (double[]){50, 50, 50}, 48, 12, 1.0 / 256);
        body cracked = {0};
        for (size_t i = 0; i < own.count; i++) {
            add_triangle(&cracked, own.at[i]);
            float(*corners)[3] = own.at[i].corners;
            for (int k = 0; k < 9; k++) {
                const float middle = (corners[0][k % 3] + corners[1][k % 3] + corners[2][k % 3]) / 3;
                cracked.at[i].corners[k / 3][k % 3] +=
                    (middle - corners[k / 3][k % 3]) * (float)percent / 100;
            }
        }
        const uint64_t volume = volume_of(&own, 100);
        assert_in_range(volume_of(&cracked, 100), volume - volume / 500, volume + volume / 500);
    }
}

/* The sticks are in each other's bounds, and every other one is inside out. */
TEST(a_crowd_of_parts_costs_no_cavity_elsewhere) {
    seed_random(9);
    body own = {0};
    for (int stick = 0; stick < 6000; stick++) {
        const float start = 100 + (float)stick / 10;
        const float side = (float)random_between(0.5, 1);
        add_box(&own, (float[]){start, 0, 0}, (float[]){2000 - start, side, side});
        for (size_t i = own.count - 12; i < own.count; i++) {
            for (int k = 0; k < 3; k++) {
                own.at[i].corners[k][1] += own.at[i].corners[k][0] + (float)(stick % 7);
                own.at[i].corners[k][2] += own.at[i].corners[k][0] + (float)(stick % 11);
            }
        }
        turn_triangles(&own, own.count - (stick % 2 ? 12 : 0), own.count);
    }
    add_cube(&own, 0, 20);
    add_cube(&own, 5, 15);
    turn_triangles(&own, own.count - 12, own.count);
    assert_int_equal(volume_of(&own, 20), 7000);
}

TEST(a_part_within_two_others_together_is_no_cavity) {
    body own = {0};
    add_box(&own, (float[]){0, 0, 0}, (float[]){6, 10, 10});
    add_box(&own, (float[]){5, 0, 0}, (float[]){10, 10, 10});
    add_cube(&own, 2, 8);
    turn_triangles(&own, 24, 36);
    assert_volume(&own, 10, 1000, 0);
}

TEST(a_cavity_keeps_the_cavity_of_its_lining) {
    body own = {0};
    add_cube(&own, 0, 10);
    add_cube(&own, 2, 8);
    add_cube(&own, 3, 7);
    turn_triangles(&own, 12, 36);
    add_cube(&own, 2, 8);
    assert_volume(&own, 10, 1000 - 64, 0);
}

TEST(a_cavity_may_be_flush_with_its_container) {
    body own = {0};
    add_cube(&own, 0, 10);
    add_box(&own, (float[]){2, 2, 2}, (float[]){8, 10, 8});
    turn_triangles(&own, 12, 24);
    assert_volume(&own, 10, 1000 - 6 * 8 * 6, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(careless_winding_changes_nothing),
        cmocka_unit_test(a_part_that_is_inside_out_is_still_part_of_the_union),
        cmocka_unit_test(a_shell_is_a_cavity_if_it_is_wound_against_its_container),
        cmocka_unit_test(a_foam_keeps_every_cavity),
        cmocka_unit_test(doubled_faces_neither_cancel_nor_swell),
        cmocka_unit_test(cubes_that_share_their_faces_are_one_closed_solid),
        cmocka_unit_test(an_inner_wall_is_no_hole),
        cmocka_unit_test(a_corner_on_a_neighbours_edge_is_no_hole),
        cmocka_unit_test(a_thin_slab_is_no_double_of_its_own_base),
        cmocka_unit_test(winding_spreads_across_fine_cracks),
        cmocka_unit_test(wide_cracks_are_closed),
        cmocka_unit_test(a_cavity_may_be_flush_with_its_container),
        cmocka_unit_test(a_cavity_keeps_the_cavity_of_its_lining),
        cmocka_unit_test(a_crowd_of_parts_costs_no_cavity_elsewhere),
        cmocka_unit_test(a_part_within_two_others_together_is_no_cavity)};
    return RUN_TESTS(tests);
}
