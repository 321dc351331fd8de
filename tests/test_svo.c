/* The .svo reader and writer. */
#include "support/trees.h"

#include <unistd.h>

#define BLUE 0x40FF0000U

typedef struct small_file {
    uint32_t version, size[3], resolution, bytesize;
    uint32_t blocks[16][8];
} small_file;

static vxl_status load_bytes(const void *data, size_t bytes, vxl_octree **octree) {
    write_bytes(scratch_path("in.svo"), data, bytes);
    const vxl_status status = vxl_octree_load(context, scratch_path("in.svo"), NULL, octree);
    unlink(scratch_path("in.svo"));
    return status;
}

static vxl_status load(const small_file *file, vxl_octree **octree) {
    return load_bytes(file, sizeof *file, octree);
}

static void assert_saves_as(const vxl_octree *octree, const void *expected, size_t expected_bytes) {
    assert_ok(vxl_octree_save(context, octree, scratch_path("out.SVO"), NULL));
    size_t bytes = 0;
    void *saved = read_bytes(scratch_path("out.SVO"), &bytes);
    assert_int_equal(bytes, expected_bytes);
    assert_memory_equal(saved, expected, bytes);
    free(saved);
    unlink(scratch_path("out.SVO"));
}

TEST(the_written_bytes_are_those_of_the_format) {
    vxl_scene *scene = box_scene((float[]){2, 1, 4}, (float[]){3, 2, 5});
    const vxl_grid grid = unit_grid(3, 2, 5);
    vxl_octree *octree = octree_of(context, scene, &grid);
    const small_file expected = {1, {3, 2, 5}, 3, 96, {{[4] = TO(1)}, {[1] = TO(2)}, {[2] = 0x7FC8C8C8}}};
    assert_saves_as(octree, &expected, 24 + 96);
    vxl_octree_destroy(octree);
    vxl_scene_destroy(scene);
}

TEST(the_golden_file_of_version_1_opens_whole) {
    size_t bytes = 0;
    void *golden = read_bytes(GOLDEN_DIR "/lighthouse-v1.svo", &bytes);
    vxl_octree *octree = NULL;
    assert_ok(load_bytes(golden, bytes, &octree));
    assert_memory_equal(info_of(octree).size, ((uint32_t[]){20, 16, 20}), sizeof(uint32_t[3]));
    assert_int_equal(info_of(octree).voxels, 1005);
    assert_saves_as(octree, golden, bytes);
    vxl_octree_destroy(octree);
    free(golden);
}

TEST(any_order_and_an_unused_tail_are_read) {
    const small_file scrambled = {
        1,
        {8, 8, 8},
        3,
        192,
        {{TO(4), TO(5), BLUE}, {[7] = RED}, {TO(99), TO(2)}, {RED}, {TO(3), TO(1)}, {0}}};
    const small_file tidy = {1, {8, 8, 8}, 3, 128, {{TO(1), 0, BLUE}, {TO(2), TO(3)}, {RED}, {[7] = RED}}};
    vxl_octree *octree = NULL;
    assert_ok(load(&scrambled, &octree));
    assert_int_equal(info_of(octree).voxels, 2 + 4 * 4 * 4);
    assert_int_equal(vxl_octree_cell(octree, 3, 1, 1), RED);
    assert_int_equal(vxl_octree_cell(octree, 3, 6, 2), BLUE);
    vxl_hit hit;
    assert_true(vxl_octree_raycast(octree, (double[]){2.5, 20, 1.5}, (double[]){0, -2, 0}, &hit));
    assert_memory_equal(&hit, (&(vxl_hit){6, {2, 7, 1}, {0, 1, 0}, BLUE}), sizeof hit);
    assert_saves_as(octree, &tidy, 24 + 128);
    vxl_octree_destroy(octree);
}

TEST(a_block_may_be_shared_between_levels) {
    const small_file file = {1, {8, 8, 8}, 3, 96, {{TO(1), TO(2)}, {TO(2)}, {RED}}};
    vxl_octree *octree = NULL;
    assert_ok(load(&file, &octree));
    assert_int_equal(info_of(octree).voxels, 1 + 8);
    assert_int_equal(vxl_octree_cell(octree, 5, 1, 1), RED);
    assert_int_equal(vxl_octree_cell(octree, 1, 1, 1), 0);
    vxl_octree_destroy(octree);
}

static bool fail_on_leaf(__attribute__((unused)) void *user, __attribute__((unused)) const vxl_leaf *leaf) {
    return false;
}

TEST(fully_shared_trees_are_not_expanded) {
    for (uint32_t leaf = 0; leaf <= 1; leaf++) {
        small_file file = {1, {65536, 65536, 65536}, 16, 512, {{0}}};
        for (uint32_t i = 0; i < 16 * 8; i++)
            file.blocks[i / 8][i % 8] = i / 8 < 15 ? TO(i / 8 + 1) : leaf * RED;
        vxl_octree *octree = NULL;
        assert_ok(load(&file, &octree));
        assert_int_equal(info_of(octree).voxels, (uint64_t)leaf << 48);
        assert_int_equal(vxl_octree_iterate(octree, fail_on_leaf, NULL), leaf == 0);
        vxl_octree_destroy(octree);
    }
}

TEST(each_fault_is_named) {
    static const struct {
        small_file file;
        const char *words;
    } cases[] = {
        {{2, {2, 2, 2}, 1, 32, {{RED}}}, "version 2"},
        {{1, {2, 0, 2}, 1, 32, {{RED}}}, "side"},
        {{1, {2, 65537, 2}, 17, 32, {{RED}}}, "65,536"},
        {{1, {2, 2, 2}, 2, 32, {{RED}}}, "resolution"},
        {{1, {2, 2, 2}, 1, 0, {{RED}}}, "bytesize"},
        {{1, {2, 2, 2}, 1, 36, {{RED}}}, "bytesize"},
        {{1, {2, 2, 2}, 1, 0xFFFFFFE0, {{RED}}}, "truncated"},
        {{1, {4, 4, 4}, 2, 64, {{TO(2)}, {RED}, {RED}}}, "out of range"},
        {{1, {4, 4, 4}, 2, 64, {{TO(1) + 1}, {RED}}}, "not a block's start"},
        {{1, {4, 4, 4}, 2, 64, {{TO(0)}}}, "cycle"},
        {{1, {99, 4, 4}, 7, 96, {{TO(1)}, {TO(2)}, {RED, TO(1)}}}, "cycle"},
        {{1, {4, 4, 4}, 2, 96, {{TO(1)}, {TO(2)}, {RED}}}, "deeper"},
        {{1, {8, 8, 8}, 3, 128, {{TO(1), TO(3)}, {TO(2)}, {RED}, {TO(1)}}}, "deeper"},
        {{1, {4, 3, 4}, 2, 64, {{[2] = TO(1)}, {[2] = RED}}}, "y = 3"},
        {{1, {4, 4, 3}, 2, 32, {{[4] = RED}}}, "z = 3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxl_octree *octree = NULL;
        assert_fails(load(&cases[i].file, &octree), VXL_ERROR_DATA, cases[i].words);
        assert_non_null(strstr(vxl_message(context), "in.svo"));
        assert_null(octree);
    }
}

TEST(a_file_cut_at_any_length_is_refused) {
    const small_file file = {1, {4, 4, 4}, 2, 64, {{TO(1)}, {RED}}};
    vxl_octree *octree = NULL;
    for (size_t bytes = 0; bytes < 24 + 64; bytes++)
        assert_fails(load_bytes(&file, bytes, &octree), VXL_ERROR_DATA, "truncated");
}

static bool add_volume(void *user, const vxl_leaf *leaf) {
    *(uint64_t *)user += (uint64_t)leaf->side * leaf->side * leaf->side;
    return true;
}

TEST(random_nodes_are_refused_or_counted_rightly) {
    seed_random(1);
    int accepted = 0;
    for (int round = 0; round < 3000; round++) {
        small_file file = {1, {16, 16, 16}, 4, 192, {{0}}};
        for (uint32_t i = 0; i < 6 * 8; i++) {
            const uint32_t kind = random_below(8);
            file.blocks[i / 8][i % 8] = kind == 0 ? TO(random_below(6)) : (kind == 1) * RED;
        }
        vxl_octree *octree = NULL;
        if (load(&file, &octree) != VXL_OK)
            continue;
        uint64_t volume = 0;
        vxl_octree_iterate(octree, add_volume, &volume);
        assert_int_equal(volume, info_of(octree).voxels);
        vxl_octree_destroy(octree);
        accepted++;
    }
    assert_in_range(accepted, 300, 2700);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_written_bytes_are_those_of_the_format),
        cmocka_unit_test(the_golden_file_of_version_1_opens_whole),
        cmocka_unit_test(any_order_and_an_unused_tail_are_read),
        cmocka_unit_test(a_block_may_be_shared_between_levels),
        cmocka_unit_test(fully_shared_trees_are_not_expanded),
        cmocka_unit_test(each_fault_is_named),
        cmocka_unit_test(a_file_cut_at_any_length_is_refused),
        cmocka_unit_test(random_nodes_are_refused_or_counted_rightly),
    };
    return RUN_TESTS(tests);
}
