/* Shared libraries that are loaded at run time. */
#pragma once

#include "platform/system.h"

/* Loads a library for good, fills in `functions`, a struct of a pointer for each name, and sets `*is_loaded`.
 * Each name in `names` ends in a zero, and an empty one ends the list. Any thread may call it, any number of
 * times. If it fails, errno is ENOMEM or `cause` says why. */
bool vxl_load_functions(const char *file, const char *names, void *functions, _Atomic bool *is_loaded,
                        vxl_cause *cause);
