/* Doubles as text and back, exactly, whatever locale the calling program has chosen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct vxl_decimals {
    char text[192];
} vxl_decimals;

/* Prints up to seven numbers, separated by `between`, each with just enough digits to be read back exactly.
 */
vxl_decimals vxl_decimals_of(const double *values, size_t count, char between);

/* Reads `count` finite numbers, each after any blanks. Moves `*at` past them only if all are there. */
bool vxl_take_decimals(const char **at, double *values, size_t count);
