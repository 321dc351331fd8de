#include "frames.h"

#include "jobs.h"
#include "probe.h"
#include "table.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first frame compiles shaders and guesses capacities, and the second has the first one's counts. */
enum { WARM_UP_FRAMES = 2 };

typedef struct frame_job {
    const devices *both;
    const frame_plan *plan;
    job work;
    vxl_gl_scene *resident;
    vxl_gl_voxels *voxels;
    voxel_list cpu;
} frame_job;

/* Times are medians, in seconds. Counts are the most that any frame had. */
typedef struct frame_figures {
    double whole, to_submit, to_learn_counts;
    int passes, allocations, waits_to_submit, waits_for_counts;
} frame_figures;

static bool submit(const frame_job *timed, verdict *found) {
    const devices *both = timed->both;
    return succeeded(
        found, both->gpu,
        vxl_gl_submit(both->gpu, both->engine, timed->resident, &timed->work.grid, NULL, timed->voxels));
}

static bool wait_for_counts(const frame_job *timed, verdict *found) {
    const devices *both = timed->both;
    return succeeded(found, both->gpu, vxl_gl_wait(both->gpu, both->engine, timed->voxels));
}

static bool warm_up(const frame_job *timed, verdict *found) {
    double started = 0;
    for (int frame = 0; frame < WARM_UP_FRAMES || wall_clock() - started < timed->plan->warm_up_seconds;
         frame++) {
        if (!submit(timed, found) || !wait_for_counts(timed, found))
            return false;
        if (frame == 0)
            started = wall_clock();
    }
    return true;
}

static void keep_most(int *most, int count) {
    if (count > *most)
        *most = count;
}

static double seconds_between(const GladGLContext *gl, const GLuint timestamps[2]) {
    GLuint64 nanoseconds[2] = {0};
    for (int i = 0; i < 2; i++)
        gl->GetQueryObjectui64v(timestamps[i], GL_QUERY_RESULT, &nanoseconds[i]);
    return (double)(nanoseconds[1] - nanoseconds[0]) * 1e-9;
}

/* No query stands between the passes here, so the GPU may overlap them as it would for an engine. */
static bool time_whole_frames(const frame_job *timed, frame_figures *figures, verdict *found) {
    const GladGLContext *gl = &timed->both->gl;
    const int frames = timed->plan->frames;
    double whole[MAX_FRAMES];
    double to_submit[MAX_FRAMES];
    double to_learn_counts[MAX_FRAMES];
    GLuint timestamps[2];
    gl->GenQueries(2, timestamps);
    bool is_sound = true;
    for (int frame = 0; frame < frames && is_sound; frame++) {
        gl->Finish();
        probe_begin(PROBE_UNTIMED);
        gl->QueryCounter(timestamps[0], GL_TIMESTAMP);
        const double started = wall_clock();
        is_sound = submit(timed, found);
        to_submit[frame] = wall_clock() - started;
        gl->QueryCounter(timestamps[1], GL_TIMESTAMP);
        gl->Flush(); /* or the second timestamp would be taken only after the wait */
        const int waits_to_submit = probe_waits();
        is_sound = is_sound && wait_for_counts(timed, found);
        to_learn_counts[frame] = wall_clock() - started;
        const probe_record record = probe_end();
        whole[frame] = timed->both->has_timers ? seconds_between(gl, timestamps) : to_learn_counts[frame];
        keep_most(&figures->passes, record.passes);
        keep_most(&figures->allocations, record.allocations);
        keep_most(&figures->waits_to_submit, waits_to_submit);
        keep_most(&figures->waits_for_counts, record.waits - waits_to_submit);
    }
    gl->DeleteQueries(2, timestamps);
    if (!is_sound)
        return false;
    figures->whole = median_of(whole, frames);
    figures->to_submit = median_of(to_submit, frames);
    figures->to_learn_counts = median_of(to_learn_counts, frames);
    return true;
}

static double seconds_of_step(const probe_record *record, const char *name) {
    for (int i = 0; i < record->step_count; i++) {
        if (strcmp(record->steps[i].name, name) == 0)
            return record->steps[i].seconds;
    }
    return 0;
}

/* Gives the steps of the first frame, each with its median time over all frames. */
static bool time_steps(const frame_job *timed, probe_record *medians, verdict *found) {
    const int frames = timed->plan->frames;
    probe_record *records = allocate_or_exit((size_t)frames, sizeof *records);
    bool is_sound = true;
    for (int frame = 0; frame < frames && is_sound; frame++) {
        probe_begin(timed->both->has_timers ? PROBE_TIMER_QUERIES : PROBE_WALL_CLOCK);
        is_sound = submit(timed, found) && wait_for_counts(timed, found);
        records[frame] = probe_end();
    }
    *medians = records[0];
    for (int i = 0; i < medians->step_count; i++) {
        double seconds[MAX_FRAMES];
        for (int frame = 0; frame < frames; frame++)
            seconds[frame] = seconds_of_step(&records[frame], medians->steps[i].name);
        medians->steps[i].seconds = median_of(seconds, frames);
    }
    free(records);
    return is_sound;
}

static bool matches_cpu(const frame_job *timed, verdict *found) {
    voxel_list gpu;
    const bool does_match =
        read_back(timed->both, timed->voxels, &gpu, found) && compare_with_cpu(&timed->cpu, &gpu, found);
    free_list(&gpu);
    return does_match;
}

static void print_figures(const frame_job *timed, const frame_figures *figures) {
    print_row((table_row){"- whole frame", .gpu_seconds = figures->whole}, "median of %d frames, by %s",
              timed->plan->frames, timed->both->has_timers ? "GL timestamps" : "the wall clock");
    print_row((table_row){"- host's time to submit", .gpu_seconds = figures->to_submit},
              "waits: %d, passes: %d, allocations: %d%s", figures->waits_to_submit, figures->passes,
              figures->allocations,
              timed->both->is_hardware ? "" : "; a software renderer does the work within this call");
    print_row((table_row){"- host's time until it has the counts", .gpu_seconds = figures->to_learn_counts},
              "waits: %d", figures->waits_for_counts);
}

static void print_steps(const frame_job *timed, const probe_record *medians) {
    double sum = 0;
    for (const probe_step *step = medians->steps; step < medians->steps + medians->step_count; step++) {
        char name[sizeof step->name + 16];
        snprintf(name, sizeof name, step->passes > 0 ? "- pass `%s`" : "- %s", step->name);
        const table_row row = {name, .gpu_seconds = step->seconds};
        if (step->passes > 0)
            print_row(row, "passes: %d, dispatches: %d", step->passes, step->commands);
        else
            print_row(row, "commands: %d", step->commands);
        sum += step->seconds;
    }
    print_row((table_row){"- sum of those", .gpu_seconds = sum}, "each timed alone, in other frames, by %s",
              timed->both->has_timers ? "timer queries" : "the wall clock");
}

/* No time is printed for a wrong result. `found` may have a problem already. */
static void time_result(frame_job *timed, uint32_t flags, table_row row, verdict found) {
    const devices *both = timed->both;
    const bool has_steps = flags == 0;
    frame_figures figures = {0};
    probe_record steps = {0};
    timed->voxels = NULL;
    const bool is_sound =
        !found.problem[0] &&
        succeeded(&found, both->gpu, vxl_gl_voxels_create(both->gpu, both->engine, flags, &timed->voxels)) &&
        warm_up(timed, &found) && time_whole_frames(timed, &figures, &found) && matches_cpu(timed, &found) &&
        (!has_steps || (time_steps(timed, &steps, &found) && matches_cpu(timed, &found)));
    vxl_gl_voxels_destroy(both->engine, timed->voxels);
    print_verdict(row, &found, 1 + has_steps);
    if (is_sound)
        print_figures(timed, &figures);
    if (is_sound && has_steps)
        print_steps(timed, &steps);
}

/* Leaves the CPU's voxels in the job, and gives the better time of two runs. */
static bool voxelize_on_cpu(frame_job *timed, double *best_seconds, verdict *found) {
    double seconds = 0;
    if (!voxelize_to_list(timed->both->cpu, &timed->work, &timed->cpu, best_seconds, found))
        return false;
    free_list(&timed->cpu);
    const bool is_listed = voxelize_to_list(timed->both->cpu, &timed->work, &timed->cpu, &seconds, found);
    if (seconds < *best_seconds)
        *best_seconds = seconds;
    return is_listed;
}

void time_frames(const devices *both, const frame_plan *plan, const char *name, const vxl_scene *scene) {
    assert(plan->frames >= 1 && plan->frames <= MAX_FRAMES);
    frame_job timed = {both, plan};
    verdict found = {0};
    char title[300];
    table_row row = {title, count_triangles(both->cpu, scene)};
    if (make_job(both->cpu, scene, plan->side, NULL, &timed.work, &found) &&
        voxelize_on_cpu(&timed, &row.cpu_seconds, &found))
        succeeded(&found, both->gpu, vxl_gl_scene_create(both->gpu, both->engine, scene, &timed.resident));
    row.voxels = timed.cpu.count;
    snprintf(title, sizeof title, "**Frame: %s, at %u, to a list and an octree**", name, plan->side);
    time_result(&timed, 0, row, found);
    snprintf(title, sizeof title, "**Frame: the same without the list**");
    time_result(&timed, VXL_GL_WITHOUT_LIST, row, found);
    vxl_gl_scene_destroy(both->engine, timed.resident);
    free_list(&timed.cpu);
}
