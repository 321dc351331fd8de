/* Which cells are inside a mesh, however it is made. The host decides that, so one device is enough. */
#include "support/bodies.h"

#include <stdio.h>

static unsigned long open_edges;

static void note_open_edges(void *user, vxl_severity severity, const char *text) {
    (void)user;
    const char *count = strstr(text, "not closed: it has ");
    if (severity == VXL_WARNING && count) {
        assert_int_equal(open_edges, 0);
        open_edges = strtoul(count + strlen("not closed: it has "), NULL, 10);
    }
}

/* Of the cells whose centre is inside. Also finds `open_edges`, and empties the body. */
static uint64_t volume_of(body *own, uint32_t side) {
    const vxl_context_options options = {sizeof options, .device = "cpu", .log = note_open_edges};
    vxl_context *listening = NULL;
    assert_ok(vxl_context_create(&options, &listening));
    vxl_scene *scene = scene_of(own->at, own->count);
    const vxl_grid grid = unit_grid(side, side, side);
    vxl_voxels *voxels = NULL;
    open_edges = 0;
    const vxl_status status =
        vxl_voxelize(listening, scene, &grid,
                     &(vxl_shape_options){sizeof(vxl_shape_options), .solid = VXL_SOLID_CENTRES}, &voxels);
    assert_true(status == VXL_OK || strstr(vxl_message(listening), "no cell's centre is inside"));
    const uint64_t volume = vxl_voxels_count(voxels);
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
    vxl_context_destroy(listening);
    free(own->at);
    *own = (body){0};
    return volume;
}

#define assert_volume(own, side, volume, edges)                                                              \
    do {                                                                                                     \
        assert_int_equal(volume_of(own, side), volume);                                                      \
        assert_int_equal(open_edges, edges);                                                                 \
    } while (0)

/* At random cells, and at the two sides of each place where a random row changes. `doubt` is how near a half
 * the winding number may be without deciding. Returns how many were inside. */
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

static void add_blobs(body *own, double side, int rings, double step) {
    for (int i = 0; i < 3; i++) {
        const double centre[3] = {random_between(0.2, 0.8) * side, random_between(0.2, 0.8) * side,
                                  random_between(0.2, 0.8) * side};
        add_blob(own, centre, random_between(0.25, 0.5) * side, rings, step);
    }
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

TEST(open_meshes_follow_their_winding_number) {
    seed_random(2);
    for (uint32_t round = 0; round < 12; round++) {
        const uint32_t side = round % 2 ? 200 : 50;
        body own = {0};
        add_blobs(&own, side, 8, round % 3 ? 1.0 / 256 : 0.5);
        for (uint32_t hole = 0; hole < 4 * round + 1; hole++)
            drop_triangles(&own, random_below((uint32_t)own.count - 40),
                           1 + random_below(hole == 0 ? 40 : 4));
        const vxl_grid grid = unit_grid(side, side, side);
        assert_true(assert_follows_winding(&own, &grid, 0.15) > 100);
        free(own.at);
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
        const float rise = (float)(i % 2) * 256;
        body own = {0};
        for (int copy = 0; copy <= i / 2; copy++)
            add_quad(&own, (const float[4][3]){{0, 20.25F, 0},
                                               {512, 20.25F + rise, 0},
                                               {512, 20.25F + rise, 512},
                                               {0, 20.25F, 512}});
        assert_volume(&own, 512, 0, 4);
    }
}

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
    body own = {0};
    add_cube(&own, 0, 10);
    drop_triangles(&own, 10, 2);
    add_quad(&own, (const float[4][3]){{0, 0, 10}, {3, 0, 10}, {3, 10, 10}, {0, 10, 10}});
    add_quad(&own, (const float[4][3]){{3, 0, 10}, {10, 0, 10}, {10, 10, 10}, {3, 10, 10}});
    assert_volume(&own, 10, 1000, 0);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closed_meshes_are_exact_even_through_centres),
        cmocka_unit_test(open_meshes_follow_their_winding_number),
        cmocka_unit_test(triangles_that_share_no_corner_still_hold_a_solid),
        cmocka_unit_test(a_missing_side_is_closed_flat_at_any_size),
        cmocka_unit_test(a_sheet_has_no_inside),
        cmocka_unit_test(careless_winding_changes_nothing),
        cmocka_unit_test(a_part_that_is_inside_out_is_still_part_of_the_union),
        cmocka_unit_test(a_shell_is_a_cavity_if_it_is_wound_against_its_container),
        cmocka_unit_test(doubled_faces_neither_cancel_nor_swell),
        cmocka_unit_test(cubes_that_share_their_faces_are_one_closed_solid),
        cmocka_unit_test(an_inner_wall_is_no_hole),
        cmocka_unit_test(a_corner_on_a_neighbours_edge_is_no_hole),
        cmocka_unit_test(bounds_may_lie_inside_a_solid_of_any_size)};
    return RUN_TESTS(tests);
}
