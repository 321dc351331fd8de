#include "import/points/rows.h"

/* A part has the lines that start within it. */
enum { PART_BYTES = 256 << 10 };

typedef struct row_source {
    vxl_point_source source;
    vxl_row_layout layout;
    size_t used_columns; /* up to the last that has a meaning */
} row_source;

/* The text of one part, which goes on to the end of its last line. */
typedef struct part_text {
    const row_source *rows;
    vxl_point_reader *reader;
    const char *start, *end;
    size_t offset; /* of `start` in the input */
    bool is_last;  /* `end` is the end of all rows */
    double row[VXL_UNUSED_COLUMN + 1];
} part_text;

/* Counts the lines before that offset, which takes the reader's buffer. */
static vxl_status count_lines(vxl_point_reader *reader, size_t offset, size_t *line) {
    char last = 0;
    for (size_t done = 0; done < offset; done += PART_BYTES) {
        const size_t bytes = vxl_min_size(offset - done, PART_BYTES);
        const char *text = NULL;
        VXL_TRY(vxl_read_point_bytes(reader, done, bytes, &text));
        for (size_t i = 0; i < bytes; last = text[i++])
            *line += text[i] == '\r' || (text[i] == '\n' && last != '\r');
    }
    return VXL_OK;
}

/* Puts the line's number before the reader's message. */
static vxl_status name_the_line(const part_text *part, const char *at) {
    vxl_context *context = &part->reader->context;
    const char *end = vxl_line_end(at);
    if (*end == '\0' && end < part->end)
        vxl_set_message(
            context,
            "there is a zero byte, so the file is damaged, not text, or UTF-16 without a byte order mark");
    else if (end == part->end && !part->is_last)
        vxl_set_message(context, "it is longer than 32,768 bytes");
    size_t line = 1;
    VXL_TRY(count_lines(part->reader, part->offset + (size_t)(at - part->start), &line));
    return VXL_FAIL(context, VXL_ERROR_DATA, "line %zu: %s", line, context->message);
}

static vxl_status refuse_field(const part_text *part, size_t column, vxl_word text) {
    vxl_context *context = &part->reader->context;
    const char mark = part->rows->layout.syntax.decimal_mark;
    if (text.length == 0)
        vxl_set_message(context, "column %zu is empty; fill it in, or delete the line", column + 1);
    else if (mark && memchr(text.start, mark == '.' ? ',' : '.', text.length) && !vxl_is_letter(*text.start))
        vxl_set_message(context,
                        "'%.*s' is not a number with a decimal %s, as the others are; write all numbers "
                        "alike, without thousands separators",
                        (int)vxl_min_size(text.length, 40), text.start, mark == '.' ? "point" : "comma");
    else
        vxl_set_message(context, "'%.*s' is not a number; correct it, or start the line with # to skip it",
                        (int)vxl_min_size(text.length, 40), text.start);
    return name_the_line(part, text.start);
}

/* As vxl_read_any_number(), and quick, for up to eight digits before the decimal mark. */
static inline const char *read_plain_number(const char *at, char mark, double *value) {
    static const int64_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const int64_t sign = *at == '-' ? -1 : 1;
    uint32_t count = 0;
    at += sign < 0;
    int64_t digits = vxl_read_digits(at, &count);
    if (count == 0)
        return NULL;
    at += count;
    uint32_t decimals = 0;
    if (*at == mark) {
        const int64_t part = vxl_read_digits(++at, &decimals);
        digits = digits * powers[decimals] + part;
        at += decimals;
    }
    if (decimals < 8 && (*at | 0x20) != 'e') {
        *value = decimals > 0 ? (double)(sign * digits) / (double)powers[decimals] : (double)(sign * digits);
        return at;
    }
    for (; decimals >= 8 && vxl_is_digit(*at); at++) {
        if (digits < INT64_MAX / 10) {
            digits = 10 * digits + (*at - '0');
            decimals++;
        }
    }
    return vxl_finish_number(at, sign * digits, -(int64_t)decimals, value);
}

/* Writers also print a float's bits as an integer, in a column that they declare as a float. */
static void unpack_colour(int meaning, vxl_word text, double *row) {
    const double value = row[meaning];
    const bool is_integer = meaning == VXL_PACKED_COLOUR || strspn(text.start, "0123456789") >= text.length;
    const uint32_t rgb = is_integer ? (uint32_t)(int64_t)vxl_clamp(value, INT32_MIN, UINT32_MAX)
                                    : VXL_UNALIGNED(uint32_t, &(float){(float)value});
    for (int i = 0; i < 3; i++)
        row[VXL_POINT_RED + i] = rgb >> (16 - 8 * i) & 0xFF;
}

static inline bool is_packed(int meaning) {
    return meaning == VXL_PACKED_COLOUR || meaning == VXL_PACKED_FLOAT_COLOUR;
}

/* Reads a row that has only numbers, and no quotes or comment. Returns its end, or NULL for any other line.
 */
static inline const char *read_plain_row(const vxl_row_layout *layout, const char *at, double *row) {
    const char separator = layout->syntax.separator;
    const char mark = layout->syntax.decimal_mark == ',' && separator != ',' ? ',' : '.';
    if (layout->syntax.decimal_mark == ',' && mark != ',')
        return NULL;
    for (size_t column = 0;; column++, at++) {
        while (*at == ' ')
            at++;
        const char *start = at;
        const int meaning = layout->meanings[column];
        at = read_plain_number(start, mark, &row[meaning]);
        if (!at)
            return NULL;
        if (is_packed(meaning))
            unpack_colour(meaning, (vxl_word){start, (size_t)(at - start)}, row);
        if (column + 1 == layout->columns)
            break;
        if (*at != separator && !(separator == ' ' && *at == '\t'))
            return NULL;
    }
    while (*at == ' ' || *at == separator)
        at++;
    return *at == '\n' || *at == '\r' ? at : NULL;
}

/* Whether the line is empty, a comment, the heading again, or a count of points, which it adds up. */
static bool has_no_point(const part_text *part, const char *line) {
    const vxl_row_layout *layout = &part->rows->layout;
    const char *at = vxl_line_start(line, ' ');
    const char *rest = at + strspn(at, (char[]){layout->syntax.separator, ' ', '\t', '"', '\0'});
    if (vxl_ends_row(at + (*at == '"')) || vxl_ends_line(*rest))
        return true;
    if (layout->heading[0] && vxl_starts_with(at, layout->heading))
        return true;
    uint64_t count = 0;
    if (!layout->has_counts || !vxl_read_count_line(at, &count))
        return false;
    part->reader->announced += count;
    return true;
}

static vxl_status read_any_row(part_text *part, const char *line) {
    const vxl_row_layout *layout = &part->rows->layout;
    size_t column = 0;
    size_t filled = 0; /* up to the last field that is not empty */
    for (const char *at = vxl_line_start(line, layout->syntax.separator); !vxl_ends_row(at); column++) {
        const vxl_field field = vxl_take_field(&at, layout->syntax);
        filled = field.text.length > 0 ? column + 1 : filled;
        const int meaning = column < layout->columns ? layout->meanings[column] : VXL_UNUSED_COLUMN;
        if (!field.is_number && meaning != VXL_UNUSED_COLUMN)
            return refuse_field(part, column, field.text);
        part->row[meaning] = field.value;
        if (is_packed(meaning))
            unpack_colour(meaning, field.text, part->row);
    }
    const size_t least = layout->syntax.separator == ' ' ? layout->columns : part->rows->used_columns;
    if (filled >= least && filled <= layout->columns)
        return VXL_OK;
    vxl_set_message(&part->reader->context,
                    "it has %zu value%s, where %zu are expected; correct it, or delete it", filled,
                    filled == 1 ? "" : "s", layout->columns);
    return name_the_line(part, line);
}

static inline vxl_status add_row(vxl_point_reader *reader, const double *row) {
    vxl_point_block *block = &reader->block;
    for (int i = 0; i < 3; i++) {
        block->positions[i][block->count] = row[VXL_POINT_X + i];
        block->colours[i][block->count] = (float)row[VXL_POINT_RED + i];
        block->normals[i][block->count] = (float)row[VXL_POINT_NORMAL_X + i];
    }
    return ++block->count == VXL_BLOCK_POINTS ? vxl_deliver_points(reader) : VXL_OK;
}

/* Reads the lines that start from `at` up to but not including `stop`. */
static vxl_status read_lines(part_text *part, const char *at, const char *stop) {
    const vxl_row_layout *layout = &part->rows->layout;
    while (at < stop) {
        const char *end = read_plain_row(layout, at, part->row);
        bool has_point = true;
        if (!end) {
            end = vxl_line_end(at);
            if (*end == '\0' && !(end == part->end && part->is_last))
                return name_the_line(part, at);
            has_point = !has_no_point(part, at);
            VXL_TRY(has_point ? read_any_row(part, at) : VXL_OK);
        }
        VXL_TRY(has_point ? add_row(part->reader, part->row) : VXL_OK);
        at = end + 1 + (end[0] == '\r' && end[1] == '\n');
    }
    return vxl_deliver_points(part->reader);
}

static vxl_status read_rows(const vxl_point_source *source, vxl_point_reader *reader) {
    const row_source *rows = (const row_source *)source;
    const size_t first = rows->layout.start + reader->part * PART_BYTES;
    const size_t end = vxl_min_size(first + PART_BYTES + VXL_MAX_LINE_BYTES, rows->layout.end);
    /* The byte before a later part shows whether a line starts with it. */
    part_text part = {rows, reader, .offset = first - (reader->part > 0), .is_last = end == rows->layout.end};
    VXL_TRY(vxl_read_point_bytes(reader, part.offset, end - part.offset, &part.start));
    part.end = part.start + (end - part.offset);
    return read_lines(&part, reader->part > 0 ? vxl_line_end(part.start) + 1 : part.start,
                      part.start + (vxl_min_size(first + PART_BYTES, end) - part.offset));
}

vxl_status vxl_open_rows(vxl_context *context, const vxl_row_layout *layout, vxl_cloud_file *file) {
    row_source *rows = NULL;
    VXL_TRY(VXL_ALLOCATE(context, rows, 1));
    rows->layout = *layout;
    unsigned present = 0;
    for (size_t column = 0; column < layout->columns; column++) {
        const int meaning = layout->meanings[column];
        present |= is_packed(meaning) ? 7U << VXL_POINT_RED : 1U << meaning;
        rows->used_columns = meaning != VXL_UNUSED_COLUMN ? column + 1 : rows->used_columns;
    }
    const size_t bytes = layout->end > layout->start ? layout->end - layout->start : 0;
    rows->source =
        (vxl_point_source){read_rows, .parts = (bytes + PART_BYTES - 1) / PART_BYTES,
                           .attributes = ((present >> VXL_POINT_RED & 7) == 7 ? VXL_POINT_COLOURS : 0U) |
                                         ((present >> VXL_POINT_NORMAL_X & 7) == 7 ? VXL_POINT_NORMALS : 0U)};
    file->source = &rows->source;
    return VXL_OK;
}

vxl_status vxl_find_text_end(const vxl_import *import, size_t *end) {
    char tail[VXL_MAX_PADDING + 2];
    const size_t bytes = vxl_min_size(import->file.bytes, sizeof tail);
    VXL_TRY(vxl_input_read(import->context, &import->file, import->file.bytes - bytes, tail, bytes));
    *end = import->file.bytes - vxl_padding_length(tail, bytes);
    return VXL_OK;
}
