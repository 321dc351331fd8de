/* A file that appears whole or not at all. Where a call fails, errno says why. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct vxl_whole_file {
    char *target;    /* with links followed, so that a link stays one */
    char *temporary; /* NULL while the file has no name */
    int descriptor;  /* -1 if it is not open */
    /* Set it while the file is open. Its data then reaches the disk before it takes its name, and the name
     * before closing returns, so that a power cut leaves the earlier file or this one. It costs two waits for
     * the disk. */
    bool is_durable;
} vxl_whole_file;

/* `earlier` is of the file that it replaces, or NULL. Follow it with vxl_whole_file_close() whatever it
 * returns. */
bool vxl_whole_file_open(vxl_whole_file *file, const char *path, const struct stat *earlier);
bool vxl_whole_file_write(const vxl_whole_file *file, uint64_t offset, const void *data, size_t bytes);
/* Returns whether the file is now in place, and on the disk if it is durable. One that is not complete is
 * discarded, and errno stays. */
bool vxl_whole_file_close(vxl_whole_file *file, bool is_complete);

/* False if either is absent. */
bool vxl_is_same_file(const char *path, const char *other);
/* The file that writing to `path` would replace, from malloc; or NULL. Unlike realpath(), this reaches one
 * that does not exist yet. */
char *vxl_follow_links(const char *path);

/* Waits until the names in the folder that holds `path` have reached the disk. */
bool vxl_sync_folder_of(const char *path);

/* The descriptor of a file without a name in the folder of `path`, for reading and writing; or -1. */
int vxl_open_scratch_file(const char *path);
