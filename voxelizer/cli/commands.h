/* The commands. Each returns the exit status. */
#pragma once

#include "arguments.h"

#include <jansson.h>

typedef struct invocation {
    arguments arguments;
    vxl_context *context;
    json_t *warnings; /* and notes, so far */
} invocation;

int run_voxelize(invocation *call);
int run_info(invocation *call);
int run_compare(invocation *call);
int run_devices(invocation *call);

/* Prints the library's message. */
int report_failure(const invocation *call, vxl_status status);
