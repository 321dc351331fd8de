/* Finds the texels that a spec will sample, before its textures are decoded. It goes through the same
 * triangles and filters as voxelizing does, so the result is the one that whole textures give. */
#pragma once

#include "scene/texel_needs.h"
#include "voxelize/placement.h"

/* Adds to `needs` what the surface samples, and a solid's interior and proxy too. */
vxl_status vxl_survey_texels(vxl_context *context, const vxl_voxel_spec *spec, vxl_texel_needs *needs);
/* Wraps vxl_survey_texels() as a callback. The spec must last until that has run. */
vxl_texel_survey vxl_survey_of(vxl_voxel_spec *spec);
