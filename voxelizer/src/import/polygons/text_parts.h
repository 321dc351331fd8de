/* A model's text, read a part at a time. The parts share a few buffers that stay in the cache, so reading the
 * file twice takes less time than filling new memory with it once, and a large file takes little memory. */
#pragma once

#include "import/import.h"

#include <stdatomic.h>

typedef struct vxl_text_buffer {
    atomic_bool is_in_use;
    VXL_LIST(char) letters;
} vxl_text_buffer;

typedef struct vxl_text_range {
    size_t offset, bytes;
    vxl_status status; /* of reading it from the file */
} vxl_text_range;

typedef struct vxl_parted_text {
    const vxl_import *import;
    vxl_mapping decoded; /* the whole of a UTF-16 file, as UTF-8 */
    size_t bytes;
    VXL_LIST(vxl_text_range) parts;
    vxl_text_buffer buffers[16];
} vxl_parted_text;

/* Cuts the import's file into parts of about half a MiB. Each starts at the first word of a line for which
 * `starts_part` holds. `text` starts zeroed, and must be closed whatever this returns. */
vxl_status vxl_parted_text_open(const vxl_import *import, bool (*starts_part)(const char *at),
                                vxl_parted_text *text);
void vxl_parted_text_close(vxl_parted_text *text);

/* Gets the letters of part number `index`. A little more of the text follows them, and then zeros. */
typedef void (*vxl_text_part_fn)(void *user, size_t index, const char *letters);
/* Calls `take` for each part on the context's threads, while progress goes from `from` to `to`. */
vxl_status vxl_read_parts(vxl_parted_text *text, double from, double to, vxl_text_part_fn take, void *user);

typedef struct vxl_text_problem {
    const char *cause; /* NULL if there is none */
    size_t offset;
} vxl_text_problem;

/* Copies the text up to and including the word at `offset`, for a message. */
vxl_status vxl_copy_text_up_to(const vxl_parted_text *text, size_t offset, vxl_mapping *copy);
/* Fails with VXL_ERROR_DATA and a message that names the problem's line and quotes the word there. */
vxl_status vxl_fail_in_text(const vxl_parted_text *text, vxl_text_problem problem);
