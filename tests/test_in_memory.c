/* Whole jobs and baked scenes without files, and what a caller says of its own scene. */
#include "support/support.h"

#include <stdio.h>

static const vxl_grid_options height_16 = {sizeof height_16, .height = 16};

static vxl_voxels *voxels_of_job(vxl_job job) {
    vxl_voxels *voxels = NULL;
    job.struct_size = sizeof job;
    job.grid = job.grid ? job.grid : &height_16;
    assert_ok(vxl_run_to_voxels(context, &job, &voxels));
    return voxels;
}

static void assert_same_voxels(vxl_voxels *one, vxl_voxels *other) {
    const voxel_array a = list_voxels(one);
    const voxel_array b = list_voxels(other);
    assert_true(a.count > 0);
    assert_int_equal(a.count, b.count);
    assert_memory_equal(a.at, b.at, a.count * sizeof *a.at);
    free(a.at);
    free(b.at);
}

static void add_box(vxl_scene *scene, float low, float high, uint32_t id) {
    triangle faces[12];
    box_triangles((float[]){low, low, low}, (float[]){high, high, high}, faces);
    const vxl_mesh_desc mesh = {sizeof mesh, 36, 12, .positions = {faces}, .id = id};
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
}

TEST(a_job_gives_in_memory_what_it_would_write) {
    const vxl_shape_options shape = {sizeof shape, .channels = 1 << VXL_CHANNEL_DISTANCE};
    vxl_job job = {sizeof job, .model = DEMO_MODEL, .grid = &height_16, .output = scratch_path("a.svoz"),
                   .shape = &shape};
    vxl_voxels *written = NULL;
    assert_ok(vxl_run(context, &job, NULL));
    assert_fails(vxl_run_to_voxels(context, &job, &written), VXL_ERROR_ARGUMENT, "are for vxl_run()");
    assert_ok(vxl_voxels_load(context, job.output, NULL, &written));
    remove(job.output);
    job.output = NULL;
    assert_same_voxels(voxels_of_job(job), written);

    const vxl_grid_options far = {sizeof far, .height = 4, .bounds = (double[]){90, 90, 90, 91, 91, 91}};
    vxl_voxels *empty = voxels_of_job((vxl_job){.model = DEMO_MODEL, .grid = &far});
    assert_int_equal(vxl_voxels_count(empty), 0);
    vxl_voxels_destroy(empty);
}

TEST(a_scene_bakes_to_the_bytes_of_its_file) {
    vxl_scene *scene = demo_scene();
    void *data = NULL;
    uint64_t bytes = 0;
    size_t file_bytes = 0;
    assert_ok(vxl_scene_save_memory(context, scene, true, &data, &bytes));
    assert_ok(vxl_scene_save(context, scene, scratch_path("a.vxb")));
    void *file = read_bytes(scratch_path("a.vxb"), &file_bytes);
    assert_int_equal(bytes, file_bytes);
    assert_memory_equal(data, file, bytes);
    remove(scratch_path("a.vxb"));
    free(file);
    vxl_free(data);

    vxl_scene *plain = NULL;
    vxl_scene_info info = {sizeof info};
    assert_ok(vxl_scene_save_memory(context, scene, false, &data, &bytes));
    assert_ok(vxl_scene_load_memory(context, data, bytes, ".vxb", NULL, &plain));
    assert_ok(vxl_scene_get_info(context, plain, &info));
    assert_true(bytes < file_bytes && info.textures == 0 && info.triangles > 0);
    vxl_free(data);
    vxl_scene_destroy(plain);
    vxl_scene_destroy(scene);
}

/* Destroys the volume. */
static void assert_side(vxl_voxels *voxels, bool is_inside) {
    const vxl_save_options distances = {sizeof distances, .channels = 1 << VXL_CHANNEL_DISTANCE};
    void *data = NULL;
    uint64_t bytes = 0;
    float last = 0;
    assert_int_equal(vxl_voxels_count(voxels), is_inside);
    assert_ok(vxl_voxels_save_memory(context, voxels, ".npy", &distances, &data, &bytes));
    memcpy(&last, (char *)data + bytes - sizeof last, sizeof last);
    assert_true(last == (is_inside ? -3 : 3));
    vxl_free(data);
    vxl_voxels_destroy(voxels);
}

TEST(a_level_set_without_surface_keeps_its_side) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){100, 100, 100});
    const vxl_shape_options shape = {sizeof shape, .channels = 1 << VXL_CHANNEL_DISTANCE};
    const vxl_grid around = unit_grid(190, 110, 110);
    vxl_voxels *whole = volume_with(context, scene, &around, shape);
    for (uint32_t x = 10; x <= 110; x += 100) {
        vxl_grid grid = unit_grid(70, 5, 70);
        memcpy(grid.origin, (double[]){x, 10, 10}, sizeof grid.origin);
        assert_side(volume_with(context, scene, &grid, shape), x < 100);
        vxl_voxels *part = NULL;
        const vxl_operation crop = {VXL_OPERATION_CROP, .box = {x, 10, 10, x + 70, 15, 80}};
        assert_ok(vxl_voxels_apply(context, whole, &crop, 1, &part));
        assert_side(part, x < 100);
    }
    vxl_voxels_destroy(whole);
    vxl_scene_destroy(scene);
}

TEST(properties_give_a_unit_names_and_the_ids_of_parts) {
    vxl_scene *scene = empty_scene();
    add_box(scene, 0, 16, 1);
    add_box(scene, 6, 10, 2);
    const vxl_shape_options solid = {sizeof solid, .solid = VXL_SOLID_FILLED};
    const vxl_named_id names[] = {{1, .name = "case"}, {2, .name = "core"}};
    for (uint32_t flags = 0; flags <= VXL_SCENE_PART_IDS; flags++) {
        const vxl_scene_desc desc = {sizeof desc, flags, flags ? 0 : 0.01, names, 2};
        assert_ok(vxl_scene_set_properties(context, scene, &desc));
        vxl_voxels *voxels = voxels_of_job((vxl_job){.scene = scene, .shape = &solid});
        vxl_voxels_info info = {sizeof info};
        assert_ok(vxl_voxels_get_info(context, voxels, &info));
        assert_true(info.metres_per_unit == 0.01 && info.name_count == 2);
        assert_string_equal(info.names[1].name, "core");
        assert_int_equal(vxl_voxels_cell(voxels, VXL_CHANNEL_ID, 8, 8, 8), flags ? 2 : 1);
        vxl_voxels *renamed = NULL;
        assert_ok(vxl_voxels_rename_ids(context, voxels, &(vxl_named_id){9, .name = "spare"}, 1, &renamed));
        assert_ok(vxl_voxels_get_info(context, renamed, &info));
        assert_true(info.name_count == 1 && info.names->id == 9);
        assert_same_voxels(voxels, renamed);
    }
    add_box(scene, 1, 2, 0);
    const struct {
        vxl_scene_desc desc;
        const char *words;
    } wrong[] = {{{sizeof(vxl_scene_desc), VXL_SCENE_PART_IDS}, "an id on every mesh"},
                 {{sizeof(vxl_scene_desc), 2}, "newer library"},
                 {{sizeof(vxl_scene_desc), .metres_per_unit = NAN}, "positive"},
                 {{sizeof(vxl_scene_desc), .name_count = 1}, "names need"},
                 {{sizeof(vxl_scene_desc), 0, 0, (vxl_named_id[]){names[1], names[0]}, 2}, "rise"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_fails(vxl_scene_set_properties(context, scene, &wrong[i].desc), VXL_ERROR_ARGUMENT,
                     wrong[i].words);
    vxl_scene_destroy(scene);
}

TEST(saving_spares_a_model_if_asked_to) {
    const char *path = scratch_path("model.ply");
    write_bytes(path, "ply\n", 4);
    vxl_voxels *voxels = voxels_of_job((vxl_job){.model = DEMO_MODEL});
    const vxl_save_options sparing = {sizeof sparing, VXL_SAVE_SPARE_MODELS};
    assert_fails(vxl_voxels_save(context, voxels, path, &sparing), VXL_ERROR_ARGUMENT, "may be a model");
    assert_ok(vxl_voxels_save(context, voxels, path, NULL));
    assert_ok(vxl_voxels_save(context, voxels, path, &sparing));
    remove(path);
    vxl_voxels_destroy(voxels);
}

TEST(a_batch_runs_from_text_in_the_folder_of_its_name) {
    vxl_batch_options options = {sizeof options, .text = "{\"source\": \"" DEMO_MODEL "\", \"height\": 4, "
                                                         "\"destination\": \"out\", \"format\": \"svo\"}"};
    vxl_batch_report report = {sizeof report};
    assert_ok(vxl_run_batch(context, scratch_path("mine"), &options, &report));
    assert_int_equal(report.written, 1);
    assert_int_equal(remove(scratch_path("out/lighthouse.svo")), 0);
    remove_folder(scratch_path("out"));
    options.text = "[]";
    assert_fails(vxl_run_batch(context, "mine", &options, NULL), VXL_ERROR_DATA, "mine: it is not one JSON");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_job_gives_in_memory_what_it_would_write),
                                       cmocka_unit_test(a_scene_bakes_to_the_bytes_of_its_file),
                                       cmocka_unit_test(a_level_set_without_surface_keeps_its_side),
                                       cmocka_unit_test(properties_give_a_unit_names_and_the_ids_of_parts),
                                       cmocka_unit_test(saving_spares_a_model_if_asked_to),
                                       cmocka_unit_test(a_batch_runs_from_text_in_the_folder_of_its_name)};
    return RUN_TESTS(tests);
}
