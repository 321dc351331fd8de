/* XYZ, CSV, PTS and their kin: finds where the rows start, how they are written, and what their columns are.
 */
#include "import/points/columns.h"

#include "base/file.h"

/* The rows must start within the head. Samples of them come from there and from windows all over the file. */
enum { HEAD_BYTES = 128 << 10, WINDOWS = 16, WINDOW_BYTES = 8 << 10 };
enum { MOST_UNNAMED_COLUMNS = 32 };

typedef struct text_file {
    vxl_import *import;
    vxl_mapping head;
    vxl_row_layout layout;
    vxl_column_sample sample;
    const char *heading, *title; /* the last line before the rows that names x, y and z, and any other */
    const char *first_row;
    size_t points, commas; /* the sampled numbers that have each decimal mark */
    vxl_field fields[VXL_MAX_COLUMNS];
} text_file;

static const char *next_line(const char *line) {
    const char *end = vxl_line_end(line);
    return end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
}

/* Fills `fields`, and returns how many there are up to the last that is not empty. */
static size_t split(text_file *file, const char *line, char separator) {
    size_t filled = 0;
    size_t count = 0;
    memset(file->fields, 0, VXL_SAMPLED_COLUMNS * sizeof *file->fields);
    for (const char *at = vxl_line_start(line, separator); !vxl_ends_row(at) && count < VXL_MAX_COLUMNS;) {
        file->fields[count] = vxl_take_field(&at, (vxl_row_syntax){separator});
        filled = file->fields[count++].text.length > 0 ? count : filled;
    }
    return filled;
}

/* A line is taken for a row, if only to refuse it, when it starts with two numbers or has three. */
static bool looks_like_row(text_file *file, const char *line) {
    for (const char *separator = ";| ,"; *separator; separator++) {
        const size_t count = split(file, line, *separator);
        size_t numbers = 0;
        for (size_t i = 0; i < count; i++)
            numbers += file->fields[i].is_number;
        if (numbers >= 3 || (numbers == 2 && file->fields[0].is_number))
            return true;
    }
    return false;
}

static vxl_status fail_at_line(const text_file *file, const char *line, const char *cause) {
    return VXL_FAIL(file->import->context, VXL_ERROR_DATA, "line %zu: %s", vxl_line_number(&file->head, line),
                    cause);
}

/* Whether a line that looks like a row is a title, such as one with a date, since a heading follows it. */
static bool precedes_heading(text_file *file, const char *line) {
    if (file->heading || !vxl_is_letter(*vxl_line_start(line, ' ')))
        return false;
    for (line = next_line(line); *line && !looks_like_row(file, line); line = next_line(line)) {
        if (vxl_read_heading(vxl_line_start(line, '\t'), &file->layout, &(vxl_word){0}))
            return true;
    }
    return false;
}

/* Goes through the comments, titles, counts and heading that come before the first row. */
static vxl_status find_first_row(text_file *file) {
    vxl_row_layout *layout = &file->layout;
    const char *line = file->head.data;
    const char *counted = NULL;
    layout->has_counts = vxl_path_ends_in(file->import->path, ".pts");
    for (; *line && (!looks_like_row(file, line) || precedes_heading(file, line)); line = next_line(line)) {
        const char *start = vxl_line_start(line, '\t');
        vxl_word repeated = {0};
        if (vxl_read_heading(start, layout, &repeated)) {
            if (repeated.start)
                return VXL_FAIL(file->import->context, VXL_ERROR_DATA,
                                "line %zu: '%.*s' names what another column does too; rename one of them",
                                vxl_line_number(&file->head, line), VXL_SHOWN(repeated));
            file->heading = start;
        } else if (vxl_read_count_line(vxl_line_start(line, ' '), &(uint64_t){0})) {
            counted = counted ? counted : line;
        } else if (!vxl_ends_row(vxl_line_start(line, ' '))) {
            file->title = start;
            counted = NULL;
        }
    }
    if (!*line && line < file->head.data + file->head.bytes)
        return vxl_fail_at(file->import->context, &file->head, line, "");
    if (!*line)
        return VXL_FAIL(file->import->context, file->heading ? VXL_ERROR_EMPTY : VXL_ERROR_DATA,
                        "it has no points: no line%s has three numbers for x, y and z",
                        file->head.bytes < layout->end ? " near its start" : "");
    file->first_row = line;
    counted = counted && (!file->heading || counted > file->heading) ? counted : NULL;
    layout->has_counts |= counted != NULL;
    layout->start = (size_t)((counted ? counted : line) - file->head.data);
    return VXL_OK;
}

/* Whether the fields have numbers for x, y and z, and no more columns than any heading. */
static bool is_point(const text_file *file, size_t count, char separator) {
    const vxl_row_layout *layout = &file->layout;
    if (!file->heading)
        return count >= 3 && file->fields[0].is_number && file->fields[1].is_number &&
               file->fields[2].is_number;
    bool fits = separator == ' ' ? count == layout->columns : count <= layout->columns;
    for (size_t i = 0; i < layout->columns; i++)
        fits &= layout->meanings[i] >= VXL_POINT_RED || (i < count && file->fields[i].is_number);
    return fits;
}

/* Takes the first separator by which the first row is a point. */
static vxl_status choose_separator(text_file *file) {
    vxl_row_layout *layout = &file->layout;
    const char *row = file->first_row;
    for (const char *separator = file->heading ? "\t;| ," : ";| ,"; *separator; separator++) {
        const size_t count = split(file, row, *separator);
        if (is_point(file, count, *separator)) {
            layout->syntax.separator = *separator;
            layout->columns = file->heading ? layout->columns : count;
            return VXL_OK;
        }
    }
    /* If only a value is wrong, reading the row names it. */
    for (const char *separator = "\t;|, "; file->heading && *separator; separator++) {
        layout->syntax.separator = *separator;
        if (split(file, row, *separator) == layout->columns)
            return VXL_OK;
    }
    if (!file->heading)
        return fail_at_line(file, row,
                            "it does not start with three numbers for x, y and z; correct it, or add a first "
                            "line that names the columns, such as name x y z");
    return VXL_FAIL(file->import->context, VXL_ERROR_DATA,
                    "line %zu: it does not fit the heading on line %zu, which has %zu columns, with numbers "
                    "for x, y and z",
                    vxl_line_number(&file->head, row), vxl_line_number(&file->head, file->heading),
                    layout->columns);
}

/* Samples the whole lines of a text, from `line` on. */
static void sample_lines(text_file *file, const char *line, bool is_whole) {
    const vxl_row_layout *layout = &file->layout;
    for (; *line && (is_whole || *vxl_line_end(line)); line = next_line(line)) {
        const size_t count = split(file, line, layout->syntax.separator);
        if (!is_point(file, count, layout->syntax.separator) || (!file->heading && count != layout->columns))
            continue;
        vxl_sample_row(&file->sample, file->fields);
        for (size_t i = 0; i < count; i++) {
            const vxl_field *field = &file->fields[i];
            if (field->is_number && (!file->heading || layout->meanings[i] != VXL_UNUSED_COLUMN)) {
                file->points += memchr(field->text.start, '.', field->text.length) != NULL;
                file->commas += memchr(field->text.start, ',', field->text.length) != NULL;
            }
        }
    }
}

static vxl_status sample_rows(text_file *file) {
    const vxl_input *input = &file->import->file;
    const size_t end = file->layout.end;
    const size_t rest = end - file->head.bytes;
    sample_lines(file, file->first_row, rest == 0);
    const size_t windows = vxl_min_size(rest / WINDOW_BYTES, WINDOWS);
    for (size_t i = 0; i < windows; i++) {
        char text[WINDOW_BYTES + VXL_MAPPING_SLACK] = "";
        VXL_TRY(vxl_input_read(file->import->context, input, end - WINDOW_BYTES - i * (rest / windows), text,
                               WINDOW_BYTES));
        sample_lines(file, next_line(text), false);
    }
    file->layout.syntax.decimal_mark = (char)(file->commas > file->points ? ',' : file->points > 0 ? '.' : 0);
    return VXL_OK;
}

/* Checks a title that has a name for each column, though not x, y and z. */
static vxl_status check_names(const text_file *file) {
    bool is_in_order = file->layout.columns == 3;
    for (size_t i = 0; i < file->layout.columns; i++) {
        if (vxl_names_degrees(file->fields[i].text))
            return fail_at_line(file, file->title, VXL_IN_DEGREES);
        const int meaning = vxl_meaning_of_column(file->fields[i].text);
        is_in_order &= meaning >= VXL_POINT_RED || meaning == (int)i;
    }
    return is_in_order ? VXL_OK
                       : fail_at_line(file, file->title,
                                      "this heading does not name x, y and z; name their columns so");
}

/* Without names that it knows, the reader takes the first three columns. It must not where a line seems to
 * name them otherwise, as the 0,1,2 of a table without names does too. */
static vxl_status check_unnamed_columns(text_file *file) {
    const vxl_row_layout *layout = &file->layout;
    const char *row = vxl_line_start(file->first_row, ' ');
    if (vxl_word_is(vxl_take_word(&(const char *){file->head.data}), "ncols"))
        return VXL_FAIL(
            file->import->context, VXL_ERROR_DATA,
            "it is an Esri grid of heights, not a list of points; convert it with `gdal_translate -of XYZ`");
    if (file->title && split(file, file->title, layout->syntax.separator) == layout->columns)
        VXL_TRY(check_names(file));
    if (layout->columns > MOST_UNNAMED_COLUMNS)
        return fail_at_line(
            file, row,
            "it has over 32 values, as a row of an image or a matrix does; write one point on each "
            "line, or add a first line that names the columns");
    if (vxl_starts_with(row, "0,1,2") && (row[5] == ',' || vxl_ends_line(row[5])) &&
        !memchr(row, '.', (size_t)(vxl_line_end(row) - row)) && file->sample.columns[0].has_fraction)
        return fail_at_line(file, row,
                            "this could be a point, or a heading that numbers the columns; write a point as "
                            "0.0,1,2, or name the columns x,y,z");
    return VXL_OK;
}

static vxl_status find_layout(text_file *file) {
    vxl_import *import = file->import;
    vxl_row_layout *layout = &file->layout;
    VXL_TRY(vxl_find_text_end(import, &layout->end));
    VXL_TRY(vxl_copy_range(import->context, &import->file, 0, vxl_min_size(layout->end, HEAD_BYTES),
                           &file->head));
    VXL_TRY(find_first_row(file));
    if (file->heading) {
        vxl_read_heading(file->heading, layout, &(vxl_word){0});
        const char *text = vxl_line_start(file->heading, ' ');
        memcpy(layout->heading, text,
               vxl_min_size((size_t)(vxl_line_end(text) - text), sizeof layout->heading - 1));
    }
    VXL_TRY(choose_separator(file));
    VXL_TRY(sample_rows(file));
    if (file->heading) {
        vxl_warn_of_unnamed_colours(import, &file->sample, layout);
        return VXL_OK;
    }
    VXL_TRY(check_unnamed_columns(file));
    return vxl_guess_columns(import, &file->sample, vxl_line_number(&file->head, file->first_row), layout);
}

static vxl_status read_text(vxl_import *import) {
    text_file *file = NULL;
    VXL_TRY(VXL_ALLOCATE(import->context, file, 1));
    file->import = import;
    vxl_cloud_file cloud = {0};
    vxl_status status = find_layout(file);
    if (status == VXL_OK)
        status = vxl_open_rows(import->context, &file->layout, &cloud);
    vxl_unmap(&file->head);
    free(file);
    return status == VXL_OK ? vxl_import_cloud(import, cloud) : status;
}

static vxl_status read_xyz(vxl_import *import) {
    return vxl_read_as_utf8(import, read_text);
}

const vxl_reader vxl_xyz_reader = {
    VXL_NAMES(".xyz", ".xyzrgb", ".xyzn", ".xyzi", ".pts", ".csv", ".tsv", ".txt", ".asc"), .read = read_xyz,
    .has_common_names = true};
