/* Text for programs. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* JSON must be UTF-8 and a file's name need not be, so stray bytes become U+FFFD. */
json_t *json_text(const char *text);
json_t *json_size(const uint32_t size[3]);
json_t *json_point(const double point[3]);
/* Adds `origin` and `voxel_size`, which are null if the size is 0. Returns the object, which may be NULL. */
json_t *json_with_placement(json_t *object, const double origin[3], double voxel_size);

/* Prints and releases the object. NULL, from a constructor that ran out of memory, is an error. */
bool print_json(json_t *object);
