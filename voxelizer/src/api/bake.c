/* From a model to a baked scene. */
#include "formats/replacing.h"
#include "import/load.h"
#include "scene/baked/baked.h"

#include <voxelizer/voxelizer.h>

static vxl_status bake(vxl_context *context, const char *model, const vxl_load_options *load,
                       vxl_destination *destination, vxl_report *report) {
    const double start = vxl_seconds();
    vxl_scene *scene = NULL;
    VXL_TRY(vxl_load(
        context, &(vxl_load_request){model, load, .channels = VXL_PBR_MAP_CHANNELS, .streams_points = true},
        &scene));
    report->load_seconds = vxl_seconds() - start;
    vxl_scene_info info = {.struct_size = sizeof info};
    vxl_status status = vxl_scene_get_info(context, scene, &info);
    if (status == VXL_OK)
        status = vxl_spare_scene(context, scene, destination);
    if (status == VXL_OK)
        status = vxl_baked_save(context, scene, destination->path, destination->is_durable, &report->bytes);
    vxl_scene_destroy(scene);
    report->triangles = info.triangles;
    report->vertices = info.vertices;
    report->metres_per_unit = info.metres_per_unit;
    report->total_seconds = vxl_seconds() - start;
    report->write_seconds = report->total_seconds - report->load_seconds;
    return status;
}

vxl_status vxl_bake_file(vxl_context *context, const char *model, const vxl_load_options *load,
                         const char *output, uint32_t flags, vxl_report *report) {
    VXL_REQUIRE(context, model && output);
    if (report)
        VXL_TRY(vxl_struct_check(context, "vxl_report", report));
    if (flags & ~(uint32_t)VXL_SAVE_FORCE)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "%s: baking takes no flag but VXL_SAVE_FORCE", output);
    VXL_TRY(vxl_check_baked_name(context, output));
    vxl_load_options options;
    VXL_TRY(vxl_load_options_read(context, load, &options));
    if (options.ids)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "%s: a baked scene holds no ids; ask for them when you load it", output);
    vxl_destination destination = {output, .options.flags = flags};
    VXL_TRY(vxl_output_check(context, output));
    VXL_TRY(vxl_spare_input(context, model, &destination));
    VXL_TRY(vxl_spare_others(context, &destination));
    vxl_report facts = {.device = ""};
    VXL_TRY(bake(context, model, load, &destination, &facts));
    return report ? vxl_struct_write(context, "vxl_report", report, &facts, sizeof facts) : VXL_OK;
}
