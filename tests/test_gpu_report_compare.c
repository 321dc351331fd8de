/* The comparison of scripts/gpu-report finds each kind of difference, and survives a corrupt octree. */
#include "support/support.h"

#include <compare.h>
#include <string.h>

enum { GREY = 0x7F808080 };

static void assert_problem(vxl_voxel second, uint32_t id, size_t count, const char *expected) {
    const voxel_list cpu = {(vxl_voxel[]){{1, 2, 3, 0, GREY}, {4, 5, 6, 0, GREY}}, (uint32_t[]){7, 8}, 2};
    const voxel_list gpu = {(vxl_voxel[]){cpu.at[0], second}, (uint32_t[]){7, id}, count};
    verdict found = {0};
    assert_int_equal(compare_with_cpu(&cpu, &gpu, &found), !expected[0]);
    assert_non_null(strstr(found.problem, expected));
}

static void each_difference_is_named(void **state) {
    (void)state;
    assert_problem((vxl_voxel){4, 5, 6, 0, GREY}, 8, 2, "");
    assert_problem((vxl_voxel){4, 5, 6, 0, GREY + 5}, 8, 2, "");
    assert_problem((vxl_voxel){4, 5, 6, 0, GREY + 6}, 8, 2, "colours differ by a mean of 1.00");
    assert_problem((vxl_voxel){4, 5, 6, 0, GREY - (2 << 24)}, 8, 2, "alphas by 1.00");
    assert_problem((vxl_voxel){4, 5, 7, 0, GREY}, 8, 2,
                   "1 only on the CPU and 1 only on the GPU, the first at (4, 5, 6)");
    assert_problem((vxl_voxel){4, 5, 6, 0, GREY}, 8, 1, "1 only on the CPU and 0 only on the GPU");
    assert_problem((vxl_voxel){4, 5, 6, 0, GREY}, 9, 2, "ids differ in 1 of");
    assert_false(compare_with_cpu(&(voxel_list){0}, &(voxel_list){0}, &(verdict){0}));
}

static void assert_channel_problem(int channel, uint32_t on_cpu, uint32_t *on_gpu, const char *expected) {
    voxel_list cpu = {&(vxl_voxel){.colour = GREY}, .count = 1};
    voxel_list gpu = cpu;
    cpu.shading[channel - VXL_CHANNEL_NORMAL] = &on_cpu;
    gpu.shading[channel - VXL_CHANNEL_NORMAL] = on_gpu;
    verdict found = {0};
    assert_int_equal(compare_with_cpu(&cpu, &gpu, &found), !expected[0]);
    assert_non_null(strstr(found.problem, expected));
    assert_int_equal(are_identical(&cpu, &gpu), !on_gpu || *on_gpu == on_cpu);
}

static void each_further_channel_is_compared(void **state) {
    (void)state;
    assert_channel_problem(VXL_CHANNEL_NORMAL, 0x7F0001, &(uint32_t){0x7F00FF}, "");
    assert_channel_problem(VXL_CHANNEL_NORMAL, 0x7F0000, &(uint32_t){0x810000}, "normals differ");
    assert_channel_problem(VXL_CHANNEL_METALLIC, 9, &(uint32_t){9}, "");
    assert_channel_problem(VXL_CHANNEL_ROUGHNESS, 9, &(uint32_t){10},
                           "roughness values differ by a mean of 1.00");
    assert_channel_problem(VXL_CHANNEL_EMISSION, 9, NULL, "only the CPU has emissions");
}

static void only_cut_outs_may_differ_in_a_few_cells(void **state) {
    (void)state;
    static vxl_voxel row[CELLS_PER_EDGE_DIFFERENCE + 2];
    const voxel_list cpu = {row, .count = sizeof row / sizeof *row};
    for (size_t x = 0; x < cpu.count; x++)
        row[x] = (vxl_voxel){(uint16_t)x, .colour = GREY};
    const voxel_list lacks_one = {row + 1, .count = cpu.count - 1};
    const voxel_list lacks_two = {row + 2, .count = cpu.count - 2};
    verdict found = {.has_cut_outs = true};
    assert_true(compare_with_cpu(&cpu, &lacks_one, &found));
    assert_int_equal(found.unmatched_cells, 1);
    assert_false(compare_with_cpu(&cpu, &lacks_two, &found));
    assert_false(compare_with_cpu(&cpu, &lacks_one, &(verdict){0}));
}

/* The octree has two levels, a leaf of eight cells, and one more voxel under `last_parent`. */
static bool is_listed(uint32_t last_parent, uint32_t last_leaf, size_t voxels) {
    const uint32_t nodes[16] = {[0] = GREY, [7] = last_parent, [9] = last_leaf};
    voxel_list list;
    const bool is_sound = list_octree(nodes, 16, 2, voxels, &list, &(verdict){0});
    if (is_sound)
        assert_memory_equal(&list.at[7], ((vxl_voxel[]){{1, 1, 1, 0, GREY}, {3, 2, 2, 0, last_leaf}}),
                            2 * sizeof(vxl_voxel));
    free_list(&list);
    return is_sound;
}

static void only_a_sound_octree_is_listed(void **state) {
    (void)state;
    assert_true(is_listed(VXL_NODE_PARENT | 8, GREY + 1, 9));
    assert_false(is_listed(VXL_NODE_PARENT | 8, GREY, 8));
    assert_false(is_listed(VXL_NODE_PARENT | 8, GREY, 10));
    assert_false(is_listed(VXL_NODE_PARENT | 16, GREY, 9));
    assert_false(is_listed(VXL_NODE_PARENT | 8, VXL_NODE_PARENT, 9));
    assert_false(is_listed(VXL_NODE_PARENT | 8, 0, 8));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_difference_is_named),
                                       cmocka_unit_test(each_further_channel_is_compared),
                                       cmocka_unit_test(only_cut_outs_may_differ_in_a_few_cells),
                                       cmocka_unit_test(only_a_sound_octree_is_listed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
