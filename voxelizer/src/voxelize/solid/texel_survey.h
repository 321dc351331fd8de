/* Finding the texels that a spec will sample, before its textures are decoded. It goes through the same
 * triangles and filters as the work itself, so the result is the one that whole textures give. */
#pragma once

#include "scene/texel_needs.h"
#include "voxelize/placement.h"

/* Adds to `needs`. It covers a solid's interior and its sketch as well as the surface. */
vxl_status vxl_survey_texels(vxl_context *context, const vxl_voxel_spec *spec, vxl_texel_needs *needs);
/* The same, to be run later. The spec must last until then. */
vxl_texel_survey vxl_survey_of(vxl_voxel_spec *spec);
