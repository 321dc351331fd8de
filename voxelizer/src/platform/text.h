/* The string functions that ISO C11 lacks, and conversions of text. Nothing here depends on the locale. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Has a call's arguments checked against its format. MinGW's "printf" would mean Microsoft's, which lacks
 * %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define VXL_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define VXL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif

/* These do what their POSIX or GNU namesakes do. Only ASCII letters have a case. */
int vxl_strncasecmp(const char *one, const char *other, size_t most);
const char *vxl_strcasestr(const char *text, const char *part);
void *vxl_memmem(const void *data, size_t bytes, const void *part, size_t part_bytes);
char *vxl_strndup(const char *text, size_t most);

static inline int vxl_strcasecmp(const char *one, const char *other) {
    return vxl_strncasecmp(one, other, (size_t)-1);
}

static inline size_t vxl_strnlen(const char *text, size_t most) {
    const char *end = memchr(text, '\0', most);
    return end ? (size_t)(end - text) : most;
}

static inline char *vxl_strdup(const char *text) {
    return vxl_strndup(text, strlen(text));
}

static inline void *vxl_mempcpy(void *to, const void *from, size_t bytes) {
    return (char *)memcpy(to, from, bytes) + bytes;
}

static inline char *vxl_stpcpy(char *to, const char *text) {
    return (char *)vxl_mempcpy(to, text, strlen(text) + 1) - 1;
}

/* Formats like printf() into memory from malloc(). NULL if there is none. */
char *vxl_new_text(const char *format, ...) VXL_PRINTF(1, 2);
char *vxl_new_text_from(const char *format, va_list arguments) VXL_PRINTF(1, 0);

/* strtod(), and snprintf() with "%.*g", both with a decimal point. */
double vxl_strtod(const char *text, char **end);
void vxl_print_double(char *text, size_t room, int digits, double value);

/* Matches a shell's pattern of *, ? and [...], in which a slash is a character like any other. */
bool vxl_matches_glob(const char *pattern, const char *text, bool ignores_case);

/* Converts from "UTF-16" with a byte order mark, or from "CP437". `*length` is the room at `utf8`, and
 * becomes the length of the result. errno is EILSEQ if the text is invalid or does not fit; any other value
 * means that the system has no converter. */
bool vxl_convert_to_utf8(const char *encoding, const char *text, size_t bytes, char *utf8, size_t *length);

/* Turns UTF-8, or failing that Latin-1, into at most `room` lower-case characters, and returns their count.
 */
size_t vxl_fold_case(const char *text, wchar_t *folded, size_t room);
