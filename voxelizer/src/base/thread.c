#include "base/thread.h"

#include <sched.h>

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

bool vxl_start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                      void *argument) {
    if (pthread_create(thread, attributes, run, argument) != 0)
        return false;
    move_to_another_core(*thread);
    return true;
}
