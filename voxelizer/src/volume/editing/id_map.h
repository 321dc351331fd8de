/* Gives the ids of two volumes one numbering. The first's keep their numbers. One of the second's is the same
 * object as one of the first's if both have the same number and the same name or none, or if they alone have
 * their name. Any other keeps its number if that is free, and else gets one after all the others. */
#pragma once

#include "volume/editing/operand.h"

typedef struct vxl_mapped_id {
    uint32_t from, to;
} vxl_mapped_id;

/* Zeroed, it changes no id. */
typedef struct vxl_id_map {
    VXL_LIST(vxl_mapped_id) changed; /* by rising `from` */
    vxl_id_names names;              /* of both, in the new numbering */
} vxl_id_map;

/* `map` must be zeroed, and freed even after a failure. */
vxl_status vxl_map_ids(const vxl_editing *editing, vxl_operand *const operands[2], vxl_id_map *map);
/* The new number of one of the second volume's ids. */
uint32_t vxl_mapped(const vxl_id_map *map, uint32_t id);
void vxl_id_map_free(vxl_id_map *map);
