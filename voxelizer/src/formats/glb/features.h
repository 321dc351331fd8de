/* A mesh's object ids as 3D Tiles 1.1 has them: the feature ids of EXT_mesh_features, which are rows of a
 * property table of EXT_structural_metadata. The table has an id and a name for each object in the mesh. */
#pragma once

#include "base/id_names.h"
#include "base/json.h"
#include "base/table.h"

/* Zeroed, it is empty. */
typedef struct vxl_features {
    vxl_table rows;         /* by id */
    VXL_LIST(uint32_t) ids; /* by row */
    vxl_bytes primitives;   /* by row: a bit for each primitive that has the object */
    vxl_bytes data;         /* the table's columns, each padded to 8 bytes */
    size_t name_bytes;
} vxl_features;

/* Notes that a primitive, numbered below 8, has a face with this id. Id 0 is no object, and gets no row. */
vxl_status vxl_add_feature(vxl_context *context, vxl_features *features, uint32_t id, uint32_t primitive);
/* Fills `data` once all are added. An id that `names` lacks is named by its number. `names` may be NULL. */
vxl_status vxl_pack_features(vxl_context *context, vxl_features *features, const vxl_id_names *names);
void vxl_features_free(vxl_features *features);

/* For id 0 it is the number of rows, which the primitives declare to be no feature. */
uint32_t vxl_row_of_id(const vxl_features *features, uint32_t id);

/* A primitive's `extensions`, for rows in _FEATURE_ID_1 and ids in _FEATURE_ID_0. NULL if memory ran out. */
json_t *vxl_describe_feature_ids(const vxl_features *features, uint32_t primitive);
/* Adds the table, whose `data` starts at `offset` in the buffer, and the extensions' names. Returns false if
 * memory ran out. */
bool vxl_describe_features(json_t *document, const vxl_features *features, json_int_t offset);
