/* What the caller says of a whole scene: its unit, and the names and meaning of its ids. */
#include "scene/scene.h"

static vxl_status replace_names(vxl_context *context, vxl_scene *scene, const vxl_scene_desc *desc) {
    vxl_id_names *names = NULL;
    VXL_TRY(VXL_ALLOCATE(context, names, 1));
    const vxl_status status = vxl_take_named_ids(context, desc->names, desc->name_count, names);
    vxl_id_names *unwanted = status == VXL_OK ? scene->own_id_names : names;
    if (status == VXL_OK)
        scene->id_names = scene->own_id_names = names;
    if (unwanted)
        vxl_id_names_free(unwanted);
    free(unwanted);
    return status;
}

vxl_status vxl_scene_set_properties(vxl_context *context, vxl_scene *scene, const vxl_scene_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    vxl_scene_desc given;
    VXL_TRY(vxl_struct_read(context, "vxl_scene_desc", desc, &given, sizeof given));
    VXL_TRY(vxl_struct_refuse(context, "vxl_scene_desc", given.flags & ~(uint32_t)VXL_SCENE_PART_IDS));
    if (given.metres_per_unit != 0 && (given.metres_per_unit < 0 || !isnormal(given.metres_per_unit)))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_scene_desc.metres_per_unit must be positive, or 0");
    for (uint32_t i = 0; given.flags & VXL_SCENE_PART_IDS && i < scene->instances.count; i++) {
        if (vxl_id_of_instance(scene, i) == 0)
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "VXL_SCENE_PART_IDS needs an id on every mesh");
    }
    if (given.name_count > 0)
        VXL_TRY(replace_names(context, scene, &given));
    if (given.metres_per_unit > 0)
        scene->origin.metres_per_unit = given.metres_per_unit;
    scene->has_automatic_ids |= (given.flags & VXL_SCENE_PART_IDS) != 0;
    return VXL_OK;
}
