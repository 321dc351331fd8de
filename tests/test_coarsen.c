/* Coarser levels of an octree. */
#include "support/trees.h"

#include <srgb.h>

static vxl_octree *coarsened(const vxl_octree *octree, uint32_t levels) {
    vxl_octree *coarse = NULL;
    assert_ok(vxl_octree_coarsen(context, octree, levels, &coarse));
    assert_int_equal(info_of(coarse).levels, levels);
    return coarse;
}

static void assert_mean_of_cube(uint32_t found, const vxl_octree *fine, const uint32_t cell[3],
                                uint32_t side) {
    double light[3] = {0};
    double alpha = 0;
    double filled = 0;
    for (uint32_t i = 0; i < side * side * side; i++) {
        const uint32_t colour =
            vxl_octree_cell(fine, cell[0] * side + i % side, cell[1] * side + i / side % side,
                            cell[2] * side + i / side / side);
        filled += colour != 0;
        alpha += channel_of(colour, 3);
        for (int channel = 0; channel < 3; channel++)
            light[channel] += channel_of(colour, 3) * vxl_srgb_to_linear(channel_of(colour, channel) / 255.0);
    }
    assert_int_equal(found != 0, filled > 0);
    assert_true(!found || fabs(channel_of(found, 3) - alpha / filled) < 0.501);
    for (int channel = 0; channel < 3 && found; channel++)
        assert_true(fabs(channel_of(found, channel) - 255 * vxl_linear_to_srgb(light[channel] / alpha)) <
                    0.501);
}

static void assert_every_level(const vxl_octree *fine) {
    const vxl_octree_info info = info_of(fine);
    for (uint32_t levels = 1; levels <= info.levels; levels++) {
        vxl_octree *coarse = coarsened(fine, levels);
        const uint32_t side = 1U << (info.levels - levels);
        for (int axis = 0; axis < 3; axis++)
            assert_int_equal(info_of(coarse).size[axis], (info.size[axis] + side - 1) / side);
        for (uint32_t i = 0; i < 1U << 3 * levels; i++) {
            const uint32_t cell[3] = {i % (1U << levels), (i >> levels) % (1U << levels), i >> 2 * levels};
            assert_mean_of_cube(vxl_octree_cell(coarse, cell[0], cell[1], cell[2]), fine, cell, side);
        }
        vxl_octree_destroy(coarse);
    }
}

TEST(each_cell_is_the_mean_of_the_voxels_in_it) {
    seed_random(1);
    for (uint32_t round = 0; round < 20; round++) {
        vxl_octree *fine = random_tree(1 + round % 5, 4, 0.5, true);
        assert_every_level(fine);
        vxl_octree_destroy(fine);
    }
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 21);
    vxl_octree *fine = octree_of(context, scene, &grid);
    assert_every_level(fine);
    vxl_octree_destroy(fine);
    vxl_scene_destroy(scene);
}

TEST(shared_subtrees_are_not_expanded) {
    vxl_octree *fine = endless_tree((uint32_t[8]){0x7F000000, 0x7FFFFFFF});
    vxl_octree *coarse = coarsened(fine, 15);
    assert_int_equal(info_of(coarse).voxels, 1ULL << 45);
    assert_colour(vxl_octree_cell(coarse, 9, 99, 999), 188, 188, 188, 0);
    vxl_octree_destroy(coarse);
    assert_fails(vxl_octree_coarsen(context, fine, 0, &coarse), VXL_ERROR_ARGUMENT, "levels 1 to 16");
    assert_fails(vxl_octree_coarsen(context, fine, 17, &coarse), VXL_ERROR_ARGUMENT, "no level 17");
    vxl_octree_destroy(fine);
}

TEST(trees_that_end_early_keep_their_leaves) {
    for (uint32_t leaf = 0; leaf <= RED; leaf += RED) {
        vxl_octree *fine = tree_of(5, (uint32_t[8]){[3] = leaf}, 1);
        assert_every_level(fine);
        vxl_octree_destroy(fine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_is_the_mean_of_the_voxels_in_it),
        cmocka_unit_test(shared_subtrees_are_not_expanded),
        cmocka_unit_test(trees_that_end_early_keep_their_leaves),
    };
    return RUN_TESTS(tests);
}
