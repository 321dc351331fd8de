/* A scene's life, its instances and its bounds. */
#include "scene/scene.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

vxl_status vxl_scene_create(vxl_context *context, vxl_scene **scene) {
    VXL_REQUIRE_TO_CREATE(context, scene, true);
    *scene = calloc(1, sizeof **scene);
    if (!*scene)
        return VXL_OUT_OF_MEMORY(context);
    for (int axis = 0; axis < 3; axis++) {
        (*scene)->bounds_min[axis] = INFINITY;
        (*scene)->bounds_max[axis] = -INFINITY;
    }
    return VXL_OK;
}

void vxl_scene_destroy(vxl_scene *scene) {
    if (!scene)
        return;
    free(scene->positions.at);
    free(scene->uvs.at);
    free(scene->colours.at);
    free(scene->faces.at);
    free(scene->meshes.at);
    free(scene->instances.at);
    free(scene->textures.at);
    free(scene->texels.at);
    free(scene);
}

vxl_status vxl_scene_get_info(vxl_context *context, const vxl_scene *scene, vxl_scene_info *info) {
    VXL_REQUIRE(context, scene && info);
    vxl_scene_info facts = {.textures = (uint32_t)scene->textures.count,
                            .meshes = scene->meshes.count,
                            .instances = scene->instances.count,
                            .triangles = scene->listed_triangles};
    if (scene->usable_triangles > 0) {
        memcpy(facts.bounds_min, scene->bounds_min, sizeof facts.bounds_min);
        memcpy(facts.bounds_max, scene->bounds_max, sizeof facts.bounds_max);
    }
    return vxl_struct_write(context, "vxl_scene_info", info, &facts, sizeof facts);
}

vxl_status vxl_scene_reserve_instances(vxl_context *context, vxl_scene *scene, uint64_t instances,
                                       uint64_t triangles) {
    if (triangles > VXL_MAX_TRIANGLES - scene->listed_triangles ||
        instances > VXL_MAX_TRIANGLES - scene->instances.count)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "the scene has more than 1,000,000,000 triangles over all its instances");
    return VXL_RESERVE(context, scene->instances, instances);
}

void vxl_scene_place(vxl_scene *scene, uint32_t mesh_index, const vxl_affine *to_world) {
    const vxl_mesh *mesh = &scene->meshes.at[mesh_index];
    vxl_affine uncentre = VXL_IDENTITY;
    for (int axis = 0; axis < 3; axis++)
        uncentre.rows[axis][3] = mesh->centre[axis];
    const vxl_instance instance = {.to_world = vxl_compose(to_world, &uncentre), .mesh = mesh_index};
    scene->instances.at[scene->instances.count++] = instance;
    scene->listed_triangles += mesh->listed_face_count;

    for (uint32_t face = 0; face < mesh->face_count; face++) {
        double own[3][3];
        double corners[3][3];
        vxl_face_corners(scene, mesh, face, own);
        for (int k = 0; k < 3; k++)
            vxl_transform(&instance.to_world, own[k], corners[k]);
        const double area = vxl_scene_measure(scene, corners);
        if (!isnormal(area))
            continue;
        scene->usable_triangles++;
        scene->projected_area += area;
        for (int k = 0; k < 3; k++) {
            for (int axis = 0; axis < 3; axis++) {
                scene->bounds_min[axis] = vxl_min(scene->bounds_min[axis], corners[k][axis]);
                scene->bounds_max[axis] = vxl_max(scene->bounds_max[axis], corners[k][axis]);
            }
        }
    }
}

void vxl_scene_warn_not_finite(vxl_context *context, const char *name, uint64_t count) {
    if (count > 0)
        vxl_log(context, VXL_WARNING,
                "%s: skipped %" PRIu64 " triangle%s with coordinates that are not finite", name, count,
                count == 1 ? "" : "s");
}
