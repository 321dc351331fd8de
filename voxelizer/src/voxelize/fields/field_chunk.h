/* Makes one chunk of a volume with distance or coverage. */
#pragma once

#include "voxelize/fields/plan.h"

/* How many arrays that go by cell a thread needs. */
uint32_t vxl_count_field_arrays(const vxl_field_plan *plan);
void vxl_field_scratch_free(vxl_field_scratch *scratch);

/* `shape` has the voxels that the job has in the node's cube without these channels, and may be empty. It
 * runs on any thread, so it sets no message. */
vxl_status vxl_make_field_chunk(const vxl_field_plan *plan, const vxl_traversal_node *node,
                                const vxl_chunk *shape, const vxl_pool_thread *thread,
                                vxl_field_scratch *scratch, vxl_builder *made);
