/* A reader's child process that inherits a lock which another thread holds. */
#include "import/isolate.h"
#include "import/readers.h"
#include "support/support.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_held, may_release;
static pthread_t holder;
static int forks, messages;
static bool shortens_waits, spins;

/* This replaces the C library's function, so that a minute of waiting can pass in under two seconds. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's names are reserved
int poll(struct pollfd *files, nfds_t count, int milliseconds) {
    const long wait = shortens_waits ? 1 : milliseconds;
    const struct timespec timeout = {wait / 1000, wait % 1000 * 1000000};
    return ppoll(files, count, wait < 0 ? NULL : &timeout, NULL);
}

static void count_fork(void) {
    forks++;
}

static void count_message(__attribute__((unused)) void *user, __attribute__((unused)) vxl_log_kind kind,
                          const char *text) {
    assert_string_equal(text, messages++ == 0 ? "before the lock" : "after the lock");
}

static void *hold_lock(__attribute__((unused)) void *argument) {
    pthread_mutex_lock(&lock);
    sem_post(&is_held);
    sem_wait(&may_release);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static vxl_status release_lock(__attribute__((unused)) vxl_context *own) {
    sem_post(&may_release);
    pthread_join(holder, NULL);
    return VXL_OK;
}

static vxl_status read_under_lock(vxl_import *import, __attribute__((unused)) const void *argument) {
    vxl_log(import->context, VXL_LOG_NOTE, "before the lock");
    setrlimit(RLIMIT_CPU, &(struct rlimit){1, 100});
    while ((spins ? pthread_mutex_trylock(&lock) : pthread_mutex_lock(&lock)) != 0)
        continue;
    setrlimit(RLIMIT_CPU, &(struct rlimit){100, 100});
    vxl_log(import->context, VXL_LOG_NOTE, "after the lock");
    import->scene = demo_scene();
    import->is_posed = true;
    return VXL_OK;
}

/* The lock is held at the first fork. Gives the triangles that arrived. */
static uint64_t read_with(vxl_status (*after_fork)(vxl_context *), vxl_status wanted, const char *words) {
    vxl_context *own = context_on("cpu", 1, 0);
    own->log = count_message;
    forks = messages = 0;
    vxl_import import = {own, "model", .other_work = after_fork, .scene = empty_scene()};
    assert_int_equal(pthread_create(&holder, NULL, hold_lock, NULL), 0);
    sem_wait(&is_held);
    check_status(own, vxl_run_isolated(&import, &(vxl_isolated_reader){"The reader", read_under_lock}),
                 wanted, words, __FILE__, __LINE__);
    if (!after_fork)
        release_lock(own);
    assert_true(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
    const uint64_t triangles = import.scene->totals.usable_triangles;
    vxl_import_end(&import);
    vxl_scene_destroy(import.scene);
    vxl_context_destroy(own);
    return triangles;
}

TEST(a_waiting_child_is_replaced_and_nothing_is_said_twice) {
    vxl_scene *wanted = demo_scene();
    for (int kind = 0; kind < 2; kind++) {
        spins = kind == 1;
        assert_int_equal(read_with(release_lock, VXL_OK, ""), wanted->totals.usable_triangles);
        assert_int_equal(forks, 2);
        assert_int_equal(messages, 2);
    }
    vxl_scene_destroy(wanted);
}

TEST(a_lock_that_stays_held_is_an_error) {
    spins = true;
    read_with(NULL, VXL_ERROR_LIMIT, "in the time allowed");
    assert_int_equal(forks, 2);
    spins = false;
    shortens_waits = true;
    read_with(NULL, VXL_ERROR_LIMIT, "The reader did nothing for 32 s");
    shortens_waits = false;
    assert_int_equal(forks, 6);
    assert_int_equal(messages, 1);
}

int main(void) {
    sem_init(&is_held, 0, 0);
    sem_init(&may_release, 0, 0);
    pthread_atfork(count_fork, NULL, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_waiting_child_is_replaced_and_nothing_is_said_twice),
        cmocka_unit_test(a_lock_that_stays_held_is_an_error)};
    return RUN_TESTS(tests);
}
