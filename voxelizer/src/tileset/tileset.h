/* Making a source's tileset: its plan, the work items that are not done yet, and then the hierarchy from
 * their records. */
#pragma once

#include "batch/worker.h"

/* This is a batch's `make_results` for the format "tiles". */
vxl_status vxl_make_tileset(vxl_batch_worker *worker, vxl_batch_source *source);
