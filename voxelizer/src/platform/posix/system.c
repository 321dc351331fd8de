#include "platform/system.h"

#include "platform/posix/posix.h"
#include "platform/text.h"

#include <dlfcn.h>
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

static bool find_functions(void *library, const char *names, void *functions) {
    for (const char *name = names; *name; name += strlen(name) + 1) {
        void *address = dlsym(library, name);
        if (!address)
            return false;
        functions = vxl_mempcpy(functions, &address, sizeof address);
    }
    return true;
}

/* In WebAssembly without dynamic linking, dlopen() fails and says so. */
bool vxl_load_functions(const char *file, const char *names, void *functions, _Atomic bool *is_loaded,
                        vxl_cause *cause) {
    vxl_lock_forking();
    errno = 0;
    void *library = *is_loaded ? NULL : dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (library)
        *is_loaded = find_functions(library, names, functions);
    const bool is_done = *is_loaded;
    const int error = errno;
    if (!is_done)
        snprintf(cause->text, sizeof cause->text, "%s", error == ENOMEM ? "" : dlerror());
    if (!is_done && library)
        dlclose(library);
    vxl_unlock_forking();
    errno = error;
    return is_done;
}
