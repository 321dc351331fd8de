/* Decoding all of a plan's textures side by side, within the context's memory. */
#pragma once

#include "import/textures/plan.h"
#include "scene/texel_needs.h"

/* Whether that many texels leave most of the memory to the job. */
bool vxl_texels_fit_easily(const vxl_context *context, uint64_t texels);

/* Keeps what the survey finds, or all levels if there is none or it would cost more than it saves. It
 * reports up to that progress. A broken image is warned of and marked as lost, and the textures are then of
 * no use. */
vxl_status vxl_decode_textures(vxl_texture_plan *plan, vxl_texel_survey survey, double progress,
                               bool *has_broken_image);
