/* Making a single voxel file from a source. */
#pragma once

#include "batch/worker.h"

/* This is a batch's `make_result` for every format but tiles. */
vxl_status vxl_make_file(vxl_batch_worker *worker);
