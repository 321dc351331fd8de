/* The files that a load reads: which they are, what happens if they change meanwhile, and damaged ones. */
#include "support/support.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_text(const char *name, const char *text) {
    write_bytes(scratch_path(name), text, strlen(text));
}

static uint64_t triangles_in(const vxl_scene *scene) {
    vxl_scene_info info = {sizeof info};
    assert_ok(vxl_scene_get_info(context, scene, &info));
    return info.triangles;
}

TEST(a_scene_lists_the_files_that_it_was_read_from) {
    static const char *const names[] = {"in/a.obj", "in/a.mtl", "in/A.PPM", "in/a.unknown"};
    const char *obj = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    mkdir(scratch_path("in"), 0777);
    write_text(names[0], obj);
    write_text(names[1], "newmtl a\nmap_Kd a.ppm\nmap_d lost.png\n");
    write_text(names[2], "P3 1 1 1 1 0 0\n");
    write_text(names[3], obj); /* Assimp knows it by its content */
    for (size_t model = 0; model < COUNT_OF(names); model += 3) {
        for (uint32_t flags = 0; flags <= VXL_LOAD_IN_PROCESS; flags += VXL_LOAD_IN_PROCESS) {
            vxl_scene *scene = NULL;
            assert_ok(vxl_scene_load(context, scratch_path(names[model]),
                                     &(vxl_load_options){sizeof(vxl_load_options), flags}, &scene));
            for (size_t i = 0; i < 3; i++)
                assert_string_equal(vxl_scene_file(scene, i), scratch_path(names[i == 0 ? model : i]));
            assert_null(vxl_scene_file(scene, 3));
            vxl_scene_destroy(scene);
        }
    }
    remove_folder(scratch_path("in"));
}

static vxl_scene *load_from_memory(const char *path, const char *name, const vxl_load_options *options) {
    size_t bytes = 0;
    void *data = read_bytes(path, &bytes);
    vxl_scene *scene = NULL;
    assert_ok(vxl_scene_load_memory(context, data, bytes, name, options, &scene));
    free(data);
    return scene;
}

static void assert_bake_alike(vxl_scene *const scenes[2]) {
    void *baked[2];
    size_t bytes[2];
    for (int i = 0; i < 2; i++) {
        assert_ok(vxl_scene_save(context, scenes[i], scratch_path("a.vxb")));
        baked[i] = read_bytes(scratch_path("a.vxb"), &bytes[i]);
        vxl_scene_destroy(scenes[i]);
    }
    assert_int_equal(bytes[0], bytes[1]);
    assert_memory_equal(baked[0], baked[1], bytes[0]);
    free(baked[0]);
    free(baked[1]);
    unlink(scratch_path("a.vxb"));
}

TEST(a_model_in_memory_gives_the_scene_that_its_file_does) {
    static const char *const paths[] = {DEMO_MODEL,
                                        GOLDEN_DIR "/puppet-v1.vxb.gz",
                                        GOLDEN_DIR "/job-v1/castle.obj",
                                        ASSIMP_MODELS "PLY/cube_binary.ply",
                                        ASSIMP_MODELS "OFF/Cube.off",
                                        ASSIMP_MODELS "STL/Spider_ascii.stl",
                                        ASSIMP_MODELS "STL/Spider_binary.stl",
                                        ASSIMP_MODELS "FBX/box.fbx",
                                        ASSIMP_MODELS "3MF/box.3mf",
                                        ASSIMP_MODELS "Collada/duck.zae",
                                        ASSIMP_MODELS "Collada/sphere.dae"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        vxl_scene *scenes[2] = {load_from_memory(paths[i], strrchr(paths[i], '/') + 1, NULL)};
        assert_ok(vxl_scene_load(context, paths[i], NULL, &scenes[1]));
        assert_bake_alike(scenes);
    }
    vxl_scene *scene = NULL;
    assert_int_equal(vxl_scene_load_memory(context, NULL, 0, "a.glb", NULL, &scene), VXL_ERROR_DATA);
    assert_string_equal(vxl_message(context), "a.glb: the file is empty");
    assert_int_equal(vxl_scene_load_memory(context, NULL, 1, "a.glb", NULL, &scene), VXL_ERROR_ARGUMENT);
}

TEST(a_model_in_memory_names_files_only_where_it_is_allowed_to) {
    mkdir(scratch_path("in"), 0777);
    write_text("in/a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    write_text("in/a.mtl", "newmtl a\nmap_Kd a.ppm\n");
    write_text("in/a.ppm", "P3 1 1 1 1 0 0\n");
    char *path = strdup(scratch_path("in/a.obj"));
    char *folder = strdup(scratch_path("in"));
    vxl_scene *scene = load_from_memory(path, path, NULL);
    assert_null(vxl_scene_file(scene, 1));
    vxl_scene_destroy(scene);
    scene = load_from_memory(path, "b.obj", &(vxl_load_options){sizeof(vxl_load_options), 0, folder});
    assert_string_equal(vxl_scene_file(scene, 2), scratch_path("in/a.ppm"));
    vxl_scene_destroy(scene);
    remove_folder(folder);
    free(folder);
    free(path);
}

enum { STRIP_TRIANGLES = 70000 }; /* several of each reader's pieces */

static void write_strip(const char *path) {
    FILE *file = fopen(path, "w");
    if (strstr(path, ".stl")) {
        const uint32_t header[21] = {[20] = STRIP_TRIANGLES};
        fwrite(header, sizeof header, 1, file);
        for (int i = 0; i < STRIP_TRIANGLES; i++)
            fwrite((float[13]){[3] = (float)i, [7] = 1, [11] = 1}, 50, 1, file);
    } else {
        const bool is_obj = strstr(path, ".obj");
        if (!is_obj)
            fprintf(file,
                    "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty "
                    "float z\nelement face %d\nproperty list uchar int vertex_index\nend_header\n",
                    STRIP_TRIANGLES + 2, STRIP_TRIANGLES);
        for (int i = 0; i < STRIP_TRIANGLES + 2; i++)
            fprintf(file, "%s%d %d 0\n", is_obj ? "v " : "", i, i % 2);
        for (int i = is_obj; i < STRIP_TRIANGLES + is_obj; i++)
            fprintf(file, "%s %d %d %d\n", is_obj ? "f" : "3", i, i + 1, i + 2);
    }
    fclose(file);
}

typedef enum saving { CUTTING_SHORT, WRITING_OVER, REPLACING, SAVING_KINDS } saving;

typedef struct saver {
    char path[512];
    saving kind;
    int calls_left;
} saver;

static void save_over(const saver *other) {
    char noise[1 << 16];
    memset(noise, '9', sizeof noise);
    if (other->kind == REPLACING)
        unlink(other->path);
    const int file =
        open(other->path, O_WRONLY | O_CREAT | (other->kind == CUTTING_SHORT ? O_TRUNC : 0), 0666);
    if (other->kind != CUTTING_SHORT)
        assert_true(pwrite(file, noise, sizeof noise, lseek(file, 0, SEEK_END) / 2) > 0);
    close(file);
}

static bool save_in_time(void *user, vxl_stage stage, double fraction) {
    saver *other = user;
    if ((stage != VXL_STAGE_LOAD || fraction > 0) && other->calls_left-- == 0)
        save_over(other);
    return true;
}

/* Saves over `saved` at each of the load's reports in turn. Returns how many of the loads fail. */
static int load_while_saving(const char *model, const char *saved, saving kind) {
    saver other = {.kind = kind};
    snprintf(other.path, sizeof other.path, "%s", scratch_path(saved));
    size_t bytes = 0;
    void *whole = read_bytes(other.path, &bytes);
    vxl_context *own = NULL;
    assert_ok(vxl_context_create(
        &(vxl_context_options){sizeof(vxl_context_options), .progress = save_in_time, .user = &other}, &own));
    vxl_scene *wanted = NULL;
    assert_ok(vxl_scene_load(context, scratch_path(model), NULL, &wanted));
    int failures = 0;
    for (int call = 0; other.calls_left <= 0; call++) {
        assert_int_equal(utimensat(AT_FDCWD, other.path, (struct timespec[2]){{0}}, 0), 0);
        other.calls_left = call;
        vxl_scene *scene = NULL;
        const vxl_status status = vxl_scene_load(own, scratch_path(model), NULL, &scene);
        if (status == VXL_OK)
            assert_int_equal(triangles_in(scene), triangles_in(wanted));
        else
            assert_true(status == VXL_ERROR_FILE && strstr(vxl_message(own), saved) &&
                        strstr(vxl_message(own), "changed while it was being read"));
        failures += status != VXL_OK;
        vxl_scene_destroy(scene);
        write_bytes(other.path, whole, bytes);
    }
    vxl_scene_destroy(wanted);
    vxl_context_destroy(own);
    free(whole);
    return failures;
}

TEST(a_model_that_is_saved_over_loads_as_it_was_or_is_refused_for_that) {
    static const char *const names[] = {"a.obj", "a.ply", "a.stl", "a.vxb", "a.glb"};
    for (int i = 0; i < 3; i++)
        write_strip(scratch_path(names[i]));
    vxl_scene *scene = demo_scene();
    assert_ok(vxl_scene_save(context, scene, scratch_path(names[3])));
    vxl_scene_destroy(scene);
    size_t bytes = 0;
    void *demo = read_bytes(DEMO_MODEL, &bytes);
    write_bytes(scratch_path(names[4]), demo, bytes);
    free(demo);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (saving kind = 0; kind < SAVING_KINDS; kind++)
            assert_int_equal(load_while_saving(names[i], names[i], kind) > 0, kind != REPLACING);
        unlink(scratch_path(names[i]));
    }
}

TEST(so_does_one_whose_library_or_texture_is_saved_over) {
    static const char *const names[] = {"a.obj", "a.mtl", "a.ppm"};
    write_text(names[0], "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    write_text(names[1], "newmtl a\nmap_Kd a.ppm\n");
    write_text(names[2], "P3 1 1 1 1 0 0\n");
    for (size_t i = 1; i < COUNT_OF(names); i++)
        assert_true(load_while_saving(names[0], names[i], CUTTING_SHORT) > 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(scratch_path(names[i]));
}

TEST(a_baked_scene_does_not_depend_on_its_file) {
    vxl_scene *scenes[2] = {demo_scene()};
    assert_ok(vxl_scene_save(context, scenes[0], scratch_path("a.vxb")));
    assert_ok(vxl_scene_load(context, scratch_path("a.vxb"), NULL, &scenes[1]));
    assert_int_equal(truncate(scratch_path("a.vxb"), 0), 0);
    const vxl_grid grid = fitted_grid(scenes[0], 32);
    vxl_octree *octrees[2] = {octree_of(context, scenes[0], &grid), octree_of(context, scenes[1], &grid)};
    assert_same_nodes(octrees[0], octrees[1]);
    for (int i = 0; i < 2; i++) {
        vxl_octree_destroy(octrees[i]);
        vxl_scene_destroy(scenes[i]);
    }
    unlink(scratch_path("a.vxb"));
}

TEST(the_default_refuses_what_the_command_refuses) {
#define AC_START                                                                                             \
    "AC3Db\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 2\nSURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\n"
    static const char *const files[][3] = {
        {"index.ac", AC_START "SURF 0x0\nrefs 3\n0 0 0\n1 0 0\n7 0 0\nkids 0\n", "damaged"},
        {"cut.ac", AC_START "SURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nkids 1\nOBJECT poly\nnumvert 3\n0 0 0\n",
         "damaged"},
        {"loop.dae",
         "<COLLADA version='1.4.1'><asset/><library_visual_scenes><visual_scene id='s'><node id='n'>"
         "<instance_node url='#n'/></node></visual_scene></library_visual_scenes>"
         "<scene><instance_visual_scene url='#s'/></scene></COLLADA>",
         "Assimp crashed"}};
    const vxl_load_options zeroed = {sizeof zeroed};
    const vxl_load_options isolated = {sizeof isolated, VXL_LOAD_ISOLATED};
    const vxl_load_options *const choices[] = {NULL, &zeroed, &isolated};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_text(files[i][0], files[i][1]);
        for (size_t k = 0; k < COUNT_OF(choices); k++) {
            vxl_scene *scene = NULL;
            assert_fails(vxl_scene_load(context, scratch_path(files[i][0]), choices[k], &scene),
                         VXL_ERROR_DATA, files[i][2]);
        }
        unlink(scratch_path(files[i][0]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_lists_the_files_that_it_was_read_from),
        cmocka_unit_test(a_model_in_memory_gives_the_scene_that_its_file_does),
        cmocka_unit_test(a_model_in_memory_names_files_only_where_it_is_allowed_to),
        cmocka_unit_test(a_model_that_is_saved_over_loads_as_it_was_or_is_refused_for_that),
        cmocka_unit_test(so_does_one_whose_library_or_texture_is_saved_over),
        cmocka_unit_test(a_baked_scene_does_not_depend_on_its_file),
        cmocka_unit_test(the_default_refuses_what_the_command_refuses)};
    return RUN_TESTS(tests);
}
