/* Sharing identical subtrees in a file, and undoing it. */
#include "support/trees.h"

#include <stdio.h>

static const vxl_save_options as_dag = {sizeof as_dag, VXL_SAVE_DAG};

/* Loads and removes the file, and checks that it holds only its nodes, in the order that loading gives them.
 */
static vxl_octree *loaded_and_removed(const char *path) {
    vxl_octree *octree = NULL;
    assert_ok(vxl_octree_load(context, path, NULL, &octree));
    size_t bytes = 0;
    uint32_t *words = read_bytes(path, &bytes);
    assert_int_equal(bytes, (6 + info_of(octree).node_count) * sizeof *words);
    assert_true(memcmp(words + 6, info_of(octree).nodes, bytes - 6 * sizeof *words) == 0);
    free(words);
    assert_int_equal(remove(path), 0);
    return octree;
}

static vxl_octree *saved(const vxl_octree *octree, const vxl_save_options *options) {
    assert_ok(vxl_octree_save(context, octree, scratch_path("saved.svo"), options));
    return loaded_and_removed(scratch_path("saved.svo"));
}

static void assert_same_voxels(const vxl_octree *a, const vxl_octree *b) {
    const vxl_comparison found = compared(a, b);
    assert_true(found.both > 0 && found.only_a == 0 && found.only_b == 0 && found.changed == 0);
}

static uint64_t parents_in(const vxl_octree *octree) {
    const vxl_octree_info info = info_of(octree);
    uint64_t parents = 0;
    for (uint64_t i = 0; i < info.node_count; i++)
        parents += info.nodes[i] / VXL_NODE_PARENT;
    return parents;
}

static int by_words(const void *a, const void *b) {
    return memcmp(a, b, 8 * sizeof(uint32_t));
}

static void assert_no_level_repeats_a_block(const vxl_octree *octree) {
    const vxl_octree_info info = info_of(octree);
    uint32_t *nodes =
        memcpy(allocate(info.node_count, sizeof *nodes), info.nodes, info.node_count * sizeof *nodes);
    for (uint32_t start = 0, end = 8, next = 8; start < end; start = end, end = next) {
        for (uint32_t i = start; i < end; i++)
            next = nodes[i] == (VXL_NODE_PARENT | next) ? next + 8 : next;
        qsort(nodes + start, (end - start) / 8, 8 * sizeof *nodes, by_words);
        for (uint32_t i = start + 8; i < end; i += 8)
            assert_true(by_words(nodes + i - 8, nodes + i) != 0);
    }
    free(nodes);
}

TEST(any_tree_is_shared_and_unshared_without_loss) {
    seed_random(1);
    for (uint32_t round = 0; round < 24; round++) {
        vxl_octree *tree = random_tree(1 + round % 8, 1 + round / 4, 0.55, round % 2);
        vxl_octree *plain = saved(tree, NULL);
        vxl_octree *dag = saved(plain, &as_dag);
        vxl_octree *direct = saved(tree, &as_dag);
        vxl_octree *undone = saved(dag, NULL);
        assert_same_voxels(tree, plain);
        assert_same_voxels(tree, dag);
        assert_int_equal(parents_in(plain) + 1, info_of(plain).node_count / 8);
        assert_no_level_repeats_a_block(dag);
        assert_same_nodes(dag, direct);
        assert_same_nodes(plain, undone);
        vxl_octree *const all[] = {tree, plain, dag, direct, undone};
        for (size_t i = 0; i < COUNT_OF(all); i++)
            vxl_octree_destroy(all[i]);
    }
}

TEST(a_job_gives_the_dag_of_its_tree_however_it_is_cut_up) {
    vxl_scene *scene = demo_scene();
    vxl_context *limited = limited_context(1 << 19, 0);
    const vxl_grid_options grid = {.struct_size = sizeof grid, .height = 270};
    for (uint32_t solid = VXL_SOLID_NONE; solid <= VXL_SOLID_FILLED; solid++) {
        const vxl_shape_options shape = {sizeof shape, .solid = solid};
        vxl_job job = {sizeof job, .scene = scene, .grid = &grid, .output = scratch_path("job.svo"),
                       .shape = &shape};
        assert_ok(vxl_run(context, &job, NULL));
        vxl_octree *plain = loaded_and_removed(job.output);
        job.save = &as_dag;
        vxl_report report = {.struct_size = sizeof report};
        assert_int_equal(vxl_run(limited, &job, &report), VXL_OK);
        vxl_octree *dag = loaded_and_removed(job.output);
        vxl_octree *converted = saved(plain, &as_dag);
        assert_same_voxels(plain, dag);
        assert_same_nodes(dag, converted);
        assert_no_level_repeats_a_block(dag);
        assert_int_equal(report.voxels, info_of(plain).voxels);
        assert_true(info_of(dag).node_count < info_of(plain).node_count);
        vxl_octree_destroy(plain);
        vxl_octree_destroy(dag);
        vxl_octree_destroy(converted);
    }
    vxl_context_destroy(limited);
    vxl_scene_destroy(scene);
}

TEST(a_dag_too_large_to_undo_is_refused_but_can_be_kept) {
    vxl_octree *endless = endless_tree((uint32_t[8]){RED});
    assert_fails(vxl_octree_save(context, endless, scratch_path("endless.svo"), NULL), VXL_ERROR_LIMIT,
                 "4 GiB");
    vxl_octree *kept = saved(endless, &as_dag);
    assert_same_nodes(endless, kept);
    const vxl_save_options unknown = {sizeof unknown, 1U << 30};
    assert_fails(vxl_octree_save(context, kept, scratch_path("endless.svo"), &unknown), VXL_ERROR_ARGUMENT,
                 "flag");
    vxl_octree_destroy(kept);
    vxl_octree_destroy(endless);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_tree_is_shared_and_unshared_without_loss),
                                       cmocka_unit_test(a_job_gives_the_dag_of_its_tree_however_it_is_cut_up),
                                       cmocka_unit_test(a_dag_too_large_to_undo_is_refused_but_can_be_kept)};
    return RUN_TESTS(tests);
}
