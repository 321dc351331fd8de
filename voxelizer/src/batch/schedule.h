/* The order of a batch's work: small sources run in parallel, and then each large one gets all threads. */
#pragma once

#include "batch/worker.h"

/* Does all of this shard's sources. A source that fails does not make the call fail. */
vxl_status vxl_work_on_all(vxl_batch *batch);
