/* The ids of a solid's cells that no id's own fill holds. Such a cell lies in the box of an id that needs no
 * fill, or else it has the id of the nearest surface. If some bodies have several ids, only their surface
 * counts, so that an object within such a body does not swell. */
#pragma once

#include "voxelize/placement.h"
#include "voxelize/solid/id_boxes.h"

/* Set the first three fields, and zero the rest. */
typedef struct vxl_nearest_ids {
    vxl_context *context;
    const vxl_placement *placement;
    const vxl_id_boxes *boxes;
    VXL_LIST(struct vxl_id_triangle) triangles;
    vxl_bvh bvh;        /* built on first use */
    uint32_t *node_ids; /* by node: the id that all of its triangles have, or 0 */
    /* By its levels, the cube that was last judged: where its cells end, and their id, or 0 if they differ.
     */
    struct vxl_judged_cube {
        uint64_t end;
        uint32_t id;
    } judged[VXL_MAX_LEVELS + 1];
    uint32_t last_levels; /* of the cube that gave the last answer */
} vxl_nearest_ids;

/* Finds the id of the cell with that Morton number, which the cells up to `end` share. A cube that is small
 * for its distance from the surface has its centre's id, so the cost follows the surface. Calls in Morton
 * order are the fastest, but the order changes no answer. */
vxl_status vxl_nearest_id(vxl_nearest_ids *nearest, uint64_t cell, uint32_t *id, uint64_t *end);
void vxl_nearest_ids_free(vxl_nearest_ids *nearest);
