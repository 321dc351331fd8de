#include "scene/clouds.h"

#include "base/arrays.h"

void vxl_cloud_free(vxl_cloud *cloud) {
    vxl_point_source_free(cloud->source);
    free(cloud->name);
}

vxl_status vxl_clouds_add(vxl_context *context, vxl_clouds *clouds, vxl_cloud *cloud) {
    if (clouds->count == VXL_MAX_CLOUDS)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "the scene has more than 65,536 point clouds");
    VXL_TRY(VXL_APPEND(context, *clouds, cloud, 1));
    *cloud = (vxl_cloud){0};
    return VXL_OK;
}

uint64_t vxl_count_points(const vxl_clouds *clouds) {
    uint64_t points = 0;
    for (size_t i = 0; i < clouds->count; i++)
        points += clouds->at[i].points;
    return points;
}

bool vxl_clouds_have_ids(const vxl_clouds *clouds) {
    bool has_any = false;
    for (size_t i = 0; i < clouds->count; i++)
        has_any |= clouds->at[i].id != 0;
    return has_any;
}

vxl_status vxl_refuse_clouds(vxl_context *context, const vxl_clouds *clouds, const char *what,
                             const char *way_out) {
    if (clouds->count == 0)
        return VXL_OK;
    const char *name = clouds->at->name;
    return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s is a point cloud, and %s is only for meshes; %s",
                    name ? name : "the scene", what, way_out);
}

void vxl_clouds_free(vxl_clouds *clouds) {
    for (size_t i = 0; i < clouds->count; i++)
        vxl_cloud_free(&clouds->at[i]);
    free(clouds->at);
}

void vxl_widen_to_cells(double bounds[2][3], double voxel_size) {
    const double rounding =
        vxl_point_rounding(vxl_max(vxl_max_abs(bounds[0]), vxl_max_abs(bounds[1])) / voxel_size);
    for (int axis = 0; axis < 3; axis++) {
        for (int end = 0; end < 2; end++)
            bounds[end][axis] = (floor(bounds[end][axis] / voxel_size + rounding) + end) * voxel_size;
    }
}
