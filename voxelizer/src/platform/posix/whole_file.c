#include "platform/whole_file.h"

#include "platform/path.h"
#include "platform/posix/posix.h"
#include "platform/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>

/* These two return NULL, with errno set, if they fail. */
static char *folder_of(const char *path) {
    return vxl_new_text("%.*s.", (int)vxl_path_folder_length(path), path);
}

static char *temporary_name(const char *target) {
    uint64_t noise = 0;
    if (getentropy(&noise, sizeof noise) != 0)
        return NULL;
    return vxl_new_text("%.*s.voxelizer-%016" PRIx64, (int)vxl_path_folder_length(target), target, noise);
}

/* A file without a name vanishes even on SIGKILL. Naming it needs /proc, and not every file system has them.
 */
static vxl_file open_unnamed(const char *target) {
    int descriptor = -1;
    char *folder = folder_of(target);
#ifdef O_TMPFILE
    if (folder && access("/proc/self/fd", X_OK) == 0)
        descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
#endif
    free(folder);
    return vxl_file_of(descriptor);
}

bool vxl_whole_file_open(vxl_whole_file *file, const char *path) {
    *file = (vxl_whole_file){0};
    struct stat earlier;
    const bool replaces = stat(path, &earlier) == 0;
    if (replaces)
        errno = EEXIST; /* the cause, unless it is a regular file */
    if (replaces ? !S_ISREG(earlier.st_mode) || access(path, W_OK) != 0 : errno != ENOENT)
        return false;
    file->target = vxl_follow_links(path);
    if (!file->target)
        return false;
    file->handle = open_unnamed(file->target);
    if (!vxl_file_is_open(file->handle) && (file->temporary = temporary_name(file->target)))
        file->handle = vxl_create_file(file->temporary);
    if (vxl_file_is_open(file->handle) && replaces)
        (void)fchmod(vxl_descriptor_of(file->handle), earlier.st_mode & 0777); /* FAT has no modes */
    return vxl_file_is_open(file->handle);
}

/* Gives an unnamed file its own name if that is free, so that not even a kill leaves a stray file; else a
 * temporary one. */
static bool give_name(vxl_whole_file *file) {
    char open_file[40];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", vxl_descriptor_of(file->handle));
    if (linkat(AT_FDCWD, open_file, AT_FDCWD, file->target, AT_SYMLINK_FOLLOW) == 0) {
        file->temporary = file->target;
        return true;
    }
    file->temporary = temporary_name(file->target);
    return file->temporary && linkat(AT_FDCWD, open_file, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

/* A file system that cannot sync has nothing to wait for. */
static bool sync_file(vxl_file file) {
    int result = 0;
    VXL_RETRY(result, fsync(vxl_descriptor_of(file)));
    return result == 0 || errno == EINVAL || errno == ENOTSUP;
}

/* Not every C library's free() keeps errno. */
static void free_name(char *name) {
    const int cause = errno;
    free(name);
    errno = cause;
}

static bool sync_folder_of(const char *path) {
    char *name = folder_of(path);
    vxl_file folder = vxl_file_of(name ? open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1);
    /* A folder that may be written but not listed cannot be opened. */
    const bool is_synced = vxl_file_is_open(folder) ? sync_file(folder) : errno == EACCES;
    vxl_close_file(&folder);
    free_name(name);
    return is_synced;
}

static bool put_in_place(vxl_whole_file *file) {
    return (!file->is_durable || sync_file(file->handle)) && (file->temporary || give_name(file)) &&
           vxl_close_file(&file->handle) &&
           (file->temporary == file->target || rename(file->temporary, file->target) == 0);
}

bool vxl_whole_file_close(vxl_whole_file *file, bool is_complete) {
    const bool is_in_place = is_complete && put_in_place(file);
    const bool is_done = is_in_place && (!file->is_durable || sync_folder_of(file->target));
    const int cause = errno;
    vxl_close_file(&file->handle);
    if (!is_in_place && file->temporary)
        unlink(file->temporary);
    if (file->temporary != file->target)
        free(file->temporary);
    free(file->target);
    errno = cause;
    return is_done;
}

vxl_file vxl_open_scratch_file(const char *path) {
    vxl_file file = open_unnamed(path);
    char *name = vxl_file_is_open(file) ? NULL : temporary_name(path);
    if (name)
        file = vxl_file_of(open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
    if (name && vxl_file_is_open(file))
        unlink(name);
    free_name(name);
    return file;
}
