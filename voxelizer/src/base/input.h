/* Reading a file that another program may save over at any moment. Its bytes are copied, never mapped: a
 * mapping would change after it was checked, and raise SIGBUS once the file was cut short. */
#pragma once

#include "base/list.h"
#include "platform/file.h"

/* Fails if the file at `path` has been written to or replaced since `version` was taken. */
vxl_status vxl_check_version(vxl_context *context, const char *path, const vxl_file_info *version);

typedef struct vxl_input {
    const char *path;
    vxl_file file;
    size_t bytes;
    vxl_file_info version; /* from when it was opened */
    const char *data;      /* not NULL if the file is in memory */
    bool owns_data;        /* `data` is a vxl_mapping's, which closing releases */
} vxl_input;

static inline vxl_input vxl_input_from_memory(const char *path, const void *data, size_t bytes) {
    return (vxl_input){path, .bytes = bytes, .data = bytes > 0 ? data : ""};
}

/* The calls below accept a NULL context. If opening succeeds, call vxl_input_close(). */
vxl_status vxl_input_open(vxl_context *context, const char *path, vxl_input *input);
/* Reads a range that lies within the file. A large one is read on the context's threads, and can be
 * cancelled. */
vxl_status vxl_input_read(vxl_context *context, const vxl_input *input, size_t offset, void *data,
                          size_t bytes);
/* Where in a buffer to read from `offset`. Some processors copy several times as fast between addresses that
 * are equally far into their pages. The buffer needs VXL_READ_ALIGNMENT bytes to spare. */
enum { VXL_READ_ALIGNMENT = 4096 };
static inline char *vxl_place_to_read(char *buffer, size_t offset) {
    return buffer + (offset - (uintptr_t)buffer) % VXL_READ_ALIGNMENT;
}

/* Fails if it has been written to since it was opened, so that what was read may be a mixture. Another file
 * taking its name does no harm. */
vxl_status vxl_input_check(vxl_context *context, const vxl_input *input);
void vxl_input_close(const vxl_input *input);

/* These read a whole file into a new mapping, and fail if the file changes meanwhile. */
vxl_status vxl_load_input(vxl_context *context, const vxl_input *input, vxl_mapping *mapping);
vxl_status vxl_load_file(vxl_context *context, const char *path, vxl_mapping *mapping);
