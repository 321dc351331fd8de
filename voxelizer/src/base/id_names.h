/* The names of object ids. */
#pragma once

#include "base/list.h"

#include <voxelizer/scene.h>

typedef struct vxl_id_name {
    uint32_t id;
    uint32_t text; /* where its name starts in the text */
} vxl_id_name;

/* Zeroed, it is empty. */
typedef struct vxl_id_names {
    VXL_LIST(vxl_id_name) all; /* by rising id */
    VXL_LIST(char) text;
} vxl_id_names;

/* `id` must be greater than all that were added before. */
vxl_status vxl_add_id_name(vxl_context *context, vxl_id_names *names, uint32_t id, const char *name);
/* Checks a caller's names, and copies them into `names`, which must be empty. */
vxl_status vxl_take_named_ids(vxl_context *context, const vxl_named_id *given, uint64_t count,
                              vxl_id_names *names);
/* `copy` must be empty. `names` may be NULL, and nothing is then copied. */
vxl_status vxl_copy_id_names(vxl_context *context, const vxl_id_names *names, vxl_id_names *copy);
/* These two return NULL if the id has no name. */
const vxl_id_name *vxl_find_id_name(const vxl_id_names *names, uint32_t id);
const char *vxl_name_of_id(const vxl_id_names *names, uint32_t id);
void vxl_id_names_free(vxl_id_names *names);
