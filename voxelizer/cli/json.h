/* The command's output as JSON. */
#pragma once

#include <json_values.h>
#include <stdbool.h>
#include <stdint.h>

/* From here on, memory that Jansson does not get is noted, so that its calls need no check each. */
void watch_json_memory(void);
/* Reports an error and returns EXIT_FAILURE if memory ran out, since any JSON may then lack a part. */
int json_exit_status(void);

json_t *json_size(const uint32_t size[3]);
/* Adds `origin` and `voxel_size`, which are null if the size is 0. Returns the object, which may be NULL. */
json_t *json_with_placement(json_t *object, const double origin[3], double voxel_size);
/* Adds `metres_per_unit` and its name, `unit`, which are null if it is 0 or has no name. */
json_t *json_with_unit(json_t *object, double metres_per_unit);

/* Adds `warnings`, prints the object and releases it. Returns the exit status. */
int print_json(json_t *object, json_t *warnings);
