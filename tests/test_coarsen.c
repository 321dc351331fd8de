/* Coarser levels of an octree. */
#include "support/trees.h"

#include <srgb.h>
#include <stdio.h>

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

/* A DAG, the same voxels streamed from a .svoz, and those with ids, on a grid of several chunks. */
TEST(files_coarsen_and_compare_as_their_cells_do) {
    enum { LEVELS = 7, SIDE = 1 << LEVELS, CELLS = SIDE * SIDE * SIDE };
    seed_random(2);
    vxl_octree *dag = random_tree(LEVELS, 5, 0.45, true);
    vxl_octree *other = random_tree(LEVELS - 1, 3, 0.8, true);
    uint32_t *colours = allocate(CELLS, sizeof *colours);
    uint32_t *ids = allocate(CELLS, sizeof *ids);
    uint64_t both = 0;
    for (uint32_t i = 0; i < CELLS; i++) {
        colours[i] = vxl_octree_cell(dag, i / SIDE / SIDE, i / SIDE % SIDE, i % SIDE);
        ids[i] = random_below(3) ? 0 : 1 + random_below(300);
        both += colours[i] && vxl_octree_cell(other, i / SIDE / SIDE, i / SIDE % SIDE, i % SIDE);
    }
    const vxl_array channels[] = {{.data = colours}, {.data = ids}};
    const vxl_voxels_desc desc = {sizeof desc,
                                  {SIDE, SIDE, SIDE},
                                  .filled = {.data = colours, .type = VXL_TYPE_UINT32},
                                  .channels = channels,
                                  .channel_count = 2};
    vxl_voxels *voxels = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &voxels));
    char *streamed = strdup(scratch_path("ids.svoz"));
    assert_ok(vxl_voxels_save(context, voxels, streamed, NULL));
    vxl_voxels_destroy(voxels);

    assert_ok(
        vxl_octree_save(context, other, scratch_path("other.svo"),
                        &(vxl_save_options){.struct_size = sizeof(vxl_save_options), .flags = VXL_SAVE_DAG}));
    vxl_comparison found = {.struct_size = sizeof found};
    assert_ok(vxl_compare_files(context, streamed, scratch_path("other.svo"), &found));
    vxl_comparison in_memory = compared(dag, other);
    in_memory.channels_a |= 1 << VXL_CHANNEL_ID;
    assert_memory_equal(&found, &in_memory, sizeof found);
    assert_true(both > 0 && found.both == both);

    for (uint32_t dropped = 0; dropped < LEVELS; dropped++) {
        const vxl_level_options level = {.struct_size = sizeof level, .level = LEVELS - dropped};
        vxl_octree *coarse = NULL;
        assert_ok(vxl_octree_load(context, streamed, &level, &coarse));
        vxl_octree *coarse_dag = coarsened(dag, level.level);
        const uint32_t side = 1U << dropped;
        for (uint32_t i = 0, count = SIDE / side; i < count * count * count; i++) {
            const uint32_t cell[3] = {i / count / count, i / count % count, i % count};
            const uint32_t colour = vxl_octree_cell(coarse, cell[0], cell[1], cell[2]);
            assert_int_equal(colour != 0, vxl_octree_cell(coarse_dag, cell[0], cell[1], cell[2]) != 0);
            if (colour == 0)
                continue;
            assert_mean_of_cube(colour, dag, cell, side);
            assert_mean_of_cube(vxl_octree_cell(coarse_dag, cell[0], cell[1], cell[2]), dag, cell, side);
            uint32_t least = 0;
            for (uint32_t k = 0; k < side * side * side; k++) {
                const uint32_t row =
                    (cell[0] * side + k / side / side) * SIDE + cell[1] * side + k / side % side;
                const uint32_t at = row * SIDE + cell[2] * side + k % side;
                if (colours[at] != 0 && ids[at] != 0 && (least == 0 || ids[at] < least))
                    least = ids[at];
            }
            assert_int_equal(vxl_octree_id(coarse, cell[0], cell[1], cell[2]), least);
        }
        assert_int_equal(info_of(coarse).voxels, info_of(coarse_dag).voxels);
        vxl_octree_destroy(coarse);
        vxl_octree_destroy(coarse_dag);
    }
    remove(scratch_path("other.svo"));
    remove(streamed);
    free(streamed);
    free(colours);
    free(ids);
    vxl_octree_destroy(dag);
    vxl_octree_destroy(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_is_the_mean_of_the_voxels_in_it),
        cmocka_unit_test(shared_subtrees_are_not_expanded),
        cmocka_unit_test(trees_that_end_early_keep_their_leaves),
        cmocka_unit_test(files_coarsen_and_compare_as_their_cells_do),
    };
    return RUN_TESTS(tests);
}
