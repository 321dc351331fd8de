/* The clock, errors, shared libraries, and facts about the machine.
 *
 * A call in platform/ that fails sets errno. Callers compare that only with ENOMEM and the codes that the
 * call's comment names, which every C library has, and otherwise just show it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Seconds on a clock that never goes back. */
double vxl_seconds(void);

typedef struct vxl_cause {
    char text[512];
} vxl_cause;

/* Describes errno. Unlike strerror(), it is safe on any thread. */
vxl_cause vxl_last_error(void);

/* Gets an id that changes whenever the system restarts. False if the system has none. */
enum { VXL_BOOT_ID_BYTES = 36 };
bool vxl_boot_id(char id[VXL_BOOT_ID_BYTES]);

/* The bytes of memory that this process can use: the machine's, or any lower limit on it or its container. */
uint64_t vxl_memory_limit(void);

/* Loads a library for good, fills in `functions`, a struct of a pointer for each name, and sets `*is_loaded`.
 * Each name in `names` ends in a zero, and an empty one ends the list. Any thread may call it, any number of
 * times. If it fails, errno is ENOMEM or `cause` says why. */
bool vxl_load_functions(const char *file, const char *names, void *functions, _Atomic bool *is_loaded,
                        vxl_cause *cause);
