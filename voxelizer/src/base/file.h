/* Reading regular files, and writing them whole or not at all. */
#pragma once

#include "base/list.h"
#include "platform/whole_file.h"

/* Fails with "cannot ACTION PATH: " and errno's text. */
vxl_status vxl_file_error(vxl_context *context, const char *action, const char *path);

/* Opens a file for reading, and gets its length. Refuses folders, pipes and devices, on which a reader could
 * wait for ever. If it succeeds, call vxl_close_file(). */
vxl_status vxl_file_open(vxl_context *context, const char *path, vxl_file *file, uint64_t *bytes);
/* Reads exactly `bytes`, or fails saying that the file is truncated. */
vxl_status vxl_file_read(vxl_context *context, const char *path, vxl_file file, uint64_t offset, void *data,
                         size_t bytes);

/* The file's name from its last dot on, or "" if it has no dot. */
const char *vxl_path_extension(const char *path);
/* Ignores letter case. */
bool vxl_path_ends_in(const char *path, const char *ending);

typedef struct vxl_output {
    const char *path; /* as the user gave it */
    vxl_whole_file file;
    vxl_bytes *memory; /* if it is set, it takes the bytes, and the output is neither opened nor closed */
    uint64_t bytes;
    double seconds; /* spent writing */
    /* Optional, and set after opening. It is called for each write, before `bytes` includes that write. */
    void (*observe)(struct vxl_output *output, uint64_t offset, const void *data, size_t bytes);
    uint64_t observed_bytes; /* only `observe` uses this and `checksum` */
    uint32_t checksum;
} vxl_output;

/* Follow it with vxl_output_close() whatever it returns. Between the two, `file.is_durable` may be set. */
vxl_status vxl_output_open(vxl_context *context, const char *path, vxl_output *output);
/* Claims disk space for exactly this length. Writing is then faster, and a full disk shows at once. */
vxl_status vxl_output_reserve(vxl_context *context, vxl_output *output, uint64_t bytes);
vxl_status vxl_output_write(vxl_context *context, vxl_output *output, uint64_t offset, const void *data,
                            size_t bytes);
/* Puts the file in place if `status` is VXL_OK, else discards it. Returns the final status. */
vxl_status vxl_output_close(vxl_context *context, vxl_output *output, vxl_status status);
/* Fails if vxl_output_open() would, but changes nothing. */
vxl_status vxl_output_check(vxl_context *context, const char *path);
