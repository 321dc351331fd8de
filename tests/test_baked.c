/* Baked scenes through the library, and forged ones whose checksum is right. */
#include "scene/baked/baked.h"
#include "support/support.h"

#include <unistd.h>
#include <zlib.h>

#define GOLDEN GOLDEN_DIR "/puppet-v1.vxb"

static void assert_same_octree(const vxl_scene *a, const vxl_scene *b) {
    const vxl_grid grids[2] = {fitted_grid(a, 20), fitted_grid(b, 20)};
    vxl_octree *octrees[2] = {octree_of(context, a, &grids[0]), octree_of(context, b, &grids[1])};
    assert_same_nodes(octrees[0], octrees[1]);
    vxl_octree_destroy(octrees[0]);
    vxl_octree_destroy(octrees[1]);
}

TEST(a_baked_scene_takes_more_meshes_and_keeps_them_through_another_pose) {
    const vxl_load_options bent = {sizeof bent, .animation = "bend", .time = 0.5};
    vxl_scene *scenes[3] = {NULL};
    triangle box[12];
    box_triangles((float[]){2, 0, 0}, (float[]){3, 1, 1}, box);
    for (int i = 0; i < 2; i++) {
        assert_ok(vxl_scene_load(context, GOLDEN, i == 0 ? &bent : NULL, &scenes[i]));
        add_triangles(scenes[i], box, 12, NULL);
    }
    const char *path = scratch_path("more.vxb.gz");
    assert_ok(vxl_scene_save(context, scenes[1], path));
    assert_ok(vxl_scene_load(context, path, &bent, &scenes[2]));
    assert_same_octree(scenes[0], scenes[2]);
    assert_fails(vxl_scene_save(context, scenes[1], scratch_path("more.obj")), VXL_ERROR_ARGUMENT, ".vxb");
    for (int i = 0; i < 3; i++)
        vxl_scene_destroy(scenes[i]);
    unlink(path);
}

/* Returns whether the forged file loads. If it does, it must also be safe to use. */
static bool try_forgery(const char *path, const vxl_load_options *options) {
    vxl_scene *scene = NULL;
    const vxl_status status = vxl_scene_load(context, path, options, &scene);
    assert_true(status == VXL_OK || status == VXL_ERROR_DATA || status == VXL_ERROR_EMPTY);
    const vxl_grid grid = unit_grid(2, 2, 2);
    const vxl_shape_options shape = {sizeof shape, .channels = 15 << VXL_CHANNEL_NORMAL};
    vxl_voxels *voxels = NULL;
    if (scene)
        assert_true(vxl_voxelize(context, scene, &grid, &shape, &voxels) == VXL_OK ||
                    strstr(vxl_message(context), "VXL_LOAD_PBR_MAPS") ||
                    strstr(vxl_message(context), "empty"));
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
    return status == VXL_OK;
}

static void forge_each_word(const char *golden, const char *last_animation) {
    static const uint32_t words[] = {0, 1, 5, 0x7FFFFFFF, 0xFFFFFFFE, 0xFFFFFFFF};
    const vxl_load_options choices[] = {{sizeof *choices},
                                        {sizeof *choices, VXL_LOAD_OPAQUE, .animation = "bend", .time = 0.5},
                                        {sizeof *choices, .animation = last_animation, .time = 0.5}};
    const char *path = scratch_path("forged.vxb");
    size_t bytes = 0;
    uint32_t *file = read_bytes(golden, &bytes);
    size_t outcomes[2] = {0};
    for (size_t i = VXL_CHECKSUM_START / sizeof *file; i < bytes / sizeof *file; i++) {
        const uint32_t original = file[i];
        for (size_t k = 0; k < COUNT_OF(words); k++) {
            file[i] = words[k];
            ((vxl_baked_header *)file)->checksum =
                (uint32_t)crc32_z(0, (const Bytef *)file + VXL_CHECKSUM_START, bytes - VXL_CHECKSUM_START);
            unlink(path);
            write_bytes(path, file, bytes);
            outcomes[try_forgery(path, &choices[(i + k) % COUNT_OF(choices)])]++;
        }
        file[i] = original;
    }
    assert_true(outcomes[false] > 500 && outcomes[true] > 500);
    free(file);
    unlink(path);
}

TEST(no_forged_word_leads_out_of_the_file) {
    forge_each_word(GOLDEN, "puff");
    forge_each_word(GOLDEN_DIR "/lamp-v3.vxb", "bend");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_baked_scene_takes_more_meshes_and_keeps_them_through_another_pose),
        cmocka_unit_test(no_forged_word_leads_out_of_the_file)};
    return RUN_TESTS(tests);
}
