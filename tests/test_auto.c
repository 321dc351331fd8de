/* Which device "auto" takes, and what becomes of a job whose GPU fails. */
#include "support/support.h"

#include "base/context.h"

#include <strict_gl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct outcome {
    vxl_status status;
    bool on_cpu;
    int warnings;
    void *file;
    size_t bytes;
} outcome;

static void count_warning(void *user, vxl_log_kind kind, const char *text) {
    assert_int_equal(kind, VXL_LOG_WARNING);
    assert_non_null(strstr(text, faults.runs_nothing ? "does not run them" : "GPU was reset during the job"));
    assert_non_null(strstr(text, "; starting again on the CPU"));
    ((outcome *)user)->warnings++;
}

/* Creates a context in which "auto" takes any job to be long enough for the GPU. Its small buffers force
 * several regions and a counting pass. */
static vxl_context *eager_context(const char *device) {
    vxl_context *made = context_on(device, 0, 0);
    made->gpu_worth_seconds = 0;
    made->budget.gl_buffer = 1 << 18;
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

static int clear_faults(__attribute__((unused)) void **state) {
    faults.is_absent = faults.claims_hardware = faults.hides_in_hardware = faults.runs_nothing = false;
    faults.checks_to_reset = faults.lookups = 0;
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

TEST(a_reset_at_any_stage_moves_the_job_to_the_cpu) {
    faults.claims_hardware = true;
    vxl_context *cpu = eager_context("cpu");
    const outcome expected = run_demo(cpu);
    assert_false(runs_on_cpu(eager_context("auto")));
    const int checks = -faults.checks_to_reset;
    for (int quarter = 0; quarter <= 4; quarter++) {
        vxl_context *used = eager_context("auto");
        faults.checks_to_reset = 1 + (checks - 1) * quarter / 4;
        const outcome found = run_demo(used);
        assert_true(found.on_cpu);
        assert_int_equal(found.warnings, 1);
        assert_int_equal(found.bytes, expected.bytes);
        assert_memory_equal(found.file, expected.file, expected.bytes);
        free(found.file);
        assert_true(runs_on_cpu(used)); /* and the next job does not try it again */
    }
    free(expected.file);
    vxl_context_destroy(cpu);
}

TEST(a_reset_fails_a_job_that_asked_for_the_gpu) {
    vxl_context *used = eager_context("gpu");
    faults.checks_to_reset = 40;
    check_status(used, run_demo(used).status, VXL_ERROR_DEVICE, "reset", __FILE__, __LINE__);
    vxl_context_destroy(used);
}

TEST(a_driver_that_runs_nothing_is_named_and_auto_takes_the_cpu) {
    faults.claims_hardware = faults.runs_nothing = true;
    vxl_context *used = eager_context("auto");
    const outcome found = run_demo(used);
    assert_true(found.on_cpu);
    assert_int_equal(found.warnings, 1);
    free(found.file);
    assert_true(runs_on_cpu(used));

    used = eager_context("gpu");
    check_status(used, run_demo(used).status, VXL_ERROR_DEVICE, "does not run them", __FILE__, __LINE__);
    vxl_context_destroy(used);
}

/* The demo takes one core about 0.1 ms, so these thresholds lie on both sides of it, a factor of 8 apart. */
TEST(threads_and_memory_do_not_move_a_job_to_another_device) {
    faults.claims_hardware = true;
    int on_cpu = 0;
    for (int step = 0; step < 4; step++) {
        bool found[3];
        for (int i = 0; i < 3; i++) {
            vxl_context *used = context_on("auto", i == 1 ? 64 : 1, i == 2 ? VXL_MIN_MEMORY : 0);
            used->gpu_worth_seconds = 1e-5 * (1 << 3 * step);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_cpu_and_short_jobs_never_touch_gl, clear_faults),
        cmocka_unit_test_setup(a_long_job_takes_a_gpu_only_if_it_is_hardware, clear_faults),
        cmocka_unit_test_setup(software_behind_a_display_adapter_is_not_hardware, clear_faults),
        cmocka_unit_test_setup(without_gl_a_long_job_takes_the_cpu, clear_faults),
        cmocka_unit_test_setup(a_reset_at_any_stage_moves_the_job_to_the_cpu, clear_faults),
        cmocka_unit_test_setup(a_reset_fails_a_job_that_asked_for_the_gpu, clear_faults),
        cmocka_unit_test_setup(a_driver_that_runs_nothing_is_named_and_auto_takes_the_cpu, clear_faults),
        cmocka_unit_test_setup(threads_and_memory_do_not_move_a_job_to_another_device, clear_faults),
        cmocka_unit_test_setup(threads_do_not_move_the_sources_of_a_batch_to_another_device, clear_faults),
    };
    return RUN_TESTS(tests);
}
