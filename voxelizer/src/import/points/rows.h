/* Points as text: one row of fields on each line. */
#pragma once

#include "import/points/records.h"

enum { VXL_MAX_COLUMNS = 1024, VXL_MAX_LINE_BYTES = 32 << 10, VXL_MAX_HEADING_BYTES = 256 };

/* What a column holds, besides one of a point's components. The packed ones are PCD's 0xRRGGBB, as an integer
 * or as the float that has those bits. */
enum { VXL_PACKED_COLOUR = VXL_POINT_COMPONENTS, VXL_PACKED_FLOAT_COLOUR, VXL_UNUSED_COLUMN };

typedef struct vxl_row_syntax {
    char separator;    /* a space stands for any run of blanks */
    char decimal_mark; /* 0 if either a point or a comma will do */
} vxl_row_syntax;

typedef struct vxl_row_layout {
    size_t start, end; /* in the input; the first is the start of a line */
    vxl_row_syntax syntax;
    size_t columns;
    uint8_t meanings[VXL_MAX_COLUMNS];
    bool has_counts; /* a whole number alone on a line announces the points that follow */
    /* The start of the line that names the columns, or "". It comes again where files were joined. */
    char heading[VXL_MAX_HEADING_BYTES];
} vxl_row_layout;

typedef struct vxl_field {
    vxl_word text; /* without its quotes and outer blanks */
    bool is_number;
    double value;
} vxl_field;

/* Skips the blanks and byte order marks with which a line starts. */
const char *vxl_line_start(const char *at, char separator);
/* Whether a comment, or the line's end, starts here. */
bool vxl_ends_row(const char *at);
/* Takes a field and any separator after it. `*at` must not be at the row's end. */
vxl_field vxl_take_field(const char **at, vxl_row_syntax syntax);
/* Whether the line has only a whole number, which it gets. */
bool vxl_read_count_line(const char *at, uint64_t *count);

/* Sets the file's source. */
vxl_status vxl_open_rows(vxl_context *context, const vxl_row_layout *layout, vxl_cloud_file *file);
/* Finds where the import's text ends, before any padding. */
vxl_status vxl_find_text_end(const vxl_import *import, size_t *end);
