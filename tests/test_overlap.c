/* Which cells triangles fill, against the exact reference. */
#include "support/reference.h"

enum { HUNDREDTH_OF_A_CELL = 10486 }; /* in the reference's units */

static float on_lattice(double value, double step) {
    return (float)(round(value / step) * step);
}

/* Returns false for a triangle that lies in a cell boundary or has no area, since those have their own rules.
 */
static bool is_ordinary(const triangle *t) {
    const float(*c)[3] = t->corners;
    bool has_area = false;
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        if (c[0][axis] == c[1][axis] && c[0][axis] == c[2][axis] && c[0][axis] == floorf(c[0][axis]))
            return false;
        has_area |= ((double)c[1][axis] - c[0][axis]) * ((double)c[2][next] - c[0][next]) !=
                    ((double)c[1][next] - c[0][next]) * ((double)c[2][axis] - c[0][axis]);
    }
    return has_area;
}

typedef struct recipe {
    double low, high; /* of its centroid */
    double length, width;
    double step;  /* of the lattice that its corners are on */
    bool is_flat; /* along one axis */
} recipe;

static triangle random_triangle(recipe wanted) {
    triangle t;
    do {
        const int flat_axis = wanted.is_flat ? (int)random_below(3) : -1;
        for (int axis = 0; axis < 3; axis++) {
            const double centre = random_between(wanted.low, wanted.high);
            const double along = random_between(-0.5, 0.5) * wanted.length * (axis != flat_axis);
            const double across = random_between(-0.5, 0.5) * wanted.width * (axis != flat_axis);
            t.corners[0][axis] = on_lattice(centre - along - across / 2, wanted.step);
            t.corners[1][axis] = on_lattice(centre + along - across / 2, wanted.step);
            t.corners[2][axis] = on_lattice(centre + across, wanted.step);
        }
    } while (!is_ordinary(&t));
    return t;
}

static triangle *random_triangles(recipe wanted, size_t count) {
    triangle *triangles = allocate(count, sizeof *triangles);
    for (size_t i = 0; i < count; i++)
        triangles[i] = random_triangle(wanted);
    return triangles;
}

static void assert_exact(recipe wanted, size_t count, uint32_t side) {
    triangle *triangles = random_triangles(wanted, count);
    const vxl_grid grid = unit_grid(side, side, side);
    vxl_scene *scene = scene_of(triangles, count);
    const voxel_array found = voxels_of(context, scene, &grid);
    const cell_set expected = reference_cells(triangles, count, &grid, 0);
    assert_int_equal(found.count, expected.count);
    for (size_t i = 0; i < found.count; i++)
        assert_int_equal(morton_code(found.at[i].x, found.at[i].y, found.at[i].z), expected.codes[i]);
    free(expected.codes);
    free(found.at);
    vxl_scene_destroy(scene);
    free(triangles);
}

static void assert_within_a_hundredth(recipe wanted, size_t count, uint32_t side) {
    triangle *triangles = random_triangles(wanted, count);
    const vxl_grid grid = unit_grid(side, side, side);
    vxl_scene *scene = scene_of(triangles, count);
    const voxel_array found = voxels_of(context, scene, &grid);
    const cell_set allowed = reference_cells(triangles, count, &grid, HUNDREDTH_OF_A_CELL);
    const cell_set required = reference_cells(triangles, count, &grid, -HUNDREDTH_OF_A_CELL);
    size_t required_found = 0;
    for (size_t i = 0; i < found.count; i++) {
        const uint64_t code = morton_code(found.at[i].x, found.at[i].y, found.at[i].z);
        assert_true(set_has(&allowed, code));
        required_found += set_has(&required, code);
    }
    assert_int_equal(required_found, required.count);
    free(allowed.codes);
    free(required.codes);
    free(found.at);
    vxl_scene_destroy(scene);
    free(triangles);
}

TEST(triangles_of_every_size_are_exact) {
    seed_random(1);
    for (int power = -6; power <= 9; power++) {
        const double size = ldexp(1, power);
        const size_t count = (size_t)fmin(2000, 3 + 4e5 / (size * size));
        assert_exact((recipe){0, 700, size, size, 1.0 / 256}, count, 700);
    }
}

TEST(touching_an_edge_or_corner_fills_nothing) {
    seed_random(2);
    for (int power = 1; power <= 6; power++) {
        const double size = ldexp(1, power);
        assert_exact((recipe){0, 400, size, size, 1}, (size_t)(20 + 3000 / size), 400);
        assert_exact((recipe){0, 400, size, size, 0.5}, (size_t)(20 + 3000 / size), 400);
    }
}

TEST(triangles_that_lie_along_two_axes_are_exact) {
    seed_random(9);
    for (int power = 0; power <= 16; power += 2) {
        const double size = ldexp(1, power) * 0.6;
        assert_exact((recipe){0, 150, size, size, power % 4 ? 0.5 : 1.0 / 256, true}, power < 6 ? 300 : 5,
                     150);
    }
}

TEST(triangles_far_larger_than_the_grid_are_exact) {
    seed_random(3);
    for (int round = 0; round < 40; round++)
        assert_exact((recipe){4, 26, 36000, 36000, round % 2 ? 1 : 1.0 / 256}, 2, 30);
}

TEST(needles_across_the_largest_grid_are_exact) {
    seed_random(4);
    assert_exact((recipe){32000, 33000, 60000, 0.02, 1.0 / 256}, 3, VXL_MAX_SIDE);
    assert_exact((recipe){32000, 33000, 60000, 2, 1.0 / 256}, 1, VXL_MAX_SIDE);
}

TEST(scattered_specks_in_the_largest_grid_are_exact) {
    seed_random(5);
    assert_exact((recipe){10, 65500, 3, 3, 1.0 / 256}, 5000, VXL_MAX_SIDE);
}

TEST(every_small_grid_size_is_exact) {
    seed_random(6);
    for (uint32_t side = 1; side <= 34; side++)
        assert_exact((recipe){0.1, side - 0.1, side, side, 1.0 / 256}, 3, side);
}

TEST(vertices_off_the_lattice_are_right_to_a_hundredth) {
    seed_random(7);
    const double fine = ldexp(1, -20);
    for (int power = -12; power <= 6; power += 2) {
        const double size = ldexp(1, power);
        assert_within_a_hundredth((recipe){0, 200, size, size, fine}, power > 3 ? 40 : 800, 200);
        assert_within_a_hundredth((recipe){0, 200, 16 * size, size / 4096 + 0.0001, fine}, 100, 200);
    }
}

TEST(triangles_that_are_cut_far_outside_stay_right) {
    seed_random(8);
    for (int round = 0; round < 20; round++)
        assert_within_a_hundredth((recipe){8, 22, 1e6, 1e6, 1}, 2, 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_of_every_size_are_exact),
        cmocka_unit_test(touching_an_edge_or_corner_fills_nothing),
        cmocka_unit_test(triangles_that_lie_along_two_axes_are_exact),
        cmocka_unit_test(triangles_far_larger_than_the_grid_are_exact),
        cmocka_unit_test(needles_across_the_largest_grid_are_exact),
        cmocka_unit_test(scattered_specks_in_the_largest_grid_are_exact),
        cmocka_unit_test(every_small_grid_size_is_exact),
        cmocka_unit_test(vertices_off_the_lattice_are_right_to_a_hundredth),
        cmocka_unit_test(triangles_that_are_cut_far_outside_stay_right),
    };
    return RUN_TESTS(tests);
}
