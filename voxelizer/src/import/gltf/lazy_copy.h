/* A copy of a file whose parts are read when they are first asked for. Most of a glTF's bytes are often
 * normals and textures that a job does not use, and a part that is never read takes no memory. */
#pragma once

#include "base/input.h"

/* Zeroed, it is closed. */
typedef struct vxl_lazy_copy {
    const vxl_input *input;
    vxl_mapping bytes; /* as long as the file, and zeros where it has not been read */
    bool *has_block;
} vxl_lazy_copy;

/* The input must stay open while parts are fetched. Close the copy whatever this returns. */
vxl_status vxl_lazy_open(vxl_context *context, const vxl_input *input, vxl_lazy_copy *copy);
/* Makes `count` of the copy's bytes from `start` valid. Does nothing if `copy` is NULL. */
vxl_status vxl_lazy_fetch(vxl_context *context, const vxl_lazy_copy *copy, const char *start, size_t count);
void vxl_lazy_close(vxl_lazy_copy *copy);

/* Writes what those bytes would be to `out`, and leaves the copy alone. Any thread may call it. */
static inline vxl_status vxl_lazy_peek(const vxl_lazy_copy *copy, const char *start, size_t count,
                                       char *out) {
    return vxl_input_read(NULL, copy->input, (size_t)(start - copy->bytes.data), out, count);
}
