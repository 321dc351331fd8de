/* What the reader and the writer of .nrrd share. */
#pragma once

#include "formats/formats.h"

/* The keys of our own pairs in the header. */
#define VXL_NRRD_CHANNEL "voxelizer_channel"
#define VXL_NRRD_BAND "voxelizer_band"
#define VXL_NRRD_CORNER "voxelizer_origin"
#define VXL_NRRD_UNIT "voxelizer_metres_per_unit"

vxl_status vxl_nrrd_open(vxl_context *context, const vxl_input *input, const char *path, vxl_stage stage,
                         vxl_volume **volume);
