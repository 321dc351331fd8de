/* Whether two volumes can be combined, and on what grid. */
#pragma once

#include "volume/editing/apply.h"

typedef struct vxl_alignment {
    vxl_volume result;     /* its grid, channels and band */
    int32_t offsets[2][3]; /* for each input: from a cell of the result to its own */
    bool takes_from_both;  /* otherwise the second input only says which of the first's voxels stay */
} vxl_alignment;

/* Refuses inputs that do not go together, and warns of channels that the result loses. It pulls neither. */
vxl_status vxl_align_inputs(const vxl_editing *editing, const vxl_combining *wanted,
                            vxl_alignment *alignment);
