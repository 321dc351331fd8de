/* The id of the surface that is nearest to a cell, for the cells of a solid that no id holds by itself. */
#pragma once

#include "voxelize/placement.h"
#include "voxelize/solid/shell/shell.h"

/* Set the first three fields, and zero the rest. */
typedef struct vxl_nearest_ids {
    vxl_context *context;
    const vxl_placement *placement;
    /* Optional: the whole solid's, which must be built before the first search. If some of its bodies have
     * several ids, only their instances count, so that an object within such a body does not swell. */
    const vxl_shell *shell;
    VXL_LIST(struct vxl_id_triangle) triangles;
    vxl_bvh bvh;        /* built on first use */
    uint32_t *node_ids; /* by node: the id that all of its triangles have, or 0 */
    /* By its levels, the cube that was last judged: where its cells end, and their id, or 0 if they differ.
     */
    struct vxl_judged_cube {
        uint64_t end;
        uint32_t id;
    } judged[VXL_MAX_LEVELS + 1];
} vxl_nearest_ids;

/* Finds the id of the cell with that Morton number, which the cells up to `end` share. A cube that is small
 * for its distance from the surface has its centre's id, so the cost follows the surface. Calls in Morton
 * order are the fastest, but the order changes no answer. */
vxl_status vxl_nearest_id(vxl_nearest_ids *nearest, uint64_t cell, uint32_t *id, uint64_t *end);
void vxl_nearest_ids_free(vxl_nearest_ids *nearest);
