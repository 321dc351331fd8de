/* The library's conventions: wrong calls, struct sizes and threads. */
#include "support/support.h"

#include <pthread.h>
#include <unistd.h>

static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

TEST(missing_arguments_are_errors) {
    vxl_scene *scene = NULL;
    vxl_octree *octree = (vxl_octree *)&scene;
    assert_fails(vxl_scene_load(context, NULL, NULL, &scene), VXL_ERROR_ARGUMENT, "vxl_scene_load");
    assert_fails(vxl_octree_build(context, NULL, &octree), VXL_ERROR_ARGUMENT, "vxl_octree_build");
    assert_null(octree);
    assert_fails(vxl_run(context, &(vxl_job){.struct_size = sizeof(vxl_job)}, NULL), VXL_ERROR_ARGUMENT,
                 "needs");
    assert_int_equal(vxl_scene_create(NULL, &scene), VXL_ERROR_ARGUMENT);
    vxl_context *none = NULL;
    check_status(none, vxl_context_create(&(vxl_context_options){0}, &none), VXL_ERROR_ARGUMENT,
                 "struct_size", __FILE__, __LINE__);
    assert_null(none);
}

TEST(a_wrong_mesh_is_named_and_changes_nothing) {
    const struct {
        vxl_mesh_desc mesh;
        vxl_status status;
        const char *words;
    } cases[] = {
        {{.positions = {NULL}}, VXL_ERROR_ARGUMENT, "positions"},
        {{.positions = {corners, VXL_TYPE_UINT8}}, VXL_ERROR_ARGUMENT, "VXL_TYPE_FLOAT"},
        {{.positions = {corners}, .indices = {(uint32_t[]){0, 1, 3}}}, VXL_ERROR_ARGUMENT, "vertex 3"},
        {{.positions = {corners}, .indices = {(uint32_t[]){0, 1, 2}, VXL_TYPE_UINT32, 4}},
         VXL_ERROR_ARGUMENT,
         "stride"},
        {{.positions = {corners, VXL_TYPE_FLOAT, 3}}, VXL_ERROR_ARGUMENT, "stride"},
        {{.positions = {corners}, .texture = 1}, VXL_ERROR_ARGUMENT, "texture"},
        {{.positions = {corners}, .instance_count = 2}, VXL_ERROR_ARGUMENT, "transforms"},
        {{.positions = {corners}, .transforms = (double[12]){0}, .instance_count = 1ULL << 63},
         VXL_ERROR_LIMIT,
         "1,000,000,000"},
    };
    vxl_scene *scene = empty_scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxl_mesh_desc mesh = cases[i].mesh;
        mesh.struct_size = sizeof mesh;
        mesh.vertex_count = 3;
        mesh.triangle_count = 1;
        assert_fails(vxl_scene_add_mesh(context, scene, &mesh), cases[i].status, cases[i].words);
    }
    vxl_scene_info info = {.struct_size = sizeof info};
    assert_ok(vxl_scene_get_info(context, scene, &info));
    assert_memory_equal(&info, &(vxl_scene_info){.struct_size = sizeof info}, sizeof info);
    vxl_voxels *voxels = NULL;
    const vxl_grid grid = unit_grid(4, 4, 4);
    assert_ok(vxl_voxelize(context, scene, &grid, NULL, &voxels));
    assert_int_equal(vxl_voxels_count(voxels), 0);
    vxl_voxels_destroy(voxels);
    vxl_scene_destroy(scene);
}

TEST(a_wrong_texture_or_grid_is_named) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){1, 1, 1});
    uint32_t texture = 0;
    vxl_texture_desc image = {.struct_size = sizeof image, .width = 40000, .height = 1};
    assert_fails(vxl_scene_add_texture(context, scene, &image, &texture), VXL_ERROR_ARGUMENT, "pixels");
    image.pixels = corners;
    assert_fails(vxl_scene_add_texture(context, scene, &image, &texture), VXL_ERROR_LIMIT, "32,768");
    const vxl_grid grids[] = {unit_grid(0, 1, 1), unit_grid(1, 65537, 1), {sizeof(vxl_grid), {1, 1, 1}}};
    vxl_voxels *voxels = NULL;
    for (size_t i = 0; i < COUNT_OF(grids); i++)
        assert_fails(vxl_voxelize(context, scene, &grids[i], NULL, &voxels), VXL_ERROR_ARGUMENT, "vxl_grid");
    vxl_scene_destroy(scene);
}

TEST(older_and_newer_structs_work) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){2, 1, 1});
    vxl_grid older_grid = {.struct_size = offsetof(vxl_grid, origin), .voxel_size = -7};
    const vxl_grid_options older = {.struct_size = offsetof(vxl_grid_options, fit), .height = 4, .fit = 99};
    assert_ok(vxl_grid_fit(context, scene, &older, &older_grid));
    assert_int_equal(older_grid.size[0], 8);
    assert_true(older_grid.voxel_size == -7);

    struct {
        vxl_grid_options options;
        uint64_t added_later;
    } newer = {{.struct_size = sizeof newer, .height = 4}, 0};
    vxl_grid grid = {.struct_size = sizeof grid};
    assert_ok(vxl_grid_fit(context, scene, &newer.options, &grid));
    newer.added_later = 1;
    assert_fails(vxl_grid_fit(context, scene, &newer.options, &grid), VXL_ERROR_ARGUMENT, "newer library");
    assert_fails(vxl_grid_fit(context, scene, &older, &(vxl_grid){0}), VXL_ERROR_ARGUMENT,
                 "sizeof(vxl_grid)");
    vxl_scene_destroy(scene);
}

typedef struct thread_job {
    pthread_t thread;
    const vxl_scene *scene;
    vxl_context *own;
    vxl_grid grid;
    vxl_octree *octree;
} thread_job;

static void *build_on_own_context(void *argument) {
    thread_job *job = argument;
    vxl_context *own = job->own;
    vxl_voxels *voxels = NULL;
    if (vxl_voxelize(own, job->scene, &job->grid, NULL, &voxels) == VXL_OK)
        vxl_octree_build(own, voxels, &job->octree);
    vxl_voxels_destroy(voxels);
    vxl_context_destroy(own);
    return NULL;
}

TEST(threads_with_their_own_contexts_share_a_scene) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, 48);
    vxl_octree *expected = octree_of(context, scene, &grid);
    thread_job jobs[3];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (thread_job){.scene = scene, .own = context_on(NULL, 0, 0), .grid = grid};
        assert_int_equal(pthread_create(&jobs[i].thread, NULL, build_on_own_context, &jobs[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        pthread_join(jobs[i].thread, NULL);
        assert_same_nodes(jobs[i].octree, expected);
        vxl_octree_destroy(jobs[i].octree);
    }
    vxl_octree_destroy(expected);
    vxl_scene_destroy(scene);
}

static vxl_scene *copy_through_the_getters(const vxl_scene *scene, const vxl_scene_info *info) {
    vxl_scene *copy = empty_scene();
    for (uint32_t number = 1; number <= info->textures; number++) {
        vxl_texture_desc texture = {.struct_size = sizeof texture};
        uint32_t added = 0;
        assert_ok(vxl_scene_get_texture(context, scene, number, &texture));
        assert_ok(vxl_scene_add_texture(context, copy, &texture, &added));
    }
    for (uint64_t index = 0; index < info->instances; index++) {
        vxl_instance_info instance = {.struct_size = sizeof instance};
        vxl_mesh_desc mesh = {.struct_size = sizeof mesh};
        assert_ok(vxl_scene_get_instance(context, scene, index, &instance));
        assert_ok(vxl_scene_get_mesh(context, scene, instance.mesh, &mesh));
        mesh.transforms = instance.transform;
        mesh.instance_count = 1;
        assert_ok(vxl_scene_add_mesh(context, copy, &mesh));
    }
    return copy;
}

TEST(what_a_scene_lends_is_all_that_it_holds) {
    vxl_scene *scene = demo_scene();
    vxl_scene_info info = {.struct_size = sizeof info};
    assert_ok(vxl_scene_get_info(context, scene, &info));
    vxl_scene *copy = copy_through_the_getters(scene, &info);
    const vxl_grid grid = fitted_grid(scene, 48);
    vxl_octree *expected = octree_of(context, scene, &grid);
    vxl_octree *found = octree_of(context, copy, &grid);
    assert_same_nodes(found, expected);

    vxl_texture_desc texture = {.struct_size = sizeof texture};
    vxl_mesh_desc mesh = {.struct_size = sizeof mesh};
    vxl_instance_info instance = {.struct_size = sizeof instance};
    assert_fails(vxl_scene_get_texture(context, scene, 0, &texture), VXL_ERROR_ARGUMENT, "no texture 0");
    assert_fails(vxl_scene_get_texture(context, scene, info.textures + 1, &texture), VXL_ERROR_ARGUMENT,
                 "no texture");
    assert_fails(vxl_scene_get_mesh(context, scene, info.meshes, &mesh), VXL_ERROR_ARGUMENT, "no mesh");
    assert_fails(vxl_scene_get_instance(context, scene, info.instances, &instance), VXL_ERROR_ARGUMENT,
                 "no instance");
    vxl_octree_destroy(found);
    vxl_octree_destroy(expected);
    vxl_scene_destroy(copy);
    vxl_scene_destroy(scene);
}

TEST(jobs_spare_a_model_in_their_way_and_the_stages_write_where_told) {
    static const char model[] = "ply\nformat ascii 1.0\n";
    const vxl_grid_options grid = {.struct_size = sizeof grid, .height = 4};
    vxl_save_options save = {.struct_size = sizeof save};
    char *path = strdup(scratch_path("model.ply"));
    const vxl_job job = {sizeof job, .model = DEMO_MODEL, .grid = &grid, .output = path, .save = &save};
    write_bytes(path, model, sizeof model);
    assert_fails(vxl_run(context, &job, NULL), VXL_ERROR_ARGUMENT, "may be a model");
    save.flags = VXL_SAVE_FORCE;
    assert_ok(vxl_run(context, &job, NULL));

    vxl_octree *octree = NULL;
    write_bytes(path, model, sizeof model);
    assert_ok(vxl_octree_load(context, GOLDEN_DIR "/glazed-v1.svoz", NULL, &octree));
    assert_ok(vxl_octree_save(context, octree, path, NULL));
    vxl_octree_destroy(octree);

    assert_fails(vxl_bake_file(context, DEMO_MODEL, NULL, path, 0, NULL), VXL_ERROR_ARGUMENT, ".vxb");
    assert_fails(vxl_bake_file(context, DEMO_MODEL, NULL, "a.vxb", VXL_SAVE_DAG, NULL), VXL_ERROR_ARGUMENT,
                 "flag");
    unlink(path);
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_arguments_are_errors),
        cmocka_unit_test(a_wrong_mesh_is_named_and_changes_nothing),
        cmocka_unit_test(a_wrong_texture_or_grid_is_named),
        cmocka_unit_test(older_and_newer_structs_work),
        cmocka_unit_test(threads_with_their_own_contexts_share_a_scene),
        cmocka_unit_test(what_a_scene_lends_is_all_that_it_holds),
        cmocka_unit_test(jobs_spare_a_model_in_their_way_and_the_stages_write_where_told),
    };
    return RUN_TESTS(tests);
}
