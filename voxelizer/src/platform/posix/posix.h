/* What the files of this folder share. */
#pragma once

#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Sets `result` to the call's, and repeats the call for as long as a signal interrupts it. */
#define VXL_RETRY(result, call) while (((result) = (call)) < 0 && errno == EINTR)

/* A handle is the descriptor plus 1, so that -1 gives a file that is not open. */
static inline vxl_file vxl_file_of(int descriptor) {
    return (vxl_file){(uintptr_t)descriptor + 1};
}

static inline int vxl_descriptor_of(vxl_file file) {
    return (int)file.handle - 1;
}

static inline size_t vxl_page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* The number that a file of the kernel's starts with, or 0. */
uint64_t vxl_number_in_file(const char *path);

/* A forked child has only the thread that forked it, and would wait for ever on a lock that another held. So
 * this lock is held while forking, and around the C library's calls that lock locales, converters and the
 * dynamic loader. After a fork, both processes unlock it. */
void vxl_lock_forking(void);
void vxl_unlock_forking(void);

/* For a process just forked: none of the caller's signal handlers runs, no core is dumped, and on Linux it
 * does not outlive the thread that forked it. */
void vxl_detach_child(void);
/* For such a child: sets a limit such as RLIMIT_CPU, but no higher than the one that it inherited. */
void vxl_limit_child(uint8_t resource, double most);
/* Returns whether a child has ended, and if so how. */
bool vxl_reap(intptr_t process, bool waits, vxl_process_end *end);

/* For systems that cannot set this flag as they open a pipe or a pair of sockets. */
static inline bool vxl_close_on_exec(const int ends[2]) {
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}
