/* Amounts of memory as people write them. */
#pragma once

#include "platform/text.h"

/* The bytes in a unit such as "M" or " GiB", in powers of 1024; or 0 if the text is no unit. */
static inline double vxl_bytes_in_unit(const char *unit) {
    static const char *const spellings[][3] = {
        {"", "B", "B"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}, {"T", "TB", "TiB"}};
    unit += strspn(unit, " \t");
    double bytes = 1;
    for (size_t power = 0; power < sizeof spellings / sizeof spellings[0]; power++, bytes *= 1024) {
        for (size_t i = 0; i < 3; i++) {
            if (vxl_strcasecmp(unit, spellings[power][i]) == 0)
                return bytes;
        }
    }
    return 0;
}
