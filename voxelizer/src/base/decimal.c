#include "base/decimal.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For this thread. Returns the locale to restore. The C locale needs no memory. */
static locale_t use_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

static void restore_locale(locale_t earlier) {
    freelocale(uselocale(earlier));
}

vxl_decimals vxl_decimals_of(const double *values, size_t count, char between) {
    vxl_decimals made = {""};
    const locale_t earlier = use_c_locale();
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            made.text[length++] = between;
        char *number = made.text + length;
        int digits = DBL_DIG;
        do
            snprintf(number, sizeof made.text - length, "%.*g", digits, values[i]);
        while (digits++ < DBL_DECIMAL_DIG && strtod(number, NULL) != values[i]);
        length += strlen(number);
    }
    restore_locale(earlier);
    return made;
}

bool vxl_take_decimals(const char **at, double *values, size_t count) {
    const locale_t earlier = use_c_locale();
    const char *next = *at;
    bool found = true;
    for (size_t i = 0; i < count && found; i++) {
        const char *start = next + strspn(next, " \t");
        char *end = NULL;
        values[i] = strtod(start, &end);
        found = *start > ' ' && end > start && (unsigned char)*end <= ' ' && isfinite(values[i]);
        next = end;
    }
    restore_locale(earlier);
    *at = found ? next : *at;
    return found;
}
