/* Reading a command line by the table of options. */
#pragma once

#include "terminal.h"

#include <options.h>

enum { EXIT_USAGE = 2, MAX_OPERANDS = 5 };

/* Reports an error, and yields false. */
#define WRONG(...) (report_error(__VA_ARGS__), false)

typedef struct given_option {
    const vxl_option *option;
    const char *word;  /* as it was typed */
    const char *value; /* NULL if it had none */
} given_option;

typedef struct command_line {
    /* The program sets these three. It takes the table's rows that have one of the `takers` bits, and its own
     * rows, which have no field and are looked up by name. A flag of its own may start with a letter, as in
     * "-q, --quiet". */
    uint32_t takers;
    const vxl_option *own_options;
    vxl_settings *settings;

    const char *operands[MAX_OPERANDS + 1];
    int operand_count;                       /* MAX_OPERANDS + 1 stands for any excess */
    given_option given[2 * VXL_MAX_OPTIONS]; /* each option once, with its last value */
    int given_count;
    uint32_t likely_taker; /* optional: of two options with one flag, this command's is meant */
} command_line;

/* Options and operands may come in any order. This and the next return false after reporting wrong usage. */
bool read_command_line(command_line *line, int argc, char **argv);
/* Checks the options against each other, and completes the settings. */
bool finish_settings(const command_line *line);

/* Returns NULL if the option of that name was not given. */
const given_option *find_given(const command_line *line, const char *name);
/* Parses a value for a row of the table into the settings. The errors call it `label`. */
bool take_value(vxl_settings *settings, const vxl_option *option, const char *label, const char *value);

/* For vxl_context_options.spellings, so that the library's messages name flags and commands. */
const vxl_spelling *command_line_spellings(void);

/* Returns `status`, or a failure if standard output could not be written. */
int exit_status_after_flush(int status);
