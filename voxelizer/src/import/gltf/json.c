#include "import/gltf/json.h"

#include "base/decimal.h"
#include "base/text.h"

#include <math.h>

const vxl_json *vxl_json_search(const vxl_json *sorted, const char *key) {
    size_t low = 0;
    for (size_t high = sorted->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (strcmp(sorted->children[middle].key, key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && strcmp(sorted->children[low - 1].key, key) == 0 ? &sorted->children[low - 1] : NULL;
}

double vxl_json_number(const vxl_json *value) {
    enum { EXACT_DIGITS = 15 };
    if (!vxl_json_is(value, VXL_JSON_REAL))
        return vxl_json_is(value, VXL_JSON_INTEGER) ? (double)value->integer : NAN;
    char alone[64] = "";
    const char *at = memcpy(alone, value->text, vxl_min_size(value->count, sizeof alone - 1));
    double number = NAN;
    /* The quick reader is exact for few digits, and takes any number of them. */
    if (value->count >= sizeof alone || (value->count <= EXACT_DIGITS && !strpbrk(alone, "eE")))
        vxl_read_any_number(value->count < sizeof alone ? alone : value->text, &number);
    else
        vxl_take_decimals(&at, &number, 1);
    return isfinite(number) ? number : NAN;
}
