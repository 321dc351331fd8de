/* The program of scripts/gpu-report: compares every kind of job on a GPU with the CPU, times the passes of a
 * frame, and prints one table. It uses only the library's public interface. */
#include "frames.h"
#include "jobs.h"
#include "scenes.h"
#include "table.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <voxelizer/model.h>

enum { EXIT_JOB_FAILED = 1, EXIT_CANNOT_RUN = 2 };

static const char usage[] =
    "usage: gpu_report [--quick] [gpu:N] [MODEL]...\n"
    "Compares every kind of job on a GPU with the CPU, times each pass, and prints a Markdown table.\n"
    "  --quick  small jobs that take some seconds; their times mean little\n"
    "  gpu:N    the device; by default the preferred GPU\n"
    "  MODEL    files to compare in place of lighthouse.glb\n"
    "The exit status is 0 if all jobs match, 1 if one differs or fails, and 2 if the report cannot run.\n";

/* A torus of 132 segments has 69,696 triangles, about as many as the bunny, and one of 750 has 2,250,000. */
enum { BUNNY_SEGMENTS = 132 };

typedef struct workload {
    job_sizes jobs;
    frame_plan frames;
} workload;

static const workload on_hardware = {{1024, BUNNY_SEGMENTS, 750, .runs = 5}, {1024, MAX_FRAMES, 0.5}};
static const workload in_software = {{512, BUNNY_SEGMENTS, 750, .runs = 3}, {1024, 5}};
static const workload quick = {{64, 56, 80, .runs = 2}, {64, 3}};

typedef struct model {
    const char *path;
    vxl_scene *scene;
} model;

typedef struct request {
    bool is_quick;
    const char *device;
    model *models;
    int model_count;
} request;

static bool read_arguments(int argc, char **argv, request *asked, verdict *found) {
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        const bool is_device = strncmp(word, "gpu:", 4) == 0;
        if (strcmp(word, "--quick") == 0)
            asked->is_quick = true;
        else if (word[0] == '-')
            return note_problem(found, "unknown option %s; try --help", word);
        else if (is_device && asked->device)
            return note_problem(found, "a report is on one device, but %s and %s were given", asked->device,
                                word);
        else if (is_device)
            asked->device = word;
        else
            asked->models[asked->model_count++].path = word;
    }
    return true;
}

/* Looks beside this program, where --pack puts the models, and then in `folder`. */
static bool find_file(const char *name, const char *folder, char path[PATH_MAX]) {
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
        const int length = (int)(strrchr(program, '/') - program);
        if (snprintf(path, PATH_MAX, "%.*s/%s", length, program, name) < PATH_MAX && access(path, R_OK) == 0)
            return true;
    }
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && access(path, R_OK) == 0;
}

static void print_warning(void *user, vxl_log_kind kind, const char *text) {
    (void)user;
    if (kind != VXL_LOG_NOTE)
        fprintf(stderr, "gpu-report: warning: %s\n", text);
}

/* Loading comes before any job, so that a wrong path costs no time. */
static bool load_models(request *asked, verdict *found) {
    static char lighthouse[PATH_MAX];
    if (asked->model_count == 0 && find_file("lighthouse.glb", MODELS_DIR, lighthouse))
        asked->models[asked->model_count++].path = lighthouse;
    const vxl_context_options options = {sizeof options, .device = "cpu", .log = print_warning};
    vxl_context *context = NULL;
    vxl_status status = vxl_context_create(&options, &context);
    for (int i = 0; i < asked->model_count && status == VXL_OK; i++)
        status = vxl_scene_load(context, asked->models[i].path, NULL, &asked->models[i].scene);
    const bool are_loaded = succeeded(found, context, status);
    vxl_context_destroy(context);
    return are_loaded;
}

static bool make_timed_scene(vxl_context *context, vxl_scene **scene, const char **name, verdict *found) {
    char path[PATH_MAX];
    if (!find_file("bunny.obj", "/usr/share/glmark2/models", path)) {
        *name = "generated torus with vertex colours (the bunny is not installed)";
        const scene_recipe recipe = {SCENE_VERTEX_COLOURS, BUNNY_SEGMENTS};
        return succeeded(found, context, generate_scene(context, recipe, scene));
    }
    *name = "Stanford bunny with vertex colours";
    vxl_scene *bunny = NULL;
    const bool is_made = succeeded(found, context, vxl_scene_load(context, path, NULL, &bunny)) &&
                         succeeded(found, context, copy_with_vertex_colours(context, bunny, scene));
    vxl_scene_destroy(bunny);
    return is_made;
}

static void print_processor(void) {
    char line[256];
    const char *name = NULL;
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && !name && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, "model name", strlen("model name")) == 0)
            name = strstr(line, ": ");
    }
    if (file)
        fclose(file);
    print_row((table_row){"CPU"}, "%s, %ld logical cores online", name ? name + 2 : "unnamed",
              sysconf(_SC_NPROCESSORS_ONLN));
}

static void print_machine(const devices *both, bool is_quick) {
    const char *vendor = (const char *)both->gl.GetString(GL_VENDOR);
    const char *version = (const char *)both->gl.GetString(GL_VERSION);
    print_table_head(both->name);
    print_row((table_row){"Device"}, "%s, %s%s", both->id, both->name,
              both->is_hardware ? "" : ". **This is a software renderer: these are not GPU figures.**");
    print_row((table_row){"Driver"}, "%s, OpenGL %s", vendor ? vendor : "unnamed", version ? version : "4.5");
    print_processor();
    print_row((table_row){"Method"}, "voxelizer %s%s. Jobs: wall time of the best run. Frames: %s",
              vxl_version(), is_quick ? ", --quick" : "",
              both->has_timers ? "GL timestamps and timer queries."
                               : "wall clocks, since this device's timer queries do not measure its work.");
}

static int report(const devices *both, const request *asked, const char *timed_name, const vxl_scene *timed) {
    const workload *sizes = both->is_hardware ? &on_hardware : &in_software;
    if (asked->is_quick)
        sizes = &quick;
    print_machine(both, asked->is_quick);
    compare_generated_jobs(both, &sizes->jobs);
    compare_moving_scene(both, &sizes->jobs);
    for (const model *each = asked->models; each < asked->models + asked->model_count; each++) {
        const char *slash = strrchr(each->path, '/');
        compare_model(both, &sizes->jobs, slash ? slash + 1 : each->path, each->scene);
    }
    if (asked->model_count == 0)
        print_row((table_row){"lighthouse.glb"}, "not compared, since it is not beside the program");
    time_frames(both, &sizes->frames, timed_name, timed);
    return print_table_end() ? EXIT_SUCCESS : EXIT_JOB_FAILED;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return fputs(usage, stdout) < 0 ? EXIT_CANNOT_RUN : EXIT_SUCCESS;
    }
    request asked = {.models = allocate_or_exit((size_t)argc, sizeof *asked.models)};
    devices both = {0};
    verdict found = {0};
    vxl_scene *timed = NULL;
    const char *timed_name = NULL;
    int status = EXIT_CANNOT_RUN;
    if (read_arguments(argc, argv, &asked, &found) && open_devices(asked.device, &both, &found) &&
        load_models(&asked, &found) && make_timed_scene(both.cpu, &timed, &timed_name, &found))
        status = report(&both, &asked, timed_name, timed);
    else
        fprintf(stderr, "gpu-report: %s\n", found.problem);
    vxl_scene_destroy(timed);
    for (int i = 0; i < asked.model_count; i++)
        vxl_scene_destroy(asked.models[i].scene);
    free(asked.models);
    close_devices(&both);
    if (ferror(stdout)) {
        fputs("gpu-report: cannot write the table\n", stderr);
        return EXIT_CANNOT_RUN;
    }
    return status;
}
