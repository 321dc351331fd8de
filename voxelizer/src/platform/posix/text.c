#include "platform/text.h"

#include "platform/posix/posix.h"

#include <fnmatch.h>
#include <iconv.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <wctype.h>

void *vxl_memmem(const void *data, size_t bytes, const void *part, size_t part_bytes) {
    return memmem(data, bytes, part, part_bytes);
}

/* Switches this thread to the C locale, which needs no memory, and returns the locale to restore. */
static locale_t use_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

double vxl_strtod(const char *text, char **end) {
    const locale_t earlier = use_c_locale();
    const double value = strtod(text, end);
    freelocale(uselocale(earlier));
    return value;
}

void vxl_print_double(char *text, size_t room, int digits, double value) {
    const locale_t earlier = use_c_locale();
    snprintf(text, room, "%.*g", digits, value);
    freelocale(uselocale(earlier));
}

bool vxl_matches_glob(const char *pattern, const char *text, bool ignores_case) {
    return fnmatch(pattern, text, ignores_case ? FNM_CASEFOLD : 0) == 0;
}

bool vxl_convert_to_utf8(const char *encoding, const char *text, size_t bytes, char *utf8, size_t *length) {
    size_t room = *length;
    vxl_lock_forking();
    iconv_t converter = iconv_open("UTF-8", encoding);
    int error = errno;
    if ((intptr_t)converter != -1) {
        error = iconv(converter, &(char *){(char *)text}, &bytes, &utf8, &room) == (size_t)-1 ? EILSEQ : 0;
        iconv_close(converter);
    }
    vxl_unlock_forking();
    *length -= room;
    errno = error;
    return (intptr_t)converter != -1 && error == 0;
}

size_t vxl_fold_case(const char *text, wchar_t *folded, size_t room) {
    static locale_t unicode; /* loaded for good, under the lock */
    vxl_lock_forking();
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    const locale_t callers = uselocale(unicode);
    size_t count = mbstowcs(folded, text, room);
    if (count == (size_t)-1) {
        for (count = 0; count < room && text[count]; count++)
            folded[count] = (unsigned char)text[count];
    }
    for (size_t i = 0; i < count; i++)
        folded[i] = (wchar_t)towlower((wint_t)folded[i]);
    uselocale(callers);
    vxl_unlock_forking();
    return count;
}
