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
int run_convert(invocation *call);
int run_bake(invocation *call);
int run_devices(invocation *call);

/* `info` on a model. */
int describe_model(invocation *call);

/* Reads input number `which`, and its facts. */
vxl_status load_octree(const invocation *call, int which, vxl_octree **octree, vxl_octree_info *info);
vxl_status load_model(const invocation *call, vxl_scene **scene, vxl_scene_info *info);
/* 0 if it is gone. */
uint64_t file_bytes(const char *path);
/* Prints the library's message. */
int report_failure(const invocation *call, vxl_status status);
