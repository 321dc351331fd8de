/* A model's text, lent a part at a time. The parts share a few buffers that stay in the cache, so reading
 * the file twice takes less time than filling new memory with it once, and a large file takes little memory.
 */
#pragma once

#include "base/text.h"
#include "import/import.h"

#include <stdatomic.h>

typedef struct vxl_text_buffer {
    atomic_bool is_lent;
    VXL_LIST(char) letters;
} vxl_text_buffer;

typedef struct vxl_parted_text {
    const vxl_import *import;
    vxl_mapping decoded; /* all of a file in UTF-16, as UTF-8 */
    size_t bytes;
    vxl_text_buffer buffers[16];
} vxl_parted_text;

typedef struct vxl_text_part {
    const char *begin, *end; /* a little more of the text follows, and then zeros */
    vxl_text_buffer *buffer;
} vxl_text_part;

/* `text` is zeroed. Close it whatever this returns. */
vxl_status vxl_parted_text_open(const vxl_import *import, vxl_parted_text *text);
void vxl_parted_text_close(vxl_parted_text *text);

/* Any thread may borrow a part, one at a time, and gives it back if that succeeds. There is no message. */
vxl_status vxl_borrow_text(vxl_parted_text *text, size_t offset, size_t bytes, vxl_text_part *part);
void vxl_give_back_text(const vxl_text_part *part);
/* Gives a message to such a failure. */
vxl_status vxl_borrow_failure(const vxl_parted_text *text, vxl_status status);

/* Where the chunk that starts at `offset` ends: about half a MiB on, at the first word of a line for which
 * `starts_chunk` holds, or at the text's end. */
vxl_status vxl_find_chunk_end(vxl_parted_text *text, size_t offset, bool (*starts_chunk)(const char *at),
                              size_t *end);
/* For a message: a copy of the text up to the word at `offset`, with that word. */
vxl_status vxl_copy_text_up_to(const vxl_parted_text *text, size_t offset, vxl_mapping *copy);
/* Leaves a message that names the line, and quotes the word there. Fails only if it cannot. */
vxl_status vxl_describe_place(const vxl_parted_text *text, size_t offset, const char *cause);
