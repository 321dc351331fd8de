/* What voxelizing and converting both say of their file. */
#pragma once

#include "commands.h"

/* The save options that were given, with a callback that collects a schematic's blocks in the invocation. */
vxl_save_options save_options(invocation *call);

/* Prints the summary, the JSON or the failure, and returns the exit status. */
int report_result(const invocation *call, vxl_status status, const char *output, const vxl_report *report);
