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

/* Returns the volume of their union. They share many faces and edges. */
static uint64_t add_lattice_boxes(body *own) {
    bool is_filled[3][3][3] = {0};
    for (uint32_t boxes = 2 + random_below(5); boxes > 0; boxes--) {
        uint32_t low[3];
        uint32_t size[3];
        float corners[2][3];
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = random_below(3);
            size[axis] = 1 + random_below(3 - low[axis]);
            corners[0][axis] = (float)low[axis];
            corners[1][axis] = (float)(low[axis] + size[axis]);
        }
        add_box(own, corners[0], corners[1]);
        FOR_EACH_CELL(size) {
            is_filled[low[0] + x][low[1] + y][low[2] + z] = true;
        }
    }
    uint64_t volume = 0;
    for (int i = 0; i < 27; i++)
        volume += is_filled[i % 3][i / 3 % 3][i / 9];
    return volume;
}

static void shuffle(body *own) {
    for (size_t i = own->count; i > 1; i--) {
        const size_t other = random_below((uint32_t)i);
        const triangle last = own->at[i - 1];
        own->at[i - 1] = own->at[other];
        own->at[other] = last;
    }
}

/* All after the fronts, or each after its own. */
static void add_backs(body *own, bool alternate) {
    body both = {0};
    for (size_t i = 0; i < 2 * own->count; i++) {
        add_triangle(&both, own->at[alternate ? i / 2 : i % own->count]);
        turn_triangles(&both, i, i + (alternate ? i % 2 : i / own->count));
    }
    free(own->at);
    *own = both;
}

TEST(boxes_that_touch_and_overlap_are_their_union_however_they_are_listed) {
    seed_random(6);
    for (int round = 0; round < 500; round++) {
        body own = {0};
        const uint64_t volume = add_lattice_boxes(&own);
        if (round % 5 == 1)
            shuffle(&own);
        for (size_t i = random_below(7); round % 5 == 2 && i < own.count; i += 5 + random_below(9))
            turn_triangles(&own, i, i + 1);
        if (round % 5 > 2)
            add_backs(&own, round % 5 == 4);
        assert_volume(&own, 3, volume, 0);
    }
}

/* Eight of them, 4 cells a side. */
static void add_blocks(body *own) {
    for (int i = 0; i < 8; i++) {
        const float low[3] = {(float)(i % 2 * 4), (float)(i & 2) * 2, (float)(i & 4)};
        add_box(own, low, (float[]){low[0] + 4, low[1] + 4, low[2] + 4});
    }
}

TEST(no_block_is_lost_to_a_hole_or_to_being_inside_out) {
    for (size_t i = 0; i < 96; i++) {
        body own = {0};
        add_blocks(&own);
        drop_triangles(&own, i, 1);
        assert_int_equal(volume_of(&own, 8), 512);
        add_blocks(&own);
        turn_triangles(&own, i / 12 * 12, i / 12 * 12 + 12);
        turn_triangles(&own, i % 8 * 12, i % 8 * 12 + 12);
        assert_volume(&own, 8, 512, 0);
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
        cmocka_unit_test(boxes_that_touch_and_overlap_are_their_union_however_they_are_listed),
        cmocka_unit_test(no_block_is_lost_to_a_hole_or_to_being_inside_out),
        cmocka_unit_test(a_thin_slab_is_no_double_of_its_own_base),
        cmocka_unit_test(winding_spreads_across_fine_cracks)};
    return RUN_TESTS(tests);
}
