/* The waits, passes, allocations and uploads of a warm job through <voxelizer/gl.h>. */
#include "support/frames.h"

#include <strict_gl.h>

enum { MOST_PASSES = 30 };

/* The passes depend on the grid's levels, and on how many of them are sparse. Both are as for the Stanford
 * bunny at a height of 1024: 11 octree levels, and two sparse levels of the 64-tree. */
static moving_model textured_ball(void) {
    seed_random(1);
    moving_model model = {TEXTURED, .grid = centred_grid(1034)};
    add_moving_ball(&model, 75, 80, 1);
    return model;
}

static void zero_counts(void) {
    faults.waits = faults.passes = faults.storage_allocations = 0;
    faults.allocated_bytes = faults.uploaded_bytes = faults.uploaded_texels = 0;
}

TEST(a_frame_does_not_wait_allocate_or_upload_the_model) {
    moving_model model = textured_ball();
    moving_mesh *mesh = &model.meshes[0];
    make_resident(&model);
    vxl_gl_positions positions = {sizeof positions, .vertex_count = mesh->vertex_count};
    glCreateBuffers(1, &positions.buffer);
    glNamedBufferStorage(positions.buffer, mesh->vertex_count * sizeof *mesh->positions, mesh->positions, 0);
    for (int frame = 0; frame < 3; frame++) {
        zero_counts();
        place(mesh->transforms[0], 1, 0.1 * frame, 7.3 * frame, 0, 0);
        send_transforms(&model);
        assert_ok(vxl_gl_scene_set_positions(context, model.gl, model.resident, 0, &positions));
        assert_ok(submit_model(&model));
        assert_int_equal(faults.waits, 0);
        assert_ok(vxl_gl_wait(context, model.gl, model.voxels));
        assert_int_equal(faults.waits, 1);
        assert_in_range(faults.passes, 1, MOST_PASSES);
        assert_int_equal(faults.storage_allocations > 0, frame == 0);
        assert_int_equal(faults.uploaded_texels, 0);
        assert_in_range(faults.uploaded_bytes, sizeof(affine), 900);
    }
    assert_int_equal(info_of_result(&model).octree_levels, 11);
    assert_true(wait_and_check(&model) > 50000);
    glDeleteBuffers(1, &positions.buffer);
    free_model(&model);
}

/* Such an engine's scene is copied for its pending submission, from the second frame on. */
TEST(an_engine_that_runs_ahead_of_its_gpu_never_waits_and_soon_stops_allocating) {
    seed_random(2);
    moving_model model = {TEXTURED, .grid = centred_grid(64)};
    moving_mesh *mesh = add_moving_ball(&model, 20, 8, 1);
    make_resident(&model);
    faults.polls_to_signal = 3;
    for (uint32_t frame = 0; frame < 8; frame++) {
        zero_counts();
        place(mesh->transforms[0], 1, 0.1 * frame, 0, 0, 0);
        send_transforms(&model);
        send_positions(&model);
        assert_ok(submit_model(&model));
        assert_false(poll_model(&model));
        assert_int_equal(faults.waits, 0);
        assert_int_equal(faults.storage_allocations > 0, frame < 2);
        assert_int_equal(header_of_result(&model).submission, frame + 1);
    }
    faults.polls_to_signal = 0;
    assert_true(info_of_result(&model).voxels > 0); /* an earlier frame's count has arrived */
    free_model(&model);
}

TEST(one_job_and_its_octree_take_one_wait) {
    moving_model model = textured_ball();
    model.is_one_call = true;
    vxl_scene *scene = scene_of_model(&model);
    assert_ok(vxl_gl_create(context, eglGetProcAddress, &model.gl));
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, 1 << 22, NULL, 0);
    for (int job = 0; job < 2; job++) {
        vxl_gl_voxels_destroy(model.gl, model.voxels);
        zero_counts();
        assert_ok(vxl_gl_voxelize(context, model.gl, scene, &model.grid, NULL, &model.voxels));
        assert_ok(vxl_gl_build_octree(context, model.gl, model.voxels, buffer, 0));
        assert_int_equal(faults.waits, 1);
        assert_in_range(faults.passes, 1, MOST_PASSES);
        assert_int_equal(faults.storage_allocations > 0, job == 0);
    }
    assert_true(wait_and_check(&model) > 50000);
    glDeleteBuffers(1, &buffer);
    vxl_scene_destroy(scene);
    free_model(&model);
}

/* A resident scene uploads its vertices and faces once, which is less than a record for each triangle. */
TEST(a_job_is_resident_only_on_a_gpu_with_fast_doubles) {
    static const mock_gpu gpus[][2] = {{{"a card", MOCK_DISCRETE}}, {{"Intel(R) Graphics", MOCK_INTEGRATED}}};
    moving_model model = {.grid = centred_grid(64)};
    add_moving_ball(&model, 20, 40, 8);
    vxl_scene *scene = scene_of_model(&model);
    long long uploaded[2];
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        faults.mock_gpus = gpus[i];
        vxl_context *used = context_on("gpu", 0, 0);
        zero_counts();
        vxl_octree_destroy(octree_of(used, scene, &model.grid));
        uploaded[i] = faults.uploaded_bytes;
        vxl_context_destroy(used);
    }
    faults.mock_gpus = NULL;
    assert_true(4 * uploaded[0] < uploaded[1]);
    vxl_scene_destroy(scene);
    free_model(&model);
}

/* Needles have no area, so the first try at their four batches overflows before any item is counted. */
TEST(needles_do_not_give_every_batch_the_largest_buffer) {
    moving_model model = {.grid = centred_grid(128), .is_one_call = true};
    static triangle needles[32000];
    for (size_t i = 0; i < COUNT_OF(needles); i++)
        needles[i] = (triangle){{{-40.5F, 0.5F, 0.5F}, {40.5F, 0.5F, 0.5F}, {40.5F, 0.51F, 0.5F}}};
    add_moving_mesh(&model, needles, COUNT_OF(needles), 1);
    vxl_scene *scene = scene_of_model(&model);
    assert_ok(vxl_gl_create(context, load_with_small_buffers, &model.gl));
    zero_counts();
    assert_ok(vxl_gl_voxelize(context, model.gl, scene, &model.grid, NULL, &model.voxels));
    assert_in_range(faults.allocated_bytes, 1, 5 * SMALL_BUFFER_BYTES);
    wait_and_check(&model);
    vxl_scene_destroy(scene);
    free_model(&model);
}

int main(void) {
    if (!open_headless_gl())
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_does_not_wait_allocate_or_upload_the_model),
        cmocka_unit_test(an_engine_that_runs_ahead_of_its_gpu_never_waits_and_soon_stops_allocating),
        cmocka_unit_test(one_job_and_its_octree_take_one_wait),
        cmocka_unit_test(a_job_is_resident_only_on_a_gpu_with_fast_doubles),
        cmocka_unit_test(needles_do_not_give_every_batch_the_largest_buffer),
    };
    const int failures = RUN_TESTS(tests);
    close_headless_gl();
    return failures;
}
