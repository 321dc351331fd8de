#include "json.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <terminal.h>
#include <units.h>

static atomic_bool has_run_out;

static void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        has_run_out = true;
    return memory;
}

void watch_json_memory(void) {
    json_set_alloc_funcs(allocate, free);
}

int json_exit_status(void) {
    if (has_run_out)
        report_error("out of memory");
    return has_run_out ? EXIT_FAILURE : EXIT_SUCCESS;
}

json_t *json_size(const uint32_t size[3]) {
    return json_pack("[iii]", (int)size[0], (int)size[1], (int)size[2]);
}

json_t *json_with_unit(json_t *object, double metres_per_unit) {
    const char *name = vxl_unit_name(metres_per_unit);
    json_object_set_new(object, "unit", name ? json_string(name) : json_null());
    json_object_set_new(object, "metres_per_unit",
                        metres_per_unit > 0 ? json_real(metres_per_unit) : json_null());
    return object;
}

json_t *json_with_placement(json_t *object, const double origin[3], double voxel_size) {
    json_object_set_new(object, "origin", voxel_size > 0 ? vxl_json_point(origin) : json_null());
    json_object_set_new(object, "voxel_size", voxel_size > 0 ? json_real(voxel_size) : json_null());
    return object;
}

int print_json(json_t *object, json_t *warnings) {
    json_object_set(object, "warnings", warnings);
    char *text = json_dumps(object, 0);
    json_decref(object);
    if (!text)
        has_run_out = true;
    if (!has_run_out)
        puts(text);
    free(text);
    return json_exit_status();
}
