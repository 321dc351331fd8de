#include "base/globs.h"

#include <stdio.h>
#include <string.h>

enum { MOST_PATTERNS = 4096 };

/* Finds the comma or closing brace that ends the choice at `at`, or else the text's end. */
static const char *end_of_choice(const char *at) {
    for (int depth = 0; *at && (depth > 0 || (*at != ',' && *at != '}')); at++) {
        depth += (*at == '{') - (*at == '}');
        at += *at == '\\' && at[1];
    }
    return at;
}

/* Finds the first braces that hold a comma. Other braces match themselves, as around a GUID. */
static bool find_choices(const char *at, const char **open, const char **close) {
    for (; *at; at += *at == '\\' && at[1] ? 2 : 1) {
        if (*at != '{' || *end_of_choice(at + 1) != ',')
            continue;
        *open = *close = at;
        do
            *close = end_of_choice(*close + 1);
        while (**close == ',');
        if (**close == '}')
            return true;
    }
    return false;
}

vxl_status vxl_add_globs(vxl_context *context, const char *pattern, vxl_texts *patterns) {
    if (patterns->count == MOST_PATTERNS || strlen(pattern) > VXL_MOST_GLOB_BYTES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it exceeds the limit of 4,096 patterns of 1,024 bytes");
    const char *open = NULL;
    const char *close = NULL;
    if (!find_choices(pattern, &open, &close))
        return vxl_keep_text(context, patterns, pattern, &(const char *){NULL});
    for (const char *before = open; before < close; before = end_of_choice(before + 1)) {
        char chosen[VXL_MOST_GLOB_BYTES + 1];
        snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(open - pattern), pattern,
                 (int)(end_of_choice(before + 1) - before - 1), before + 1, close + 1);
        VXL_TRY(vxl_add_globs(context, chosen, patterns));
    }
    return VXL_OK;
}
