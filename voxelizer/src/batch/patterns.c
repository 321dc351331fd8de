#include "batch/patterns.h"

#include "platform/path.h"

#include <stdio.h>

enum { MOST_PATTERNS = 4096, MOST_PATTERN_BYTES = 1024 };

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

vxl_status vxl_add_patterns(vxl_context *context, const char *pattern, vxl_texts *patterns) {
    if (patterns->count == MOST_PATTERNS || strlen(pattern) > MOST_PATTERN_BYTES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it exceeds the limit of 4,096 patterns of 1,024 bytes");
    const char *open = NULL;
    const char *close = NULL;
    if (!find_choices(pattern, &open, &close))
        return vxl_keep_text(context, patterns, pattern, &(const char *){NULL});
    for (const char *before = open; before < close; before = end_of_choice(before + 1)) {
        char chosen[MOST_PATTERN_BYTES + 1];
        snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(open - pattern), pattern,
                 (int)(end_of_choice(before + 1) - before - 1), before + 1, close + 1);
        VXL_TRY(vxl_add_patterns(context, chosen, patterns));
    }
    return VXL_OK;
}

static const char *next_step(const char *path) {
    const char *end = path + strcspn(path, "/");
    return end + strspn(end, "/");
}

static bool step_matches(const char *pattern, const char *path) {
    char wanted[MOST_PATTERN_BYTES + 1];
    char name[VXL_MOST_NAME_BYTES + 1];
    snprintf(wanted, sizeof wanted, "%.*s", (int)strcspn(pattern, "/"), pattern);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "/"), path);
    return vxl_matches_glob(wanted, name, true);
}

/* After a mismatch, the last ** takes one more folder. The pattern has an implied ** at its start. */
static bool matches(const char *pattern, const char *path) {
    const char *after_any = pattern;
    const char *taken_to = path;
    while (*path) {
        if (strncmp(pattern, "./", 2) == 0) {
            pattern = next_step(pattern);
        } else if (strncmp(pattern, "**/", 3) == 0 || strcmp(pattern, "**") == 0) {
            after_any = pattern = next_step(pattern);
            taken_to = path;
            if (!*pattern)
                return true;
        } else if (*pattern && step_matches(pattern, path)) {
            pattern = next_step(pattern);
            path = next_step(path);
        } else {
            pattern = after_any;
            path = taken_to = next_step(taken_to);
        }
    }
    return !*pattern;
}

bool vxl_path_matches(const vxl_texts *patterns, const char *path) {
    for (size_t i = 0; i < patterns->count; i++) {
        if (matches(patterns->at[i], path))
            return true;
    }
    return false;
}
