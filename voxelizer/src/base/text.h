/* Scanning the text in a vxl_mapping, whose trailing zeros end every scan. Nothing here depends on the
 * locale. */
#pragma once

#include "base/bits.h"
#include "base/input.h"

#include <string.h>

typedef struct vxl_word {
    const char *start;
    size_t length;
} vxl_word;

static inline bool vxl_is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v';
}

static inline bool vxl_ends_line(char letter) {
    return letter == '\n' || letter == '\r' || letter == '\0';
}

/* Whether it ends a statement of OBJ or MTL. DOS ended a file with 0x1A. */
static inline bool vxl_ends_statement(char letter) {
    return vxl_ends_line(letter) || letter == '#' || letter == 0x1A;
}

static inline bool vxl_is_digit(char letter) {
    return (unsigned char)(letter - '0') < 10;
}

static inline bool vxl_is_letter(char letter) {
    return (unsigned char)((letter | 0x20) - 'a') < 26;
}

static inline bool vxl_ends_word(char letter) {
    return vxl_is_blank(letter) || vxl_ends_line(letter);
}

static inline const char *vxl_skip_blanks(const char *at) {
    while (vxl_is_blank(*at))
        at++;
    return at;
}

/* The bytes of UTF-8's byte order mark if one starts here, else 0. */
static inline size_t vxl_mark_length(const char *at) {
    return (unsigned char)*at == 0xEF && memcmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/* Skips blanks, line ends, and the byte order marks and 0x1A bytes that remain where files were joined. */
static inline const char *vxl_skip_space(const char *at) {
    const char end_of_dos_file = 0x1A;
    if (*at == '\n' && vxl_is_letter(at[1]))
        return at + 1;
    for (;; at++) {
        if (vxl_mark_length(at) > 0)
            at += 2;
        else if (*at != '\n' && *at != '\r' && !vxl_is_blank(*at) && *at != end_of_dos_file)
            return at;
    }
}

static inline const char *vxl_line_end(const char *at) {
    return at + strcspn(at, "\r\n");
}

/* The value of the digits that start here, up to eight, and their count. It has no branch, since the lengths
 * of numbers cannot be predicted: the digits go to the top of a word, and are joined in pairs, fours and an
 * eight. */
static inline uint32_t vxl_read_digits(const char *at, uint32_t *count) {
    const uint64_t each_byte = 0x0101010101010101U;
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    word ^= '0' * each_byte;
    const uint64_t no_digit = ((word + 0x76 * each_byte) | word) & 0x80 * each_byte;
    *count = no_digit ? vxl_lowest_bit(no_digit) / 8 : 8;
    word = word << 4 * (8 - *count) << 4 * (8 - *count);
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFU;
    return (uint32_t)(word * 10000 + (word >> 32));
}

/* Returns the next word and moves `*at` past it. At the line's end the word is empty. */
vxl_word vxl_take_word(const char **at);
/* Ignores the word's letter case. */
bool vxl_word_is(vxl_word word, const char *lower_case);
/* Moves `*at` past the next word if it is this one. */
bool vxl_take_keyword(const char **at, const char *lower_case);
/* Takes the rest of the line as a name, without outer blanks or a comment. "Material #1" is a name, "# 1" a
 * comment. */
vxl_word vxl_take_rest(const char **at);

/* Reads the number that starts here, and returns its end or NULL. A decimal comma is read as a point, and
 * Fortran's D as an E. Only the last of a double's bits may be off. */
const char *vxl_read_any_number(const char *at, double *value);
/* Reads any exponent at `at`, applies it to `digits` times 10 to the `power`, and returns the number's end.
 */
const char *vxl_finish_number(const char *at, int64_t digits, int64_t power, double *value);

/* As vxl_read_any_number(), and quick for the usual: up to eight digits, a point, and up to eight more. */
static inline const char *vxl_read_number(const char *at, double *value) {
    static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const bool negative = *at == '-';
    uint32_t whole_count = 0;
    uint32_t part_count = 0;
    const int64_t whole = vxl_read_digits(at + negative, &whole_count);
    const char *point = at + negative + whole_count;
    const int64_t part = vxl_read_digits(point + 1, &part_count);
    const char *end = point + 1 + part_count;
    const int64_t digits = (whole * powers[part_count] + part) * (1 - 2 * negative);
    if (*point != '.' || whole_count == 0)
        return vxl_read_any_number(at, value);
    if ((unsigned char)*end > ' ')
        return (*end | 0x20) == 'e' ? vxl_finish_number(end, digits, -(int64_t)part_count, value)
                                    : vxl_read_any_number(at, value);
    *value = (double)digits / powers[part_count];
    return end;
}

/* Takes the next word if the whole of it is a number. Otherwise `*at` stays. */
bool vxl_take_number(const char **at, double *value);

/* The byte that a URI's %XX here stands for, or -1 if there is none. */
int vxl_escaped_byte(const char *at);
/* Decodes in place, and gets the length. Blanks and line ends are allowed. Strict decoding needs exact
 * padding and no bits left over, which shows when a digit has been lost. */
bool vxl_decode_base64(char *text, bool is_strict, size_t *bytes);

/* Programs end a text with a string's terminator or with DOS's 0x1A, and some fill a last block with those.
 * This gives the length of such padding, with any space in it. Zeros that go on for longer, or that cut a
 * line short, are what an interrupted download leaves, and are no padding. */
enum { VXL_MAX_PADDING = 4096 };
size_t vxl_padding_length(const char *text, size_t bytes);
/* Turns that padding into zeros, and gives the end of the text before it. */
const char *vxl_clear_padding(vxl_mapping *file);

static inline bool vxl_is_utf16(const char *head) {
    return memcmp(head, "\xFF\xFE", 2) == 0 || memcmp(head, "\xFE\xFF", 2) == 0;
}

/* Turns UTF-16 with a byte order mark into UTF-8, in a new mapping. */
vxl_status vxl_decode_text(vxl_context *context, vxl_mapping *file);
/* Calls vxl_decode_text(), clears any padding, and refuses a zero byte before `*end`, the text's end. */
vxl_status vxl_decode_whole_text(vxl_context *context, vxl_mapping *file, const char **end);
/* Fails with the line's number, the word at `at` if there is one, and `cause`. */
vxl_status vxl_fail_at(vxl_context *context, const vxl_mapping *file, const char *at, const char *cause);
size_t vxl_line_number(const vxl_mapping *file, const char *at);
