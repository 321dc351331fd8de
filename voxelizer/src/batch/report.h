/* What a batch reports once its sources are done. See docs/batch.md. */
#pragma once

#include "batch/worker.h"

/* Fills in the report's counts, and returns the statistics. NULL if memory ran out. */
json_t *vxl_batch_statistics(const vxl_batch *batch, vxl_batch_report *report);
/* Warns of skip patterns and listed names that match no object, if the run has loaded every source. */
void vxl_warn_of_unmatched_names(const vxl_batch *batch);
