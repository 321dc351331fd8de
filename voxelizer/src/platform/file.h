/* Open files, and what is known about a file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* An open file or pipe, which programs that this one runs do not inherit. Zeroed, it is not open. */
typedef struct vxl_file {
    uintptr_t handle;
} vxl_file;

static inline bool vxl_file_is_open(vxl_file file) {
    return file.handle != 0;
}

/* The calls that give a file give one that is not open if they fail. This one is for reading, and does not
 * wait for a pipe's writer. */
vxl_file vxl_open_file(const char *path);
/* Makes a file for reading and writing. Fails if anything has that name, even a link. */
vxl_file vxl_create_file(const char *path);
/* Leaves the file zeroed, and does nothing if it is not open. False if written data could not be stored;
 * otherwise errno is kept. */
bool vxl_close_file(vxl_file *file);

/* Returns how many bytes it read. If they are fewer than asked, errno is the cause, or 0 at the file's end.
 * Several threads may read, or write, one file at once. */
size_t vxl_read_at(vxl_file file, uint64_t offset, void *data, size_t bytes);
bool vxl_write_at(vxl_file file, uint64_t offset, const void *data, size_t bytes);
/* Writes to a pipe, or to a file where the last such call ended. */
bool vxl_write_next(vxl_file file, const void *data, size_t bytes);
/* Opens, reads and closes a file, and returns how many bytes it read. A link is not followed. */
size_t vxl_read_start(const char *path, void *data, size_t bytes);

/* Claims disk space for a file of that length, where the system can. False only if there is no room. */
bool vxl_reserve_file(vxl_file file, uint64_t bytes);
/* Sets the file's `modified` time to 0. */
bool vxl_clear_modified_time(vxl_file file);

/* These two serve libraries that take only a path. The first copies data to a nameless file, in memory where
 * the system can. The second gives a path that leads to an open file, even to such a one. */
vxl_file vxl_file_from_memory(const void *data, size_t bytes);
bool vxl_path_of_file(vxl_file file, char *path, size_t room);

typedef enum vxl_file_kind {
    VXL_NO_FILE, /* the call failed; errno is ENOENT if nothing has that name */
    VXL_REGULAR_FILE,
    VXL_FOLDER,
    VXL_LINK,
    VXL_SPECIAL_FILE /* a pipe, a device or the like */
} vxl_file_kind;

/* Equal for all the names of one file. It has no padding, so it can be a table's key. */
typedef struct vxl_file_id {
    uint64_t device, number;
} vxl_file_id;

/* All zeros for VXL_NO_FILE. */
typedef struct vxl_file_info {
    vxl_file_kind kind;
    vxl_file_id id;
    uint64_t bytes;
    struct timespec modified; /* of its content; programs can set this */
    struct timespec changed;  /* of its content or its attributes; they cannot set this */
} vxl_file_info;

vxl_file_info vxl_info_of_file(vxl_file file);
/* Follows links. */
vxl_file_info vxl_info_of_path(const char *path);
/* Describes a link itself, as VXL_LINK. */
vxl_file_info vxl_info_of_entry(const char *path);

static inline bool vxl_exists(const char *path) {
    return vxl_info_of_path(path).kind != VXL_NO_FILE;
}

static inline bool vxl_is_folder(const char *path) {
    return vxl_info_of_path(path).kind == VXL_FOLDER;
}

static inline bool vxl_is_same_id(vxl_file_id one, vxl_file_id other) {
    return one.device == other.device && one.number == other.number;
}

static inline bool vxl_is_same_time(struct timespec one, struct timespec other) {
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

/* False if either is absent. */
bool vxl_is_same_file(const char *path, const char *other);
