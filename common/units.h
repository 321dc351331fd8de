/* Lengths and amounts of memory as people write them: "0.05" in the model's units, "5cm" or "2G". */
#pragma once

#include "platform/text.h"

#include <math.h>
#include <stdlib.h>

#define VXL_UNIT_NAMES "mm, cm, m, in or ft" /* for messages */
#define VXL_UNIT_CHOICES "mm|cm|m|in|ft"

typedef struct vxl_length_unit {
    const char *name;
    double metres;
} vxl_length_unit;

/* The table ends with a unit whose name is NULL. */
static inline const vxl_length_unit *vxl_length_units(void) {
    static const vxl_length_unit units[] = {{"mm", 0.001},  {"cm", 0.01},   {"m", 1},
                                            {"in", 0.0254}, {"ft", 0.3048}, {NULL, 0}};
    return units;
}

/* Metres in the unit that the first `length` letters of `name` spell; 0 if they spell none. */
static inline double vxl_metres_in_unit(const char *name, size_t length) {
    const vxl_length_unit *unit = vxl_length_units();
    while (unit->name && (strlen(unit->name) != length || vxl_strncasecmp(name, unit->name, length) != 0))
        unit++;
    return unit->metres;
}

/* The name of the unit of that many metres, to a float's precision; NULL if it has none. */
static inline const char *vxl_unit_name(double metres) {
    const vxl_length_unit *unit = vxl_length_units();
    while (unit->name && !(fabs(metres / unit->metres - 1) < 1e-6))
        unit++;
    return unit->name;
}

typedef struct vxl_length {
    double value;      /* finite */
    bool is_in_metres; /* it had a unit; otherwise the value is in the model's units */
} vxl_length;

/* Reads the length at the start of `text`, in any locale. Returns what follows it, or NULL if there is no
 * finite number or its unit is not known. */
static inline const char *vxl_scan_length(const char *text, vxl_length *length) {
    char *end = NULL;
    const double number = vxl_strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    const size_t letters = strcspn(unit, ",");
    const double metres = vxl_metres_in_unit(unit, letters);
    if (end == text || !isfinite(number) || (letters > 0 && metres == 0))
        return NULL;
    *length = (vxl_length){letters > 0 ? number * metres : number, letters > 0};
    return unit + letters;
}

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
