/* Running a function in a child process that is a copy of this one, which fails on a system without fork();
 * and this process's own signals and terminal. */
#pragma once

#include "platform/file.h"

typedef struct vxl_process_limits {
    double seconds, bytes; /* of processor time, and of memory */
} vxl_process_limits;

typedef struct vxl_process_end {
    enum {
        VXL_PROCESS_SUCCEEDED, /* or the calling program reaps its children, so that nothing is known */
        VXL_PROCESS_FAILED,
        VXL_PROCESS_OUT_OF_TIME,
        VXL_PROCESS_KILLED, /* from outside, as when the system runs out of memory */
        VXL_PROCESS_CRASHED
    } kind;
    const char *crash; /* such as "Segmentation fault" for VXL_PROCESS_CRASHED; otherwise NULL */
} vxl_process_end;

typedef struct vxl_child {
    intptr_t process;
    vxl_file pipe;          /* from the child; it is closed once the child has gone */
    bool may_inherit_locks; /* this process had other threads, whose locks stay held in the child */
    int idle_milliseconds;  /* for such a child, how long it has used no processor time */
    int64_t nanoseconds_used;
} vxl_child;

/* The child calls `run` and exits. It has none of the caller's signal handlers, prints nothing, and does not
 * outlive the calling thread. If this succeeds, vxl_child_end() must follow. */
bool vxl_child_start(vxl_child *child, void (*run)(void *argument, vxl_file pipe), void *argument);
/* For the child to call, at any time. The memory is in addition to what it started with. */
void vxl_child_set_limits(vxl_process_limits limits);
/* Waits at most that long for the child to send anything, and returns how many bytes it read. */
size_t vxl_child_read(vxl_child *child, void *data, size_t bytes, int milliseconds);
/* Waits for the child to end, having killed it if `kills` is set and its pipe is open. */
vxl_process_end vxl_child_end(vxl_child *child, bool kills);

/* Held while a library such as Assimp runs in this process, and while a child starts. Its last error belongs
 * to the whole process, and a child that was forked meanwhile could inherit one of its locks. */
void vxl_lock_foreign_code(void);
void vxl_unlock_foreign_code(void);

/* Differs between a process and one that it forks. */
uint64_t vxl_process_id(void);

/* The calls below concern a whole program, so the library itself never makes them. This one handles Ctrl-C
 * and other requests to stop. A signal that is ignored, as under nohup, stays so. */
void vxl_handle_stop_signals(void (*handler)(int));
/* A closed pipe or a limit on file size then makes the write fail, which can be reported. */
void vxl_ignore_write_signals(void);
/* For a program that forks while its other threads may be in the library. The first waits until they hold
 * none of the library's locks, and both processes must call the second. */
void vxl_before_fork(void);
void vxl_after_fork(void);
bool vxl_stderr_is_terminal(void);
