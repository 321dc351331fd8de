#include "platform/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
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
#endif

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
#ifdef __linux__
    if (started)
        move_to_another_core(handle);
#endif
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
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (size_t)CPU_COUNT(&cores);
#endif
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

_Static_assert(sizeof(pthread_mutex_t) <= offsetof(vxl_mutex, state) &&
                   sizeof(pthread_cond_t) <= offsetof(vxl_condition, state),
               "the system's objects must fit in ours");

/* Not every system's initializers are zeros, so the first thread to use an object copies one into it. */
static void *set_up(void *storage, _Atomic int *state, const void *initial, size_t bytes) {
    enum { UNUSED, BEING_SET_UP, READY };
    if (*state == UNUSED && atomic_compare_exchange_strong(state, &(int){UNUSED}, BEING_SET_UP)) {
        memcpy(storage, initial, bytes);
        *state = READY;
    }
    while (*state != READY)
        sched_yield();
    return storage;
}

static pthread_mutex_t *system_mutex(vxl_mutex *mutex) {
    static const pthread_mutex_t initial = PTHREAD_MUTEX_INITIALIZER;
    return set_up(mutex->storage, &mutex->state, &initial, sizeof initial);
}

static pthread_cond_t *system_condition(vxl_condition *condition) {
    static const pthread_cond_t initial = PTHREAD_COND_INITIALIZER;
    return set_up(condition->storage, &condition->state, &initial, sizeof initial);
}

void vxl_mutex_lock(vxl_mutex *mutex) {
    pthread_mutex_lock(system_mutex(mutex));
}

void vxl_mutex_unlock(vxl_mutex *mutex) {
    pthread_mutex_unlock(system_mutex(mutex));
}

void vxl_condition_wait(vxl_condition *condition, vxl_mutex *mutex) {
    pthread_cond_wait(system_condition(condition), system_mutex(mutex));
}

static struct timespec time_after(clockid_t clock, double seconds) {
    struct timespec now;
    clock_gettime(clock, &now);
    const int64_t nanoseconds = now.tv_nsec + (int64_t)(seconds * 1e9);
    return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

void vxl_condition_wait_for(vxl_condition *condition, vxl_mutex *mutex, double most_seconds) {
#ifdef __GLIBC__ /* setting the date back then cannot lengthen the wait */
    const struct timespec end = time_after(CLOCK_MONOTONIC, most_seconds);
    pthread_cond_clockwait(system_condition(condition), system_mutex(mutex), CLOCK_MONOTONIC, &end);
#else
    const struct timespec end = time_after(CLOCK_REALTIME, most_seconds);
    pthread_cond_timedwait(system_condition(condition), system_mutex(mutex), &end);
#endif
}

void vxl_condition_wake_all(vxl_condition *condition) {
    pthread_cond_broadcast(system_condition(condition));
}
