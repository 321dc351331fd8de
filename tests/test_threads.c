/* Several threads use all of the library at once, each with its own context, and get what one gets alone.
 * Then come tests of the thread pool itself. */
#include "base/task_queue.h"
#include "support/support.h"

#include <ftw.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>

enum { THREADS = 4, PATH_BYTES = 256, HEIGHT = 70 };

#define CASTLE GOLDEN_DIR "/job-v1/castle.obj"

typedef struct user {
    pthread_t thread;
    vxl_context *own;
    char folder[PATH_BYTES / 2];
    size_t first_step;
    vxl_status status;
    const vxl_scene *scene; /* these two are everyone's */
    const vxl_octree *octree;
} user;

typedef struct path {
    char text[PATH_BYTES];
} path;

static path in_folder(const user *who, const char *name) {
    path made;
    snprintf(made.text, sizeof made.text, "%s/%s", who->folder, name);
    return made;
}

static vxl_status run(const user *who, vxl_job job, const char *name, uint32_t solid) {
    const path output = in_folder(who, name);
    const vxl_grid_options grid = {sizeof grid, HEIGHT};
    const vxl_shape_options shape = {sizeof shape, .solid = solid};
    job.struct_size = sizeof job;
    job.grid = &grid;
    job.shape = &shape;
    job.output = output.text;
    return vxl_run(who->own, &job, NULL);
}

/* All but the first need libraries that are loaded on first use. */
static vxl_status read_models(const user *who) {
    static const char *const models[][2] = {{DEMO_MODEL, "lighthouse.svoz"},
                                            {ASSIMP_MODELS "Collada/duck.dae", "duck.svoz"},
                                            {ASSIMP_MODELS "3MF/box.3mf", "box.svoz"},
                                            {ASSIMP_MODELS "OBJ/spider.obj", "spider.svoz"}};
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < COUNT_OF(models) && status == VXL_OK; i++)
        status = run(who, (vxl_job){.model = models[i][0]}, models[i][1], VXL_SOLID_NONE);
    return status;
}

static vxl_status fill_an_obj(const user *who) {
    return run(who, (vxl_job){.model = CASTLE}, "castle.svo", VXL_SOLID_ENCLOSED);
}

static vxl_status pose_a_baked_scene(const user *who) {
    const vxl_load_options load = {sizeof load, .animation = "bend", .time = 0.5};
    return run(who, (vxl_job){.model = GOLDEN_DIR "/puppet-v1.vxb", .load = &load}, "puppet.svo",
               VXL_SOLID_NONE);
}

static vxl_status share_a_scene(const user *who) {
    const vxl_status status = vxl_scene_save(who->own, who->scene, in_folder(who, "shared.vxb").text);
    return status == VXL_OK ? run(who, (vxl_job){.scene = who->scene}, "shared.svoz", VXL_SOLID_FILLED)
                            : status;
}

static vxl_status share_an_octree(const user *who) {
    static const char *const names[] = {"a.svo", "a.svoz", "a.vox",  "a.schem", "a.binvox", "a.npy",
                                        "a.npz", "a.vdb",  "a.nrrd", "a.vti",   "a.ply",    "a.glb"};
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < COUNT_OF(names) && status == VXL_OK; i++)
        status = vxl_octree_save(who->own, who->octree, in_folder(who, names[i]).text, NULL);
    const vxl_level_options level = {sizeof level, 4};
    return status == VXL_OK ? vxl_convert_file(who->own, in_folder(who, "a.vox").text, &level,
                                               in_folder(who, "b.svoz").text, NULL, NULL)
                            : status;
}

static vxl_status make_tilesets(const user *who) {
    const vxl_status status = vxl_run_batch(who->own, in_folder(who, "job.json").text, NULL, NULL);
    vxl_tileset_info info = {sizeof info};
    return status == VXL_OK ? vxl_describe_tileset(who->own, in_folder(who, "tiles/tileset.json").text, &info)
                            : status;
}

/* A message belongs to its context, also where it comes from Assimp's one string. */
static vxl_status fail_in_assimp(const user *who) {
    vxl_scene *scene = NULL;
    const path broken = in_folder(who, "broken.what");
    const bool is_refused = vxl_scene_load(who->own, broken.text, NULL, &scene) == VXL_ERROR_DATA;
    const char *message = vxl_message(who->own);
    return is_refused && strstr(message + 1, broken.text) ? VXL_OK : VXL_ERROR_DATA;
}

static void *take_steps(void *argument) {
    static vxl_status (*const steps[])(const user *) = {read_models,        fail_in_assimp, fill_an_obj,
                                                        pose_a_baked_scene, share_a_scene,  share_an_octree,
                                                        make_tilesets};
    user *who = argument;
    for (size_t i = 0; i < COUNT_OF(steps) && who->status == VXL_OK; i++)
        who->status = steps[(who->first_step + i) % COUNT_OF(steps)](who);
    return NULL;
}

static user new_user(size_t number, const vxl_scene *scene, const vxl_octree *octree) {
    static const char job[] =
        "{\"source\": \"" GOLDEN_DIR "\", \"pattern\": [\"*.obj\", \"*.vxb\"], \"destination\": \"tiles\","
        "\"format\": \"tiles\", \"voxelSize\": 0.2, \"tileSize\": 16, \"subtreeSize\": 9}";
    /* Two take each step at about the same time, and the others are elsewhere meanwhile. */
    user who = {
        .own = context_on(NULL, 3, 0), .first_step = number / 2 * 3, .scene = scene, .octree = octree};
    snprintf(who.folder, sizeof who.folder, "%s%zu", scratch_path("user"), number);
    assert_int_equal(mkdir(who.folder, 0777), 0);
    write_bytes(in_folder(&who, "job.json").text, job, strlen(job));
    write_bytes(in_folder(&who, "broken.what").text, "", 1);
    return who;
}

static const user *compared_users[2];
static size_t compared_files;

static int compare_file(const char *name, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)place;
    if (kind != FTW_F || strstr(name, "/.voxelizer/"))
        return 0;
    size_t bytes[2] = {0};
    void *wanted = read_bytes(name, &bytes[0]);
    void *found =
        read_bytes(in_folder(compared_users[1], name + strlen(compared_users[0]->folder)).text, &bytes[1]);
    if (bytes[0] != bytes[1] || memcmp(wanted, found, bytes[0]) != 0)
        fail_msg("%s differs in %s", name, compared_users[1]->folder);
    free(wanted);
    free(found);
    compared_files++;
    return 0;
}

TEST(threads_with_their_own_contexts_get_what_one_gets_alone) {
    vxl_scene *scene = demo_scene();
    const vxl_grid grid = fitted_grid(scene, HEIGHT);
    vxl_octree *octree = octree_of(context, scene, &grid);
    user users[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        users[i] = new_user(i, scene, octree);
    /* They come first, so that whatever is set up on first use is contended for. */
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&users[i].thread, NULL, take_steps, &users[i]), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(users[i].thread, NULL);
    user alone = new_user(THREADS, scene, octree);
    take_steps(&alone);
    check_status(alone.own, alone.status, VXL_OK, "", __FILE__, __LINE__);
    compared_users[0] = &alone;
    for (size_t i = 0; i < THREADS; i++) {
        check_status(users[i].own, users[i].status, VXL_OK, "", __FILE__, __LINE__);
        compared_users[1] = &users[i];
        assert_int_equal(nftw(alone.folder, compare_file, 8, FTW_PHYS), 0);
        remove_folder(users[i].folder);
        vxl_context_destroy(users[i].own);
    }
    assert_true(compared_files > 25 * THREADS);
    remove_folder(alone.folder);
    vxl_context_destroy(alone.own);
    vxl_octree_destroy(octree);
    vxl_scene_destroy(scene);
}

static vxl_status read_cores(void *cores, size_t task, const vxl_pool_thread *thread) {
    (void)task;
    (void)thread;
    return sched_getaffinity(0, sizeof(cpu_set_t), cores) == 0 ? VXL_OK : VXL_ERROR_ARGUMENT;
}

TEST(a_helper_thread_may_use_the_cores_of_its_creator) {
    cpu_set_t before;
    cpu_set_t after;
    cpu_set_t helpers;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    vxl_pool pool;
    vxl_pool_start(&pool, (vxl_task_plan){read_cores, &helpers, 1, 1, .is_background = true});
    vxl_pool_allow(&pool, 1);
    vxl_pool_finish(&pool);
    assert_int_equal(pool.failure, VXL_OK);
    vxl_pool_stop(&pool);
    assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
    assert_true(CPU_EQUAL(&before, &after) && CPU_EQUAL(&before, &helpers));
}

enum { TASKS = 2000, LOOKAHEAD = 5, FAILING_TASK = 700 };

typedef struct task_record {
    size_t results[LOOKAHEAD];
    atomic_size_t runs;
    atomic_bool is_busy[THREADS];
    size_t failing_task;
} task_record;

/* Fails with VXL_ERROR_ARGUMENT if two threads have the same number. */
static vxl_status square(void *argument, size_t task, const vxl_pool_thread *thread) {
    task_record *record = argument;
    if (thread->number >= THREADS || atomic_exchange(&record->is_busy[thread->number], true))
        return VXL_ERROR_ARGUMENT;
    record->runs++;
    sched_yield();
    record->results[task % LOOKAHEAD] = task * task;
    record->is_busy[thread->number] = false;
    return task == record->failing_task ? VXL_ERROR_MEMORY : VXL_OK;
}

/* Returns how many results it took before the end or a failure, which it leaves in `status`. */
static size_t take_squares(task_record *record, size_t stack_bytes, vxl_status *status) {
    vxl_task_queue queue;
    vxl_task_queue_start(context, (vxl_task_plan){square, record, TASKS, THREADS, LOOKAHEAD, stack_bytes},
                         &queue);
    assert_int_equal(queue.pool.helper_count, stack_bytes ? 0 : THREADS - 1);
    size_t task = 0;
    for (; task < TASKS && (*status = vxl_task_queue_take(&queue)) == VXL_OK; task++) {
        assert_int_equal(record->results[task % LOOKAHEAD], task * task);
        assert_in_range(record->runs, task + 1, task + LOOKAHEAD);
    }
    vxl_task_queue_stop(&queue);
    return task;
}

TEST(results_come_in_order_and_within_the_lookahead_even_if_no_thread_can_start) {
    const size_t stacks[] = {0, SIZE_MAX / 4};
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        task_record record = {.failing_task = TASKS};
        vxl_status status = VXL_OK;
        assert_int_equal(take_squares(&record, stacks[i], &status), TASKS);
        assert_int_equal(record.runs, TASKS);
    }
}

TEST(a_failed_task_stops_the_queue) {
    task_record record = {.failing_task = FAILING_TASK};
    vxl_status status = VXL_OK;
    assert_in_range(take_squares(&record, 0, &status), FAILING_TASK - LOOKAHEAD + 1, FAILING_TASK);
    assert_int_equal(status, VXL_ERROR_MEMORY);
    assert_string_equal(vxl_message(context), "out of memory");
    assert_in_range(record.runs, FAILING_TASK + 1, FAILING_TASK + LOOKAHEAD);
}

static vxl_status note_thread(void *threads, size_t task, const vxl_pool_thread *thread) {
    (void)thread;
    ((uintptr_t *)threads)[task] = vxl_current_thread();
    return VXL_OK;
}

TEST(a_background_pool_runs_only_what_is_allowed_and_keeps_its_thread) {
    uintptr_t threads[4] = {0};
    vxl_pool pool;
    vxl_pool_start(&pool, (vxl_task_plan){note_thread, threads, SIZE_MAX, 1, .is_background = true});
    for (size_t task = 0; task + 1 < COUNT_OF(threads); task++) {
        vxl_pool_allow(&pool, 1);
        vxl_pool_finish(&pool);
        assert_true(threads[task] != 0 && threads[task] != vxl_current_thread());
        assert_true(threads[task] == threads[0] && threads[task + 1] == 0);
    }
    vxl_pool_stop(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_with_their_own_contexts_get_what_one_gets_alone),
        cmocka_unit_test(results_come_in_order_and_within_the_lookahead_even_if_no_thread_can_start),
        cmocka_unit_test(a_failed_task_stops_the_queue),
        cmocka_unit_test(a_background_pool_runs_only_what_is_allowed_and_keeps_its_thread),
        cmocka_unit_test(a_helper_thread_may_use_the_cores_of_its_creator)};
    return RUN_TESTS(tests);
}
