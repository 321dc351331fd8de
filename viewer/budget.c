#include "budget.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The driver may keep a copy, and a file that is read again is there twice for a moment. */
enum { SHARE_OF_MEMORY = 4 };

/* 0 if there is none. */
static uint64_t limit_in_file(const char *path) {
    char text[32] = "";
    FILE *file = fopen(path, "re");
    const bool was_read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    return was_read ? strtoull(text, NULL, 10) : 0;
}

uint64_t default_node_bytes(void) {
    struct rlimit space = {0};
    struct rlimit data = {0};
    (void)getrlimit(RLIMIT_AS, &space);
    (void)getrlimit(RLIMIT_DATA, &data);
    const uint64_t limits[] = {(uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize(), space.rlim_cur,
                               data.rlim_cur, limit_in_file("/sys/fs/cgroup/memory.max"), /* a container's */
                               limit_in_file("/sys/fs/cgroup/memory/memory.limit_in_bytes")};
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        least = limits[i] > 0 && limits[i] < least ? limits[i] : least;
    return least / SHARE_OF_MEMORY;
}
