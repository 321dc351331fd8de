/* The escapes with which ISO 10303-21 writes letters beyond ASCII. */
#include "base/text.h"
#include "import/ifc/step.h"

#include <stdlib.h>

enum { LONGEST_UTF8 = 4 };

/* Takes that many hexadecimal digits. Returns false, and leaves `*at`, if they are not there. */
static bool take_hexadecimal(const char **at, size_t digits, uint32_t *value) {
    char copy[9] = {0};
    if (strspn(memcpy(copy, *at, digits), "0123456789ABCDEFabcdef") != digits)
        return false;
    *value = (uint32_t)strtoul(copy, NULL, 16);
    *at += digits;
    return true;
}

static char *put_letter(char *to, uint32_t letter) {
    if (letter < 0x80) {
        *to = (char)letter;
        return to + (letter > ' ');
    }
    int more = letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    *to++ = (char)(0xFF80U >> more | (letter >> 6 * more & 0x3F));
    while (more-- > 0)
        *to++ = (char)(0x80 | (letter >> 6 * more & 0x3F));
    return to;
}

/* An apostrophe stays doubled, as Assimp leaves it. */
static char *put_as_written(char *to, char letter) {
    if (letter == '\'')
        *to++ = letter;
    *to = letter;
    return to + (letter != ' ');
}

char *vxl_step_decode_wide(const char **at, char *to) {
    const size_t digits = vxl_take_prefix(at, "\\X2\\") ? 4 : vxl_take_prefix(at, "\\X4\\") ? 8 : 0;
    if (digits == 0)
        return to;
    for (uint32_t letter = 0; take_hexadecimal(at, digits, &letter);) {
        uint32_t low = 0;
        if (letter >> 10 == 0xD800 >> 10 && take_hexadecimal(at, digits, &low))
            letter = 0x10000 + ((letter & 0x3FF) << 10 | (low & 0x3FF));
        to = letter == '\'' ? put_as_written(to, '\'') : put_letter(to, letter);
    }
    vxl_take_prefix(at, "\\X0\\");
    return to;
}

bool vxl_step_name(const char *value, char *name, size_t room) {
    const char *last = name + room - LONGEST_UTF8 - 1;
    *name = '\0';
    const char *at = value;
    if (!vxl_take_prefix(&at, "'"))
        return false;
    for (uint32_t letter = 0; name <= last && !vxl_ends_line(*at) && (*at != '\'' || at[1] == '\'');) {
        if (vxl_take_prefix(&at, "\\X\\")) {
            name = take_hexadecimal(&at, 2, &letter) ? put_letter(name, letter) : name;
        } else if (vxl_take_prefix(&at, "\\S\\")) {
            name = put_letter(name, (uint8_t)*at | 0x80U);
            at += at[0] == '\'' ? 2 : 1;
        } else {
            at += *at == '\'' ? 2 : 1;
            name = put_as_written(name, at[-1]);
        }
    }
    *name = '\0';
    return true;
}
