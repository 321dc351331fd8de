#include "platform/system.h"

#include "platform/posix/posix.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;

void vxl_lock_forking(void) {
    pthread_mutex_lock(&fork_lock);
}

void vxl_unlock_forking(void) {
    pthread_mutex_unlock(&fork_lock);
}

double vxl_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

vxl_cause vxl_last_error(void) {
    vxl_cause cause;
    const int number = errno;
    vxl_lock_forking();
    snprintf(cause.text, sizeof cause.text, "%s", strerror(number));
    vxl_unlock_forking();
    errno = number;
    return cause;
}

bool vxl_boot_id(char id[VXL_BOOT_ID_BYTES]) {
    return vxl_read_start("/proc/sys/kernel/random/boot_id", id, VXL_BOOT_ID_BYTES) == VXL_BOOT_ID_BYTES;
}

uint64_t vxl_number_in_file(const char *path) {
    char text[32] = "";
    vxl_read_start(path, text, sizeof text - 1);
    return strtoull(text, NULL, 10);
}

uint64_t vxl_memory_limit(void) {
    struct rlimit space = {0};
    struct rlimit data = {0};
    (void)getrlimit(RLIMIT_AS, &space);
    (void)getrlimit(RLIMIT_DATA, &data);
    const uint64_t limits[] = {(uint64_t)sysconf(_SC_PHYS_PAGES) * vxl_page_bytes(), space.rlim_cur,
                               data.rlim_cur, vxl_number_in_file("/sys/fs/cgroup/memory.max"),
                               vxl_number_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes")};
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        least = limits[i] > 0 && limits[i] < least ? limits[i] : least;
    return least;
}
