/* The units in a LAS file's coordinate reference system. */
#include "import/points/las.h"

/* From the GeoTIFF standard. */
enum { MODEL_TYPE_KEY = 1024, LINEAR_UNITS_KEY = 3076, VERTICAL_UNITS_KEY = 4099, GEOGRAPHIC_MODEL = 2 };

static double metres_in_epsg_unit(uint16_t code) {
    return code == 9001 ? 1 : code == 9002 ? 0.3048 : code == 9003 ? 1200.0 / 3937 : 0;
}

void vxl_read_geo_keys(const vxl_mapping *keys, vxl_las_units *units) {
    struct {
        uint16_t key, location, count, value;
    } entry;
    for (size_t at = sizeof entry; at + sizeof entry <= keys->bytes; at += sizeof entry) {
        memcpy(&entry, keys->data + at, sizeof entry);
        if (entry.location != 0) /* its value is in another record */
            continue;
        if (entry.key == MODEL_TYPE_KEY)
            units->is_geographic = entry.value == GEOGRAPHIC_MODEL;
        else if (entry.key == LINEAR_UNITS_KEY)
            units->horizontal = metres_in_epsg_unit(entry.value);
        else if (entry.key == VERTICAL_UNITS_KEY)
            units->vertical = metres_in_epsg_unit(entry.value);
    }
}

/* The first of the keywords from `start` on, or `end` if none starts before that. */
static const char *find_any(const char *start, const char *end, const char *const *keywords) {
    for (; *keywords; keywords++) {
        const char *found = strstr(start, *keywords);
        end = found && found < end ? found : end;
    }
    return end;
}

/* A system states its own unit last, after those of the systems and parameters that it builds on. */
static double last_unit(const char *start, const char *end) {
    double metres = 0;
    for (const char *at = start; (at = strstr(at, "UNIT[")) && at < end; at++) {
        const char *name = strchr(at, '"');
        const char *after = name ? strchr(name + 1, '"') : NULL;
        if (!after || !vxl_read_any_number(after + 1 + strspn(after + 1, ", \r\n"), &metres))
            return 0;
    }
    return metres > 0 && isnormal(metres) ? metres : 0;
}

void vxl_read_wkt(const char *text, vxl_las_units *units) {
    const char *end = find_any(text, text + strlen(text), VXL_NAMES("TARGETCRS["));
    const char *vertical = find_any(text, end, VXL_NAMES("VERT_CS[", "VERTCS[", "VERTCRS["));
    const char *const *linear =
        VXL_NAMES("PROJCS[", "PROJCRS[", "LOCAL_CS[", "ENGCRS[", "GEOCCS[", "CS[Cartesian");
    if (find_any(text, vertical, linear) < vertical)
        *units = (vxl_las_units){last_unit(text, vertical)};
    else if (find_any(text, vertical, VXL_NAMES("GEOGCS[", "GEOGCRS[", "GEODCRS[")) < vertical)
        *units = (vxl_las_units){.is_geographic = true};
    if (vertical < end)
        units->vertical = last_unit(vertical, end);
}
