/* Which cells are inside a mesh, closed or not. The host decides that, so one device is enough. */
#include "support/bodies.h"

/* Checks against the winding number at random cells, and on both sides of each change along random rows.
 * `doubt` is how near a half the winding number may be without deciding. Returns how many were inside. */
static size_t assert_follows_winding(const body *own, const vxl_grid *grid, double doubt) {
    vxl_octree *octree = shaped_body(own, grid, 0, VXL_SOLID_CENTRES);
    size_t inside = 0;
    for (int row = 0; row < 400; row++) {
        const uint32_t y = random_below(grid->size[1]);
        const uint32_t z = random_below(grid->size[2]);
        for (uint32_t x = 0; x < grid->size[0]; x++) {
            const bool is_filled = vxl_octree_cell(octree, x, y, z);
            if (random_below(grid->size[0]) >= 4 && is_filled == !!vxl_octree_cell(octree, x - 1, y, z) &&
                is_filled == !!vxl_octree_cell(octree, x + 1, y, z))
                continue;
            const double winding = fabs(reference_winding(own, x, y, z));
            if (is_filled ? winding < 0.5 - doubt : winding > 0.5 + doubt)
                fail_msg("%u %u %u is %s at a winding number of %g", x, y, z, is_filled ? "filled" : "empty",
                         winding);
            inside += is_filled;
        }
    }
    vxl_octree_destroy(octree);
    return inside;
}

/* They overlap, and reach out of the grid. */
TEST(closed_meshes_are_exact_even_through_centres) {
    static const uint32_t sides[] = {11, 40, 64, 150, 330};
    static const double steps[] = {0.5, 1, 1.0 / 256};
    seed_random(1);
    for (size_t round = 0; round < 15; round++) {
        const uint32_t side = sides[round % 5];
        body own = {0};
        add_blobs(&own, side, 3 + (int)random_below(side < 20 ? 1 : 4), steps[round % 3]);
        const vxl_grid grid = unit_grid(side, side - 1, side - 3);
        assert_true(assert_follows_winding(&own, &grid, 0) > 100);
        free(own.at);
    }
}

/* From under a cell to just over four, around the corner where eight chunks meet. */
TEST(small_faces_are_exact_at_every_cell) {
    seed_random(4);
    for (int round = 0; round < 12; round++) {
        body own = {0};
        add_blob(&own, (double[]){64, 63.5, 64.25}, 3 + round / 2.0, 6, round % 3 ? 0.5 : 1.0 / 256);
        const vxl_grid grid = unit_grid(80, 80, 80);
        vxl_octree *octree = shaped_body(&own, &grid, 0, VXL_SOLID_CENTRES);
        const uint32_t first = 52;
        const uint32_t around[3] = {24, 24, 24};
        FOR_EACH_CELL(around) {
            assert_int_equal(vxl_octree_cell(octree, first + x, first + y, first + z) != 0,
                             fabs(reference_winding(&own, first + x, first + y, first + z)) > 0.5);
        }
        vxl_octree_destroy(octree);
        free(own.at);
    }
}

TEST(holes_hardly_change_the_volume) {
    seed_random(2);
    for (uint32_t round = 0; round < 12; round++) {
        const uint32_t side = round % 2 ? 200 : 50;
        body whole = {0};
        add_blobs(&whole, side, 8, round % 3 ? 1.0 / 256 : 0.5);
        body own = {0};
        for (size_t i = 0; i < whole.count; i++)
            add_triangle(&own, whole.at[i]);
        for (uint32_t hole = 0; hole < 4 * round + 1; hole++)
            drop_triangles(&own, random_below((uint32_t)own.count - 20),
                           1 + random_below(hole == 0 ? 20 : 4));
        const uint64_t volume = volume_of(&whole, side);
        assert_in_range(volume_of(&own, side), volume - volume / 25, volume + volume / 25);
    }
}

TEST(triangles_that_share_no_corner_still_hold_a_solid) {
    seed_random(3);
    body own = {0};
    add_blob(&own, (double[]){50, 50, 50}, 48, 10, 1.0 / 256);
    for (size_t i = 0; i < 9 * own.count; i++)
        own.at[i / 9].corners[i / 3 % 3][i % 3] += (float)random_below(64) / 256;
    const vxl_grid grid = unit_grid(100, 100, 100);
    assert_true(assert_follows_winding(&own, &grid, 0.15) > 500);
    free(own.at);
}

TEST(a_missing_side_is_closed_flat_at_any_size) {
    for (size_t side = 0; side < 6; side++) {
        const uint32_t cells = side < 3 ? 600 : 5;
        body own = {0};
        add_cube(&own, 3, (float)cells + 3);
        drop_triangles(&own, 2 * side, 2);
        assert_volume(&own, cells + 80, (uint64_t)cells * cells * cells, 4);
    }
    body tube = {0};
    add_cube(&tube, 10, 110);
    drop_triangles(&tube, 4, 4);
    assert_volume(&tube, 120, 1000000, 8);
}

TEST(a_sheet_has_no_inside) {
    for (int i = 0; i < 4; i++) {
        const float rise = (float)(i % 2) * 237.3F;
        const float lean = (float)(i % 2) * 101.7F;
        body own = {0};
        for (int copy = 0; copy <= i / 2; copy++)
            add_quad(&own, (const float[4][3]){{0, 20.25F, 0},
                                               {512, 20.25F + rise, 0},
                                               {512, 20.25F + rise + lean, 512},
                                               {0, 20.25F + lean, 512}});
        assert_volume(&own, 512, 0, 4);
    }
}

static void add_ground(body *own, float height, float rim_height) {
    const float middle[3] = {20, height, 20};
    const float corners[5][3] = {{0, rim_height, 0},
                                 {0, rim_height, 40},
                                 {40, rim_height, 40},
                                 {40, rim_height, 0},
                                 {0, rim_height, 0}};
    for (int k = 0; k < 4; k++) {
        triangle made;
        memcpy(made.corners[0], middle, sizeof middle);
        memcpy(made.corners[1], corners[k], 2 * sizeof corners[k]);
        add_triangle(own, made);
    }
}

TEST(the_ground_neither_fills_the_air_nor_drains_what_stands_on_it) {
    body own = {0};
    add_cube(&own, 15, 25);
    drop_triangles(&own, 4, 2);
    add_ground(&own, 14.9F, 14.9F);
    add_ground(&own, 15, 15);
    assert_volume(&own, 40, 1000, 12);

    add_ground(&own, 1, 30);
    add_cube(&own, 18, 22);
    const vxl_grid grid = unit_grid(40, 40, 40);
    vxl_octree *valley = shaped_body(&own, &grid, 0, VXL_SOLID_CENTRES);
    assert_int_not_equal(vxl_octree_cell(valley, 20, 20, 20), 0);
    vxl_octree_destroy(valley);
    free(own.at);
}

TEST(bounds_may_lie_inside_a_solid_of_any_size) {
    for (int i = 0; i < 8; i++) {
        const float reach = 200 * powf(100, (float)(i >> 1));
        body own = {0};
        add_cube(&own, -reach, reach);
        drop_triangles(&own, 0, i % 2 ? 2 : 0);
        assert_volume(&own, 70, 70 * 70 * 70, i % 2 ? 4 : 0);
        add_box(&own, (float[]){-reach, -reach, -reach}, (float[]){reach, 30, reach});
        assert_volume(&own, 70, 70 * 70 * 30, 0);
    }
}

/* Along each axis and each diagonal, on either side. */
TEST(a_far_triangle_changes_nothing_within_the_bounds) {
    for (int i = 0; i < 2 * 27; i++) {
        const int place[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1};
        body own = {0};
        add_cube(&own, 1, 7);
        drop_triangles(&own, 4, i < 27 ? 0 : 2);
        triangle far;
        for (int k = 0; k < 9; k++)
            far.corners[k / 3][k % 3] = 1e9F * (float)place[k % 3] + (k / 3 == k % 3 ? 640.0F : 0);
        add_triangle(&own, far);
        assert_int_equal(volume_of(&own, 8), 216);
    }
}

TEST(one_corner_that_has_gone_astray_does_not_hollow_its_body) {
    seed_random(5);
    for (int power = 3; power <= 9; power += 3) {
        body whole = {0};
        add_blob(&whole, (double[]){20, 20, 20}, 19, 8, 1.0 / 256);
        body own = {0};
        for (size_t i = 0; i < whole.count; i++) {
            triangle copy = whole.at[i];
            copy.corners[0][1] += i == 100 ? powf(10, (float)power) : 0;
            add_triangle(&own, copy);
        }
        assert_int_equal(volume_of(&own, 40), volume_of(&whole, 40));
    }
}

/* Its faces meet at half a degree. Two cubes that share an edge make the mesh's folds be looked for. */
TEST(a_thin_tetrahedron_is_exact) {
    const float points[4][3] = {{0, 5, 0}, {600, 5, 600}, {600, 6.625F, 0}, {0, 6.625F, 600}};
    const int faces[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    body own = {0};
    for (int i = 0; i < 4; i++) {
        triangle made;
        for (int k = 0; k < 3; k++)
            memcpy(made.corners[k], points[faces[i][k]], sizeof made.corners[k]);
        add_triangle(&own, made);
    }
    add_box(&own, (float[]){0, 10, 0}, (float[]){1, 11, 1});
    add_box(&own, (float[]){1, 11, 0}, (float[]){2, 12, 1});
    const vxl_grid grid = unit_grid(600, 12, 600);
    assert_true(assert_follows_winding(&own, &grid, 0) > 100);
    free(own.at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closed_meshes_are_exact_even_through_centres),
        cmocka_unit_test(small_faces_are_exact_at_every_cell),
        cmocka_unit_test(holes_hardly_change_the_volume),
        cmocka_unit_test(triangles_that_share_no_corner_still_hold_a_solid),
        cmocka_unit_test(a_missing_side_is_closed_flat_at_any_size),
        cmocka_unit_test(a_sheet_has_no_inside),
        cmocka_unit_test(one_corner_that_has_gone_astray_does_not_hollow_its_body),
        cmocka_unit_test(a_thin_tetrahedron_is_exact),
        cmocka_unit_test(the_ground_neither_fills_the_air_nor_drains_what_stands_on_it),
        cmocka_unit_test(bounds_may_lie_inside_a_solid_of_any_size),
        cmocka_unit_test(a_far_triangle_changes_nothing_within_the_bounds)};
    return RUN_TESTS(tests);
}
