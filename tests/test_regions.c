/* The same bytes on every run, however a job is cut into regions, batches and passes. */
#include "support/support.h"

#include "base/context.h"

#include <unistd.h>

enum { KIB = 1024 };

typedef struct stage_counts {
    int calls[VXL_STAGE_WRITE + 1];
    int total, cancel_at; /* a call's number, or -1 for the first that counts */
    int parts;            /* calls that voxelizing has moved on for; polls only repeat the last one */
    double last_fraction;
} stage_counts;

static bool count_stages(void *user, vxl_stage stage, double fraction) {
    stage_counts *counts = user;
    assert_true(fraction >= 0 && fraction <= 1);
    if (stage == VXL_STAGE_VOXELIZE) {
        counts->parts += counts->parts == 0 || fraction != counts->last_fraction;
        counts->last_fraction = fraction;
    }
    counts->calls[stage]++;
    return ++counts->total != counts->cancel_at && !(counts->cancel_at == -1 && stage == VXL_STAGE_COUNT);
}

static vxl_status run_job(vxl_context *used, const vxl_scene *scene, uint32_t height, stage_counts *counts) {
    const vxl_grid_options grid = {.struct_size = sizeof grid, .height = height};
    const vxl_job job = {
        .struct_size = sizeof job, .scene = scene, .grid = &grid, .output = scratch_path("out.svo")};
    used->progress = count_stages;
    used->user = counts;
    const vxl_status status = vxl_run(used, &job, NULL);
    used->progress = NULL;
    return status;
}

/* Checks that both the single call and the separate stages give what the stages give with the default limits.
 */
static stage_counts assert_same_result(const vxl_scene *scene, uint32_t height, size_t buffer_limit,
                                       size_t hold_limit) {
    const vxl_grid grid = fitted_grid(scene, height);
    vxl_octree *expected = octree_of(context, scene, &grid);
    vxl_context *limited = limited_context(buffer_limit, hold_limit);
    vxl_octree *staged = octree_of(limited, scene, &grid);
    assert_same_nodes(staged, expected);

    stage_counts counts = {0};
    assert_int_equal(run_job(limited, scene, height, &counts), VXL_OK);
    size_t bytes = 0;
    uint32_t *words = read_bytes(scratch_path("out.svo"), &bytes);
    assert_int_equal(bytes, (6 + info_of(expected).node_count) * sizeof *words);
    assert_true(memcmp(words + 6, info_of(expected).nodes, bytes - 6 * sizeof *words) == 0);

    free(words);
    unlink(scratch_path("out.svo"));
    vxl_octree_destroy(staged);
    vxl_octree_destroy(expected);
    vxl_context_destroy(limited);
    return counts;
}

TEST(repeat_runs_give_the_same_bytes) {
    vxl_scene *scene = demo_scene();
    const char *device = getenv("VOXELIZER_TEST_DEVICE");
    const bool on_gl = device && strcmp(device, "gpu") == 0;
    int parts[3];
    for (int run = 0; run < 3; run++) {
        parts[run] = assert_same_result(scene, 100, context->budget.gl_buffer, SIZE_MAX).parts;
        assert_int_equal(parts[run], on_gl ? 1 : parts[0]); /* the CPU gives one region as many chunks */
    }
    vxl_scene_destroy(scene);
}

TEST(regions_give_the_same_bytes) {
    vxl_scene *scene = demo_scene();
    const stage_counts counts = assert_same_result(scene, 60, 128 * (size_t)KIB, SIZE_MAX);
    assert_true(counts.parts > 20);
    assert_int_equal(counts.calls[VXL_STAGE_COUNT], 0);
    vxl_scene_destroy(scene);
}

TEST(single_bricks_in_many_batches_give_the_same_bytes) {
    vxl_scene *scene = demo_scene();
    assert_same_result(scene, 1, 4 * (size_t)KIB, SIZE_MAX);
    assert_true(assert_same_result(scene, 14, 4 * (size_t)KIB, SIZE_MAX).parts > 20);
    vxl_scene_destroy(scene);
}

TEST(a_result_too_large_to_hold_is_counted_first) {
    vxl_scene *scene = demo_scene();
    assert_true(assert_same_result(scene, 60, 128 * (size_t)KIB, 0).calls[VXL_STAGE_COUNT] > 20);
    vxl_scene_destroy(scene);
}

TEST(faces_in_the_seams_belong_to_one_region) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){32, 32, 32});
    triangle inner[12];
    box_triangles((float[]){8, 16, 4}, (float[]){16, 24, 16}, inner);
    add_triangles(scene, inner, 12, NULL);
    assert_true(assert_same_result(scene, 32, 4 * (size_t)KIB, SIZE_MAX).parts > 20);
    vxl_scene_destroy(scene);
}

/* Needles have next to no area, so only the device finds that they overflow, and the writer that they are
 * many. */
TEST(a_job_larger_than_its_estimate_is_split_and_counted) {
    seed_random(1);
    triangle needles[40];
    for (size_t i = 0; i < COUNT_OF(needles); i++) {
        for (int axis = 0; axis < 3; axis++) {
            needles[i].corners[0][axis] = (float)random_between(0, 300);
            needles[i].corners[1][axis] = (float)random_between(0, 300);
            needles[i].corners[2][axis] = needles[i].corners[1][axis] + 0.001F;
        }
    }
    vxl_scene *scene = scene_of(needles, COUNT_OF(needles));
    const stage_counts counts = assert_same_result(scene, 300, 16 * (size_t)KIB, 32 * (size_t)KIB);
    assert_true(counts.calls[VXL_STAGE_COUNT] > 1);
    vxl_scene_destroy(scene);
}

TEST(cancelling_at_any_point_keeps_the_earlier_file) {
    vxl_scene *scene = box_scene((float[]){0, 0, 0}, (float[]){1, 1, 1});
    vxl_context *limited = limited_context(16 * (size_t)KIB, 0);
    write_bytes(scratch_path("out.svo"), "earlier", 7);
    stage_counts counts = {.cancel_at = 1};
    while (run_job(limited, scene, 16, &counts) == VXL_CANCELLED) {
        size_t bytes = 0;
        free(read_bytes(scratch_path("out.svo"), &bytes));
        assert_int_equal(bytes, 7);
        assert_int_equal(counts.total, counts.cancel_at);
        counts = (stage_counts){.cancel_at = counts.cancel_at + 1};
    }
    assert_true(counts.cancel_at > 16 && counts.total < counts.cancel_at);
    unlink(scratch_path("out.svo"));
    vxl_context_destroy(limited);
    vxl_scene_destroy(scene);
}

TEST(area_that_proves_too_much_is_refused_before_voxelizing) {
    vxl_scene *scenes[] = {box_scene((float[]){0, 0, 0}, (float[]){1, 1, 1}), demo_scene()};
    const uint32_t heights[] = {8400, 16000};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        stage_counts counts = {0};
        assert_fails(run_job(context, scenes[i], heights[i], &counts), VXL_ERROR_LIMIT, "4 GiB");
        assert_int_equal(counts.calls[VXL_STAGE_COUNT], 0);
        vxl_scene_destroy(scenes[i]);
    }
}

TEST(overlapping_area_proves_nothing) {
    triangle box[12];
    box_triangles((float[]){0, 0, 0}, (float[]){1, 1, 1}, box);
    vxl_scene *scene = empty_scene();
    for (int copy = 0; copy < 100; copy++)
        add_triangles(scene, box, 12, NULL);
    stage_counts counts = {.cancel_at = -1};
    assert_int_equal(run_job(context, scene, 1000, &counts), VXL_CANCELLED);
    vxl_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeat_runs_give_the_same_bytes),
        cmocka_unit_test(regions_give_the_same_bytes),
        cmocka_unit_test(single_bricks_in_many_batches_give_the_same_bytes),
        cmocka_unit_test(a_result_too_large_to_hold_is_counted_first),
        cmocka_unit_test(faces_in_the_seams_belong_to_one_region),
        cmocka_unit_test(a_job_larger_than_its_estimate_is_split_and_counted),
        cmocka_unit_test(cancelling_at_any_point_keeps_the_earlier_file),
        cmocka_unit_test(area_that_proves_too_much_is_refused_before_voxelizing),
        cmocka_unit_test(overlapping_area_proves_nothing),
    };
    return RUN_TESTS(tests);
}
