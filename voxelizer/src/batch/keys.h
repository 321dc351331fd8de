/* The keys of a job file, and the values that each may have. */
#pragma once

#include "batch/hash.h"
#include "batch/json_file.h"

#include <lengths.h>

enum { VXL_MOST_TILESET_LEVELS = 21 };

/* Refuses an unknown key and a value of the wrong kind. Removes those that are null, and flags that are
 * false. */
vxl_status vxl_check_keys(vxl_context *context, json_t *job);
/* Of those that `format` or `content` has no use for. */
void vxl_warn_of_idle_keys(vxl_context *context, const char *path, const json_t *job, const char *extension,
                           bool makes_tiles);
/* The key for the first of the command's options in a message that has one; else NULL. */
const char *vxl_key_for_option_in(const char *message);
/* Of the keys that change a voxel file. */
vxl_status vxl_hash_keys(vxl_context *context, const json_t *job, uint64_t *hash);

/* A number, or a text such as "512M". 0 if it is neither. */
double vxl_bytes_of(const json_t *value);
/* A number, or a text such as "5cm". False if it is neither. */
bool vxl_json_length(const json_t *value, vxl_length *length);

typedef struct vxl_length_use {
    const char *key_with_unit; /* the first that has such a length, or NULL */
    bool has_bare;             /* one that is in the model's units, and not 0 */
} vxl_length_use;

/* Among the keys that have an effect. */
vxl_length_use vxl_find_lengths(const json_t *job, bool makes_tiles);
