/* Thin surfaces, and that neither they nor the default ones leak. */
#include "support/bodies.h"

/* Returns how many empty cells are inside. */
static size_t assert_closed(const body *own, const vxl_grid *grid, const vxl_octree *octree) {
    bool *reached = reached_from_outside(octree);
    size_t inside = 0;
    size_t index = 0;
    FOR_EACH_CELL(grid->size) {
        const bool is_reached = reached[index++];
        if (vxl_octree_cell(octree, x, y, z) || fabs(reference_winding(own, x, y, z)) < 0.5)
            continue;
        if (is_reached)
            fail_msg("the outside reaches %u %u %u", x, y, z);
        inside++;
    }
    free(reached);
    return inside;
}

/* Corners on whole and half cells put faces, edges and corners on every boundary and centre. */
TEST(no_flood_enters_a_closed_mesh) {
    static const double steps[] = {1, 0.5, 0.5, 0.25, 1e-5};
    const vxl_grid grid = unit_grid(14, 14, 14);
    size_t inside = 0;
    uint64_t spared = 0;
    seed_random(1);
    for (size_t round = 0; round < 100; round++) {
        body own = {0};
        const double centre[3] = {random_between(6.5, 7.5), random_between(6.5, 7.5),
                                  random_between(6.5, 7.5)};
        add_blob(&own, centre, 5.5, round % 20 == 19 ? 24 : 2 + (int)random_below(5),
                 steps[round % COUNT_OF(steps)]);
        vxl_octree *thick = shaped_body(&own, &grid, 0, VXL_SOLID_NONE);
        vxl_octree *thin = shaped_body(&own, &grid, VXL_SHAPE_THIN, VXL_SOLID_NONE);
        inside += assert_closed(&own, &grid, thick);
        inside += assert_closed(&own, &grid, thin);
        assert_int_equal(compared(thin, thick).only_a, 0);
        spared += compared(thin, thick).only_b;
        vxl_octree_destroy(thick);
        vxl_octree_destroy(thin);
        free(own.at);
    }
    assert_true(inside > 10000 && spared > 3000);
}

static void assert_one_in_each_column(const vxl_octree *octree, int up, uint32_t side) {
    for (uint32_t column = 0; column < side * side; column++) {
        uint32_t cell[3];
        cell[(up + 1) % 3] = column % side;
        cell[(up + 2) % 3] = column / side;
        int count = 0;
        for (cell[up] = 0; cell[up] < 2 * side; cell[up]++)
            count += vxl_octree_cell(octree, cell[0], cell[1], cell[2]) != 0;
        assert_int_equal(count, 1);
    }
}

/* Most of these pass exactly between two cells in some columns. */
TEST(a_ramp_has_one_cell_in_each_column) {
    static const struct {
        float side, start, rises[2];
    } ramps[] = {{16, 0, {6.3F, 0}}, {9, 0, {6, 0}},    {8, 0.25F, {4, 0}},
                 {12, 1, {6, 6}},    {3, 0.5F, {1, 0}}, {96, 0, {64, 32}}};
    for (size_t i = 0; i < 6 * COUNT_OF(ramps); i++) {
        const int up = (int)(i % 3);
        const float side = ramps[i / 6].side;
        float corners[4][3];
        for (int k = 0; k < 4; k++) {
            const bool is_far[2] = {k == 1 || k == 2, k >= 2};
            corners[k][(up + 1) % 3] = is_far[0] ? side : 0;
            corners[k][(up + 2) % 3] = is_far[1] ? side : 0;
            corners[k][up] = ramps[i / 6].start + (is_far[0] ? ramps[i / 6].rises[0] : 0) +
                             (is_far[1] ? ramps[i / 6].rises[1] : 0);
        }
        body own = {0};
        add_quad(&own, (const float(*)[3])corners);
        turn_triangles(&own, 0, i % 6 < 3 ? 0 : own.count);
        vxl_grid grid = unit_grid((uint32_t)side, (uint32_t)side, (uint32_t)side);
        grid.size[up] *= 2;
        vxl_octree *thin = shaped_body(&own, &grid, VXL_SHAPE_THIN, VXL_SOLID_NONE);
        assert_one_in_each_column(thin, up, (uint32_t)side);
        assert_int_equal(info_of(thin).voxels, (uint32_t)(side * side));
        vxl_octree_destroy(thin);
        free(own.at);
    }
}

/* From specks to triangles far larger than the grid, which take every width of arithmetic. */
TEST(every_device_gives_the_same_subset_of_the_default) {
    static const double reaches[] = {0.3, 2, 6, 40, 300, 20000};
    vxl_context *other = context_on("cpu:baseline", 1, 0);
    const vxl_grid grid = unit_grid(100, 90, 70);
    seed_random(2);
    for (size_t round = 0; round < 2 * COUNT_OF(reaches); round++) {
        const double reach = reaches[round / 2];
        const double step = round % 2 ? 0.5 : 1e-3;
        triangle soup[400];
        const size_t count = reach < 10 ? COUNT_OF(soup) : 12;
        for (size_t i = 0; i < 3 * count; i++) {
            const double middle = random_between(0, 70);
            const double offsets[2] = {random_between(-reach, reach), random_between(-reach, reach)};
            for (int k = 0; k < 3; k++)
                soup[i / 3].corners[k][i % 3] =
                    (float)(step * floor((middle + (k < 2 ? offsets[k] : -offsets[0] - offsets[1])) / step));
        }
        vxl_scene *scene = scene_of(soup, count);
        vxl_octree *thin = shaped_octree(context, scene, &grid, VXL_SHAPE_THIN, VXL_SOLID_NONE);
        vxl_octree *again = shaped_octree(other, scene, &grid, VXL_SHAPE_THIN, VXL_SOLID_NONE);
        vxl_octree *thick = octree_of(context, scene, &grid);
        assert_same_nodes(thin, again);
        assert_int_equal(compared(thin, thick).only_a, 0);
        assert_true(compared(thin, thick).only_b > 0);
        vxl_octree_destroy(thin);
        vxl_octree_destroy(again);
        vxl_octree_destroy(thick);
        vxl_scene_destroy(scene);
    }
    vxl_context_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_flood_enters_a_closed_mesh),
                                       cmocka_unit_test(a_ramp_has_one_cell_in_each_column),
                                       cmocka_unit_test(every_device_gives_the_same_subset_of_the_default)};
    return RUN_TESTS(tests);
}
