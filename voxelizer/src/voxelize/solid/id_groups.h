/* A scene's instances, grouped by id, in the order in which the ids win a cell of a solid. */
#pragma once

#include "scene/scene.h"

typedef struct vxl_id_group {
    uint32_t id;
    uint32_t outer_id;   /* the least of its own, and with automatic ids of those whose box holds its box */
    size_t first, count; /* in `instances` */
    vxl_totals totals;
    bool needs_no_fill; /* see id_boxes.h */
} vxl_id_group;

/* A group's place in `all` is its rank, and the least rank wins. */
typedef struct vxl_id_groups {
    VXL_LIST(vxl_id_group) all;
    VXL_LIST(vxl_instance) instances;
} vxl_id_groups;

/* Leaves out id 0, and ids without a usable triangle. The order is that of the ids, but an automatic id comes
 * before those whose box holds its own, since a body within another would otherwise vanish. Follow it with
 * vxl_id_groups_free() whatever it returns. */
vxl_status vxl_group_by_id(vxl_context *context, const vxl_scene *scene, vxl_id_groups *groups);
void vxl_id_groups_free(vxl_id_groups *groups);
