/* Whether a scene has all that its model has for a job's channels. */
#include "scene/scene.h"

#include <voxelizer/volume.h>

enum {
    NORMAL = 1 << VXL_CHANNEL_NORMAL,
    METALLIC = 1 << VXL_CHANNEL_METALLIC,
    ROUGHNESS = 1 << VXL_CHANNEL_ROUGHNESS,
    EMISSION = 1 << VXL_CHANNEL_EMISSION
};

/* Beside the VXL_LACKS_ flags of meshes. */
enum { LACKS_POSED_NORMALS = 1 << 30 };

/* Before version 3 of the baked format, a posed copy had no normals. */
static bool lacks_posed_normals(const vxl_scene *scene, const vxl_instance *instance) {
    return instance->rest_mesh != VXL_ABSENT &&
           scene->meshes.at[instance->rest_mesh].offsets[VXL_SLOT_NORMAL] &&
           !scene->meshes.at[instance->mesh].offsets[VXL_SLOT_NORMAL];
}

uint32_t vxl_scene_lacks(const vxl_scene *scene) {
    uint32_t lacks = 0;
    for (const vxl_instance *instance = scene->instances.at; instance != VXL_END(scene->instances);
         instance++)
        lacks |= scene->meshes.at[instance->mesh].lacks |
                 (lacks_posed_normals(scene, instance) ? LACKS_POSED_NORMALS : 0);
    return lacks;
}

vxl_status vxl_check_lacks(vxl_context *context, uint32_t lacks, uint32_t channels) {
    const bool lacks_metallic = channels & METALLIC && lacks & VXL_LACKS_METALLIC_MAP;
    if (lacks_metallic || (channels & ROUGHNESS && lacks & VXL_LACKS_ROUGHNESS_MAP))
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "the scene was loaded without its model's %s maps; load the model with "
                        "VXL_LOAD_PBR_MAPS, or bake it again",
                        lacks_metallic ? "metallic" : "roughness");
    if (channels & (METALLIC | ROUGHNESS | EMISSION) && lacks & VXL_LACKS_PBR)
        vxl_log(context, VXL_LOG_WARNING,
                "the scene was baked in a version of the format that has no metallic, roughness or emission, "
                "so they are 0, 1 and black; bake its model again to get them");
    if (channels & NORMAL && lacks & LACKS_POSED_NORMALS)
        vxl_log(context, VXL_LOG_WARNING,
                "the scene was baked in a version of the format that has no normals for posed meshes, so "
                "those have their faces' normals; bake its model again to get them");
    return VXL_OK;
}

vxl_status vxl_scene_require_channels(vxl_context *context, const vxl_scene *scene, uint32_t channels) {
    const bool is_asked = channels & (NORMAL | METALLIC | ROUGHNESS | EMISSION);
    return is_asked ? vxl_check_lacks(context, vxl_scene_lacks(scene), channels) : VXL_OK;
}
