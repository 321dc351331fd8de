/* Solids of bodies that touch, overlap or share walls. */
#include "support/bodies.h"

/* Returns the volume of their union. They share many faces and edges, and about half have the flaw. */
static uint64_t add_lattice_boxes(body *own, flaw kind) {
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
        add_flaw(own, random_below(2) ? kind : NO_FLAW);
        FOR_EACH_CELL(size) {
            is_filled[low[0] + x][low[1] + y][low[2] + z] = true;
        }
    }
    uint64_t volume = 0;
    for (int i = 0; i < 27; i++)
        volume += is_filled[i % 3][i / 3 % 3][i / 9];
    return volume;
}

TEST(boxes_that_touch_and_overlap_are_their_union_however_they_are_listed) {
    seed_random(6);
    for (int round = 0; round < 500; round++) {
        body own = {0};
        const uint64_t volume = add_lattice_boxes(&own, NO_FLAW);
        if (round % 5 == 1)
            shuffle_triangles(&own);
        for (size_t i = random_below(7); round % 5 == 2 && i < own.count; i += 5 + random_below(9))
            turn_triangles(&own, i, i + 1);
        if (round % 5 > 2)
            add_backs(&own, round % 5 == 4);
        assert_volume(&own, 3, volume, 0);
    }
}

/* Adds eight blocks of 4 cells a side. */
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

/* Open boxes that share their rims can be read in more than one way, so a few of those may differ. */
TEST(flawed_boxes_among_plain_ones_are_still_their_union) {
    seed_random(7);
    for (flaw kind = DOUBLE_SIDED; kind < FLAWS; kind++) {
        int wrong = 0;
        for (int round = 0; round < 200; round++) {
            body own = {0};
            const uint64_t volume = add_lattice_boxes(&own, kind);
            wrong += volume_of(&own, 3) != volume;
        }
        assert_in_range(wrong, 0, kind == SIDE_MISSING ? 3 : 0);
    }
}

/* Adds the wall on the low side, along the axis, of a room that is 2 cells wide. */
static void add_wall(body *own, const uint32_t cell[3], int axis, bool faces_low) {
    float corners[4][3];
    for (int k = 0; k < 4; k++) {
        const int turn = faces_low ? 3 - k : k;
        corners[k][axis] = 2 * (float)cell[axis];
        corners[k][(axis + 1) % 3] = 2 * (float)(cell[(axis + 1) % 3] + (turn == 1 || turn == 2));
        corners[k][(axis + 2) % 3] = 2 * (float)(cell[(axis + 2) % 3] + (turn > 1));
    }
    add_quad(own, (const float(*)[3])corners);
}

/* Rooms in towers on a plot of 3 by 3. Two that are neighbours have one wall between them. Returns their
 * volume. */
static uint64_t add_building(body *own, bool is_careless) {
    uint32_t storeys[5][5] = {{0}};
    uint64_t rooms = 0;
    for (int i = 0; i < 9; i++)
        rooms += storeys[1 + i / 3][1 + i % 3] = random_below(4);
    const uint32_t size[3] = {4, 4, 4};
    FOR_EACH_CELL(size) {
        const bool is_room = y < storeys[x + 1][z + 1];
        const bool before[3] = {y<storeys[x][z + 1], y> 0 && y <= storeys[x + 1][z + 1],
                                y < storeys[x + 1][z]};
        for (int axis = 0; axis < 3; axis++) {
            if (is_room || before[axis])
                add_wall(own, (uint32_t[]){x, y, z}, axis, is_careless ? random_below(2) : is_room);
        }
    }
    return 8 * rooms;
}

TEST(rooms_that_share_walls_of_no_thickness_are_all_filled) {
    seed_random(8);
    for (int round = 0; round < 80; round++) {
        body own = {0};
        const uint64_t volume = add_building(&own, round % 2);
        if (round % 4 > 1)
            add_backs(&own, true);
        assert_volume(&own, 6, volume, 0);
    }
}

/* The floor runs through the doorway, so one of its sides meets both sides of the wall. */
TEST(a_double_sided_hall_with_a_door_and_a_porch_is_filled) {
    body own = {0};
    const uint32_t size[3] = {11, 11, 11};
    FOR_EACH_CELL(size) {
        const uint32_t cell[3] = {x, y, z};
        for (int axis = 0; axis < 3; axis++) {
            const bool is_door = x == 10 && y == 0 && z == 5 && axis == 0;
            if (cell[axis] % 10 == 0 && cell[(axis + 1) % 3] < 10 && cell[(axis + 2) % 3] < 10 && !is_door)
                add_wall(&own, cell, axis, cell[axis] == 0);
        }
    }
    for (uint32_t z = 4; z < 7; z++)
        add_wall(&own, (uint32_t[]){10, 0, z}, 1, true);
    add_backs(&own, false);
    assert_int_equal(volume_of(&own, 24), 8000);
}

TEST(a_room_between_blocks_stays_empty_however_they_are_listed) {
    seed_random(9);
    for (int round = 0; round < 10; round++) {
        body own = {0};
        const uint32_t size[3] = {3, 3, 3};
        FOR_EACH_CELL(size) {
            const float low[3] = {(float)x, (float)y, (float)z};
            if (x * y * z != 1)
                add_box(&own, low, (float[]){low[0] + 1, low[1] + 1, low[2] + 1});
        }
        shuffle_triangles(&own);
        assert_volume(&own, 3, 26, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_that_touch_and_overlap_are_their_union_however_they_are_listed),
        cmocka_unit_test(a_room_between_blocks_stays_empty_however_they_are_listed),
        cmocka_unit_test(no_block_is_lost_to_a_hole_or_to_being_inside_out),
        cmocka_unit_test(flawed_boxes_among_plain_ones_are_still_their_union),
        cmocka_unit_test(rooms_that_share_walls_of_no_thickness_are_all_filled),
        cmocka_unit_test(a_double_sided_hall_with_a_door_and_a_porch_is_filled)};
    return RUN_TESTS(tests);
}
