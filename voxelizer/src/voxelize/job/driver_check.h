/* Checks a GPU's driver with a tiny job whose result the CPU back end gives. */
#pragma once

#include "voxelize/backend.h"

/* Runs the job on both back ends. Fails with VXL_ERROR_DEVICE unless they fill the same cells with nearly the
 * same colours. It reports no progress, but can be cancelled. */
vxl_status vxl_check_driver(vxl_context *context, vxl_backend *gpu, vxl_backend *cpu);
