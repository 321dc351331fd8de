/* Where a tileset stands on the globe: the job key "location", which its tileset.json repeats. */
#pragma once

#include "base/json.h"

#include <voxelizer/tileset.h>

/* Reads and checks the key's value. If that is NULL, the location is left zeroed. */
vxl_status vxl_read_location(vxl_context *context, json_t *value, vxl_geolocation *location);
/* The value that vxl_read_location() reads. NULL if memory ran out. */
json_t *vxl_describe_location(const vxl_geolocation *location);

static inline bool vxl_is_same_location(const vxl_geolocation *a, const vxl_geolocation *b) {
    return a->is_given == b->is_given && a->longitude == b->longitude && a->latitude == b->latitude &&
           a->height == b->height && a->heading == b->heading;
}
