/* Files of the formats that we read, through the library: any tree survives, streaming gives what memory
 * does, and no damage passes or crashes. */
#include "support/trees.h"

#include <unistd.h>

static vxl_octree *loaded(const char *name, uint32_t level, uint64_t most_bytes) {
    vxl_octree *octree = NULL;
    const vxl_level_options options = {sizeof options, level, most_bytes};
    assert_ok(vxl_octree_load(context, scratch_path(name), &options, &octree));
    return octree;
}

static void save(const vxl_octree *octree, const char *name) {
    assert_ok(vxl_octree_save(context, octree, scratch_path(name), NULL));
}

/* Returns a random tree. If it is deep enough, it has leaves larger than a chunk and chunks of every kind. */
static vxl_octree *any_tree(uint32_t round) {
    const uint32_t levels = 1 + round % 9;
    return random_tree(levels, 2 + random_below(6), levels > 6 ? 0.45 : 0.8, true);
}

static void assert_same_and_destroy(vxl_octree *a, vxl_octree *b) {
    assert_same_nodes(a, b);
    assert_memory_equal(info_of(a).size, info_of(b).size, sizeof info_of(a).size);
    assert_int_equal(info_of(a).voxels, info_of(b).voxels);
    vxl_octree_destroy(a);
    vxl_octree_destroy(b);
}

TEST(a_svoz_keeps_any_tree_and_streams_each_level_as_memory_gives_it) {
    seed_random(1);
    for (uint32_t round = 0; round < 45; round++) {
        vxl_octree *tree = any_tree(round);
        save(tree, "a.svo");
        save(tree, "a.svoz");
        for (uint32_t level = 1; level <= info_of(tree).levels; level++)
            assert_same_and_destroy(loaded("a.svoz", level, 0), loaded("a.svo", level, 0));
        vxl_octree_info infos[2] = {{sizeof *infos}, {sizeof *infos}};
        assert_ok(vxl_describe_file(context, scratch_path("a.svo"), &infos[0]));
        assert_ok(vxl_describe_file(context, scratch_path("a.svoz"), &infos[1]));
        assert_memory_equal(&infos[0], &infos[1], sizeof *infos);
        vxl_octree_destroy(tree);
    }
    unlink(scratch_path("a.svo"));
    unlink(scratch_path("a.svoz"));
}

TEST(streams_compare_as_trees_do) {
    seed_random(2);
    for (uint32_t round = 0; round < 81; round++) {
        vxl_octree *a = any_tree(round);
        vxl_octree *b = any_tree(round / 9);
        const char *other = round % 2 ? "b.svoz" : "b.svo";
        save(a, "a.svoz");
        save(b, other);
        vxl_comparison found = {sizeof found};
        assert_ok(vxl_compare_files(context, scratch_path("a.svoz"), scratch_path(other), &found));
        const vxl_comparison expected = compared(a, b);
        assert_memory_equal(&found, &expected, sizeof found);
        unlink(scratch_path(other));
        vxl_octree_destroy(a);
        vxl_octree_destroy(b);
    }
    unlink(scratch_path("a.svoz"));
}

TEST(a_vox_and_a_binvox_keep_the_cells_of_any_tree) {
    seed_random(3);
    for (uint32_t round = 0; round < 32; round++) {
        vxl_octree *tree = any_tree(round / 2 % 8);
        const char *name = round % 2 ? "a.vox" : "a.binvox";
        save(tree, name);
        vxl_octree *again = loaded(name, 0, 0);
        assert_int_equal(compared(tree, again).both, info_of(tree).voxels);
        assert_int_equal(info_of(again).voxels, info_of(tree).voxels);
        unlink(scratch_path(name));
        vxl_octree_destroy(tree);
        vxl_octree_destroy(again);
    }
}

/* Returns random cells that meet at edges and corners and enclose many cavities. They have few colours, so
 * that faces merge. */
static vxl_octree *rubble(uint32_t levels, double filled, uint32_t second_colour) {
    const size_t upper = ((1U << 3 * (levels - 1)) - 1) / 7;
    const size_t blocks = 8 * upper + 1;
    uint32_t *nodes = allocate(8 * blocks, sizeof *nodes);
    for (size_t i = 0; i < 8 * blocks; i++) {
        const uint32_t leaf = random_between(0, 1) > filled ? 0 : random_below(4) ? RED : second_colour;
        nodes[i] = i < 8 || (i < 8 * upper && random_below(4) > 0) ? TO(i + 1) : leaf;
    }
    vxl_octree *tree = tree_of(levels, nodes, blocks);
    free(nodes);
    return tree;
}

static void fail_on_message(void *user, vxl_log_kind kind, const char *text) {
    (void)user;
    (void)kind;
    assert_string_equal(text, "");
}

TEST(the_mesh_of_any_voxels_fills_to_the_same_cells) {
    seed_random(6);
    const vxl_context_options options = {sizeof options, .log = fail_on_message};
    vxl_context *strict = NULL;
    assert_ok(vxl_context_create(&options, &strict));
    const vxl_shape_options solid = {sizeof solid, .solid = VXL_SOLID_FILLED};
    for (uint32_t round = 0; round < 240; round++) {
        const uint32_t levels = 2 + round % 3;
        vxl_octree *tree = rubble(levels, random_between(0.2, 1), round % 2 ? 0x7F00FF00 : 0x2000FF00);
        save(tree, "a.glb");
        const double side = 1U << levels;
        const vxl_grid_options grid = {sizeof grid, .voxel_size = 1,
                                       .bounds = (double[]){0, 0, 0, side, side, side}};
        const vxl_job job = {sizeof job, .model = scratch_path("a.glb"), .grid = &grid,
                             .output = scratch_path("a.svoz"), .shape = &solid};
        assert_int_equal(vxl_run(strict, &job, NULL), VXL_OK);
        vxl_octree *again = loaded("a.svoz", 0, 0);
        const vxl_comparison found = compared(tree, again);
        assert_int_equal(found.only_a + found.only_b, 0);
        vxl_octree_destroy(tree);
        vxl_octree_destroy(again);
    }
    vxl_context_destroy(strict);
    unlink(scratch_path("a.glb"));
    unlink(scratch_path("a.svoz"));
}

TEST(the_stages_keep_the_placement_and_a_cap_picks_the_finest_level_that_fits) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 100);
    vxl_octree *whole = octree_of(context, scene, &grid);
    save(whole, "a.svoz");
    vxl_octree *fifth = NULL;
    assert_ok(vxl_octree_coarsen(context, whole, 5, &fifth));
    const uint64_t bytes = info_of(fifth).node_count * sizeof(uint32_t);
    vxl_octree *fitting = loaded("a.svoz", 0, bytes);
    assert_memory_equal(info_of(fitting).origin, grid.origin, sizeof grid.origin);
    assert_true(info_of(fitting).voxel_size == 4 * grid.voxel_size);
    assert_true(info_of(fifth).voxel_size == 4 * grid.voxel_size);
    assert_same_and_destroy(fitting, fifth);
    assert_same_and_destroy(loaded("a.svoz", 0, bytes - 1), loaded("a.svoz", 4, 0));
    assert_same_and_destroy(loaded("a.svoz", 0, UINT64_MAX), whole);
    unlink(scratch_path("a.svoz"));
    vxl_scene_destroy(scene);
}

static vxl_status status_of_loading(const char *name, const uint8_t *data, size_t bytes) {
    write_bytes(scratch_path(name), data, bytes);
    vxl_octree *octree = NULL;
    const vxl_status status = vxl_octree_load(context, scratch_path(name), NULL, &octree);
    assert_true(status == VXL_OK || (strstr(vxl_message(context), name) && !octree));
    vxl_octree_destroy(octree);
    return status;
}

TEST(any_cut_is_refused_and_no_changed_byte_crashes_or_passes_a_checksum) {
    seed_random(4);
    vxl_octree *tree = random_tree(3, 3, 0.5, true);
    const char *names[] = {"a.svoz", "a.vox", "a.binvox"};
    for (size_t format = 0; format < COUNT_OF(names); format++) {
        save(tree, names[format]);
        size_t bytes = 0;
        uint8_t *data = read_bytes(scratch_path(names[format]), &bytes);
        for (size_t i = 0; i < bytes; i++) {
            assert_int_equal(status_of_loading(names[format], data, i), VXL_ERROR_DATA);
            const uint8_t flipped = (uint8_t)(1U << random_below(8));
            data[i] ^= flipped;
            const vxl_status status = status_of_loading(names[format], data, bytes);
            assert_true(status == VXL_ERROR_DATA || (format > 0 && status != VXL_ERROR_MEMORY));
            data[i] ^= flipped;
        }
        free(data);
        unlink(scratch_path(names[format]));
    }
    vxl_octree_destroy(tree);
}

static bool go_on_for_a_while(void *calls_left, vxl_stage stage, double fraction) {
    (void)stage;
    assert_true(fraction >= 0 && fraction <= 1);
    return --*(int *)calls_left > 0;
}

TEST(every_writer_can_be_cancelled_at_any_point_and_leaves_nothing) {
    const char *names[] = {"b.svo", "b.svoz", "b.vox",  "b.schem", "b.binvox", "b.npy",
                           "b.npz", "b.vdb",  "b.nrrd", "b.vti",   "b.ply",    "b.glb"};
    int calls_left = 0;
    const vxl_context_options options = {sizeof options, .progress = go_on_for_a_while, .user = &calls_left};
    vxl_context *cancelling = NULL;
    assert_ok(vxl_context_create(&options, &cancelling));
    seed_random(5);
    vxl_octree *tree = random_tree(7, 3, 0.3, true);
    save(tree, "a.svoz");
    for (size_t format = 0; format < COUNT_OF(names); format++) {
        vxl_status status = VXL_CANCELLED;
        int allowed = 1;
        for (; status == VXL_CANCELLED; allowed += 1 + allowed / 8) {
            assert_int_not_equal(access(scratch_path(names[format]), F_OK), 0);
            calls_left = allowed;
            status = vxl_convert_file(cancelling, scratch_path("a.svoz"), NULL, scratch_path(names[format]),
                                      NULL, NULL);
            assert_int_equal(status, calls_left > 0 ? VXL_OK : VXL_CANCELLED);
        }
        assert_true(allowed > 8);
        assert_int_equal(unlink(scratch_path(names[format])), 0);
    }
    unlink(scratch_path("a.svoz"));
    vxl_octree_destroy(tree);
    vxl_context_destroy(cancelling);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_svoz_keeps_any_tree_and_streams_each_level_as_memory_gives_it),
        cmocka_unit_test(streams_compare_as_trees_do),
        cmocka_unit_test(a_vox_and_a_binvox_keep_the_cells_of_any_tree),
        cmocka_unit_test(the_mesh_of_any_voxels_fills_to_the_same_cells),
        cmocka_unit_test(the_stages_keep_the_placement_and_a_cap_picks_the_finest_level_that_fits),
        cmocka_unit_test(any_cut_is_refused_and_no_changed_byte_crashes_or_passes_a_checksum),
        cmocka_unit_test(every_writer_can_be_cancelled_at_any_point_and_leaves_nothing)};
    return RUN_TESTS(tests);
}
