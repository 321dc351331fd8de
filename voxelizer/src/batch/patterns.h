/* Globs: the shell's *, ?, [a-z] and {a,b}, and for paths also ** for any folders. */
#pragma once

#include "base/list.h"

/* Expands the pattern's braces, and appends each result to `patterns`. */
vxl_status vxl_add_patterns(vxl_context *context, const char *pattern, vxl_texts *patterns);
/* Whether any pattern matches the end of the path, from one of its folders on, in any letter case. */
bool vxl_path_matches(const vxl_texts *patterns, const char *path);
