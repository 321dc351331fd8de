#include "batch/patterns.h"

#include "platform/path.h"

#include <stdio.h>

static const char *next_step(const char *path) {
    const char *end = path + strcspn(path, "/");
    return end + strspn(end, "/");
}

static bool step_matches(const char *pattern, const char *path) {
    char wanted[VXL_MOST_GLOB_BYTES + 1];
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
