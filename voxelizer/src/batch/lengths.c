/* A job's lengths, in the units of one model. */
#include "batch/job.h"
#include "voxelize/placement.h"

#include <lengths.h>

size_t vxl_lengths_at(const vxl_batch_job *job, const char *key, double *lengths) {
    const json_t *value = json_object_get(job->document, key);
    const size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
    for (size_t i = 0; i < count; i++) {
        vxl_length length = {0};
        vxl_json_length(json_is_array(value) ? json_array_get(value, i) : value, &length);
        lengths[i] =
            length.is_in_metres ? vxl_metres_in_units(length.value, job->metres_per_unit) : length.value;
    }
    return count;
}

static vxl_status read_grid(vxl_context *context, vxl_batch_job *job) {
    vxl_grid_options grid = job->grid;
    vxl_lengths_at(job, "voxelSize", &grid.voxel_size);
    grid.bounds = vxl_lengths_at(job, "bounds", job->bounds) > 0 ? job->bounds : NULL;
    return vxl_grid_options_read(context, &grid, &job->grid) == VXL_OK ? VXL_OK : VXL_ERROR_DATA;
}

static vxl_status read_part_bounds(vxl_context *context, vxl_batch_job *job) {
    vxl_selection_rules *rules = &job->rules;
    const vxl_bounds none = VXL_NO_BOUNDS;
    memcpy(rules->low, none.high, sizeof rules->low);
    memcpy(rules->high, none.low, sizeof rules->high);
    vxl_lengths_at(job, "minBounds", rules->low);
    vxl_lengths_at(job, "maxBounds", rules->high);
    for (int axis = 0; axis < 3; axis++) {
        if (rules->low[axis] > rules->high[axis])
            return VXL_FAIL(context, VXL_ERROR_DATA, "\"minBounds\" is above \"maxBounds\" in %c",
                            "xyz"[axis]);
    }
    return VXL_OK;
}

vxl_status vxl_read_lengths(vxl_context *context, vxl_batch_job *job, double metres_per_unit) {
    if (job->lengths.key_with_unit && !(metres_per_unit > 0))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"%s\" has a unit, but the model does not state its own; name that with \"units\" "
                        "(" VXL_UNIT_NAMES "), or give a bare number in the model's units",
                        job->lengths.key_with_unit);
    job->metres_per_unit = metres_per_unit;
    VXL_TRY(read_grid(context, job));
    VXL_TRY(read_part_bounds(context, job));
    return job->makes_tiles ? vxl_read_tile_lengths(context, job) : VXL_OK;
}
