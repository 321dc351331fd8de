/* Tasks that run on several threads, and whose results the calling thread takes in order. It runs tasks too
 * while the next result is not ready. */
#pragma once

#include "base/context.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct vxl_conveyor vxl_conveyor;

/* One of a conveyor's threads. Number 0 is the calling one. */
typedef struct vxl_hand {
    vxl_conveyor *conveyor;
    size_t number;
    pthread_t thread;
} vxl_hand;

/* Leaves the context alone. The conveyor gives VXL_ERROR_MEMORY its message. */
typedef vxl_status (*vxl_conveyor_fn)(void *argument, size_t task, const vxl_hand *hand);

typedef struct vxl_conveyor_plan {
    vxl_conveyor_fn run;
    void *argument;
    size_t tasks, threads;
    size_t window;      /* task n starts only once the caller has taken the one after task n - window */
    size_t stack_bytes; /* 0 for a small one */
} vxl_conveyor_plan;

/* Zeroed, it is stopped. It must not move while it runs. */
struct vxl_conveyor {
    vxl_conveyor_plan plan;
    vxl_context *context;
    vxl_hand *hands;
    size_t hand_count;
    pthread_mutex_t lock;
    pthread_cond_t has_room, has_result;
    size_t claimed, taken, released;
    bool *finished;     /* by task, modulo the window */
    atomic_int failure; /* the first, as a vxl_status */
};

/* Runs on fewer threads if no more can start. Follow it with vxl_conveyor_stop() whatever it returns. */
vxl_status vxl_conveyor_start(vxl_context *context, vxl_conveyor_plan plan, vxl_conveyor *conveyor);
/* Returns once task number `taken` has finished, and counts it. Fails if any task has. */
vxl_status vxl_conveyor_take(vxl_conveyor *conveyor);
/* Abandons the remaining tasks, and returns when none runs. */
void vxl_conveyor_stop(vxl_conveyor *conveyor);

/* All three, for tasks whose order does not matter. */
vxl_status vxl_convey_all(vxl_context *context, vxl_conveyor_fn run, void *argument, size_t tasks,
                          size_t threads);

/* A long task asks this now and then, and returns what it gets unless that is VXL_OK. */
vxl_status vxl_hand_may_go_on(const vxl_hand *hand);
