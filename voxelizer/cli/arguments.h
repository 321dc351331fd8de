/* The command line, parsed. */
#pragma once

#include <command_line.h>

typedef struct invocation invocation;

typedef struct command {
    const char *name;    /* NULL for the one that voxelizes */
    uint32_t bit;        /* the VXL_IN_ bit of the options that it takes */
    int file_count;      /* of the operands after its name */
    const char *usage;   /* what follows the program's name */
    const char *purpose; /* for the program's help */
    const char *summary; /* for its own help */
    int (*run)(invocation *call);
} command;

/* The first voxelizes, and the last has no `run`. */
extern const command commands[];
/* The options that only this program has. */
extern const vxl_option own_options[];

typedef struct arguments {
    const command *command;
    bool help, version, json, quiet;
    const char *inputs[2], *output;
    vxl_combination combination;
    vxl_settings settings;
    vxl_batch_options batch;
} arguments;

/* On wrong usage, says why and returns false. */
bool parse_arguments(int argc, char **argv, arguments *parsed);
void print_help(const command *wanted);
