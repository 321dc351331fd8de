/* Reading regular files, and writing them whole or not at all. */
#pragma once

#include "base/context.h"

#include <whole_file.h>

/* A message from errno, naming the file; `action` is such as "read". */
vxl_status vxl_file_error(vxl_context *context, const char *action, const char *path);

/* Refuses folders, pipes and devices, on which a reader could wait for ever. */
vxl_status vxl_file_open(vxl_context *context, const char *path, int *descriptor, uint64_t *bytes);
vxl_status vxl_file_read(vxl_context *context, const char *path, int descriptor, uint64_t offset, void *data,
                         size_t bytes);

/* From the last dot of the file's name on; "" if it has none. */
const char *vxl_path_extension(const char *path);
/* In any letter case. */
bool vxl_path_ends_in(const char *path, const char *ending);
/* Bytes up to and including the last slash. */
size_t vxl_path_folder_length(const char *path);

typedef struct vxl_output {
    const char *path; /* as the user gave it */
    vxl_whole_file file;
    uint64_t bytes;
    double seconds; /* spent writing */
    /* May be set while the file is open. It sees each write before `bytes` counts that. */
    void (*observe)(struct vxl_output *output, uint64_t offset, const void *data, size_t bytes);
    uint64_t observed_bytes; /* these two are the observer's */
    uint32_t checksum;
} vxl_output;

/* Follow it with vxl_output_close() whatever it returns. Between the two, `file.is_durable` may be set. */
vxl_status vxl_output_open(vxl_context *context, const char *path, vxl_output *output);
/* Claims room for a file that will be exactly this long. Writing is then faster, and a full disk shows now.
 */
vxl_status vxl_output_reserve(vxl_context *context, vxl_output *output, uint64_t bytes);
vxl_status vxl_output_write(vxl_context *context, vxl_output *output, uint64_t offset, const void *data,
                            size_t bytes);
/* Puts the file in place if `status` is VXL_OK, else discards it. Returns the final status. */
vxl_status vxl_output_close(vxl_context *context, vxl_output *output, vxl_status status);
/* A file without a name in the output's folder, for reading and writing. */
vxl_status vxl_scratch_open(vxl_context *context, const vxl_output *beside, int *descriptor);
/* Whether the file could be opened now. Changes nothing. */
vxl_status vxl_output_check(vxl_context *context, const char *path);
