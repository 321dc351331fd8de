#include "base/decimal.h"

#include "platform/text.h"

#include <assert.h>
#include <float.h>
#include <math.h>

vxl_decimals vxl_decimals_of(const double *values, size_t count, char between) {
    assert(count <= 7);
    vxl_decimals made = {""};
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            made.text[length++] = between;
        char *number = made.text + length;
        int digits = DBL_DIG;
        do
            vxl_print_double(number, sizeof made.text - length, digits, values[i]);
        while (digits++ < DBL_DECIMAL_DIG && vxl_strtod(number, NULL) != values[i]);
        length += strlen(number);
    }
    return made;
}

bool vxl_take_decimals(const char **at, double *values, size_t count) {
    const char *next = *at;
    bool found = true;
    for (size_t i = 0; i < count && found; i++) {
        const char *start = next + strspn(next, " \t");
        char *end = NULL;
        values[i] = vxl_strtod(start, &end);
        found = *start > ' ' && end > start && (unsigned char)*end <= ' ' && isfinite(values[i]);
        next = end;
    }
    *at = found ? next : *at;
    return found;
}
