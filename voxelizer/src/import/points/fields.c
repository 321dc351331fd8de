/* The fields of a row of text, as spreadsheets and scanners write them. */
#include "import/points/rows.h"

/* Skips blanks that are no separators, and no-break spaces. */
static const char *skip_padding(const char *at, char separator) {
    for (;; at++) {
        if (at[0] == '\xC2' && at[1] == '\xA0')
            at++;
        else if (!vxl_is_blank(*at) || (*at == '\t' && separator == '\t'))
            return at;
    }
}

const char *vxl_line_start(const char *at, char separator) {
    while (vxl_mark_length(at) > 0 || *at == 0x1A)
        at += *at == 0x1A ? 1 : 3;
    return skip_padding(at, separator);
}

bool vxl_ends_row(const char *at) {
    return vxl_ends_line(*at) || *at == '%' || (at[0] == '/' && at[1] == '/') ||
           (*at == '#' &&
            !vxl_matches_any(at, vxl_starts_with, VXL_NAMES("#N/A", "#NUM!", "#REF!", "#VALUE!", "#DIV/0!")));
}

/* A comment may follow a number, after a blank. */
static const char *end_of_field(const char *start, char separator) {
    const char *at = start;
    while (!vxl_ends_line(*at) && (separator == ' ' ? skip_padding(at, ' ') == at : *at != separator) &&
           !(*at == '#' && at - start > 1 && vxl_is_blank(at[-1]) && vxl_is_digit(at[-2])))
        at++;
    return at;
}

/* Returns the closing quote, or NULL if the line has none. Two quotes stand for one. */
static const char *end_of_quotation(const char *at) {
    for (; !vxl_ends_line(*at); at++) {
        if (*at == '"' && *++at != '"')
            return at - 1;
    }
    return NULL;
}

/* The number is copied, so that a comma after it is not taken for a decimal one. */
static bool read_whole_field(vxl_word text, char decimal_mark, double *value) {
    enum { MOST_LETTERS = 400 }; /* the largest double, written out */
    char copy[MOST_LETTERS + VXL_MAPPING_SLACK];
    const size_t minus_bytes = vxl_starts_with(text.start, "\xE2\x88\x92") ? 2 : 0; /* Unicode's minus sign */
    if (text.length <= minus_bytes || text.length > MOST_LETTERS)
        return false;
    const size_t length = text.length - minus_bytes;
    memset(vxl_mempcpy(copy, text.start + minus_bytes, length), 0, VXL_MAPPING_SLACK);
    if (minus_bytes > 0)
        copy[0] = '-';
    if (decimal_mark && strchr(copy, decimal_mark == '.' ? ',' : '.'))
        return false;
    return vxl_read_any_number(copy, value) == copy + length;
}

vxl_field vxl_take_field(const char **at, vxl_row_syntax syntax) {
    const char *start = *at;
    const char *end = *start == '"' ? end_of_quotation(start + 1) : NULL;
    const char *after = end ? skip_padding(end + 1, syntax.separator) : NULL;
    if (after &&
        (vxl_ends_line(*after) || *after == syntax.separator || (syntax.separator == ' ' && after > end + 1)))
        start = skip_padding(start + 1, ' ');
    else
        after = end = end_of_field(start, syntax.separator);
    while (end > start &&
           (vxl_is_blank(end[-1]) || (end[-1] == '\xA0' && end - start > 1 && end[-2] == '\xC2')))
        end -= vxl_is_blank(end[-1]) ? 1 : 2;
    vxl_field field = {{start, (size_t)(end - start)}};
    field.is_number = read_whole_field(field.text, syntax.decimal_mark, &field.value);
    *at = skip_padding(after + (*after == syntax.separator), syntax.separator);
    return field;
}

bool vxl_read_count_line(const char *at, uint64_t *count) {
    const size_t digits = strspn(at, "0123456789");
    if (digits == 0 || digits > 18 || !vxl_ends_row(at + digits + strspn(at + digits, " \t,;")))
        return false;
    *count = strtoull(at, NULL, 10);
    return true;
}
