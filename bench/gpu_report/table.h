/* The report's Markdown table. Rows are printed as they come, so a driver's crash leaves the earlier ones. */
#pragma once

#include "compare.h"

typedef struct table_row {
    const char *name;
    uint64_t triangles, voxels; /* 0 leaves the cell empty, and so it does for a time */
    double cpu_seconds, gpu_seconds;
} table_row;

/* `device` names the column of the OpenGL device's times. */
void print_table_head(const char *device);
void print_row(table_row row, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Prints a row with the result of its comparisons. */
void print_verdict(table_row row, const verdict *found, int comparisons);
/* Prints the last row, names the jobs that failed on standard error, and returns whether no verdict had a
 * problem. */
bool print_table_end(void);

/* Returns a monotonic time in seconds. */
double wall_clock(void);
/* Sorts the values, of which there is at least one. */
double median_of(double *values, int count);
