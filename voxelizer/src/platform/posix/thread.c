/* This relies on PTHREAD_MUTEX_INITIALIZER and PTHREAD_COND_INITIALIZER being all zeros, as on Linux. */
#include "platform/thread.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(vxl_mutex) &&
                   sizeof(pthread_cond_t) <= sizeof(vxl_condition),
               "the system's objects must fit in ours");

/* Linux often queues a young process's new thread behind its busy creator for several milliseconds, while
 * other cores are idle. Barring that core for a moment moves the thread, which is then free to run anywhere.
 */
static void move_to_another_core(pthread_t thread) {
    cpu_set_t allowed;
    const int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)own, &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

static void *run_thread(void *argument) {
    const vxl_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

bool vxl_thread_start(vxl_thread *thread, size_t stack_bytes) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t handle = {0};
    const bool started = pthread_create(&handle, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (started)
        move_to_another_core(handle);
    thread->handle = (uintptr_t)handle;
    return started;
}

void vxl_thread_join(const vxl_thread *thread) {
    pthread_join((pthread_t)thread->handle, NULL);
}

uintptr_t vxl_current_thread(void) {
    return (uintptr_t)pthread_self();
}

size_t vxl_core_count(void) {
    cpu_set_t cores;
    const long count =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

void vxl_mutex_lock(vxl_mutex *mutex) {
    pthread_mutex_lock((pthread_mutex_t *)mutex);
}

void vxl_mutex_unlock(vxl_mutex *mutex) {
    pthread_mutex_unlock((pthread_mutex_t *)mutex);
}

void vxl_condition_wait(vxl_condition *condition, vxl_mutex *mutex) {
    pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex);
}

void vxl_condition_wait_for(vxl_condition *condition, vxl_mutex *mutex, double most_seconds) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t nanoseconds = now.tv_nsec + (int64_t)(most_seconds * 1e9);
    const struct timespec end = {now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_cond_clockwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, CLOCK_MONOTONIC, &end);
}

void vxl_condition_wake_all(vxl_condition *condition) {
    pthread_cond_broadcast((pthread_cond_t *)condition);
}
