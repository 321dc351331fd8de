/* UDIM tiles: one name for many images, of which the UVs choose. See docs/textures.md. */
#pragma once

#include "import/textures/pending.h"

/* Going by the images' names alone. */
bool vxl_may_have_tiles(const vxl_texture_plan *plan);

/* Replaces each texture of tiles with one for each tile that a face lies in, divides the meshes to match, and
 * poses the scene again as it was saved. */
vxl_status vxl_resolve_tiles(vxl_pending_textures *pending);
