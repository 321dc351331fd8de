/* Each of a job's GL allocations fails in turn: a clear error, no leak, and the earlier output intact. */
#include "support/frames.h"

#include "base/context.h"

#include <strict_gl.h>
#include <unistd.h>

enum { HEIGHT = 20 };
static const char earlier[] = "an earlier result";

typedef struct bytes {
    void *at;
    size_t count;
} bytes;

/* Whether the allocation that was to fail was reached. */
static bool has_failed(void) {
    return atomic_exchange(&faults.allocations_to_failure, 0) <= 0;
}

static void assert_out_of_memory(const vxl_context *used, vxl_status status) {
    check_status(used, status, VXL_ERROR_MEMORY, "memory", __FILE__, __LINE__);
    assert_non_null(strstr(vxl_message(used), "the GPU"));
}

static void assert_file_holds(const char *path, const void *expected, size_t count) {
    bytes found;
    found.at = read_bytes(path, &found.count);
    assert_int_equal(found.count, count);
    assert_memory_equal(found.at, expected, count);
    free(found.at);
}

/* Its cut-out texture takes every kind of buffer. A small and a large triangle make them grow. */
static vxl_scene *small_scene(void) {
    static const uint8_t texels[] = {255, 0, 0, 255, 0, 255, 0, 0, 0, 0, 255, 255, 9, 9, 9, 255};
    vxl_scene *scene = empty_scene();
    const vxl_texture_desc image = {sizeof image, 4, 2, 2, texels, .alpha_mode = VXL_ALPHA_CUT_OUT};
    vxl_mesh_desc mesh = {sizeof mesh, 6, 2,
                          .positions = {(float[]){0, 0, 0, 1, 0, 0, 0, 1, 1, 9, 2, 0, 2, 9, 3, 3, 3, 9}},
                          .uvs = {(float[]){0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}}};
    assert_ok(vxl_scene_add_texture(context, scene, &image, &mesh.texture));
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    return scene;
}

/* The small buffers make several regions, and a counting pass while the file is open. */
static vxl_context *cramped_context(const char *device) {
    vxl_context *made = context_on(device, 1, 0);
    made->gpu_worth_seconds = 0;
    made->budget.gl_buffer = 1 << 13;
    made->budget.held = 0;
    return made;
}

static vxl_status run(vxl_context *used, const vxl_scene *scene, uint32_t solid) {
    const vxl_grid_options grid = {.struct_size = sizeof grid, .height = HEIGHT};
    const vxl_shape_options shape = {sizeof shape, .solid = solid};
    const vxl_job job = {sizeof job, .scene = scene, .grid = &grid, .shape = &shape,
                         .output = scratch_path("out.svo")};
    write_bytes(job.output, earlier, sizeof earlier);
    return vxl_run(used, &job, NULL);
}

static bytes result_on(const char *device, const vxl_scene *scene, uint32_t solid) {
    vxl_context *used = cramped_context(device);
    assert_int_equal(run(used, scene, solid), VXL_OK);
    vxl_context_destroy(used);
    bytes result;
    result.at = read_bytes(scratch_path("out.svo"), &result.count);
    return result;
}

static void fail_each_allocation_on_the_gpu(vxl_scene *scene, uint32_t solid) {
    const int objects = faults.objects;
    const bytes expected = result_on("gpu", scene, solid);
    int failures = 0;
    for (bool failed = true; failed; failures += failed) {
        vxl_context *used = cramped_context("gpu");
        faults.stays_full = true; /* or another device would step in */
        faults.allocations_to_failure = 1 + failures;
        const vxl_status status = run(used, scene, solid);
        faults.stays_full = false;
        failed = has_failed();
        if (failed) {
            assert_out_of_memory(used, status);
            assert_file_holds(scratch_path("out.svo"), earlier, sizeof earlier);
        }
        assert_int_equal(failed ? run(used, scene, solid) : status, VXL_OK);
        assert_file_holds(scratch_path("out.svo"), expected.at, expected.count);
        vxl_context_destroy(used);
        assert_int_equal(faults.objects, objects);
    }
    assert_true(failures > 30);
    unlink(scratch_path("out.svo"));
    free(expected.at);
    vxl_scene_destroy(scene);
}

TEST(a_job_on_the_gpu_fails_and_the_next_one_works) {
    fail_each_allocation_on_the_gpu(small_scene(), VXL_SOLID_NONE);
}

/* It reads voxel lists back instead of nodes. */
TEST(a_solid_fails_and_the_next_one_works) {
    fail_each_allocation_on_the_gpu(box_scene((float[]){0, 0, 0}, (float[]){0.2F, 1, 0.3F}),
                                    VXL_SOLID_FILLED);
}

static void count_warning(void *warnings, vxl_log_kind severity, const char *text) {
    assert_int_equal(severity, VXL_LOG_WARNING);
    assert_true(strstr(text, "memory") && strstr(text, "starting again on the CPU"));
    ++*(int *)warnings;
}

TEST(auto_moves_the_job_to_the_cpu) {
    enum { ALLOCATIONS_OF_A_CONTEXT = 2 };
    const int objects = faults.objects;
    vxl_scene *scene = small_scene();
    const bytes expected = result_on("cpu", scene, VXL_SOLID_NONE);
    faults.claims_hardware = faults.stays_full = true;
    int failures = 0;
    for (bool failed = true; failed; failures += failed) {
        int warnings = 0;
        vxl_context *used = cramped_context("auto");
        used->log = count_warning;
        used->user = &warnings;
        faults.allocations_to_failure = 1 + failures;
        assert_int_equal(run(used, scene, VXL_SOLID_NONE), VXL_OK);
        failed = has_failed();
        assert_int_equal(warnings, failed && failures >= ALLOCATIONS_OF_A_CONTEXT);
        if (failed)
            assert_file_holds(scratch_path("out.svo"), expected.at, expected.count);
        vxl_context_destroy(used);
        assert_int_equal(faults.objects, objects);
    }
    faults.claims_hardware = faults.stays_full = false;
    assert_true(failures > 30);
    unlink(scratch_path("out.svo"));
    free(expected.at);
    vxl_scene_destroy(scene);
}

static void assert_buffer_holds(GLuint buffer, const void *expected, size_t count) {
    void *found = allocate(count, 1);
    glGetNamedBufferSubData(buffer, 0, (GLsizeiptr)count, found);
    assert_memory_equal(found, expected, count);
    free(found);
}

/* Repeats each call that fails, and returns whether any did. */
static bool build_in_the_callers_context(vxl_context *used, const vxl_scene *scene, const vxl_grid *grid,
                                         GLuint buffer, size_t buffer_bytes) {
    vxl_gl *gl = NULL;
    vxl_gl_voxels *voxels = NULL;
    assert_int_equal(vxl_gl_create(used, eglGetProcAddress, &gl), VXL_OK);
    const vxl_status listed = vxl_gl_voxelize(used, gl, scene, grid, NULL, &voxels);
    if (listed != VXL_OK) {
        assert_out_of_memory(used, listed);
        assert_null(voxels);
        assert_int_equal(vxl_gl_voxelize(used, gl, scene, grid, NULL, &voxels), VXL_OK);
    }
    const vxl_status built = vxl_gl_build_octree(used, gl, voxels, buffer, 0);
    if (built != VXL_OK) {
        assert_out_of_memory(used, built);
        void *zeros = allocate(buffer_bytes, 1);
        assert_buffer_holds(buffer, zeros, buffer_bytes);
        free(zeros);
        assert_int_equal(vxl_gl_build_octree(used, gl, voxels, buffer, 0), VXL_OK);
    }
    vxl_gl_voxels_destroy(gl, voxels);
    vxl_gl_destroy(gl);
    assert_int_equal(has_failed(), listed != VXL_OK || built != VXL_OK);
    return listed != VXL_OK || built != VXL_OK;
}

TEST(a_call_in_the_callers_context_fails_and_then_works) {
    vxl_scene *scene = small_scene();
    const vxl_grid grid = fitted_grid(scene, HEIGHT);
    vxl_octree *expected = octree_of(context, scene, &grid);
    const size_t node_bytes = info_of(expected).node_count * sizeof(uint32_t);
    vxl_context *used = cramped_context("cpu");
    assert_true(open_headless_gl());
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)node_bytes, NULL, 0);
    const int objects = faults.objects;
    int failures = 0;
    for (bool failed = true; failed; failures += failed) {
        glClearNamedBufferData(buffer, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
        faults.allocations_to_failure = 1 + failures;
        failed = build_in_the_callers_context(used, scene, &grid, buffer, node_bytes);
        assert_buffer_holds(buffer, info_of(expected).nodes, node_bytes);
        assert_int_equal(glGetError(), GL_NO_ERROR);
        assert_int_equal(faults.objects, objects);
    }
    assert_true(failures > 30);
    glDeleteBuffers(1, &buffer);
    close_headless_gl();
    vxl_context_destroy(used);
    vxl_octree_destroy(expected);
    vxl_scene_destroy(scene);
}

/* Makes the call again if it fails. Whatever result there was must have stayed whole, or been replaced whole.
 */
#define REPEAT_ON_FAILURE(call)                                                                              \
    do {                                                                                                     \
        const vxl_status status = (call);                                                                    \
        if (status != VXL_OK) {                                                                              \
            has_seen_failure = true;                                                                         \
            assert_out_of_memory(context, status);                                                           \
            if (model->voxels && header_of_result(model).submission > 0)                                     \
                assert_buffers_hold(model, expected[header_of_result(model).submission > first_submission]); \
            assert_ok(call);                                                                                 \
        }                                                                                                    \
    } while (0)

/* Runs a frame, and then one that overflows and whose scene changes before it is done. Returns whether any
 * call failed. */
static bool run_two_frames(moving_model *model, const vxl_scene *scene, const affine grown,
                           vxl_voxels *const expected[2]) {
    const moving_mesh *mesh = &model->meshes[0];
    const vxl_gl_positions positions = {sizeof positions, 0, 1, 0, (float[]){1, 2, 3}};
    bool has_seen_failure = false;
    uint32_t first_submission = UINT32_MAX;
    assert_ok(vxl_gl_create(context, eglGetProcAddress, &model->gl));
    REPEAT_ON_FAILURE(vxl_gl_scene_create(context, model->gl, scene, &model->resident));
    REPEAT_ON_FAILURE(vxl_gl_voxels_create(context, model->gl, 0, &model->voxels));
    REPEAT_ON_FAILURE(submit_model(model));
    first_submission = header_of_result(model).submission;
    REPEAT_ON_FAILURE(vxl_gl_scene_set_transforms(context, model->gl, model->resident, 0, 1, grown));
    REPEAT_ON_FAILURE(submit_model(model));
    assert_int_equal(header_of_result(model).submission, first_submission);
    REPEAT_ON_FAILURE(
        vxl_gl_scene_set_transforms(context, model->gl, model->resident, 0, 1, mesh->transforms[0]));
    REPEAT_ON_FAILURE(vxl_gl_scene_set_positions(context, model->gl, model->resident, 0, &positions));
    REPEAT_ON_FAILURE(vxl_gl_wait(context, model->gl, model->voxels));
    assert_buffers_hold(model, expected[1]);
    free_model(&(moving_model){.gl = model->gl, model->resident, model->voxels});
    *model = (moving_model){model->look, {*mesh}, 1, model->grid};
    assert_int_equal(has_failed(), has_seen_failure);
    return has_seen_failure;
}

TEST(a_call_of_a_frame_fails_and_then_works) {
    seed_random(1);
    moving_model model = {TEXTURED, .grid = centred_grid(64)};
    moving_mesh *mesh = add_moving_ball(&model, 2, 3, 1);
    vxl_scene *scene = scene_of_model(&model);
    vxl_voxels *expected[2] = {expected_of(&model)};
    place(mesh->transforms[0], 15, 0, 0, 0, 0);
    expected[1] = expected_of(&model);
    affine grown;
    memcpy(grown, mesh->transforms[0], sizeof grown);
    place(mesh->transforms[0], 1, 0, 0, 0, 0);
    assert_true(open_headless_gl());
    const int objects = faults.objects;
    int failures = 0;
    for (bool failed = true; failed; failures += failed) {
        faults.allocations_to_failure = 1 + failures;
        failed = run_two_frames(&model, scene, grown, expected);
        assert_int_equal(glGetError(), GL_NO_ERROR);
        assert_int_equal(faults.objects, objects);
    }
    assert_true(failures > 60);
    free_model(&model);
    close_headless_gl();
    vxl_voxels_destroy(expected[0]);
    vxl_voxels_destroy(expected[1]);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_on_the_gpu_fails_and_the_next_one_works),
        cmocka_unit_test(a_solid_fails_and_the_next_one_works),
        cmocka_unit_test(auto_moves_the_job_to_the_cpu),
        cmocka_unit_test(a_call_in_the_callers_context_fails_and_then_works),
        cmocka_unit_test(a_call_of_a_frame_fails_and_then_works),
    };
    return RUN_TESTS(tests);
}
