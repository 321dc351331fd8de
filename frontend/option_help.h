/* Printing --help from the table of options. packaging/manual makes the man pages and the shells' completion
 * from what is printed here. */
#pragma once

#include <options.h>

/* Prints a term and its meaning in two columns, and wraps the meaning. */
void print_help_entry(const char *term, const char *meaning);
/* Prints those of the options that are in the section and have a flag and one of the `takers` bits. */
void print_options(const vxl_option *options, const char *section, uint32_t takers);
