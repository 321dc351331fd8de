/* Doubles as text and back, exactly, whatever locale the calling program has chosen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct vxl_decimals {
    char text[192];
} vxl_decimals;

/* Up to seven, each in as few digits as give it back, with `between` between them. */
vxl_decimals vxl_decimals_of(const double *values, size_t count, char between);

/* Finite numbers, each after any blanks. Moves `*at` past them if all are there. */
bool vxl_take_decimals(const char **at, double *values, size_t count);
