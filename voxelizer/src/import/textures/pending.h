/* Textures that wait until the reader has finished: large ones, since only a placed scene tells which of
 * their levels a job needs, and UDIM tiles, since only the UVs tell which there are.
 *
 * Meanwhile the scene's `texels` hold what they will be made of, with a copy of each embedded image. So all
 * of it outlives the reader's memory, and comes back with the scene from a child process. */
#pragma once

#include "import/textures/plan.h"

typedef struct vxl_pending_textures {
    vxl_texture_plan plan;
    const float *plain_colours; /* red, green and blue of each material where it has no texture */
    uint32_t *words;            /* which those and the embedded images point into */
} vxl_pending_textures;

vxl_status vxl_leave_textures_pending(const vxl_texture_plan *plan);

/* Takes them out of the import's scene, and replaces the import's images with theirs. Follow it with
 * vxl_pending_textures_free() whatever it returns. */
vxl_status vxl_take_pending_textures(vxl_import *import, vxl_pending_textures *pending);
void vxl_pending_textures_free(vxl_pending_textures *pending);
