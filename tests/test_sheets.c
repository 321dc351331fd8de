/* Which open surfaces are bodies, and which are sheets that add no volume. */
#include "support/bodies.h"

enum { SIDE = 100, STEPS = 24 };

/* Takes u and v from 0 to 1, and gives a point within a ball of radius 1.8. */
typedef void (*surface_fn)(double u, double v, double point[3]);

/* Adds the surface around the grid's middle, at 25 cells to the unit. Any `pose` but 0 also rotates it. */
static void add_surface(body *own, surface_fn surface, int pose) {
    for (int i = 0; i < STEPS * STEPS; i++) {
        float corners[4][3];
        for (int k = 0; k < 4; k++) {
            const int steps[2] = {i % STEPS + (k == 1 || k == 2), i / STEPS + (k > 1)};
            double point[3];
            surface((double)steps[0] / STEPS, (double)steps[1] / STEPS, point);
            for (int axis = 0; axis < 2; axis++) {
                const double angle = pose * (0.7 + axis);
                const double first = point[axis];
                point[axis] = first * cos(angle) - point[axis + 1] * sin(angle);
                point[axis + 1] = first * sin(angle) + point[axis + 1] * cos(angle);
            }
            for (int axis = 0; axis < 3; axis++)
                corners[k][axis] = (float)(SIDE / 2.0 + 25 * point[axis]);
        }
        add_quad(own, (const float(*)[3])corners);
    }
}

/* Checks the volume, given in the surface's units, when the surface is upright, tilted, wound either way and
 * double-sided. */
static void assert_holds(surface_fn surface, double volume) {
    for (int pose = 0; pose < 4; pose++) {
        body own = {0};
        add_surface(&own, surface, pose);
        turn_triangles(&own, 0, pose == 2 ? own.count : 0);
        if (pose == 3)
            add_backs(&own, false);
        const double cells = volume * 25 * 25 * 25;
        assert_in_range(volume_of(&own, SIDE), (uint64_t)(0.95 * cells), (uint64_t)(1.05 * cells));
    }
}

static void at_height(double u, double v, double height, double point[3]) {
    point[0] = 2 * u - 1;
    point[1] = height;
    point[2] = 2 * v - 1;
}

static void rolling_terrain(double u, double v, double point[3]) {
    at_height(u, v, 0.3 * sin(7 * u + 1) * cos(5 * v) + 0.1 * sin(19 * u * v), point);
}

static void hills_and_hollows(double u, double v, double point[3]) {
    at_height(u, v, 0.3 * sin(3 * M_PI * u) * sin(3 * M_PI * v), point);
}

static void hill_on_a_plain(double u, double v, double point[3]) {
    at_height(u, v, 0.6 * exp(-30 * (pow(u - 0.5, 2) + pow(v - 0.5, 2))), point);
}

static void low_hill(double u, double v, double point[3]) {
    at_height(u, v, 0.4 * sin(M_PI * u) * sin(M_PI * v), point);
}

static void valley(double u, double v, double point[3]) {
    at_height(u, v, 2 * (pow(u - 0.5, 2) + pow(v - 0.5, 2)) - 0.5, point);
}

static void bent_leaf(double u, double v, double point[3]) {
    at_height(u, v, 2 * pow(u - 0.5, 2), point);
}

static void around_axis(double u, double radius, double height, double point[3]) {
    point[0] = radius * cos(2 * M_PI * fmod(u, 1));
    point[1] = height;
    point[2] = radius * sin(2 * M_PI * fmod(u, 1));
}

static void fence(double u, double v, double point[3]) {
    around_axis(u, 1.5, v / 2, point);
}

TEST(terrain_leaves_and_fences_add_no_volume) {
    const surface_fn sheets[] = {rolling_terrain, hills_and_hollows, hill_on_a_plain,
                                 valley,          bent_leaf,         fence};
    for (size_t i = 0; i < COUNT_OF(sheets); i++)
        assert_holds(sheets[i], 0);
    /* Any other way up, it is a dish. */
    body own = {0};
    add_surface(&own, low_hill, 0);
    assert_int_equal(volume_of(&own, SIDE), 0);
}

static void bowl(double u, double v, double point[3]) {
    around_axis(u, sin(v * M_PI / 2), -cos(v * M_PI / 2), point);
}

static void bowl_with_wavy_rim(double u, double v, double point[3]) {
    bowl(u, v * (1 + 0.1 * sin(8 * M_PI * fmod(u, 1))), point);
}

static void dish(double u, double v, double point[3]) {
    around_axis(u, 1.5 * v, 0.4 * v * v, point);
}

static void tube(double u, double v, double point[3]) {
    around_axis(u, 1, 2 * v - 1, point);
}

/* An arch in section, and open underneath. */
static void ring_without_base(double u, double v, double point[3]) {
    around_axis(u, 1.2 + 0.4 * cos(M_PI * v), 0.4 * sin(M_PI * v), point);
}

static void post_on_flat_ground(double u, double v, double point[3]) {
    around_axis(u,
                v < 0.25   ? 2 * v
                : v < 0.75 ? 0.5
                           : 0.5 + 5 * (v - 0.75),
                fmin(fmax(1.5 - 2 * v, 0), 1), point);
}

/* A twentieth of its tube is missing, all the way round. */
static void slit_ring(double u, double v, double point[3]) {
    around_axis(u, 1.2 + 0.5 * sin(1.9 * M_PI * v), 0.5 * cos(1.9 * M_PI * v), point);
}

TEST(bowls_tubes_and_bodies_without_a_base_are_filled) {
    assert_holds(bowl, 2 * M_PI / 3);
    assert_holds(bowl_with_wavy_rim, 2 * M_PI / 3);
    assert_holds(dish, M_PI * 1.5 * 1.5 * 0.4 / 2);
    assert_holds(tube, 2 * M_PI);
    assert_holds(ring_without_base, M_PI * M_PI * 1.2 * 0.4 * 0.4);
    assert_holds(slit_ring, 2 * M_PI * M_PI * 1.2 * 0.5 * 0.5);
    assert_holds(post_on_flat_ground, M_PI / 4);
}

/* Three or fewer are a floor and a wall, a corner or a channel. */
TEST(a_box_is_filled_if_four_of_its_sides_remain) {
    for (unsigned sides = 1; sides < 64; sides++) {
        body own = {0};
        add_cube(&own, 2, 12);
        for (size_t side = 6; side-- > 0;)
            drop_triangles(&own, 2 * side, sides >> side & 1 ? 0 : 2);
        const bool is_body = own.count >= 8;
        assert_int_equal(volume_of(&own, 14), is_body ? 1000 : 0);
    }
}

TEST(a_long_wall_on_a_floor_adds_no_volume) {
    body own = {0};
    add_quad(&own, (const float[4][3]){{0, 0, 0}, {0, 0, 8}, {200, 0, 8}, {200, 0, 0}});
    add_quad(&own, (const float[4][3]){{0, 0, 0}, {200, 0, 0}, {200, 8, 0}, {0, 8, 0}});
    assert_volume(&own, 200, 0, 6);
}

TEST(a_sheet_neither_drains_a_body_nor_adds_to_it) {
    for (int pose = 0; pose < 4; pose++) {
        body own = {0};
        add_cube(&own, 40, 60);
        drop_triangles(&own, 4, pose % 2 ? 2 : 0);
        add_surface(&own, valley, pose);
        add_surface(&own, rolling_terrain, pose);
        assert_int_equal(volume_of(&own, SIDE), 8000);
    }
}

/* The short one's sides would be sheets alone. */
TEST(a_pipe_without_end_faces_keeps_its_bore) {
    for (int i = 0; i < 4; i++) {
        const float length = i < 2 ? 30 : 4;
        body own = {0};
        add_box(&own, (float[]){0, 0, 0}, (float[]){10, length, 10});
        drop_triangles(&own, 4, 4);
        add_box(&own, (float[]){2, 0, 2}, (float[]){8, length, 8});
        drop_triangles(&own, 8 + 4, 4);
        turn_triangles(&own, i % 2 ? 0 : 8, i % 2 ? 8 : 16);
        assert_volume(&own, 30, (100 - 36) * (uint64_t)length, 16);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(terrain_leaves_and_fences_add_no_volume),
                                       cmocka_unit_test(bowls_tubes_and_bodies_without_a_base_are_filled),
                                       cmocka_unit_test(a_box_is_filled_if_four_of_its_sides_remain),
                                       cmocka_unit_test(a_long_wall_on_a_floor_adds_no_volume),
                                       cmocka_unit_test(a_sheet_neither_drains_a_body_nor_adds_to_it),
                                       cmocka_unit_test(a_pipe_without_end_faces_keeps_its_bore)};
    return RUN_TESTS(tests);
}
