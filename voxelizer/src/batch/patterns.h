/* Globs: the shell's *, ?, [a-z] and {a,b}, and for paths also ** for any folders. */
#pragma once

#include "base/globs.h"

/* Whether any pattern matches the end of the path, from one of its folders on, in any letter case. */
bool vxl_path_matches(const vxl_texts *patterns, const char *path);
