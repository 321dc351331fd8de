/* A file that appears whole or not at all. */
#pragma once

#include "platform/file.h"

typedef struct vxl_whole_file {
    char *target;    /* with links followed, so that a link stays one */
    char *temporary; /* NULL while the file has no name */
    vxl_file handle; /* for reading and writing */
    /* Set it while the file is open. Its data then reaches the disk before it takes its name, and the name
     * before closing returns, so that a power cut leaves the earlier file or this one. It costs two waits for
     * the disk. */
    bool is_durable;
} vxl_whole_file;

/* Fails if `path` is anything but a regular file that may be written, or absent. The new file gets the
 * earlier one's permissions. Follow it with vxl_whole_file_close() whatever it returns. */
bool vxl_whole_file_open(vxl_whole_file *file, const char *path);
/* Returns whether the file is now in place, and on the disk if it is durable. One that is not complete is
 * discarded, and errno is kept. A zeroed one may be closed too. */
bool vxl_whole_file_close(vxl_whole_file *file, bool is_complete);

/* A file for reading and writing in the folder of `path`, which is gone once it is closed. */
vxl_file vxl_open_scratch_file(const char *path);
