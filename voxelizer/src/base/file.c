#include "base/file.h"

#include "base/fork_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINK_HOPS = 40 }; /* the kernel's own limit */

vxl_status vxl_file_error(vxl_context *context, const char *action, const char *path) {
    char text[128];
    const int number = errno;
    vxl_lock_forking();
    const char *cause = strerror_r(number, text, sizeof text);
    vxl_unlock_forking();
    return VXL_FAIL(context, number == ENOMEM ? VXL_ERROR_MEMORY : VXL_ERROR_FILE, "cannot %s %s: %s", action,
                    path, cause);
}

static vxl_status not_regular(vxl_context *context, const char *action, const char *path, mode_t mode) {
    return VXL_FAIL(context, VXL_ERROR_FILE, "cannot %s %s: it is %s", action, path,
                    S_ISDIR(mode) ? "a folder" : "not a regular file");
}

vxl_status vxl_file_open(vxl_context *context, const char *path, int *descriptor, uint64_t *bytes) {
    const int opened = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (opened < 0)
        return vxl_file_error(context, "open", path);
    struct stat facts;
    vxl_status status = VXL_OK;
    if (fstat(opened, &facts) != 0) {
        status = vxl_file_error(context, "read", path);
    } else if (!S_ISREG(facts.st_mode)) {
        status = not_regular(context, "read", path, facts.st_mode);
    } else {
        *descriptor = opened;
        *bytes = (uint64_t)facts.st_size;
        return VXL_OK;
    }
    close(opened);
    return status;
}

vxl_status vxl_file_read(vxl_context *context, const char *path, int descriptor, uint64_t offset, void *data,
                         size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(pread(descriptor, (char *)data + done, bytes - done, (off_t)(offset + done)));
        if (got < 0)
            return vxl_file_error(context, "read", path);
        if (got == 0)
            return VXL_FAIL(context, VXL_ERROR_DATA, "%s is truncated", path);
        done += (size_t)got;
    }
    return VXL_OK;
}

bool vxl_is_same_file(const char *path, const char *other) {
    struct stat one;
    struct stat two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
           one.st_ino == two.st_ino;
}

size_t vxl_path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

const char *vxl_path_extension(const char *path) {
    const char *dot = strrchr(path + vxl_path_folder_length(path), '.');
    return dot ? dot : "";
}

bool vxl_path_ends_in(const char *path, const char *ending) {
    const size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

/* `name` in the folder of `path`; NULL with errno set if memory runs out. */
static char *sibling(const char *path, const char *name) {
    char *joined = NULL;
    return asprintf(&joined, "%.*s%s", (int)vxl_path_folder_length(path), path, name) < 0 ? NULL : joined;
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

/* Unlike realpath(), this reaches a file that does not exist yet. */
static char *follow_links(const char *path) {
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

vxl_status vxl_output_open(vxl_context *context, const char *path, vxl_output *output) {
    *output = (vxl_output){.path = path, .descriptor = -1};
    struct stat earlier;
    const bool replacing = stat(path, &earlier) == 0;
    if (!replacing && errno != ENOENT)
        return vxl_file_error(context, "write", path);
    if (replacing && !S_ISREG(earlier.st_mode))
        return not_regular(context, "write", path, earlier.st_mode);
    if (replacing && access(path, W_OK) != 0)
        return vxl_file_error(context, "write", path);
    output->target = follow_links(path);
    if (!output->target)
        return vxl_file_error(context, "write", path);

    output->descriptor = open_unnamed(output->target);
    if (output->descriptor < 0 && (output->temporary = temporary_name(output->target)))
        output->descriptor = open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (output->descriptor < 0)
        return vxl_file_error(context, "write", path);
    if (replacing)
        (void)fchmod(output->descriptor, earlier.st_mode & 0777); /* FAT and the like have no modes */
    return VXL_OK;
}

vxl_status vxl_scratch_open(vxl_context *context, const vxl_output *beside, int *descriptor) {
    *descriptor = open_unnamed(beside->target);
    char *name = *descriptor < 0 ? temporary_name(beside->target) : NULL;
    if (name && (*descriptor = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600)) >= 0)
        unlink(name);
    const vxl_status status = *descriptor < 0 ? vxl_file_error(context, "write", beside->path) : VXL_OK;
    free(name);
    return status;
}

vxl_status vxl_output_reserve(vxl_context *context, vxl_output *output, uint64_t bytes) {
    /* Any other failure means that this file system cannot reserve. */
    if (fallocate(output->descriptor, 0, 0, (off_t)bytes) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return vxl_file_error(context, "write", output->path);
    return VXL_OK;
}

vxl_status vxl_output_write(vxl_context *context, vxl_output *output, uint64_t offset, const void *data,
                            size_t bytes) {
    const double start = vxl_seconds();
    for (size_t done = 0; done < bytes;) {
        const ssize_t put = TEMP_FAILURE_RETRY(
            pwrite(output->descriptor, (const char *)data + done, bytes - done, (off_t)(offset + done)));
        if (put <= 0)
            return vxl_file_error(context, "write", output->path);
        done += (size_t)put;
    }
    output->seconds += vxl_seconds() - start;
    if (offset + bytes > output->bytes)
        output->bytes = offset + bytes;
    return VXL_OK;
}

/* Its own if that is free, so that not even a kill leaves a stray file; else a temporary one. */
static bool give_name(vxl_output *output) {
    char open_file[40];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", output->descriptor);
    if (linkat(AT_FDCWD, open_file, AT_FDCWD, output->target, AT_SYMLINK_FOLLOW) == 0) {
        output->temporary = output->target;
        return true;
    }
    output->temporary = temporary_name(output->target);
    return output->temporary &&
           linkat(AT_FDCWD, open_file, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

vxl_status vxl_output_close(vxl_context *context, vxl_output *output, vxl_status status) {
    if (status == VXL_OK && !output->temporary && !give_name(output))
        status = vxl_file_error(context, "write", output->path);
    if (output->descriptor >= 0 && close(output->descriptor) != 0 && status == VXL_OK)
        status = vxl_file_error(context, "write", output->path);
    if (status == VXL_OK && output->temporary != output->target &&
        rename(output->temporary, output->target) != 0)
        status = vxl_file_error(context, "write", output->path);
    if (status != VXL_OK && output->temporary)
        unlink(output->temporary);
    if (output->temporary != output->target)
        free(output->temporary);
    free(output->target);
    return status;
}

vxl_status vxl_output_check(vxl_context *context, const char *path) {
    vxl_output trial;
    const vxl_status status = vxl_output_open(context, path, &trial);
    vxl_output_close(context, &trial, VXL_CANCELLED);
    return status;
}
