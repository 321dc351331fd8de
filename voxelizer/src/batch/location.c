#include "batch/location.h"

#include "base/arrays.h"

#include <math.h>

static const struct part {
    const char *key, *unit;
    size_t field;
    double most; /* in either direction */
    bool is_needed;
} parts[] = {{"longitude", "degrees east", offsetof(vxl_geolocation, longitude), 180, true},
             {"latitude", "degrees north", offsetof(vxl_geolocation, latitude), 90, true},
             {"height", "metres above the ellipsoid", offsetof(vxl_geolocation, height), 1e6},
             {"heading", "degrees clockwise from north", offsetof(vxl_geolocation, heading), 360}};

static bool is_part(const char *key) {
    for (size_t i = 0; i < VXL_COUNT_OF(parts); i++) {
        if (strcmp(key, parts[i].key) == 0)
            return true;
    }
    return false;
}

vxl_status vxl_read_location(vxl_context *context, json_t *value, vxl_geolocation *location) {
    *location = (vxl_geolocation){.is_given = value != NULL};
    const char *key = NULL;
    const json_t *number = NULL;
    json_object_foreach(value, key, number) {
        if (!is_part(key))
            return VXL_FAIL(
                context, VXL_ERROR_DATA,
                "\"location\" has the unknown key \"%.80s\"; it takes \"longitude\", \"latitude\", "
                "\"height\" and \"heading\"",
                key);
    }
    for (const struct part *part = parts; value && part < parts + VXL_COUNT_OF(parts); part++) {
        number = json_object_get(value, part->key);
        if (!part->is_needed && (!number || json_is_null(number)))
            continue;
        if (!json_is_number(number) || fabs(json_number_value(number)) > part->most)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "\"location\" needs \"%s\" as a number of %s, from -%.0f to %.0f", part->key,
                            part->unit, part->most, part->most);
        memcpy((char *)location + part->field, &(double){json_number_value(number)}, sizeof(double));
    }
    return VXL_OK;
}

json_t *vxl_describe_location(const vxl_geolocation *location) {
    return json_pack("{sf sf sf sf}", "longitude", location->longitude, "latitude", location->latitude,
                     "height", location->height, "heading", location->heading);
}
