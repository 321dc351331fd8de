#include "table.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int verdict_count, problem_count;
static char failed_jobs[4096];

/* A bar would end the cell, and a control character could end the row or drive the terminal. */
static void print_text(FILE *stream, const char *text) {
    for (; *text; text++) {
        if (*text == '|')
            fputc('\\', stream);
        fputc((unsigned char)*text < ' ' ? '?' : *text, stream);
    }
}

static void print_with_commas(uint64_t number) {
    if (number >= 1000) {
        print_with_commas(number / 1000);
        printf(",%03" PRIu64, number % 1000);
    } else if (number > 0) {
        printf("%" PRIu64, number);
    }
}

static void print_milliseconds(double seconds) {
    if (seconds > 0)
        printf("%.*f", seconds < 0.01 ? 3 : 1, 1000 * seconds);
}

void print_table_head(const char *device) {
    printf("| Job | Triangles | Voxels | CPU, ms | ");
    print_text(stdout, device);
    printf(", ms | Result |\n| --- | --: | --: | --: | --: | --- |\n");
}

void print_row(table_row row, const char *format, ...) {
    char result[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result, sizeof result, format, arguments);
    va_end(arguments);
    printf("| ");
    print_text(stdout, row.name);
    printf(" | ");
    print_with_commas(row.triangles);
    printf(" | ");
    print_with_commas(row.voxels);
    printf(" | ");
    print_milliseconds(row.cpu_seconds);
    printf(" | ");
    print_milliseconds(row.gpu_seconds);
    printf(" | ");
    print_text(stdout, result);
    printf(" |\n");
    fflush(stdout);
}

void print_verdict(table_row row, const verdict *found, int comparisons) {
    verdict_count++;
    if (!found->problem[0]) {
        char exception[80] = "";
        if (found->unmatched_cells > 0)
            snprintf(exception, sizeof exception, ", but for %zu (cut-outs may differ in 1 of %d)",
                     found->unmatched_cells, CELLS_PER_EDGE_DIFFERENCE);
        print_row(row, "same cells in %d run%s%s; colours differ by %.3f", comparisons,
                  comparisons == 1 ? "" : "s", exception, found->colour_difference);
        return;
    }
    problem_count++;
    print_row(row, "**FAILED**: %s", found->problem);
    const size_t used = strlen(failed_jobs);
    snprintf(failed_jobs + used, sizeof failed_jobs - used, "%s%s", used > 0 ? "; " : "", row.name);
}

bool print_table_end(void) {
    const table_row row = {"**All jobs**"};
    if (problem_count == 0) {
        print_row(row, "all %d match the CPU", verdict_count);
        return true;
    }
    print_row(row, "**%d of %d FAILED**", problem_count, verdict_count);
    fputs("gpu-report: these jobs failed: ", stderr);
    print_text(stderr, failed_jobs);
    fputc('\n', stderr);
    return false;
}

double wall_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, int count) {
    assert(count > 0);
    qsort(values, (size_t)count, sizeof *values, by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
