/* The master is the destination's own tileset.json. It links to the tilesets of this job and of the other
 * jobs that share the destination. */
#pragma once

#include "batch/worker.h"

/* At least one of the batch's sources must have a tileset. */
vxl_status vxl_write_master(const vxl_batch *batch);
