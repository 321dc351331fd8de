#include "voxelize/points/refusals.h"

#define FILL_LATER                                                                                           \
    "voxelize it to a .svoz, and then convert that with the operations dilate to close the gaps, fill and "  \
    "erode"

vxl_status vxl_check_points(vxl_context *context, const vxl_voxel_spec *spec) {
    const vxl_clouds *clouds = &spec->scene->clouds;
    const vxl_shape_options *shape = &spec->shape;
    const struct {
        bool is_asked;
        const char *what, *way_out;
    } rules[] = {
        {shape->channels & VXL_WITH_DISTANCE, "the distance",
         "points have no inside, so reconstruct a surface from them first"},
        {shape->channels & VXL_WITH_COVERAGE, "the coverage",
         "points have no inside, so reconstruct a surface from them first"},
        {shape->solid != VXL_SOLID_NONE, VXL_NAME("solid"), FILL_LATER},
        {shape->flags & VXL_SHAPE_THIN, VXL_NAME("thin"),
         "leave that out, since each point fills only one cell"},
        {shape->channels & (VXL_WITH_SHADING & ~VXL_WITH_NORMAL), "a metallic, roughness or emission channel",
         "leave that out, since points have no material"},
        {shape->colour == VXL_COLOUR_DOMINANT, "the dominant colour",
         "leave that out, for the mean colour of each cell's points"},
        {spec->scene->totals.usable_triangles > 0, "sharing a grid with a mesh",
         "voxelize each with the same " VXL_NAME("voxelSize") ", and join the results with combine union"}};
    for (size_t i = 0; i < VXL_COUNT_OF(rules); i++) {
        if (rules[i].is_asked)
            return vxl_refuse_clouds(context, clouds, rules[i].what, rules[i].way_out);
    }
    for (const vxl_cloud *cloud = clouds->at; cloud != VXL_END(*clouds); cloud++) {
        if (shape->channels & VXL_WITH_NORMAL && !(cloud->source->attributes & VXL_POINT_NORMALS))
            return VXL_FAIL(
                context, VXL_ERROR_ARGUMENT,
                "the points%s%s have no normals; estimate them first, as CloudCompare and Open3D can, or "
                "leave the normal out of " VXL_NAME("with"),
                cloud->name ? " of " : "", cloud->name ? cloud->name : "");
    }
    return VXL_OK;
}
