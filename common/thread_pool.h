/* The thread pool: numbered tasks, which start in order on whichever thread is free. Every thread of the
 * library and the viewer belongs to one. Pools share nothing, so they may run nested and side by side. */
#pragma once

#include "platform/thread.h"

#include <stdatomic.h>
#include <voxelizer/context.h>

/* A stack as large as a process's first, for tasks that call other people's libraries. */
enum { VXL_LARGE_STACK_BYTES = 8 << 20 };

typedef struct vxl_pool vxl_pool;

typedef struct vxl_pool_thread {
    vxl_pool *pool;
    size_t number; /* below the plan's `threads`; 0 is the calling thread, unless the pool is in the
                      background */
    size_t task;   /* the one that it is running, or SIZE_MAX */
    vxl_thread system;
} vxl_pool_thread;

/* Any status but VXL_OK fails the pool. */
typedef vxl_status (*vxl_task_fn)(void *argument, size_t task, const vxl_pool_thread *thread);

typedef struct vxl_task_plan {
    vxl_task_fn run;
    void *argument;
    size_t tasks, threads; /* SIZE_MAX tasks never run out */
    size_t lookahead;      /* how many tasks may start before vxl_pool_allow() allows more */
    size_t stack_bytes;    /* 0 for a small stack */
    bool is_background;    /* the calling thread is not one of the threads, and runs no tasks */
} vxl_task_plan;

/* Zeroed, it is stopped. It must not move while it runs. */
struct vxl_pool {
    vxl_task_plan plan;
    vxl_pool_thread *helpers; /* the threads that it started */
    size_t helper_count;
    vxl_mutex lock; /* guards changes to all below, and each helper's `task` */
    vxl_condition has_task, has_result;
    size_t allowed, awaited; /* numbers of tasks, like `started` */
    atomic_size_t started;
    _Atomic vxl_status failure; /* the first one */
};

/* Starts fewer threads than planned if no more can start. A background pool with none runs nothing. */
void vxl_pool_start(vxl_pool *pool, vxl_task_plan plan);
/* Lets `count` more tasks start. */
void vxl_pool_allow(vxl_pool *pool, size_t count);
/* Returns false if the first `count` tasks have finished or the pool has failed. Otherwise it runs one task,
 * or if it cannot, waits for one to finish for `most_seconds` at most. */
bool vxl_pool_step(vxl_pool *pool, size_t count, double most_seconds);
/* Steps until every task that is allowed has finished, or the pool has failed. */
void vxl_pool_finish(vxl_pool *pool);
/* Lets no more tasks start, unless `status` is VXL_OK. */
void vxl_pool_fail(vxl_pool *pool, vxl_status status);
/* Abandons the tasks that have not started, and returns once the threads have ended. */
void vxl_pool_stop(vxl_pool *pool);
