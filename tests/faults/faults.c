#include "faults.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Defines the C library's function of that name. A sanitizer's allocator, if there is one, stays beneath it.
 */
#define REPLACE(type, name, ...)                                                                             \
    type own_##name(__VA_ARGS__) __asm__(#name);                                                             \
    type own_##name(__VA_ARGS__)
#define ALLOCATOR(name, ...)                                                                                 \
    void *sanitized_##name(__VA_ARGS__) __asm__("__interceptor_" #name) __attribute__((weak));               \
    void *plain_##name(__VA_ARGS__) __asm__("__libc_" #name);                                                \
    REPLACE(void *, name, __VA_ARGS__)
#define ALLOCATE(name, ...)                                                                                  \
    (lacks_memory(__builtin_return_address(0), bytes)                                                        \
         ? NULL                                                                                              \
         : (sanitized_##name ? sanitized_##name : plain_##name)(__VA_ARGS__))

static _Atomic fault_kind armed;
static atomic_long turns_left;
static atomic_size_t mapped;
static bool is_preloaded;
static _Thread_local bool is_exempt __attribute__((tls_model("initial-exec")));

void arm_fault(fault_kind kind, size_t turn) {
    turns_left = (long)turn;
    armed = kind;
}

bool disarm_fault(void) {
    armed = FAULT_NONE;
    return turns_left <= 0;
}

size_t mapped_bytes(void) {
    return mapped;
}

__attribute__((constructor)) static void arm_from_environment(void) {
    static const char *const names[] = {
        "none:", "memory:", "memory-gone:", "disk-full:", "interrupt:", "kill:"};
    const char *wanted = getenv("FAULT");
    is_preloaded = wanted != NULL;
    for (fault_kind kind = FAULT_NONE; is_preloaded && kind <= FAULT_KILL; kind++) {
        if (strncmp(wanted, names[kind], strlen(names[kind])) == 0)
            arm_fault(kind, strtoul(wanted + strlen(names[kind]), NULL, 10));
    }
}

/* Tells the test that the program ended before the fault's turn came, so that every turn has been tried. */
__attribute__((destructor)) static void report_unused_fault(void) {
    if (is_preloaded && !disarm_fault())
        fputs("the fault never came\n", stderr);
}

/* Assimp may crash without memory, which is why it can be run in a child process. So may libtiff 4.5 and
 * libwebp 1.2, and the dynamic loader aborts. Jansson 2.14 drops a letter when the buffer for a word cannot
 * double. */
static bool is_spared(void *caller, size_t bytes) {
    struct dl_find_object found;
    if (_dl_find_object(caller, &found) != 0)
        return false;
    const char *library = found.dlfo_link_map->l_name;
    return strstr(library, "libassimp") || strstr(library, "libstdc++") || strstr(library, "libtiff") ||
           strstr(library, "libwebp") || strstr(library, "ld-linux") ||
           (strstr(library, "libjansson") && bytes >= 32 && (bytes & (bytes - 1)) == 0);
}

static bool lacks_memory(void *caller, size_t bytes) {
    const fault_kind kind = armed;
    if ((kind != FAULT_MEMORY && kind != FAULT_MEMORY_GONE) || is_exempt || is_spared(caller, bytes))
        return false;
    const long left = --turns_left;
    if (left > 0 || (left < 0 && kind == FAULT_MEMORY))
        return false;
    errno = ENOMEM;
    return true;
}

ALLOCATOR(malloc, size_t bytes) {
    return ALLOCATE(malloc, bytes);
}

ALLOCATOR(calloc, size_t count, size_t bytes) {
    return ALLOCATE(calloc, count, bytes);
}

ALLOCATOR(realloc, void *earlier, size_t bytes) {
    return ALLOCATE(realloc, earlier, bytes);
}

ALLOCATOR(memalign, size_t alignment, size_t bytes) {
    return ALLOCATE(memalign, alignment, bytes);
}

REPLACE(void *, aligned_alloc, size_t alignment, size_t bytes) {
    return own_memalign(alignment, bytes);
}

REPLACE(void *, reallocarray, void *earlier, size_t count, size_t each) {
    size_t bytes = 0;
    return __builtin_mul_overflow(count, each, &bytes) ? NULL : own_realloc(earlier, bytes);
}

REPLACE(char *, strdup, const char *text) {
    char *copy = own_malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

REPLACE(long, mmap64, void *place, size_t bytes, int access, int flags, int descriptor, off_t offset) {
    const long address =
        lacks_memory(NULL, bytes) ? -1 : syscall(SYS_mmap, place, bytes, access, flags, descriptor, offset);
    mapped += address != -1 && !(flags & MAP_FIXED) ? bytes : 0;
    return address;
}

REPLACE(int, munmap, void *place, size_t bytes) {
    mapped -= bytes;
    return (int)syscall(SYS_munmap, place, bytes);
}

/* glibc 2.36 does not check this function's allocations. */
REPLACE(void *, fts64_open, char *const *paths, int options, void *order) {
    void *(*real)(char *const *, int, void *) = NULL;
    is_exempt = true;
    *(void **)&real = dlsym(RTLD_NEXT, "fts64_open");
    void *tree = real(paths, options, order);
    is_exempt = false;
    return tree;
}

/* glibc 2.36 leaks a name if this fails halfway, so it fails as a whole. "C" needs no memory. */
REPLACE(void *, newlocale, int categories, const char *name, void *base) {
    void *(*real)(int, const char *, void *) = NULL;
    if (strcmp(name, "C") != 0 && lacks_memory(__builtin_return_address(0), 1))
        return NULL;
    is_exempt = true;
    *(void **)&real = dlsym(RTLD_NEXT, "newlocale");
    void *locale = real(categories, name, base);
    is_exempt = false;
    return locale;
}

/* A sanitizer calls this as a thread starts, and stops if it fails. */
REPLACE(int, pthread_getattr_np, pthread_t thread, pthread_attr_t *attributes) {
    int (*real)(pthread_t, pthread_attr_t *) = NULL;
    is_exempt = true;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_getattr_np");
    const int error = real(thread, attributes);
    is_exempt = false;
    return error;
}

static bool lacks_room(void) {
    if (armed != FAULT_DISK_FULL || --turns_left > 0)
        return false;
    errno = ENOSPC;
    return true;
}

/* Writes at `offset`, or at the file's position if that is negative, unless a fault is due. */
static ssize_t write_or_stop(int descriptor, const void *data, size_t bytes, off_t offset) {
    struct stat facts;
    const bool is_file = armed != FAULT_NONE && fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
    if (is_file && lacks_room())
        return -1;
    const bool stops = is_file && armed >= FAULT_INTERRUPT && --turns_left == 0;
    const long written = syscall(offset < 0 ? SYS_write : SYS_pwrite64, descriptor, data,
                                 stops ? (bytes + 1) / 2 : bytes, offset);
    if (stops)
        kill(getpid(), armed == FAULT_KILL ? SIGKILL : SIGINT);
    return written;
}

REPLACE(ssize_t, write, int descriptor, const void *data, size_t bytes) {
    return write_or_stop(descriptor, data, bytes, -1);
}

REPLACE(ssize_t, pwrite64, int descriptor, const void *data, size_t bytes, off_t offset) {
    return write_or_stop(descriptor, data, bytes, offset);
}

REPLACE(int, fallocate64, int descriptor, int mode, off_t offset, off_t bytes) {
    return lacks_room() ? -1 : (int)syscall(SYS_fallocate, descriptor, mode, offset, bytes);
}

static void trace(const char *step) {
    if (getenv("TRACE_DISK"))
        dprintf(STDERR_FILENO, "disk: %s\n", step);
}

REPLACE(int, fsync, int descriptor) {
    struct stat facts;
    const bool is_folder = fstat(descriptor, &facts) == 0 && S_ISDIR(facts.st_mode);
    trace(is_folder ? "sync folder" : "sync file");
    return !is_folder && lacks_room() ? -1 : (int)syscall(SYS_fsync, descriptor);
}

REPLACE(int, linkat, int folder, const char *path, int new_folder, const char *new_path, int flags) {
    return lacks_room() ? -1 : (int)syscall(SYS_linkat, folder, path, new_folder, new_path, flags);
}

REPLACE(int, rename, const char *path, const char *new_path) {
    trace("rename");
    return lacks_room() ? -1 : renameat(AT_FDCWD, path, AT_FDCWD, new_path);
}

REPLACE(int, mkdir, const char *path, mode_t mode) {
    return access(path, F_OK) != 0 && lacks_room() ? -1 : mkdirat(AT_FDCWD, path, mode);
}
