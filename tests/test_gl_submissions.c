/* What becomes of a submission of <voxelizer/gl.h>: overflow, a GPU that is behind, limits and failures. */
#include "support/frames.h"

#include "base/context.h"

#include <strict_gl.h>

enum { SUDDEN_GROWTH = 10 };

/* Returns a small ball in a grid that has room for it to grow. Its first submission is done. */
static moving_model small_ball(vxl_gl_loader loader) {
    seed_random(1);
    moving_model model = {VERTEX_COLOURS, .grid = centred_grid(128)};
    add_moving_ball(&model, 4, 5, 1);
    assert_ok(vxl_gl_create(context, loader, &model.gl));
    make_resident(&model);
    submit_and_check(&model);
    return model;
}

static void scale_to(const moving_model *model, double scale) {
    place(model->meshes[0].transforms[0], scale, 0, 0, 0, 0);
    send_transforms(model);
}

TEST(the_result_is_there_before_the_host_knows_its_counts) {
    moving_model model = small_ball(eglGetProcAddress);
    const uint64_t earlier = info_of_result(&model).voxels;
    faults.polls_to_signal = 2;
    scale_to(&model, 2);
    assert_ok(submit_model(&model));
    faults.polls_to_signal = 0;
    vxl_voxels *expected = expected_of(&model);
    assert_buffers_hold(&model, expected);
    for (int i = 0; i < 2; i++) {
        assert_false(poll_model(&model));
        assert_int_equal(info_of_result(&model).voxels, earlier);
    }
    assert_fails(vxl_gl_build_octree(context, model.gl, model.voxels, 1, 0), VXL_ERROR_ARGUMENT,
                 "vxl_gl_wait");
    assert_true(poll_model(&model));
    assert_int_equal(info_of_result(&model).voxels, vxl_voxels_count(expected));
    vxl_voxels_destroy(expected);
    free_model(&model);
}

TEST(an_overflow_keeps_the_earlier_result_until_polls_bring_the_submitted_pose) {
    moving_model model = small_ball(eglGetProcAddress);
    vxl_voxels *earlier = expected_of(&model);
    scale_to(&model, SUDDEN_GROWTH);
    vxl_voxels *submitted = expected_of(&model);
    assert_ok(submit_model(&model));
    assert_int_equal(header_of_result(&model).submission, 1);
    int polls = 0;
    do {
        assert_in_range(polls++, 0, 5);
        assert_buffers_hold(&model, header_of_result(&model).submission == 1 ? earlier : submitted);
        scale_to(&model, polls);
        model.meshes[0].positions[0][0] += 1;
        send_positions(&model);
    } while (!poll_model(&model));
    assert_int_equal(header_of_result(&model).submission, 2);
    assert_buffers_hold(&model, submitted);
    submit_and_check(&model); /* the changes since then were not lost */

    scale_to(&model, SUDDEN_GROWTH);
    assert_ok(submit_model(&model));
    assert_int_equal(header_of_result(&model).submission, 4); /* the buffers have stayed large */
    vxl_voxels_destroy(submitted);
    vxl_voxels_destroy(earlier);
    free_model(&model);
}

/* A long, thin model in a large grid overflows each kind of list in turn, from the cubes that wait to be
 * split to the octree's blocks. */
TEST(no_overflow_spoils_the_earlier_result_with_either_form_of_the_scans) {
    for (int is_parallel = 0; is_parallel < 2; is_parallel++) {
        faults.claims_hardware = is_parallel;
        moving_model model = small_ball(eglGetProcAddress);
        faults.claims_hardware = false;
        vxl_voxels *earlier = expected_of(&model);
        model.grid = centred_grid(16384);
        model.meshes[0].transforms[0][0] = 1500;
        send_transforms(&model);
        assert_ok(submit_model(&model));
        int tries = 1;
        for (; header_of_result(&model).submission == 1; tries++) {
            assert_in_range(tries, 1, 8);
            assert_buffers_hold(&model, earlier);
            assert_false(poll_model(&model));
        }
        assert_true(tries > 3);
        assert_true(wait_and_check(&model) > 100000);
        vxl_voxels_destroy(earlier);
        free_model(&model);
    }
}

/* An engine leaves a result bound from one frame to the next, and a call may delete its buffers. */
TEST(a_bound_buffer_that_is_replaced_is_left_unbound) {
    moving_model model = small_ball(eglGetProcAddress);
    const vxl_gl_voxels_info earlier = info_of_result(&model);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, earlier.buffer, 0, sizeof(vxl_voxel));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, earlier.header_buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, earlier.octree_buffer);
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, earlier.buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, earlier.buffer);
    scale_to(&model, SUDDEN_GROWTH);
    assert_ok(submit_model(&model));
    assert_ok(vxl_gl_wait(context, model.gl, model.voxels));
    assert_int_equal(glGetError(), GL_NO_ERROR);
    GLint bound = -1;
    for (GLuint i = 0; i < 3; i++) {
        glGetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, i, &bound);
        assert_int_equal(bound, i == 1 ? earlier.header_buffer : 0);
    }
    const GLenum targets[] = {GL_SHADER_STORAGE_BUFFER_BINDING, GL_DISPATCH_INDIRECT_BUFFER_BINDING,
                              GL_PIXEL_UNPACK_BUFFER_BINDING};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        glGetIntegerv(targets[i], &bound);
        assert_int_equal(bound, 0);
    }
    wait_and_check(&model);
    free_model(&model);
}

TEST(two_results_of_one_scene_each_get_their_own_pose) {
    moving_model model = small_ball(eglGetProcAddress);
    moving_model views[] = {model, model};
    vxl_voxels *expected[2];
    assert_ok(vxl_gl_voxels_create(context, model.gl, 0, &views[1].voxels));
    views[1].grid = centred_grid(50);
    for (int i = 0; i < 2; i++) {
        scale_to(&model, SUDDEN_GROWTH - 4 * i);
        expected[i] = expected_of(&views[i]);
        assert_ok(submit_model(&views[i]));
    }
    scale_to(&model, 0);
    for (int i = 0; i < 2; i++) {
        assert_ok(vxl_gl_wait(context, model.gl, views[i].voxels));
        assert_buffers_hold(&views[i], expected[i]);
        vxl_voxels_destroy(expected[i]);
    }
    vxl_gl_voxels_destroy(model.gl, views[1].voxels);
    free_model(&model);
}

/* Each fence takes more polls than a frame makes, so only those of earlier frames are ever seen. */
static void run_ahead_of_the_gpu(bool polls, bool changes_grid) {
    moving_model model = small_ball(eglGetProcAddress);
    scale_to(&model, SUDDEN_GROWTH);
    faults.polls_to_signal = 2;
    uint32_t submission = 1;
    do {
        assert_in_range(++submission, 2, 16);
        if (changes_grid) {
            model.grid = centred_grid(128 + submission % 2);
            model.grid.voxel_size += 0.001 * submission;
        }
        faults.waits = 0;
        assert_ok(submit_model(&model));
        assert_false(polls && poll_model(&model));
        assert_int_equal(faults.waits, 0);
    } while (header_of_result(&model).submission != submission);
    faults.polls_to_signal = 0;
    assert_true(submission > 2);
    wait_and_check(&model);
    free_model(&model);
}

TEST(an_engine_that_never_sees_its_latest_fence_recovers_from_an_overflow) {
    run_ahead_of_the_gpu(true, false);
    run_ahead_of_the_gpu(false, false);
    run_ahead_of_the_gpu(false, true);
}

TEST(late_counts_are_those_of_their_own_grid) {
    moving_model model = small_ball(eglGetProcAddress);
    scale_to(&model, 2);
    faults.polls_to_signal = 1;
    assert_ok(submit_model(&model));
    const result_header earlier = header_of_result(&model);
    model.grid = centred_grid(10);
    assert_ok(submit_model(&model));
    faults.polls_to_signal = 0;
    assert_false(poll_model(&model));
    const vxl_gl_voxels_info info = info_of_result(&model);
    assert_int_equal(info.voxels, earlier.voxels);
    assert_int_equal(info.octree_levels, earlier.octree_levels);
    assert_int_equal(info.octree_bytes, earlier.octree_words * sizeof(uint32_t));
    wait_and_check(&model);
    free_model(&model);
}

TEST(destroying_a_scene_completes_its_submission) {
    moving_model model = small_ball(eglGetProcAddress);
    scale_to(&model, SUDDEN_GROWTH);
    assert_ok(submit_model(&model));
    vxl_gl_scene_destroy(model.gl, model.resident);
    assert_true(poll_model(&model));
    wait_and_check(&model);

    model.look = TEXTURED; /* the same result takes another scene */
    vxl_scene *scene = scene_of_model(&model);
    assert_ok(vxl_gl_scene_create(context, model.gl, scene, &model.resident));
    vxl_scene_destroy(scene);
    submit_and_check(&model);
    assert_ok(submit_model(&model)); /* it is destroyed while this is pending */
    free_model(&model);
}

TEST(a_result_past_the_limit_is_refused_and_the_next_one_works) {
    moving_model model = small_ball(load_with_small_buffers);
    vxl_voxels *earlier = expected_of(&model);
    model.grid = centred_grid(256);
    scale_to(&model, 25);
    assert_ok(submit_model(&model));
    for (int i = 0; i < 2; i++)
        assert_fails(vxl_gl_wait(context, model.gl, model.voxels), VXL_ERROR_LIMIT, "one buffer");
    assert_buffers_hold(&model, earlier);

    /* An engine that never polls hears of it from a later submission, which is queued all the same. */
    vxl_status status = VXL_OK;
    uint32_t submissions = 2;
    while (status == VXL_OK && submissions++ < 12)
        status = submit_model(&model);
    assert_fails(status, VXL_ERROR_LIMIT, "one buffer");
    assert_buffers_hold(&model, earlier);
    scale_to(&model, 3);
    submit_and_check(&model);
    assert_int_equal(header_of_result(&model).submission, submissions + 1);

    scale_to(&model, 25);
    assert_ok(submit_model(&model));
    vxl_gl_scene_destroy(model.gl, model.resident);
    model.resident = NULL;
    assert_fails(vxl_gl_wait(context, model.gl, model.voxels), VXL_ERROR_ARGUMENT, "has been destroyed");
    vxl_voxels_destroy(earlier);
    free_model(&model);
}

/* Specks have about as many cubes on each level of the 64-tree as on the next, which is far fewer than a
 * surface has. */
TEST(scattered_specks_whose_octree_just_fits_are_not_refused) {
    enum { SIDE = 65536 };
    static triangle specks[2600];
    seed_random(1);
    for (size_t i = 0; i < COUNT_OF(specks); i++) {
        float at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (float)random_below(SIDE) - SIDE / 2.0F + 0.25F;
        specks[i] =
            (triangle){{{at[0], at[1], at[2]}, {at[0] + 0.5F, at[1], at[2]}, {at[0], at[1] + 0.5F, at[2]}}};
    }
    moving_model model = {.grid = centred_grid(SIDE)};
    add_moving_mesh(&model, specks, COUNT_OF(specks), 1);
    assert_ok(vxl_gl_create(context, load_with_small_buffers, &model.gl));
    make_resident(&model);
    assert_int_equal(submit_and_check(&model), COUNT_OF(specks));
    assert_in_range(info_of_result(&model).octree_bytes, SMALL_BUFFER_BYTES / 10 * 9, SMALL_BUFFER_BYTES);

    vxl_scene *scene = scene_of_model(&model);
    vxl_gl_voxels_destroy(model.gl, model.voxels);
    assert_ok(vxl_gl_voxelize(context, model.gl, scene, &model.grid, NULL, &model.voxels));
    wait_and_check(&model);
    vxl_scene_destroy(scene);
    free_model(&model);
}

TEST(a_scene_past_the_limit_is_refused) {
    moving_model model = {0};
    add_moving_ball(&model, 1, 2, SMALL_BUFFER_BYTES / sizeof(affine) + 1);
    vxl_scene *scene = scene_of_model(&model);
    assert_ok(vxl_gl_create(context, load_with_small_buffers, &model.gl));
    assert_fails(vxl_gl_scene_create(context, model.gl, scene, &model.resident), VXL_ERROR_LIMIT,
                 "vxl_gl_voxelize");
    assert_null(model.resident);
    vxl_scene_destroy(scene);
    free_model(&model);
}

#define assert_refused(call, words) assert_fails(call, VXL_ERROR_ARGUMENT, words)

TEST(wrong_positions_are_refused_and_change_nothing) {
    moving_model model = small_ball(eglGetProcAddress);
    const uint32_t count = model.meshes[0].vertex_count;
    static const float zeros[16];
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, sizeof zeros, zeros, GL_MAP_READ_BIT);
    enum { SIZE = sizeof(vxl_gl_positions) };
    const struct {
        vxl_gl_positions positions;
        vxl_status status;
        const char *words;
    } cases[] = {{{0, 0, 1, 0, zeros}, VXL_ERROR_ARGUMENT, "struct_size"},
                 {{SIZE, 0, 1, 0, zeros, .reserved = 1}, VXL_ERROR_ARGUMENT, "vxl_gl_positions"},
                 {{SIZE, count, 1, 0, zeros}, VXL_ERROR_ARGUMENT, "pass the mesh's"},
                 {{SIZE, UINT32_MAX, 2, 0, zeros}, VXL_ERROR_ARGUMENT, "pass the mesh's"},
                 {{SIZE, 0, 1}, VXL_ERROR_ARGUMENT, "either"},
                 {{SIZE, 0, 1, 0, zeros, .buffer = buffer}, VXL_ERROR_ARGUMENT, "either"},
                 {{SIZE, 0, 2, 8, zeros}, VXL_ERROR_ARGUMENT, "stride"},
                 {{SIZE, 0, 2, 14, zeros}, VXL_ERROR_ARGUMENT, "stride"},
                 {{SIZE, 0, 1, 0, zeros, .offset = 4}, VXL_ERROR_ARGUMENT, "offset"},
                 {{SIZE, 0, 1, .offset = 2, buffer}, VXL_ERROR_ARGUMENT, "multiple of 4"},
                 {{SIZE, 0, 1, .buffer = 98765}, VXL_ERROR_ARGUMENT, "a buffer of this GL context"},
                 {{SIZE, 0, 5, .offset = 8, buffer}, VXL_ERROR_LIMIT, "the buffer has 64"},
                 {{SIZE, 0, 1, .offset = UINT64_MAX - 3, buffer}, VXL_ERROR_LIMIT, "the buffer has 64"},
                 {{SIZE, 0, 0, 0, zeros}, VXL_OK, ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(vxl_gl_scene_set_positions(context, model.gl, model.resident, 0, &cases[i].positions),
                     cases[i].status, cases[i].words);
    const vxl_gl_positions valid = {SIZE, 0, 5, .buffer = buffer};
    assert_refused(vxl_gl_scene_set_positions(context, model.gl, model.resident, 1, &valid), "no mesh 1");
    assert_refused(vxl_gl_scene_set_positions(context, model.gl, model.resident, 0, NULL), "NULL");
    assert_non_null(glMapNamedBuffer(buffer, GL_READ_ONLY));
    assert_refused(vxl_gl_scene_set_positions(context, model.gl, model.resident, 0, &valid), "mapped");
    glDeleteBuffers(1, &buffer);
    submit_and_check(&model);
    free_model(&model);
}

TEST(other_wrong_arguments_are_refused_and_change_nothing) {
    moving_model model = small_ball(eglGetProcAddress);
    vxl_gl *gl = model.gl;
    const affine transforms[] = {{0}, {[7] = NAN}};
    assert_refused(vxl_gl_scene_set_transforms(context, gl, model.resident, 0, 2, transforms[0]), "pass the");
    assert_refused(vxl_gl_scene_set_transforms(context, gl, model.resident, UINT64_MAX, 1, transforms[0]),
                   "pass the");
    assert_refused(vxl_gl_scene_set_transforms(context, gl, model.resident, 0, 1, transforms[1]), "finite");
    assert_refused(vxl_gl_scene_set_transforms(context, gl, model.resident, 0, 1, NULL), "NULL");

    const vxl_shape_options solid = {sizeof solid, .solid = VXL_SOLID_FILLED};
    const vxl_grid too_large = centred_grid(VXL_MAX_SIDE + 1);
    assert_refused(vxl_gl_submit(context, gl, model.resident, &model.grid, &solid, model.voxels), "solid");
    assert_refused(vxl_gl_submit(context, gl, model.resident, &too_large, NULL, model.voxels), "vxl_grid");
    assert_refused(vxl_gl_submit(context, gl, NULL, &model.grid, NULL, model.voxels), "NULL");
    assert_refused(vxl_gl_poll(context, gl, model.voxels, NULL), "NULL");
    assert_refused(vxl_gl_wait(context, gl, NULL), "NULL");
    assert_refused(vxl_gl_scene_create(context, gl, NULL, &(vxl_gl_scene *){NULL}), "NULL");
    assert_refused(vxl_gl_voxels_create(context, gl, 4, &(vxl_gl_voxels *){NULL}), "flags");

    moving_model other = {.voxels_flags = VXL_GL_WITHOUT_OCTREE};
    make_resident(&other);
    const char *foreign = "that created it";
    assert_refused(vxl_gl_build_octree(context, other.gl, other.voxels, 1, 0), "VXL_GL_WITHOUT_OCTREE");
    assert_refused(vxl_gl_build_octree(context, other.gl, model.voxels, 1, 0), foreign);
    assert_refused(vxl_gl_submit(context, gl, other.resident, &model.grid, NULL, model.voxels), foreign);
    assert_refused(vxl_gl_submit(context, gl, model.resident, &model.grid, NULL, other.voxels), foreign);
    assert_refused(vxl_gl_poll(context, gl, other.voxels, &(bool){false}), foreign);
    assert_refused(vxl_gl_wait(context, gl, other.voxels), foreign);
    assert_refused(vxl_gl_scene_set_transforms(context, other.gl, model.resident, 0, 1, transforms[0]),
                   foreign);
    assert_refused(vxl_gl_scene_set_positions(context, other.gl, model.resident, 0, &(vxl_gl_positions){0}),
                   foreign);
    free_model(&other);

    assert_true(poll_model(&model));
    submit_and_check(&model);
    assert_int_equal(header_of_result(&model).submission, 2);
    free_model(&model);
}

static bool cancel(void *user, vxl_stage stage, double fraction) {
    (void)user;
    (void)stage;
    (void)fraction;
    return false;
}

TEST(a_progress_callback_cannot_leave_a_result_half_written) {
    moving_model model = small_ball(eglGetProcAddress);
    scale_to(&model, 2);
    context->progress = cancel;
    context->last_progress.seconds = 0; /* so it is due */
    send_positions(&model);
    const vxl_status status = submit_model(&model);
    context->progress = NULL;
    assert_ok(status);
    wait_and_check(&model);
    free_model(&model);
}

TEST(a_driver_that_runs_nothing_is_named) {
    moving_model model = small_ball(eglGetProcAddress);
    faults.runs_nothing = true;
    assert_ok(submit_model(&model));
    assert_fails(vxl_gl_wait(context, model.gl, model.voxels), VXL_ERROR_DEVICE, "does not run them");
    faults.runs_nothing = false;
    free_model(&model);
}

/* The context is lost at the first, second or third check after a submission that has overflowed. */
TEST(a_lost_context_fails_every_call_and_a_new_one_works) {
    for (int checks = 1; checks <= 3; checks++) {
        moving_model model = small_ball(eglGetProcAddress);
        scale_to(&model, SUDDEN_GROWTH);
        assert_ok(submit_model(&model));
        faults.checks_to_reset = checks;
        bool is_done = true;
        assert_fails(vxl_gl_wait(context, model.gl, model.voxels), VXL_ERROR_DEVICE, "reset");
        assert_fails(vxl_gl_poll(context, model.gl, model.voxels, &is_done), VXL_ERROR_DEVICE, "reset");
        assert_false(is_done);
        assert_fails(submit_model(&model), VXL_ERROR_DEVICE, "reset");
        assert_fails(vxl_gl_scene_set_transforms(context, model.gl, model.resident, 0, 1, (affine){0}),
                     VXL_ERROR_DEVICE, "reset");
        assert_fails(vxl_gl_voxels_create(context, model.gl, 0, &(vxl_gl_voxels *){NULL}), VXL_ERROR_DEVICE,
                     "reset");
        vxl_gl_scene_destroy(model.gl, model.resident);
        model.resident = NULL;
        free_model(&model);
        close_headless_gl();
        assert_int_equal(faults.objects, 0);
        assert_true(open_headless_gl());
    }
}

int main(void) {
    if (!open_headless_gl())
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_result_is_there_before_the_host_knows_its_counts),
        cmocka_unit_test(an_overflow_keeps_the_earlier_result_until_polls_bring_the_submitted_pose),
        cmocka_unit_test(no_overflow_spoils_the_earlier_result_with_either_form_of_the_scans),
        cmocka_unit_test(a_bound_buffer_that_is_replaced_is_left_unbound),
        cmocka_unit_test(two_results_of_one_scene_each_get_their_own_pose),
        cmocka_unit_test(an_engine_that_never_sees_its_latest_fence_recovers_from_an_overflow),
        cmocka_unit_test(late_counts_are_those_of_their_own_grid),
        cmocka_unit_test(destroying_a_scene_completes_its_submission),
        cmocka_unit_test(a_result_past_the_limit_is_refused_and_the_next_one_works),
        cmocka_unit_test(scattered_specks_whose_octree_just_fits_are_not_refused),
        cmocka_unit_test(a_scene_past_the_limit_is_refused),
        cmocka_unit_test(wrong_positions_are_refused_and_change_nothing),
        cmocka_unit_test(other_wrong_arguments_are_refused_and_change_nothing),
        cmocka_unit_test(a_progress_callback_cannot_leave_a_result_half_written),
        cmocka_unit_test(a_driver_that_runs_nothing_is_named),
        cmocka_unit_test(a_lost_context_fails_every_call_and_a_new_one_works),
    };
    const int failures = RUN_TESTS(tests);
    close_headless_gl();
    return failures;
}
