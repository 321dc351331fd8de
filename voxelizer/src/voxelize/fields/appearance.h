/* The colours and other values of the voxels that the surface does not enter. */
#pragma once

#include "voxelize/fields/plan.h"

/* Gives the voxels that the shape lacks their values in the plan's `appearance`. */
void vxl_spread_appearance(const vxl_field_plan *plan, vxl_field_scratch *scratch);
