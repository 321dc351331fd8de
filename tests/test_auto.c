/* Which device "auto" takes, and what becomes of a job whose GPU fails. */
#include "support/support.h"

#include "base/context.h"
#include "voxelize/job/estimate.h"

#include <stdio.h>
#include <strict_gl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct outcome {
    vxl_status status;
    bool on_cpu;
    const char *device;
    int warnings;
    char warning[256];
    void *file;
    size_t bytes;
} outcome;

static void count_warning(void *user, vxl_log_kind kind, const char *text) {
    assert_int_equal(kind, VXL_LOG_WARNING);
    assert_non_null(strstr(text, "; starting again on the CPU"));
    outcome *result = user;
    result->warnings++;
    snprintf(result->warning, sizeof result->warning, "%s", text);
}

/* Creates a context in which "auto" takes any job to be long enough for the GPU. Its small buffers force
 * several regions and a counting pass. */
static vxl_context *eager_context(const char *device) {
    vxl_context *made = context_on(device, 0, 0);
    made->gpu_worth_seconds = 0;
    made->budget.gl_buffer = 1 << 19;
    made->budget.held = 0;
    return made;
}

static outcome run_demo(vxl_context *used) {
    outcome result = {0};
    used->log = count_warning;
    used->user = &result;
    const vxl_grid_options grid = {.struct_size = sizeof grid, .height = 50};
    const vxl_job job = {
        .struct_size = sizeof job, .model = DEMO_MODEL, .grid = &grid, .output = scratch_path("out.svo")};
    vxl_report report = {.struct_size = sizeof report};
    result.status = vxl_run(used, &job, &report);
    if (result.status == VXL_OK) {
        result.device = report.device;
        result.on_cpu = strncmp(report.device, "CPU", 3) == 0;
        result.file = read_bytes(job.output, &result.bytes);
    }
    assert_int_equal(unlink(job.output) == 0, result.status == VXL_OK);
    used->log = NULL;
    used->user = NULL;
    return result;
}

/* Returns whether a job runs on the CPU, and destroys the context. */
static bool runs_on_cpu(vxl_context *used) {
    const outcome result = run_demo(used);
    check_status(used, result.status, VXL_OK, "", __FILE__, __LINE__);
    assert_int_equal(result.warnings, 0);
    free(result.file);
    vxl_context_destroy(used);
    return result.on_cpu;
}

/* Runs a job that must succeed on the GPU without a warning, and returns the name in its report. */
static const char *run_on_gpu(vxl_context *used) {
    const outcome result = run_demo(used);
    check_status(used, result.status, VXL_OK, "", __FILE__, __LINE__);
    assert_string_equal(result.warning, "");
    assert_false(result.on_cpu);
    free(result.file);
    return result.device;
}

/* Runs a job that must move to the CPU, with one warning that has these words. */
static void assert_moves_to_cpu(vxl_context *used, const char *words) {
    const outcome result = run_demo(used);
    assert_true(result.on_cpu);
    assert_int_equal(result.warnings, 1);
    assert_non_null(strstr(result.warning, words));
    free(result.file);
}

/* Returns how often a job on a GPU that is already open asks whether it was reset. */
static int checks_in_a_job(vxl_context *used) {
    run_on_gpu(used);
    faults.checks_to_reset = 0;
    run_on_gpu(used);
    return -faults.checks_to_reset;
}

static int clear_faults(__attribute__((unused)) void **state) {
    faults.is_absent = faults.claims_hardware = faults.hides_in_hardware = faults.runs_nothing = false;
    faults.spoils_texels = false;
    faults.checks_to_reset = faults.lookups = faults.contexts = faults.allocations_to_failure = 0;
    faults.stays_full = false;
    faults.mock_gpus = NULL;
    faults.miscompiles[0] = NULL;
    return 0;
}

TEST(the_cpu_and_short_jobs_never_touch_gl) {
    faults.claims_hardware = true;
    assert_true(runs_on_cpu(eager_context("cpu")));
    assert_true(runs_on_cpu(context_on("auto", 0, 0)));
    assert_int_equal(faults.lookups, 0);
}

static void note_hardware_gpu(void *found, const char *id, const char *name, bool hardware) {
    (void)name;
    *(bool *)found |= hardware && strcmp(id, "cpu") != 0;
}

TEST(a_long_job_takes_a_gpu_only_if_it_is_hardware) {
    bool has_hardware = false;
    assert_ok(vxl_list_devices(context, note_hardware_gpu, &has_hardware));
    assert_int_equal(runs_on_cpu(eager_context("auto")), !has_hardware);
    faults.claims_hardware = true;
    assert_false(runs_on_cpu(eager_context("auto")));
}

TEST(software_behind_a_display_adapter_is_not_hardware) {
    bool has_hardware = false;
    bool seems_to_have = false;
    assert_ok(vxl_list_devices(context, note_hardware_gpu, &has_hardware));
    faults.hides_in_hardware = true;
    assert_ok(vxl_list_devices(context, note_hardware_gpu, &seems_to_have));
    assert_int_equal(seems_to_have, has_hardware);
    assert_int_equal(runs_on_cpu(eager_context("auto")), !has_hardware);
    assert_false(runs_on_cpu(eager_context("gpu:0")));
}

TEST(without_gl_a_long_job_takes_the_cpu) {
    faults.is_absent = true;
    assert_true(runs_on_cpu(eager_context("auto")));
    assert_true(faults.lookups > 0);
}

static void append_device(void *text, const char *id, const char *name, bool hardware) {
    if (hardware && strcmp(id, "cpu") != 0)
        sprintf(strchr(text, '\0'), "%s %s, ", id, name);
}

/* Checks the list of hardware, that a job on `device` takes `best`, and how many contexts it makes for that.
 */
static void assert_prefers(const char *device, const mock_gpu *gpus, const char *list, const char *best,
                           int contexts) {
    faults.mock_gpus = gpus;
    char listed[256] = "";
    assert_ok(vxl_list_devices(context, append_device, listed));
    assert_string_equal(listed, list);
    vxl_context *used = context_on(device, 0, 0);
    used->gpu_worth_seconds = 0;
    faults.contexts = 0;
    assert_string_equal(run_on_gpu(used), best);
    assert_int_equal(faults.contexts, contexts);
    vxl_context_destroy(used);
}

enum { GIB = 1 << 20 }; /* in KiB */

TEST(a_discrete_card_is_preferred_to_an_integrated_one) {
    static const mock_gpu typed[] = {
        {"APU", MOCK_INTEGRATED, 16 * GIB}, {"card", MOCK_DISCRETE, 8 * GIB}, {0}};
    assert_prefers("auto", typed, "gpu:1 card, gpu:0 APU, ", "card", 1);
    static const mock_gpu untyped[] = {
        {"APU", MOCK_UNTYPED, GIB / 2}, {"silent", MOCK_UNTYPED}, {"card", MOCK_UNTYPED, 8 * GIB}, {0}};
    assert_prefers("gpu", untyped, "gpu:2 card, gpu:0 APU, gpu:1 silent, ", "card", 4);
    static const mock_gpu silent[] = {{"unknown", MOCK_UNTYPED}, {"card", MOCK_DISCRETE}, {0}};
    assert_prefers("gpu", silent, "gpu:1 card, gpu:0 unknown, ", "card", 3);
    assert_prefers("gpu:0", silent, "gpu:1 card, gpu:0 unknown, ", "unknown", 1);
}

TEST(cards_of_one_kind_are_not_opened_to_compare_them) {
    static const mock_gpu twins[] = {
        {"card", MOCK_UNTYPED, 8 * GIB, true}, {"card", MOCK_UNTYPED, 8 * GIB, true}, {0}};
    assert_prefers("gpu", twins, "gpu:0 card, gpu:1 card, ", "card", 1);
}

TEST(a_card_that_cannot_do_the_work_is_passed_over) {
    static const mock_gpu gpus[] = {{"old", MOCK_DISCRETE, GIB, .is_too_old = true},
                                    {"llvmpipe", MOCK_UNTYPED, 64 * GIB},
                                    {"APU", MOCK_INTEGRATED},
                                    {0}};
    assert_prefers("auto", gpus, "gpu:2 APU, ", "APU", 3);
}

TEST(a_reset_at_any_stage_moves_only_that_job_to_the_cpu) {
    faults.claims_hardware = true;
    const int objects = faults.objects;
    vxl_context *cpu = eager_context("cpu");
    const outcome expected = run_demo(cpu);
    for (int quarter = 1; quarter <= 4; quarter++) {
        vxl_context *used = eager_context("auto");
        faults.checks_to_reset = checks_in_a_job(used) * quarter / 4;
        const outcome found = run_demo(used);
        assert_true(found.on_cpu);
        assert_int_equal(found.warnings, 1);
        assert_non_null(strstr(found.warning, "GPU was reset"));
        assert_int_equal(found.bytes, expected.bytes);
        assert_memory_equal(found.file, expected.file, expected.bytes);
        free(found.file);
        run_on_gpu(used);
        assert_int_equal(faults.contexts, 2 * quarter);
        vxl_context_destroy(used);
        assert_int_equal(faults.objects, objects);
    }
    free(expected.file);
    vxl_context_destroy(cpu);
}

TEST(auto_gives_up_after_three_resets) {
    faults.claims_hardware = true;
    vxl_context *used = eager_context("auto");
    const int checks = checks_in_a_job(used);
    for (int reset = 0; reset < 3; reset++) {
        faults.checks_to_reset = checks / 2;
        assert_moves_to_cpu(used, "GPU was reset");
    }
    assert_true(runs_on_cpu(used));
    assert_int_equal(faults.contexts, 3);
}

TEST(a_reset_fails_a_job_that_asked_for_the_gpu_but_not_the_next) {
    vxl_context *used = eager_context("gpu");
    const outcome expected = run_demo(used);
    faults.checks_to_reset = checks_in_a_job(used) / 2;
    check_status(used, run_demo(used).status, VXL_ERROR_DEVICE, "reset", __FILE__, __LINE__);
    const outcome found = run_demo(used);
    assert_int_equal(found.bytes, expected.bytes);
    assert_memory_equal(found.file, expected.file, expected.bytes);
    assert_int_equal(faults.contexts, 2);
    free(found.file);
    free(expected.file);
    vxl_context_destroy(used);
}

TEST(a_reset_between_jobs_fails_neither) {
    vxl_context *used = eager_context("gpu");
    run_on_gpu(used);
    faults.checks_to_reset = 1;
    run_on_gpu(used);
    assert_int_equal(faults.contexts, 2);
    vxl_context_destroy(used);
}

TEST(a_report_keeps_its_name_when_the_device_is_replaced_or_gone) {
    static const mock_gpu first[] = {{"first"}, {0}};
    static const mock_gpu second[] = {{"second"}, {0}};
    faults.mock_gpus = first;
    vxl_context *used = eager_context("auto");
    const char *name = run_on_gpu(used);
    faults.mock_gpus = second;
    faults.checks_to_reset = 1;
    assert_string_equal(run_on_gpu(used), "second");
    faults.checks_to_reset = 1;
    faults.is_absent = true;
    const outcome found = run_demo(used);
    assert_true(found.on_cpu);
    free(found.file);
    assert_string_equal(name, "first");
    vxl_context_destroy(used);
}

TEST(the_known_job_runs_once_and_only_for_auto) {
    faults.claims_hardware = true;
    int passes[2][2];
    for (int is_auto = 0; is_auto < 2; is_auto++) {
        vxl_context *used = context_on(is_auto ? "auto" : "gpu", 0, 0);
        used->gpu_worth_seconds = 0;
        for (int job = 0; job < 2; job++) {
            faults.passes = 0;
            run_on_gpu(used);
            passes[is_auto][job] = faults.passes;
        }
        vxl_context_destroy(used);
    }
    assert_true(passes[1][0] > passes[0][0]);
    assert_int_equal(passes[1][1], passes[0][1]);
}

static void assert_auto_distrusts_the_driver(const char *words) {
    faults.claims_hardware = true;
    vxl_context *used = eager_context("auto");
    assert_moves_to_cpu(used, words);
    assert_true(runs_on_cpu(used)); /* the next job does not try the GPU again */
}

TEST(auto_avoids_a_driver_that_gets_colours_wrong) {
    faults.spoils_texels = true;
    assert_auto_distrusts_the_driver("a GPU gets the colours of a known job wrong");
}

TEST(auto_avoids_a_driver_that_reorders_double_arithmetic) {
    faults.miscompiles[1] = "a.x * b.x + (a.y * b.y + a.z * b.z)";
    faults.miscompiles[0] = "a.x * b.x + a.y * b.y + a.z * b.z";
    assert_auto_distrusts_the_driver("a GPU gets the cells of a known job wrong");
}

TEST(a_driver_that_runs_nothing_is_named_and_auto_takes_the_cpu) {
    faults.runs_nothing = true;
    assert_auto_distrusts_the_driver("does not run them");
    vxl_context *used = eager_context("gpu");
    check_status(used, run_demo(used).status, VXL_ERROR_DEVICE, "does not run them", __FILE__, __LINE__);
    vxl_context_destroy(used);
}

/* A scene whose faces and instances all lie on one another, and cover half of a unit square. */
static vxl_scene *stacked_scene(uint32_t faces, uint32_t instances, bool is_coloured) {
    float *positions = allocate(faces, 9 * sizeof *positions);
    double *transforms = allocate(instances, 12 * sizeof *transforms);
    for (size_t i = 0; i < faces; i++)
        positions[9 * i + 3] = positions[9 * i + 7] = 1;
    for (size_t i = 0; i < instances; i++)
        transforms[12 * i] = transforms[12 * i + 5] = transforms[12 * i + 10] = 1;
    const vxl_mesh_desc mesh = {sizeof mesh,
                                3 * faces,
                                faces,
                                .positions = {positions},
                                .colours = {is_coloured ? positions : NULL},
                                .transforms = transforms,
                                .instance_count = instances};
    vxl_scene *scene = empty_scene();
    assert_ok(vxl_scene_add_mesh(context, scene, &mesh));
    free(positions);
    free(transforms);
    return scene;
}

/* Asks for the estimate for that many thousand stacked triangles, with `side` cells to a unit, of which the
 * grid holds `shown`. */
static bool is_faster_on_gpu(vxl_context *used, uint32_t thousands, bool is_coloured, uint32_t side,
                             uint32_t shown) {
    vxl_scene *scene = stacked_scene(1000, thousands, is_coloured);
    const vxl_grid grid = {sizeof grid, {shown, shown, 1}, .voxel_size = 1.0 / side};
    bool is_faster = false;
    assert_ok(vxl_is_faster_on_gpu(used, &(vxl_voxel_spec){scene, &grid}, &is_faster));
    vxl_scene_destroy(scene);
    return is_faster;
}

TEST(the_estimate_counts_voxels_triangles_and_the_work_left_to_the_host) {
    vxl_context *used = context_on("auto", 0, 0);
    assert_true(is_faster_on_gpu(used, 1, true, 2000, 2000));   /* 2 billion voxels */
    assert_false(is_faster_on_gpu(used, 1, false, 2000, 2000)); /* of one colour */
    assert_false(is_faster_on_gpu(used, 1, true, 2000, 100));   /* mostly outside the grid */
    /* 845 million voxels repay the start and their masks, but not their read-back as well. */
    assert_false(is_faster_on_gpu(used, 1, true, 1300, 1300));
    /* 2 billion voxels do not repay splitting 10 million triangles into regions. */
    assert_false(is_faster_on_gpu(used, 10000, true, 20, 20));
    used->gpu_worth_seconds = 0.5; /* against a slow CPU, triangles with hardly any voxels repay the start */
    assert_true(is_faster_on_gpu(used, 4000, true, 1, 1));
    assert_false(is_faster_on_gpu(used, 1000, true, 1, 1));
    vxl_context_destroy(used);
}

/* The estimate for the demo is some milliseconds, so these thresholds lie on both sides of it. */
TEST(threads_and_memory_do_not_move_a_job_to_another_device) {
    faults.claims_hardware = true;
    int on_cpu = 0;
    for (int step = 0; step < 4; step++) {
        bool found[3];
        for (int i = 0; i < 3; i++) {
            vxl_context *used = context_on("auto", i == 1 ? 64 : 1, i == 2 ? VXL_MIN_MEMORY : 0);
            used->gpu_worth_seconds = 1e-4 * (1 << 3 * step);
            found[i] = runs_on_cpu(used);
        }
        assert_int_equal(found[1], found[0]);
        assert_int_equal(found[2], found[0]);
        on_cpu += found[0];
    }
    assert_in_range(on_cpu, 1, 3);
}

static int count_in(const char *text, const char *words) {
    int count = 0;
    for (const char *at = text; (at = strstr(at, words)); at++)
        count++;
    return count;
}

/* With one thread the small sources run alone, where the GPU would be free for them. */
TEST(threads_do_not_move_the_sources_of_a_batch_to_another_device) {
    static const char model[] = "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n";
    static const char job[] = "{\"source\": \".\", \"destination\": \"out\", \"format\": \"svo\", "
                              "\"height\": 9, \"forceUpdate\": true}";
    enum { LARGE_BYTES = 9 << 20 };
    assert_int_equal(mkdir(scratch_path("job"), 0777), 0);
    char *large = memset(malloc(LARGE_BYTES), '\n', LARGE_BYTES);
    memcpy(large, model, sizeof model - 1);
    write_bytes(scratch_path("job/large.obj"), large, LARGE_BYTES);
    free(large);
    write_bytes(scratch_path("job/a.obj"), model, sizeof model - 1);
    write_bytes(scratch_path("job/b.obj"), model, sizeof model - 1);
    write_bytes(scratch_path("job/job.json"), job, sizeof job - 1);
    faults.claims_hardware = true;
    for (uint32_t threads = 1; threads <= 2; threads++) {
        vxl_context *used = context_on("auto", threads, 0);
        used->gpu_worth_seconds = 0;
        vxl_batch_report report = {.struct_size = sizeof report};
        check_status(used, vxl_run_batch(used, scratch_path("job/job.json"), NULL, &report), VXL_OK, "",
                     __FILE__, __LINE__);
        assert_int_equal(report.written, 3);
        assert_int_equal(count_in(report.statistics, "\"device\": \"CPU"), 2);
        vxl_context_destroy(used);
    }
    remove_folder(scratch_path("job"));
}

TEST(a_batch_goes_on_after_a_reset) {
    static const char model[] = "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n";
    static const char job[] = "{\"source\": \".\", \"destination\": \"out\", \"format\": \"svo\", "
                              "\"height\": 9, \"forceUpdate\": true}";
    assert_int_equal(mkdir(scratch_path("job"), 0777), 0);
    write_bytes(scratch_path("job/a.obj"), model, sizeof model - 1);
    write_bytes(scratch_path("job/b.obj"), model, sizeof model - 1);
    write_bytes(scratch_path("job/c.obj"), model, sizeof model - 1);
    write_bytes(scratch_path("job/job.json"), job, sizeof job - 1);
    for (uint32_t threads = 1; threads <= 2; threads++) {
        vxl_context *used = context_on("gpu", threads, 0);
        used->log = NULL;
        faults.contexts = 0;
        faults.checks_to_reset = 2; /* the first is made before the first source starts */
        vxl_batch_report report = {.struct_size = sizeof report};
        assert_int_equal(vxl_run_batch(used, scratch_path("job/job.json"), NULL, &report),
                         VXL_ERROR_INCOMPLETE);
        assert_int_equal(report.failed, 1);
        assert_int_equal(report.written, 2);
        assert_int_equal(faults.contexts, 2);
        vxl_context_destroy(used);
    }
    remove_folder(scratch_path("job"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_cpu_and_short_jobs_never_touch_gl, clear_faults),
        cmocka_unit_test_setup(a_long_job_takes_a_gpu_only_if_it_is_hardware, clear_faults),
        cmocka_unit_test_setup(software_behind_a_display_adapter_is_not_hardware, clear_faults),
        cmocka_unit_test_setup(without_gl_a_long_job_takes_the_cpu, clear_faults),
        cmocka_unit_test_setup(a_discrete_card_is_preferred_to_an_integrated_one, clear_faults),
        cmocka_unit_test_setup(cards_of_one_kind_are_not_opened_to_compare_them, clear_faults),
        cmocka_unit_test_setup(a_card_that_cannot_do_the_work_is_passed_over, clear_faults),
        cmocka_unit_test_setup(a_reset_at_any_stage_moves_only_that_job_to_the_cpu, clear_faults),
        cmocka_unit_test_setup(auto_gives_up_after_three_resets, clear_faults),
        cmocka_unit_test_setup(a_reset_fails_a_job_that_asked_for_the_gpu_but_not_the_next, clear_faults),
        cmocka_unit_test_setup(a_reset_between_jobs_fails_neither, clear_faults),
        cmocka_unit_test_setup(a_report_keeps_its_name_when_the_device_is_replaced_or_gone, clear_faults),
        cmocka_unit_test_setup(the_known_job_runs_once_and_only_for_auto, clear_faults),
        cmocka_unit_test_setup(auto_avoids_a_driver_that_gets_colours_wrong, clear_faults),
        cmocka_unit_test_setup(auto_avoids_a_driver_that_reorders_double_arithmetic, clear_faults),
        cmocka_unit_test_setup(a_driver_that_runs_nothing_is_named_and_auto_takes_the_cpu, clear_faults),
        cmocka_unit_test_setup(the_estimate_counts_voxels_triangles_and_the_work_left_to_the_host,
                               clear_faults),
        cmocka_unit_test_setup(threads_and_memory_do_not_move_a_job_to_another_device, clear_faults),
        cmocka_unit_test_setup(threads_do_not_move_the_sources_of_a_batch_to_another_device, clear_faults),
        cmocka_unit_test_setup(a_batch_goes_on_after_a_reset, clear_faults),
    };
    return RUN_TESTS(tests);
}
