/* The calls that a renderer needs for channels: an octree's list of them, ids by leaf, and coarser volumes.
 */
#include "support/support.h"

TEST(a_coarser_volume_keeps_every_channel_and_its_octree_lists_them) {
    static const uint32_t cells[3][3] = {{0, 0, 0}, {1, 0, 0}, {3, 3, 3}};
    const vxl_array channels[] = {
        [VXL_CHANNEL_ID] = {(uint32_t[]){5, 4, 6}}, [VXL_CHANNEL_METALLIC] = {(uint32_t[]){0, 200, 9}}};
    const vxl_voxels_desc desc = {sizeof desc,          {4, 4, 4},
                                  .cell_count = 3,      .cells = {cells},
                                  .channels = channels, .channel_count = COUNT_OF(channels)};
    const uint32_t all = 1 << VXL_CHANNEL_COLOUR | 1 << VXL_CHANNEL_ID | 1 << VXL_CHANNEL_METALLIC;
    vxl_voxels *fine = NULL;
    vxl_voxels *coarse = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &fine));
    assert_fails(vxl_voxels_coarsen(context, fine, 3, &coarse), VXL_ERROR_ARGUMENT, "levels 1 to 2");
    for (uint32_t level = 1; level <= 2; level++) {
        assert_ok(vxl_voxels_coarsen(context, fine, level, &coarse));
        assert_int_equal(vxl_voxels_count(coarse), 1 + level);
        assert_int_equal(vxl_voxels_cell(coarse, VXL_CHANNEL_METALLIC, 0, 0, 0), level == 1 ? 100 : 0);
        assert_int_equal(vxl_voxels_cell(coarse, VXL_CHANNEL_ID, 0, 0, 0), level == 1 ? 4 : 5);
        vxl_voxels_destroy(coarse);
    }
    vxl_octree *octrees[2] = {NULL};
    assert_ok(vxl_octree_build(context, fine, &octrees[0]));
    assert_ok(vxl_octree_coarsen(context, octrees[0], 1, &octrees[1]));
    for (size_t i = 0; i < COUNT_OF(octrees); i++) {
        assert_int_equal(info_of(octrees[i]).channels, all);
        vxl_octree_destroy(octrees[i]);
    }
    vxl_voxels_destroy(fine);
}

TEST(a_leaf_says_whether_it_has_one_id) {
    uint32_t ids[4][4][4];
    uint8_t filled[sizeof ids / sizeof(uint32_t)];
    memset(filled, 1, sizeof filled);
    for (int i = 0; i < 64; i++)
        ids[i / 16][i / 4 % 4][i % 4] = i < 16 ? 0 : i < 32 ? 3 : i / 4 % 4 < 2 ? 3 : 0;
    const vxl_voxels_desc desc = {sizeof desc,
                                  {4, 4, 4},
                                  .filled = {filled},
                                  .channels = (vxl_array[]){{NULL}, {ids}},
                                  .channel_count = 2};
    vxl_voxels *voxels = NULL;
    vxl_octree *octree = NULL;
    assert_ok(vxl_voxels_create(context, &desc, &voxels));
    assert_ok(vxl_octree_build(context, voxels, &octree));
    uint32_t id = 9;
    assert_true(!vxl_octree_leaf_id(octree, &(vxl_leaf){{0, 0, 0}, 2}, &id) && id == 0);
    assert_true(vxl_octree_leaf_id(octree, &(vxl_leaf){{2, 0, 2}, 2}, &id) && id == 3);
    assert_true(vxl_octree_leaf_id(octree, &(vxl_leaf){{2, 2, 0}, 2}, &id) && id == 0);
    assert_true(vxl_octree_leaf_id(octree, &(vxl_leaf){{1, 3, 3}, 1}, &id) && id == 3);
    assert_false(vxl_octree_leaf_id(NULL, &(vxl_leaf){.side = 1}, &id));
    vxl_octree_destroy(octree);
    vxl_voxels_destroy(voxels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_coarser_volume_keeps_every_channel_and_its_octree_lists_them),
        cmocka_unit_test(a_leaf_says_whether_it_has_one_id)};
    return RUN_TESTS(tests);
}
