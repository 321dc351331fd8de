#include "batch/job.h"

#include "voxelize/grid.h"

#include <stdlib.h>

/* Gets one key's lengths in the model's units, and returns their count. */
static size_t lengths_at(const vxl_batch_job *job, const char *key, double *lengths) {
    const json_t *value = json_object_get(job->document, key);
    size_t count = 0;
    for (vxl_length length; vxl_json_length(vxl_json_item(value, count), &length); count++)
        lengths[count] =
            length.is_in_metres ? vxl_metres_in_units(length.value, job->metres_per_unit) : length.value;
    return count;
}

static vxl_status read_part_bounds(vxl_context *context, vxl_batch_job *job) {
    vxl_selection_rules *rules = &job->rules;
    const vxl_bounds none = VXL_NO_BOUNDS;
    memcpy(rules->low, none.high, sizeof rules->low);
    memcpy(rules->high, none.low, sizeof rules->high);
    lengths_at(job, "minBounds", rules->low);
    lengths_at(job, "maxBounds", rules->high);
    for (int axis = 0; axis < 3; axis++) {
        if (rules->low[axis] > rules->high[axis])
            return VXL_FAIL(context, VXL_ERROR_DATA, "\"minBounds\" is above \"maxBounds\" in %c",
                            "xyz"[axis]);
    }
    return VXL_OK;
}

/* Past the list's end, each level has `growth` times the one before. A falling list is from the coarsest
 * level down, which is clear only if the job says how many there are. */
static vxl_status read_by_level(vxl_context *context, const vxl_batch_job *job, const char *key,
                                double growth, double values[VXL_MOST_TILESET_LEVELS]) {
    double given[VXL_MOST_TILESET_LEVELS] = {0};
    const size_t count = lengths_at(job, key, given);
    const bool falls = count > 0 && given[0] > given[count - 1] && count == job->tiles.levels;
    for (size_t level = 0; level < VXL_MOST_TILESET_LEVELS; level++) {
        if (level < count)
            values[level] = given[falls ? count - 1 - level : level];
        else if (level > 0)
            values[level] = vxl_min(values[level - 1] * growth, 1e300);
        if (values[level] < (level > 0 ? values[level - 1] : 0) && level < count)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "\"%s\" goes from the finest level to the coarsest, so its numbers cannot fall "
                            "or be negative",
                            key);
    }
    return VXL_OK;
}

static vxl_status read_tile_lengths(vxl_context *context, vxl_batch_job *job) {
    vxl_tile_options *tiles = &job->tiles;
    tiles->first_level = 0;
    tiles->errors[0] = sqrt(3) * job->settings.grid.voxel_size;
    if (job->settings.grid.voxel_size > 1e100)
        return VXL_FAIL(context, VXL_ERROR_DATA, "\"voxelSize\" exceeds the limit of 1e100");
    const uint32_t most_levels = tiles->levels ? tiles->levels : VXL_MOST_TILESET_LEVELS;
    double least_side = 0;
    lengths_at(job, "minCellSize", &least_side);
    least_side *= 1 - 1e-9;
    while (ldexp(job->settings.grid.voxel_size, (int)(tiles->tile_levels + tiles->first_level)) <
           least_side) {
        if (++tiles->first_level == most_levels)
            return VXL_FAIL(context, VXL_ERROR_DATA, "\"minCellSize\" leaves out every one of the %u levels",
                            most_levels);
    }
    VXL_TRY(read_by_level(context, job, "levelCulling", 1, tiles->least_sizes));
    return read_by_level(context, job, "levelThresholds", 2, tiles->errors);
}

vxl_status vxl_read_lengths(vxl_context *context, vxl_batch_job *job, double metres_per_unit) {
    if (job->key_with_unit && !(metres_per_unit > 0))
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"%s\" has a unit, but the model does not state its own; name that with \"units\" "
                        "(" VXL_UNIT_NAMES "), or give a bare number in the model's units",
                        job->key_with_unit);
    job->metres_per_unit = metres_per_unit;
    for (const vxl_option *option = vxl_options; option->name; option++) {
        double *lengths = job->settings.lengths[option - vxl_options];
        if (vxl_is_length(option) && option->field && lengths_at(job, option->name, lengths) > 0)
            vxl_set_option(&job->settings, option, *lengths,
                           option->kind == VXL_OPTION_LENGTHS ? lengths : NULL);
    }
    if (vxl_grid_options_read(context, &job->settings.grid, &(vxl_grid_options){0}) != VXL_OK)
        return VXL_ERROR_DATA;
    VXL_TRY(read_part_bounds(context, job));
    return job->makes_tiles ? read_tile_lengths(context, job) : VXL_OK;
}

void vxl_batch_job_free(vxl_batch_job *job) {
    json_decref(job->document);
    vxl_texts_free(&job->texts);
    for (size_t i = 0; i < VXL_MAX_OPTIONS; i++)
        free((void *)job->lists[i]);
    vxl_texts_free(&job->patterns);
    vxl_texts_free(&job->excluded);
    vxl_rules_free(&job->rules);
}

bool vxl_is_excluded(const vxl_batch_job *job, const char *name) {
    for (const char *end = name; job->excluded.count > 0 && *end;) {
        end += 1 + strcspn(end + 1, "/");
        vxl_file_name part;
        if (vxl_name_file(NULL, &part, "%.*s", (int)(end - name), name) == VXL_OK &&
            vxl_path_matches(&job->excluded, part.text))
            return true;
    }
    return false;
}
