/* Threads, mutexes and conditions. Only the thread pool starts threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The caller fills in `run` and `argument`. It must not move until it is joined. */
typedef struct vxl_thread {
    void (*run)(void *argument);
    void *argument;
    uintptr_t handle;
} vxl_thread;

/* These two hold the system's own objects, which are set up on first use. Zeroed, they are ready for that,
 * and they need no freeing. */
typedef struct vxl_mutex {
    uint64_t storage[8];
    _Atomic int state;
} vxl_mutex;

typedef struct vxl_condition {
    uint64_t storage[8];
    _Atomic int state;
} vxl_condition;

/* False if the system has no more threads, or none. */
bool vxl_thread_start(vxl_thread *thread, size_t stack_bytes);
void vxl_thread_join(const vxl_thread *thread);
/* A number that no other running thread has. */
uintptr_t vxl_current_thread(void);
/* How many cores the calling thread may run on; at least 1. */
size_t vxl_core_count(void);

void vxl_mutex_lock(vxl_mutex *mutex);
void vxl_mutex_unlock(vxl_mutex *mutex);

/* Both unlock the mutex while they sleep, and may return without having been woken. */
void vxl_condition_wait(vxl_condition *condition, vxl_mutex *mutex);
void vxl_condition_wait_for(vxl_condition *condition, vxl_mutex *mutex, double most_seconds);
void vxl_condition_wake_all(vxl_condition *condition);
