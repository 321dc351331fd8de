/* The commands. Each returns the exit status. */
#pragma once

#include "arguments.h"

#include <jansson.h>

struct invocation {
    arguments arguments;
    vxl_context *context;
    json_t *warnings; /* the warnings and notes so far */
    json_t *blocks;   /* a schematic's counts, by name */
};

int run_voxelize(invocation *call);
int run_info(invocation *call);
int run_compare(invocation *call);
int run_convert(invocation *call);
int run_combine(invocation *call);
int run_bake(invocation *call);
int run_batch(invocation *call);
int run_devices(invocation *call);

/* `info` on a model. */
int describe_model(invocation *call);

/* Prints the library's message, and returns the exit status that goes with it. */
int report_failure(const invocation *call, vxl_status status);
