/* From a path to a posed scene: reading it, and applying the options. */
#pragma once

#include "scene/scene.h"

typedef struct vxl_load_request {
    const char *path;
    const vxl_load_options *options; /* the caller's, or NULL */
    bool for_voxels_only;
    /* Optional. Starts work to go on beside the reading. It is called after any fork, since a child gets only
     * one of its parent's threads, and would wait for ever on a lock that another held. */
    vxl_status (*meanwhile)(vxl_context *context);
    const vxl_input *memory; /* optional: the model's bytes, which `path` then only names */
} vxl_load_request;

vxl_status vxl_load(vxl_context *context, const vxl_load_request *request, vxl_scene **scene);
