/* Turns a chunk's runs of ids into a value for each leaf, for writers that give a leaf only one value. A leaf
 * in which the id changes is divided. */
#pragma once

#include "volume/builder.h"
#include "volume/leaves.h"

/* Set the first three fields, and zero the rest. */
typedef struct vxl_labeller {
    vxl_context *context;
    vxl_status (*take)(void *user, const vxl_chunk *chunk);
    void *user;
    vxl_listed_chunk listed;
    vxl_builder builder;
} vxl_labeller;

/* Passes a standard chunk on to `take`, or several if it is a larger leaf. */
vxl_status vxl_label_leaves(vxl_labeller *labeller, const vxl_chunk *chunk);
void vxl_labeller_free(vxl_labeller *labeller);
