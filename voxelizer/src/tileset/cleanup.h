/* Removing what an earlier plan left in a tileset's folder, and nothing else. */
#pragma once

#include "batch/worker.h"

/* Removes the files whose paths within the destination are not in `kept`, and the records of the work items
 * from `item_count` up. */
vxl_status vxl_remove_stale_files(const vxl_batch_worker *worker, const vxl_table *kept, size_t item_count);
