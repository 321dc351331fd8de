/* The part of text.h that is the same on every system. */
#include "platform/text.h"

#include <stdio.h>
#include <stdlib.h>

static int lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : (unsigned char)letter;
}

int vxl_strncasecmp(const char *one, const char *other, size_t most) {
    for (size_t i = 0; i < most; i++) {
        const int order = lower_case(one[i]) - lower_case(other[i]);
        if (order != 0 || !one[i])
            return order;
    }
    return 0;
}

const char *vxl_strcasestr(const char *text, const char *part) {
    for (const size_t length = strlen(part); vxl_strncasecmp(text, part, length) != 0; text++) {
        if (!*text)
            return NULL;
    }
    return text;
}

char *vxl_strndup(const char *text, size_t most) {
    const size_t length = vxl_strnlen(text, most);
    char *copy = malloc(length + 1);
    if (copy)
        *(char *)vxl_mempcpy(copy, text, length) = '\0';
    return copy;
}

char *vxl_new_text_from(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}

char *vxl_new_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vxl_new_text_from(format, arguments);
    va_end(arguments);
    return text;
}
