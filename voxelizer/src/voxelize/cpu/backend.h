/* The CPU back end. See docs/how-it-works.md. */
#pragma once

#include "voxelize/backend.h"

/* `set_id` is "baseline", "avx2", "avx512", or NULL for the best that this processor has. */
vxl_status vxl_cpu_open(vxl_context *context, const char *set_id, vxl_backend **backend);
/* The name of the CPU device with the best instruction set. */
const char *vxl_cpu_name(void);
/* The kernels for work that the host does: the back end's if that is the CPU, and else the best. */
const struct vxl_kernels *vxl_kernels_for(const vxl_backend *backend);
