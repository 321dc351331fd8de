/* Splitting a command line into options and operands. */
#pragma once

#include "terminal.h"

#include <getopt.h>

enum { EXIT_USAGE = 2, MAX_OPERANDS = 3 };

/* Says why, and yields false. */
#define WRONG(...) (report_error(__VA_ARGS__), false)

typedef struct operand_list {
    const char *at[MAX_OPERANDS + 1];
    int count; /* MAX_OPERANDS + 1 stands for any excess */
} operand_list;

/* `word` is the option as it was typed. Returns false after saying what is wrong. */
typedef bool (*option_fn)(void *user, int option, const char *word, const char *value);

/* `letters` are the short options. Options and operands may come in any order. */
bool read_command_line(int argc, char **argv, const struct option *options, const char *letters,
                       option_fn take, void *user, operand_list *operands);

/* A finite one. */
bool parse_number(const char *text, double *value);

/* For --memory: bytes, or K, M, G or T of them in powers of 1024, with or without the B or iB that people
 * add. */
bool parse_memory(const char *text, uint64_t *memory);

/* `status`, or a failure if standard output could not be written. */
int exit_status_after_flush(int status);
