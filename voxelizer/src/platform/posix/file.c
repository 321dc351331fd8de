#include "platform/posix/posix.h"
#include "platform/whole_file.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

vxl_file vxl_open_file(const char *path) {
    return vxl_file_of(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

vxl_file vxl_create_file(const char *path) {
    return vxl_file_of(open(path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666));
}

bool vxl_close_file(vxl_file *file) {
    const int earlier = errno;
    const bool is_stored = !vxl_file_is_open(*file) || close(vxl_descriptor_of(*file)) == 0;
    errno = is_stored ? earlier : errno;
    *file = (vxl_file){0};
    return is_stored;
}

size_t vxl_read_at(vxl_file file, uint64_t offset, void *data, size_t bytes) {
    size_t done = 0;
    for (ssize_t got = 0; done < bytes; done += (size_t)got) {
        VXL_RETRY(got,
                  pread(vxl_descriptor_of(file), (char *)data + done, bytes - done, (off_t)(offset + done)));
        if (got <= 0) {
            errno = got < 0 ? errno : 0;
            break;
        }
    }
    return done;
}

/* At the file's own position if `offset` is negative. */
static bool write_all(int descriptor, off_t offset, const char *data, size_t bytes) {
    ssize_t put = 0;
    for (size_t done = 0; done < bytes; done += (size_t)put) {
        VXL_RETRY(put, offset < 0 ? write(descriptor, data + done, bytes - done)
                                  : pwrite(descriptor, data + done, bytes - done, offset + (off_t)done));
        if (put <= 0)
            return false;
    }
    return true;
}

bool vxl_write_at(vxl_file file, uint64_t offset, const void *data, size_t bytes) {
    return write_all(vxl_descriptor_of(file), (off_t)offset, data, bytes);
}

bool vxl_write_next(vxl_file file, const void *data, size_t bytes) {
    return write_all(vxl_descriptor_of(file), -1, data, bytes);
}

size_t vxl_read_start(const char *path, void *data, size_t bytes) {
    vxl_file file = vxl_file_of(open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
    const size_t got = vxl_file_is_open(file) ? vxl_read_at(file, 0, data, bytes) : 0;
    vxl_close_file(&file);
    return got;
}

bool vxl_reserve_file(vxl_file file, uint64_t bytes) {
#ifdef __linux__
    /* Any other failure means that this file system cannot reserve. */
    return fallocate(vxl_descriptor_of(file), 0, 0, (off_t)bytes) == 0 ||
           (errno != ENOSPC && errno != EDQUOT && errno != EFBIG);
#else
    (void)file, (void)bytes;
    return true;
#endif
}

bool vxl_clear_modified_time(vxl_file file) {
    return futimens(vxl_descriptor_of(file), (const struct timespec[2]){{.tv_nsec = UTIME_OMIT}, {0}}) == 0;
}

vxl_file vxl_file_from_memory(const void *data, size_t bytes) {
#ifdef __linux__
    vxl_file file = vxl_file_of(memfd_create("voxelizer", MFD_CLOEXEC));
#else
    vxl_file file = vxl_open_scratch_file("/tmp/");
#endif
    if (vxl_file_is_open(file) && !vxl_write_at(file, 0, data, bytes))
        vxl_close_file(&file);
    return file;
}

bool vxl_path_of_file(vxl_file file, char *path, size_t room) {
#ifdef __APPLE__
    snprintf(path, room, "/dev/fd/%d", vxl_descriptor_of(file));
#else
    snprintf(path, room, "/proc/self/fd/%d", vxl_descriptor_of(file));
#endif
    return access(path, R_OK) == 0;
}

/* `result` is that of the call that filled in `facts`. */
static vxl_file_info info_from(int result, const struct stat *facts) {
    if (result != 0)
        return (vxl_file_info){0};
    const vxl_file_kind kind = S_ISREG(facts->st_mode)   ? VXL_REGULAR_FILE
                               : S_ISDIR(facts->st_mode) ? VXL_FOLDER
                               : S_ISLNK(facts->st_mode) ? VXL_LINK
                                                         : VXL_SPECIAL_FILE;
    return (vxl_file_info){kind,
                           {(uint64_t)facts->st_dev, facts->st_ino},
                           (uint64_t)facts->st_size,
                           facts->st_mtim,
                           facts->st_ctim};
}

vxl_file_info vxl_info_of_file(vxl_file file) {
    struct stat facts;
    return info_from(fstat(vxl_descriptor_of(file), &facts), &facts);
}

vxl_file_info vxl_info_of_path(const char *path) {
    struct stat facts;
    return info_from(stat(path, &facts), &facts);
}

vxl_file_info vxl_info_of_entry(const char *path) {
    struct stat facts;
    return info_from(lstat(path, &facts), &facts);
}

bool vxl_is_same_file(const char *path, const char *other) {
    const vxl_file_info one = vxl_info_of_path(path);
    return one.kind != VXL_NO_FILE && vxl_is_same_id(one.id, vxl_info_of_path(other).id);
}
