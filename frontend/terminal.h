/* Text for people: messages, numbers and the progress bar. */
#pragma once

#include "platform/system.h"
#include "platform/text.h"

#include <stdio.h>
#include <units.h>
#include <voxelizer/context.h>

/* The name that messages start with. Each program defines it. */
extern const char program_name[];

/* Control characters become '?', so that a file's name cannot drive the terminal. */
void print_text(FILE *stream, const char *text);
/* One line on standard error, in place of the progress bar. */
void report_message(const char *kind, const char *text);
void report_error(const char *format, ...) VXL_PRINTF(1, 2);

typedef struct short_text {
    char text[32];
} short_text;

short_text with_commas(uint64_t number);
short_text as_bytes(uint64_t bytes);
/* A unit's name, such as "cm", or its size, such as "0.5 m"; "not stated" for 0. */
short_text as_unit(double metres_per_unit);
/* A length or a volume, by `power`, in a model's units: "5 cm", "125 cm3", or a bare number if they are not
 * known. A unit without a name is converted to metres. */
short_text as_measure(double value, int power, double metres_per_unit);

/* Turns the progress bar on, if standard error is a terminal. */
void start_progress(void);
void show_progress(vxl_stage stage, double fraction);
void clear_progress(void);
