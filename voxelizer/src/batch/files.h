/* Making a model's voxel files, one for each of the job's formats, from as few passes as can serve them. */
#pragma once

#include "batch/worker.h"

/* This is a batch's `make_results` for every format but tiles. */
vxl_status vxl_make_files(vxl_batch_worker *worker, vxl_batch_source *first);
