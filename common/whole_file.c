#include "whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { MAX_LINK_HOPS = 40 }; /* the kernel's own limit */

/* `name` in the folder of `path`; NULL with errno set if memory runs out. */
static char *sibling(const char *path, const char *name) {
    char *joined = NULL;
    return asprintf(&joined, "%.*s%s", (int)(basename(path) - path), path, name) < 0 ? NULL : joined;
}

static char *temporary_name(const char *target) {
    uint64_t noise = 0;
    if (getrandom(&noise, sizeof noise, 0) < 0)
        return NULL;
    char name[40];
    snprintf(name, sizeof name, ".voxelizer-%016" PRIx64, noise);
    return sibling(target, name);
}

/* A file without a name vanishes even on SIGKILL. Naming it needs /proc, and not every file system has them.
 */
static int open_unnamed(const char *target) {
    char *folder = sibling(target, ".");
    const bool possible = folder && access("/proc/self/fd", X_OK) == 0;
    const int descriptor = possible ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
    free(folder);
    return descriptor;
}

char *vxl_follow_links(const char *path) {
    char *current = strdup(path);
    char link[PATH_MAX];
    for (int hops = 0; current && hops < MAX_LINK_HOPS; hops++) {
        const ssize_t length = readlink(current, link, sizeof link - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        char *next = link[0] == '/' ? strdup(link) : sibling(current, link);
        free(current);
        current = next;
    }
    return current;
}

bool vxl_is_same_file(const char *path, const char *other) {
    struct stat one;
    struct stat two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino;
}

bool vxl_whole_file_open(vxl_whole_file *file, const char *path, const struct stat *earlier) {
    *file = (vxl_whole_file){vxl_follow_links(path), .descriptor = -1};
    if (!file->target)
        return false;
    file->descriptor = open_unnamed(file->target);
    if (file->descriptor < 0 && (file->temporary = temporary_name(file->target)))
        file->descriptor = open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (file->descriptor >= 0 && earlier)
        (void)fchmod(file->descriptor, earlier->st_mode & 0777); /* FAT and the like have no modes */
    return file->descriptor >= 0;
}

bool vxl_whole_file_write(const vxl_whole_file *file, uint64_t offset, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t put = TEMP_FAILURE_RETRY(
            pwrite(file->descriptor, (const char *)data + done, bytes - done, (off_t)(offset + done)));
        if (put <= 0)
            return false;
        done += (size_t)put;
    }
    return true;
}

/* Its own if that is free, so that not even a kill leaves a stray file; else a temporary one. */
static bool give_name(vxl_whole_file *file) {
    char open_file[40];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", file->descriptor);
    if (linkat(AT_FDCWD, open_file, AT_FDCWD, file->target, AT_SYMLINK_FOLLOW) == 0) {
        file->temporary = file->target;
        return true;
    }
    file->temporary = temporary_name(file->target);
    return file->temporary && linkat(AT_FDCWD, open_file, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

/* A file system that cannot sync has nothing to wait for. */
static bool sync_descriptor(int descriptor) {
    return TEMP_FAILURE_RETRY(fsync(descriptor)) == 0 || errno == EINVAL || errno == ENOTSUP;
}

bool vxl_sync_folder_of(const char *path) {
    char *folder = sibling(path, ".");
    const int descriptor = folder ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    /* A folder that may be written but not listed cannot be opened. */
    const bool is_synced = descriptor >= 0 ? sync_descriptor(descriptor) : errno == EACCES;
    const int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    free(folder);
    errno = cause;
    return is_synced;
}

static bool put_in_place(vxl_whole_file *file) {
    if (file->is_durable && !sync_descriptor(file->descriptor))
        return false;
    if (!file->temporary && !give_name(file))
        return false;
    const int descriptor = file->descriptor;
    file->descriptor = -1;
    return close(descriptor) == 0 &&
           (file->temporary == file->target || rename(file->temporary, file->target) == 0);
}

bool vxl_whole_file_close(vxl_whole_file *file, bool is_complete) {
    const bool is_in_place = is_complete && put_in_place(file);
    const bool is_done = is_in_place && (!file->is_durable || vxl_sync_folder_of(file->target));
    const int cause = errno;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (!is_in_place && file->temporary)
        unlink(file->temporary);
    if (file->temporary != file->target)
        free(file->temporary);
    free(file->target);
    errno = cause;
    return is_done;
}

int vxl_open_scratch_file(const char *path) {
    int descriptor = open_unnamed(path);
    char *name = descriptor < 0 ? temporary_name(path) : NULL;
    if (name && (descriptor = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600)) >= 0)
        unlink(name);
    const int cause = errno;
    free(name);
    errno = cause;
    return descriptor;
}
