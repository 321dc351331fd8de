/* Comparing octrees. */
#include "support/trees.h"

static vxl_comparison compare_each_cell(const vxl_octree *a, const vxl_octree *b, uint32_t side) {
    vxl_comparison found = {.struct_size = sizeof found};
    memcpy(found.size_a, info_of(a).size, sizeof found.size_a);
    memcpy(found.size_b, info_of(b).size, sizeof found.size_b);
    for (uint32_t i = 0; i < side * side * side; i++) {
        const uint32_t in_a = vxl_octree_cell(a, i % side, i / side % side, i / side / side);
        const uint32_t in_b = vxl_octree_cell(b, i % side, i / side % side, i / side / side);
        found.only_a += in_a && !in_b;
        found.only_b += in_b && !in_a;
        if (!in_a || !in_b)
            continue;
        found.both++;
        found.changed += in_a != in_b;
        for (int channel = 0; channel < 3; channel++) {
            const int difference = abs(channel_of(in_a, channel) - channel_of(in_b, channel));
            found.mean_colour_difference += difference;
            found.max_colour_difference = (uint32_t)fmax(found.max_colour_difference, difference);
        }
    }
    found.channels_a = found.channels_b = 1 << VXL_CHANNEL_COLOUR;
    found.mean_colour_difference /= 3 * fmax((double)found.both, 1);
    return found;
}

TEST(random_trees_compare_as_their_cells_do) {
    seed_random(1);
    for (uint32_t round = 0; round < 72; round++) {
        vxl_octree *a = random_tree(1 + round % 6, 1 + random_below(3), 0.8, true);
        vxl_octree *b = random_tree(1 + round / 6 % 6, 1 + random_below(3), 0.8, true);
        const vxl_comparison found = compared(a, b);
        const vxl_comparison expected = compare_each_cell(a, b, 64);
        assert_memory_equal(&found, &expected, sizeof found);
        const vxl_comparison same = {sizeof same, .both = info_of(a).voxels};
        const vxl_comparison itself = compared(a, a);
        assert_memory_equal(&itself, &same, offsetof(vxl_comparison, size_a));
        vxl_octree_destroy(a);
        vxl_octree_destroy(b);
    }
}

TEST(shared_subtrees_and_coarse_leaves_are_not_expanded) {
    vxl_octree *shared = endless_tree((uint32_t[8]){RED, RED, RED - 30, RED - 30});
    vxl_octree *coarse = tree_of(16, (uint32_t[8]){RED, RED}, 1);
    const uint64_t sixteenth = 1ULL << 44;
    const vxl_comparison found = compared(shared, coarse);
    const vxl_comparison expected = {sizeof expected, 30,       5, 2 * sixteenth, 6 * sixteenth,
                                     2 * sixteenth,   sixteenth};
    assert_memory_equal(&found, &expected, offsetof(vxl_comparison, size_a));
    assert_int_equal(compared(shared, shared).both, 8 * sixteenth);
    vxl_octree_destroy(shared);
    vxl_octree_destroy(coarse);
}

TEST(many_remembered_pairs_add_up) {
    seed_random(2);
    vxl_octree *a = random_tree(16, 30, 0.9, false);
    vxl_octree *b = random_tree(16, 30, 0.9, false);
    vxl_octree *full = tree_of(16, (uint32_t[8]){RED, RED, RED, RED, RED, RED, RED, RED}, 1);
    assert_int_equal(compared(a, full).both, info_of(a).voxels);
    assert_int_equal(compared(a, b).only_a, compared(b, a).only_b);
    assert_in_range(compared(a, b).both, 1, info_of(a).voxels - 1);
    vxl_octree_destroy(a);
    vxl_octree_destroy(b);
    vxl_octree_destroy(full);
}

TEST(trees_whose_blocks_all_meet_are_refused) {
    seed_random(3);
    vxl_octree *a = random_tree(16, 4000, 1, false);
    vxl_octree *b = random_tree(16, 4000, 1, false);
    vxl_comparison found = {.struct_size = sizeof found};
    assert_fails(vxl_octree_compare(context, a, b, &found), VXL_ERROR_LIMIT, "too many different ways");
    vxl_octree_destroy(a);
    vxl_octree_destroy(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_trees_compare_as_their_cells_do),
        cmocka_unit_test(shared_subtrees_and_coarse_leaves_are_not_expanded),
        cmocka_unit_test(many_remembered_pairs_add_up),
        cmocka_unit_test(trees_whose_blocks_all_meet_are_refused),
    };
    return RUN_TESTS(tests);
}
