/* An OBJ file's text, lent a part at a time. The parts share a few buffers that stay in the cache, so reading
 * the file twice takes less time than filling new memory with it once, and a large file takes little memory.
 */
#pragma once

#include "base/text.h"
#include "import/import.h"

#include <stdatomic.h>

typedef struct vxl_obj_buffer {
    atomic_bool is_lent;
    VXL_LIST(char) letters;
} vxl_obj_buffer;

typedef struct vxl_obj_text {
    const vxl_import *import;
    vxl_mapping decoded; /* all of a file in UTF-16, as UTF-8 */
    size_t bytes;
    vxl_obj_buffer buffers[16];
} vxl_obj_text;

typedef struct vxl_obj_part {
    const char *begin, *end; /* a little more of the text follows, and then zeros */
    vxl_obj_buffer *buffer;
} vxl_obj_part;

/* `text` is zeroed. Close it whatever this returns. */
vxl_status vxl_obj_text_open(const vxl_import *import, vxl_obj_text *text);
void vxl_obj_text_close(vxl_obj_text *text);

/* Any thread may borrow a part, one at a time, and gives it back if that succeeds. There is no message. */
vxl_status vxl_obj_borrow(vxl_obj_text *text, size_t offset, size_t bytes, vxl_obj_part *part);
void vxl_obj_give_back(const vxl_obj_part *part);
/* Gives a message to such a failure. */
vxl_status vxl_obj_text_failure(const vxl_obj_text *text, vxl_status status);

/* The first line after `offset` that starts with a letter, and so is no continuation; or the text's end. */
vxl_status vxl_obj_next_statement(vxl_obj_text *text, size_t offset, size_t *next);
/* For a message: a copy of the text up to the word at `offset`, with that word. */
vxl_status vxl_obj_copy_up_to(const vxl_obj_text *text, size_t offset, vxl_mapping *copy);
