/* Loading a model: reads it into a posed scene, and applies the options. */
#pragma once

#include "import/load_options.h"
#include "scene/texel_needs.h"
#include "scene/turned.h"

#include <voxelizer/volume.h>

/* The channels whose maps are read only on request. */
enum { VXL_PBR_MAP_CHANNELS = 1 << VXL_CHANNEL_METALLIC | 1 << VXL_CHANNEL_ROUGHNESS };

/* A load whose textures are still pending. */
typedef struct vxl_loading vxl_loading;

typedef struct vxl_load_request {
    const char *path;
    const vxl_load_options *options; /* the caller's, or NULL */
    bool for_voxels_only;
    /* Optional. Starts work to go on beside the reading. It is called after any fork, since a child gets only
     * one of its parent's threads, and would wait for ever on a lock that another held. */
    vxl_status (*meanwhile)(vxl_context *context);
    const vxl_input *memory; /* optional: the model's bytes, which `path` then only names */
    /* Optional. Lets large textures wait until the caller knows its grid. If they do, this is set, and what
     * the request points to must last until it is freed. */
    vxl_loading **unfinished;
    /* Bit c for each channel c that a job will ask for. The metallic and roughness maps are read only for
     * their channels, and with `for_voxels_only` so are normals. */
    uint32_t channels;
    bool streams_points; /* as with VXL_LOAD_STREAM_POINTS, which `for_voxels_only` implies too */
    vxl_turn turn;       /* of the job's grid */
    bool selects_later;  /* the caller applies `skip`, `only` and `ids` itself, with vxl_select() */
} vxl_load_request;

vxl_status vxl_load(vxl_context *context, const vxl_load_request *request, vxl_scene **scene);

/* Decodes the texels that the survey asks for. The scene is then only of use for the subjects that were
 * surveyed. If an image turns out broken, the scene's arrays are replaced with those of the same instances
 * without it, and the survey runs again. */
vxl_status vxl_finish_loading(vxl_loading *loading, vxl_texel_survey survey);
/* Frees the loading, which may be NULL, but not its scene. */
void vxl_loading_free(vxl_loading *loading);
