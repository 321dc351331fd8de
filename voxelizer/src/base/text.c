#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

vxl_word vxl_take_word(const char **at) {
    const char *start = vxl_skip_blanks(*at);
    for (*at = start; !vxl_ends_word(**at);)
        ++*at;
    return (vxl_word){start, (size_t)(*at - start)};
}

static bool starts_with(const char *at, const char *lower_case) {
    return vxl_strncasecmp(at, lower_case, strlen(lower_case)) == 0;
}

bool vxl_word_is(vxl_word word, const char *lower_case) {
    return word.length == strlen(lower_case) && starts_with(word.start, lower_case);
}

bool vxl_take_keyword(const char **at, const char *lower_case) {
    const char *after = *at;
    const bool is_there = vxl_word_is(vxl_take_word(&after), lower_case);
    *at = is_there ? after : *at;
    return is_there;
}

vxl_word vxl_take_rest(const char **at) {
    vxl_word rest = {vxl_skip_blanks(*at), 0};
    for (vxl_word word; (word = vxl_take_word(at)).length > 0 && !vxl_word_is(word, "#");)
        rest.length = (size_t)(*at - rest.start);
    *at = vxl_line_end(*at);
    return rest;
}

/* Reads an infinity or a NaN as C libraries print them, Microsoft's "1.#QNAN" and "nan(ind)" included. */
static const char *read_non_finite(const char *at, double *value) {
    static const char *const spellings[] = {"infinity", "inf",     "nan",    "1.#inf",
                                            "1.#ind",   "1.#qnan", "1.#snan"};
    for (size_t i = 0; i < sizeof spellings / sizeof spellings[0]; i++) {
        if (starts_with(at, spellings[i])) {
            *value = NAN;
            at += strlen(spellings[i]);
            return at + (starts_with(at, "(ind)") ? 5 : strspn(at, "0"));
        }
    }
    return NULL;
}

static const char *read_exponent(const char *at, int64_t *exponent) {
    if ((*at | 0x20) != 'e' && (*at | 0x20) != 'd')
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!vxl_is_digit(*digit))
        return at;
    int64_t stated = 0;
    for (; vxl_is_digit(*digit); digit++)
        stated = stated < INT32_MAX ? 10 * stated + (*digit - '0') : stated;
    *exponent += at[1] == '-' ? -stated : stated;
    return digit;
}

static inline double times_power_of_ten(double value, int64_t exponent) {
    static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                   1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (exponent >= -22 && exponent <= 22)
        return exponent < 0 ? value / exact[-exponent] : value * exact[exponent];
    return value == 0 ? 0 : value * pow(10, (double)exponent);
}

const char *vxl_finish_number(const char *at, int64_t digits, int64_t power, double *value) {
    at = read_exponent(at, &power);
    *value = times_power_of_ten((double)digits, power);
    return at;
}

const char *vxl_read_any_number(const char *at, double *value) {
    const int64_t room_for_a_digit = INT64_MAX / 10;
    const bool negative = *at == '-';
    const char *start = at += negative || *at == '+';
    int64_t digits = 0;
    int64_t exponent = 0;
    for (; vxl_is_digit(*at); at++) {
        if (digits < room_for_a_digit)
            digits = 10 * digits + (*at - '0');
        else
            exponent++;
    }
    const bool has_whole_part = at > start;
    if (*at == '.' || (*at == ',' && vxl_is_digit(at[1]))) {
        for (at++; vxl_is_digit(*at); at++) {
            if (digits < room_for_a_digit) {
                digits = 10 * digits + (*at - '0');
                exponent--;
            }
        }
    }
    if (!has_whole_part && at - start < 2)
        return read_non_finite(start, value);
    if (*at == '#' && read_non_finite(start, value))
        return read_non_finite(start, value);
    return vxl_finish_number(at, negative ? -digits : digits, exponent, value);
}

bool vxl_take_number(const char **at, double *value) {
    const char *end = vxl_read_number(vxl_skip_blanks(*at), value);
    if (!end || !(vxl_ends_word(*end) || *end == '#'))
        return false;
    *at = end;
    return true;
}

int vxl_escaped_byte(const char *at) {
    const bool is_escape = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
    return is_escape ? (int)strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : -1;
}

bool vxl_decode_base64(char *text, bool is_strict, size_t *bytes) {
    enum { NO_DIGIT = 64 };
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t values[256];
    for (int letter = 0; letter < 256; letter++)
        values[letter] = NO_DIGIT;
    for (uint32_t i = 0; digits[i]; i++)
        values[(unsigned char)digits[i]] = i;
    char *out = text;
    const char *at = text;
    uint32_t bits = 0;
    uint32_t count = 0;
    for (; *at && *at != '='; at++) {
        const uint32_t value = values[(unsigned char)*at];
        if (value == NO_DIGIT && !strchr(" \t\r\n", *at))
            return false;
        if (value == NO_DIGIT)
            continue;
        bits = bits << 6 | value;
        if (count++ % 4 > 0)
            *out++ = (char)(bits >> 2 * (-count % 4));
    }
    *bytes = (size_t)(out - text);
    size_t padding = 0;
    for (; *at && strchr("= \t\r\n", *at); at++)
        padding += *at == '=';
    const bool is_exact = padding == -count % 4 && bits % (1U << 2 * padding) == 0;
    return count % 4 != 1 && !*at && (is_exact || !is_strict);
}

size_t vxl_padding_length(const char *text, size_t bytes) {
    size_t start = bytes;
    size_t zeros = 0;
    for (size_t i = bytes; i > 0 && bytes - i <= VXL_MAX_PADDING; i--) {
        if (text[i - 1] == '\0' || text[i - 1] == 0x1A)
            start = i - 1;
        else if (!vxl_ends_word(text[i - 1]))
            break;
        zeros += text[i - 1] == '\0';
    }
    const bool cuts_line = zeros > 1 && start > 0 && text[start] == '\0' && !vxl_ends_line(text[start - 1]);
    return cuts_line || bytes - start > VXL_MAX_PADDING ? 0 : bytes - start;
}

const char *vxl_clear_padding(vxl_mapping *file) {
    const size_t padding = vxl_padding_length(file->data, file->bytes);
    return memset(file->data + file->bytes - padding, 0, padding);
}

vxl_status vxl_decode_text(vxl_context *context, vxl_mapping *file) {
    if (!vxl_is_utf16(file->data))
        return VXL_OK;
    vxl_mapping decoded;
    VXL_TRY(vxl_map_zeros(context, file->bytes / 2 * 3, &decoded));
    size_t length = decoded.bytes;
    const bool converted = vxl_convert_to_utf8("UTF-16", file->data, file->bytes, decoded.data, &length);
    vxl_mapping fitted = {0};
    const vxl_status status =
        converted ? vxl_map_zeros(context, length, &fitted)
        : errno != EILSEQ
            ? VXL_FAIL(context, VXL_ERROR_MEMORY,
                       "the system lacks the memory or the converter for UTF-16; save it as UTF-8")
            : VXL_FAIL(context, VXL_ERROR_DATA, "it is not valid UTF-16; save it as UTF-8");
    if (status == VXL_OK) {
        memcpy(fitted.data, decoded.data, fitted.bytes);
        vxl_unmap(file);
        *file = fitted;
    }
    vxl_unmap(&decoded);
    return status;
}

size_t vxl_line_number(const vxl_mapping *file, const char *at) {
    size_t line = 1;
    for (const char *letter = file->data; letter < at; letter++)
        line += *letter == '\n' || (*letter == '\r' && letter[1] != '\n');
    return line;
}

vxl_status vxl_fail_at(vxl_context *context, const vxl_mapping *file, const char *at, const char *cause) {
    enum { MOST_QUOTED = 40, RUN_OF_ZEROS = 4 };
    const size_t line = vxl_line_number(file, at);
    const vxl_word word = vxl_take_word(&at);
    const size_t bytes_left = (size_t)(file->data + file->bytes - at);
    if (bytes_left >= RUN_OF_ZEROS && memcmp(at, (char[RUN_OF_ZEROS]){0}, RUN_OF_ZEROS) == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "line %zu: zero bytes take the place of its text, as an interrupted download or copy "
                        "leaves them; get the file again",
                        line);
    if (*at == '\0' && bytes_left > 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "line %zu: there is a zero byte, so the file is damaged, not text, or UTF-16 without "
                        "a byte order mark",
                        line);
    if (word.length == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA, "line %zu: %s", line, cause);
    return VXL_FAIL(context, VXL_ERROR_DATA, "line %zu, at '%.*s': %s", line,
                    (int)vxl_min_size(word.length, MOST_QUOTED), word.start, cause);
}

vxl_status vxl_decode_whole_text(vxl_context *context, vxl_mapping *file, const char **end) {
    VXL_TRY(vxl_decode_text(context, file));
    *end = vxl_clear_padding(file);
    const char *zero = memchr(file->data, 0, (size_t)(*end - file->data));
    return zero ? vxl_fail_at(context, file, zero, "") : VXL_OK;
}
