/* Amounts of time and of memory. */
#pragma once

#include <string.h>
#include <time.h>

/* On a clock that never goes back. */
static inline double vxl_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Of what follows a size's number, such as "M" or " GiB", in powers of 1024. 0 if it is no unit. */
static inline double vxl_bytes_in_unit(const char *unit) {
    static const char *const spellings[][3] = {
        {"", "B", "B"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}, {"T", "TB", "TiB"}};
    unit += strspn(unit, " \t");
    double bytes = 1;
    for (size_t power = 0; power < sizeof spellings / sizeof spellings[0]; power++, bytes *= 1024) {
        for (size_t i = 0; i < 3; i++) {
            if (strcasecmp(unit, spellings[power][i]) == 0)
                return bytes;
        }
    }
    return 0;
}
