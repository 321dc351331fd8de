/* What voxelizing and converting both say of their file. */
#pragma once

#include "commands.h"

/* The arguments' own, and a callback that collects a schematic's blocks in the invocation. */
vxl_save_options save_options(invocation *call);
/* Adds `blocks` if there are any, then does as print_json(). */
bool print_result_json(const invocation *call, json_t *facts);
void print_blocks(const invocation *call);
