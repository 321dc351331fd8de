/* Whether two volumes can be combined, and on what grid. */
#pragma once

#include "volume/editing/operand.h"

/* `names` are the inputs', for messages. Inputs without a placement are matched by their cells if
 * `may_lack_placement` is set, and both lack it and have the same size. */
typedef struct vxl_combining {
    vxl_combination how;
    vxl_volume *inputs[2];
    const char *names[2];
    bool may_lack_placement;
} vxl_combining;

typedef struct vxl_alignment {
    vxl_volume result;     /* its grid, channels and band */
    int32_t offsets[2][3]; /* for each input: from a cell of the result to its own */
    bool takes_from_both;  /* otherwise the second input only says which of the first's voxels stay */
} vxl_alignment;

/* Refuses inputs that do not go together, and warns of channels that the result loses. It pulls neither. */
vxl_status vxl_align_inputs(const vxl_editing *editing, const vxl_combining *wanted,
                            vxl_alignment *alignment);
