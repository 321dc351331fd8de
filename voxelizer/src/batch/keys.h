/* Checking the keys of a job file against the table of options. */
#pragma once

#include "batch/hash.h"
#include "batch/json_file.h"

#include <options.h>
#include <units.h>

/* Refuses an unknown key and a value of the wrong kind. Removes keys that are null or false, and renames an
 * alias to its key. */
vxl_status vxl_check_keys(vxl_context *context, json_t *job);
/* Stores a valid value that is neither a text nor a length. */
void vxl_set_key(vxl_settings *settings, const vxl_option *option, const json_t *value);
/* Adds the keys that change a voxel file, with their values, to the hash. */
vxl_status vxl_hash_keys(vxl_context *context, const json_t *job, uint64_t *hash);

/* Reads a number, or a text such as "512M". Returns 0 for anything else. */
double vxl_bytes_of(const json_t *value);
/* Reads a number, or a text such as "5cm". Returns false for anything else. */
bool vxl_json_length(const json_t *value, vxl_length *length);

/* Item `index` of a list, where any other value counts as a list of one. Returns NULL past the end. */
static inline const json_t *vxl_json_item(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : index == 0 ? value : NULL;
}
