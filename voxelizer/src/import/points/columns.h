/* What the columns of a text file of points hold. */
#pragma once

#include "import/points/rows.h"

/* The component that a column of this name holds, or VXL_UNUSED_COLUMN. */
int vxl_meaning_of_column(vxl_word name);
/* Whether a column of this name shows that the positions are geographic. */
bool vxl_names_degrees(vxl_word name);
/* Sets the layout's columns and their meanings from a line, and returns whether that names x, y and z.
 * `*repeated` gets a name whose component an earlier column already has, or is left alone. */
bool vxl_read_heading(const char *line, vxl_row_layout *layout, vxl_word *repeated);

enum { VXL_SAMPLED_COLUMNS = 16 };

/* What some rows of a file without a heading have in their first columns. It starts zeroed. */
typedef struct vxl_column_sample {
    size_t rows;
    struct vxl_sampled_column {
        double least, greatest, last;
        bool has_fraction, has_text;
        /* These two are about this column and the next two, as a vector. */
        size_t unit_vectors, other_vectors; /* the second without zeros */
    } columns[VXL_SAMPLED_COLUMNS];
    size_t counted_rows; /* how many rows from the first have a first value of 1 more than the row before */
} vxl_column_sample;

/* `fields` has at least VXL_SAMPLED_COLUMNS elements. */
void vxl_sample_row(vxl_column_sample *sample, const vxl_field *fields);
/* Warns if the heading names no colours, but the file seems to have them. */
void vxl_warn_of_unnamed_colours(const vxl_import *import, const vxl_column_sample *sample,
                                 const vxl_row_layout *layout);
/* Sets the meanings from the file's extension and the sample. `line` is the number of the first row. */
vxl_status vxl_guess_columns(const vxl_import *import, const vxl_column_sample *sample, size_t line,
                             vxl_row_layout *layout);
