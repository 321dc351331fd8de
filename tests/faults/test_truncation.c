/* Every sample, cut at every length, is refused by name, unless nothing can tell it from a whole file. */
#include "../support/support.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

typedef vxl_status (*reader)(const char *path);

static vxl_status read_model(const char *path) {
    vxl_scene *scene = NULL;
    const vxl_status status = vxl_scene_load(context, path, NULL, &scene);
    vxl_scene_destroy(scene);
    return status;
}

static vxl_status read_voxels(const char *path) {
    vxl_octree *octree = NULL;
    const vxl_status status = vxl_octree_load(context, path, NULL, &octree);
    vxl_octree_destroy(octree);
    return status;
}

static vxl_status read_channels(const char *path) {
    vxl_voxels *voxels = NULL;
    const vxl_status status = vxl_voxels_load(context, path, NULL, &voxels);
    vxl_voxels_destroy(voxels);
    return status;
}

static vxl_status read_tileset(const char *path) {
    vxl_tileset *tileset = NULL;
    const vxl_status status = vxl_tileset_load(context, path, &tileset);
    vxl_tileset_destroy(tileset);
    return status;
}

static vxl_status read_job(const char *path) {
    return vxl_run_batch(context, path, NULL, NULL);
}

static vxl_status read_materials(const char *path) {
    (void)path;
    return read_model(scratch_path("wall.obj"));
}

/* Cuts each matching file at every length. Reading must fail, unless at most `spare` bytes are missing. */
static void cut_everywhere(const char *pattern, reader read, size_t spare) {
    glob_t samples;
    assert_int_equal(glob(pattern, 0, NULL, &samples), 0);
    for (size_t i = 0; i < samples.gl_pathc; i++) {
        size_t bytes = 0;
        void *whole = read_bytes(samples.gl_pathv[i], &bytes);
        char *path = strdup(scratch_path(strrchr(samples.gl_pathv[i], '/') + 1));
        write_bytes(path, whole, bytes);
        for (size_t length = bytes; length-- > 0;) {
            assert_int_equal(truncate(path, (off_t)length), 0);
            const vxl_status status = read(path);
            const bool is_refused = (status == VXL_ERROR_DATA || status == VXL_ERROR_EMPTY) &&
                                    strstr(vxl_message(context), scratch_path(""));
            if (status == VXL_OK ? bytes - length > spare : !is_refused)
                fail_msg("%s, cut to %zu of %zu bytes: status %d: %s", samples.gl_pathv[i], length, bytes,
                         status, vxl_message(context));
        }
        unlink(path);
        free(path);
        free(whole);
    }
    globfree(&samples);
}

TEST(voxel_files) {
    cut_everywhere(SAMPLES_DIR "/*/*.svo*", read_voxels, 0);
    cut_everywhere(SAMPLES_DIR "/*/*.*vox", read_voxels, 0);
    cut_everywhere(SAMPLES_DIR "/n*/*.n*", read_channels, 0);
    cut_everywhere(SAMPLES_DIR "/svoz/*channels.svoz", read_channels, 0);
}

TEST(baked_scenes_gltf_and_stl) {
    cut_everywhere(SAMPLES_DIR "/vxb/*", read_model, 0);
    cut_everywhere(SAMPLES_DIR "/gltf/*", read_model, 0);
    cut_everywhere(SAMPLES_DIR "/stl/*", read_model, 0);
}

TEST(fbx_3mf_and_archives) {
    cut_everywhere(SAMPLES_DIR "/fbx/*", read_model, 0);
    cut_everywhere(SAMPLES_DIR "/3mf/*", read_model, 0);
    cut_everywhere(SAMPLES_DIR "/zip/*", read_model, 0);
}

TEST(collada_and_ifc_may_lose_only_what_follows_their_data) {
    cut_everywhere(SAMPLES_DIR "/dae/*", read_model, 1);
    cut_everywhere(SAMPLES_DIR "/ifc/*", read_model, strlen("\nEND-ISO-10303-21;\n"));
}

TEST(jobs_and_tilesets_may_lose_only_their_line_end) {
    cut_everywhere(SAMPLES_DIR "/job/*", read_job, 0);
    cut_everywhere(SAMPLES_DIR "/tileset/*.json", read_tileset, 1);
}

TEST(ply_and_off_may_lose_only_their_line_end_or_a_faces_colour) {
    cut_everywhere(SAMPLES_DIR "/ply/*", read_model, 1);
    cut_everywhere(SAMPLES_DIR "/off/*", read_model, sizeof " 255 0 0");
}

TEST(point_clouds_may_lose_only_lines_of_a_plain_list_or_a_last_digit) {
    cut_everywhere(SAMPLES_DIR "/las/*", read_model, 0);
    cut_everywhere(SAMPLES_DIR "/pcd/binary*", read_model, 0);
    cut_everywhere(SAMPLES_DIR "/pcd/ascii*", read_model, strlen("605511\n"));
    cut_everywhere(SAMPLES_DIR "/xyz/*", read_model, SIZE_MAX);
}

TEST(obj_and_mtl_may_end_after_any_statement) {
    static const char wall[] = "mtllib paints.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    cut_everywhere(SAMPLES_DIR "/obj/*", read_model, SIZE_MAX);
    write_bytes(scratch_path("wall.obj"), wall, strlen(wall));
    cut_everywhere(SAMPLES_DIR "/mtl/*", read_materials, SIZE_MAX);
    unlink(scratch_path("wall.obj"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(voxel_files),
        cmocka_unit_test(fbx_3mf_and_archives),
        cmocka_unit_test(collada_and_ifc_may_lose_only_what_follows_their_data),
        cmocka_unit_test(baked_scenes_gltf_and_stl),
        cmocka_unit_test(jobs_and_tilesets_may_lose_only_their_line_end),
        cmocka_unit_test(ply_and_off_may_lose_only_their_line_end_or_a_faces_colour),
        cmocka_unit_test(point_clouds_may_lose_only_lines_of_a_plain_list_or_a_last_digit),
        cmocka_unit_test(obj_and_mtl_may_end_after_any_statement)};
    return RUN_TESTS(tests);
}
