/* Adds the caller's points to a scene. */
#include "base/strided.h"
#include "scene/scene.h"

#include <inttypes.h>

enum { PART_POINTS = 1 << 16 };

typedef struct array_source {
    vxl_point_source source;
    vxl_points_desc desc;
} array_source;

static void copy_floats(const vxl_array *array, size_t first, size_t count,
                        float values[3][VXL_BLOCK_POINTS]) {
    for (size_t i = 0; array->data && i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++)
            values[axis][i] = (float)vxl_component(array, first + i, axis);
    }
}

static vxl_status read_arrays(const vxl_point_source *source, vxl_point_reader *reader) {
    const vxl_points_desc *desc = &((const array_source *)source)->desc;
    vxl_point_block *block = &reader->block;
    const size_t end = vxl_min_size((reader->part + 1) * PART_POINTS, desc->count);
    for (size_t first = reader->part * PART_POINTS; first < end; first += VXL_BLOCK_POINTS) {
        block->count = vxl_min_size(end - first, VXL_BLOCK_POINTS);
        for (size_t i = 0; i < block->count; i++) {
            for (size_t axis = 0; axis < 3; axis++)
                block->positions[axis][i] = vxl_component(&desc->positions, first + i, axis);
        }
        copy_floats(&desc->colours, first, block->count, block->colours);
        copy_floats(&desc->normals, first, block->count, block->normals);
        VXL_TRY(vxl_deliver_points(reader));
    }
    return VXL_OK;
}

static const char *fault_of(const vxl_points_desc *desc) {
    if (desc->count > 0 && !desc->positions.data)
        return "positions are required";
    if (desc->positions.type > VXL_TYPE_DOUBLE || desc->normals.type > VXL_TYPE_DOUBLE)
        return "positions and normals must be FLOAT or DOUBLE";
    if (desc->colours.type > VXL_TYPE_UINT16)
        return "colours must be FLOAT, DOUBLE, UINT8 or UINT16";
    if (vxl_overlaps_itself(desc->positions, VXL_TYPE_FLOAT, 3) ||
        vxl_overlaps_itself(desc->colours, VXL_TYPE_FLOAT, 3) ||
        vxl_overlaps_itself(desc->normals, VXL_TYPE_FLOAT, 3))
        return "a stride is smaller than its element";
    return NULL;
}

vxl_status vxl_cloud_of_arrays(vxl_context *context, const vxl_points_desc *desc, vxl_cloud *cloud) {
    array_source *arrays = NULL;
    VXL_TRY(VXL_ALLOCATE(context, arrays, 1));
    *arrays = (array_source){{read_arrays, .parts = (desc->count + PART_POINTS - 1) / PART_POINTS,
                              .attributes = (desc->colours.data ? VXL_POINT_COLOURS : 0U) |
                                            (desc->normals.data ? VXL_POINT_NORMALS : 0U)},
                             {.count = desc->count,
                              .positions = vxl_with_defaults(desc->positions, VXL_TYPE_FLOAT, 3),
                              .colours = vxl_with_defaults(desc->colours, VXL_TYPE_FLOAT, 3),
                              .normals = vxl_with_defaults(desc->normals, VXL_TYPE_FLOAT, 3)}};
    cloud->source = &arrays->source;
    vxl_point_pass pass = {.threads = vxl_point_threads(context, cloud->source),
                           .attributes = cloud->source->attributes,
                           .stage = VXL_STAGE_LOAD,
                           .from = 0.5,
                           .to = 0.7};
    return vxl_hold_points(context, &cloud->source, &pass);
}

static vxl_status add_cloud(vxl_context *context, vxl_scene *scene, const vxl_points_desc *desc,
                            vxl_cloud *cloud) {
    const uint32_t type = desc->colours.type;
    cloud->is_linear = type <= VXL_TYPE_DOUBLE;
    cloud->full_colour = !desc->colours.data      ? 0
                         : cloud->is_linear       ? 1
                         : type == VXL_TYPE_UINT8 ? UINT8_MAX
                                                  : UINT16_MAX;
    cloud->has_floats = desc->positions.type != VXL_TYPE_DOUBLE;
    VXL_TRY(vxl_cloud_of_arrays(context, desc, cloud));
    vxl_point_pass pass = {
        .threads = vxl_point_threads(context, cloud->source), .stage = VXL_STAGE_LOAD, .from = 0.7, .to = 1};
    VXL_TRY(vxl_measure_cloud(context, cloud, &pass));
    if (cloud->points < desc->count)
        vxl_log(context, VXL_LOG_WARNING, "points that are not finite are skipped: %" PRIu64 " of %" PRIu64,
                desc->count - cloud->points, desc->count);
    if (cloud->points == 0)
        return VXL_OK;
    VXL_TRY(vxl_clouds_add(context, &scene->clouds, cloud));
    vxl_clouds_include(&(vxl_clouds){VXL_END(scene->clouds) - 1, 1}, &scene->totals);
    return VXL_OK;
}

vxl_status vxl_scene_add_points(vxl_context *context, vxl_scene *scene, const vxl_points_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    vxl_points_desc points;
    VXL_TRY(vxl_struct_read(context, "vxl_points_desc", desc, &points, sizeof points));
    const char *fault = fault_of(&points);
    if (fault)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_points_desc: %s", fault);
    if (points.count > VXL_MAX_POINTS)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "vxl_points_desc: a cloud has at most 2^40 points");
    vxl_cloud cloud = {.to_world = VXL_IDENTITY, .id = points.id};
    const vxl_status status = add_cloud(context, scene, &points, &cloud);
    vxl_cloud_free(&cloud);
    return status;
}
