/* Finds the automatic ids that need no fill of their own. A voxel lies in the box of a body. So if an id's
 * box meets neither that of a later rank nor that of a body with several ids, then every voxel in it that no
 * earlier rank holds is that id's. */
#pragma once

#include "voxelize/solid/id_groups.h"
#include "voxelize/solid/shell/shell.h"

/* Zeroed, it is empty. */
typedef struct vxl_id_boxes {
    /* In cells, around the centres of voxels: the boxes of those ids, and with the number 0 those of the
     * bodies with several ids. */
    vxl_bvh bvh;
    bool *is_shared; /* by instance: it has a face in a body with several ids. NULL if there is none. */
} vxl_id_boxes;

/* Sets `needs_no_fill` in the groups. `shell` is the whole scene's. Follow it with vxl_id_boxes_free()
 * whatever it returns. */
vxl_status vxl_find_id_boxes(vxl_context *context, const vxl_placement *placement, const vxl_shell *shell,
                             vxl_id_groups *groups, vxl_id_boxes *boxes);
void vxl_id_boxes_free(vxl_id_boxes *boxes);

/* Returns whether the cube meets the box of an id that needs no fill. `id` is then that id, or 0 if the cube
 * meets another box too. */
bool vxl_meets_id_box(const vxl_id_boxes *boxes, const vxl_cube *cube, uint32_t *id);
