/* The public calls that describe a scene to a caller who wants to list or draw it. */
#include "scene/scene.h"

#include <inttypes.h>
#include <string.h>

static vxl_status no_such(vxl_context *context, const char *kind, uint64_t number) {
    return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "the scene has no %s %" PRIu64, kind, number);
}

vxl_status vxl_scene_get_info(vxl_context *context, const vxl_scene *scene, vxl_scene_info *info) {
    VXL_REQUIRE(context, scene && info);
    vxl_scene_info facts = {.textures = (uint32_t)scene->textures.count,
                            .meshes = scene->meshes.count,
                            .instances = scene->instances.count,
                            .triangles = scene->totals.listed_triangles,
                            .objects = scene->nodes.count,
                            .materials = (uint32_t)scene->materials.count,
                            .animations = (uint32_t)scene->animations.count,
                            .source_vertices = scene->origin.vertices,
                            .metres_per_unit = scene->origin.metres_per_unit,
                            .points = vxl_count_points(&scene->clouds),
                            .was_turned = scene->conversion.axes[0] != 0 || scene->has_turned_model};
    for (size_t i = 0; i < scene->meshes.count; i++)
        facts.vertices += scene->meshes.at[i].is_posed ? 0 : scene->meshes.at[i].vertex_count;
    if (!vxl_scene_is_empty(scene)) {
        memcpy(facts.bounds_min, scene->totals.bounds.low, sizeof facts.bounds_min);
        memcpy(facts.bounds_max, scene->totals.bounds.high, sizeof facts.bounds_max);
    }
    return vxl_struct_write(context, "vxl_scene_info", info, &facts, sizeof facts);
}

vxl_status vxl_scene_get_texture(vxl_context *context, const vxl_scene *scene, uint32_t texture,
                                 vxl_texture_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    if (texture == 0 || texture > scene->textures.count)
        return no_such(context, "texture", texture);
    const vxl_texture *own = &scene->textures.at[texture - 1];
    const vxl_texture_desc view = {.channels = 4,
                                   .width = own->width,
                                   .height = own->height,
                                   .pixels = scene->texels.at + own->first_texel[0],
                                   .row_stride = own->width * sizeof *scene->texels.at,
                                   .alpha_mode = own->alpha,
                                   .name = vxl_name_of(scene, own->name),
                                   .content = own->holds_values ? VXL_TEXTURE_ENCODED_METALLIC_ROUGHNESS
                                                                : VXL_TEXTURE_COLOURS};
    return vxl_struct_write(context, "vxl_texture_desc", desc, &view, sizeof view);
}

static vxl_array view_floats(const vxl_scene *scene, const vxl_mesh *mesh, uint32_t offset, bool present) {
    const uint32_t stride = mesh->stride * (uint32_t)sizeof(float);
    return present ? (vxl_array){vxl_vertex_of(scene, mesh, 0) + offset, VXL_TYPE_FLOAT, stride}
                   : (vxl_array){0};
}

static vxl_mesh_map view_map(const vxl_scene *scene, const vxl_mesh *mesh, vxl_slot slot) {
    const vxl_sampler *sampler = vxl_sampler_in(&mesh->appearance, slot);
    return (vxl_mesh_map){sampler->texture + 1, sampler->wrap[0], sampler->wrap[1],
                          .uvs =
                              view_floats(scene, mesh, mesh->offsets[slot], sampler->texture != VXL_ABSENT)};
}

/* Only the caller's meshes have ids, and their instances come last, in the meshes' order. The ids that a
 * scene is loaded with belong to its instances. */
static uint32_t id_of_mesh(const vxl_scene *scene, uint64_t mesh) {
    size_t instance = 0;
    for (size_t after = scene->instance_ids.count; after - instance > 1;) {
        const size_t middle = (instance + after) / 2;
        *(scene->instances.at[middle].mesh <= mesh ? &instance : &after) = middle;
    }
    return scene->instance_ids.count > 0 && scene->instances.at[instance].mesh == mesh &&
                   scene->instances.at[instance].node == VXL_ABSENT
               ? scene->instance_ids.at[instance]
               : 0;
}

vxl_status vxl_scene_get_mesh(vxl_context *context, const vxl_scene *scene, uint64_t mesh,
                              vxl_mesh_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    if (mesh >= scene->meshes.count)
        return no_such(context, "mesh", mesh);
    const vxl_mesh *own = &scene->meshes.at[mesh];
    const vxl_appearance *appearance = &own->appearance;
    vxl_mesh_desc view = {.colour = appearance->colour,
                          .wrap_u = appearance->colour_map.wrap[0],
                          .wrap_v = appearance->colour_map.wrap[1],
                          .transparency = 1 - appearance->colour[3],
                          .alpha_cutoff = appearance->cutoff,
                          .mask_wrap_u = appearance->mask.wrap[0],
                          .mask_wrap_v = appearance->mask.wrap[1],
                          .id = id_of_mesh(scene, mesh),
                          .metallic = &appearance->metallic,
                          .roughness = &appearance->roughness,
                          .emission = appearance->emission};
    if (own->face_count > 0) {
        const uint32_t colour = own->offsets[VXL_SLOT_COLOUR];
        view.vertex_count = own->vertex_count;
        view.triangle_count = own->face_count;
        view.texture = appearance->colour_map.texture + 1; /* VXL_ABSENT wraps round to 0 */
        view.mask = appearance->mask.texture + 1;
        view.indices = (vxl_array){scene->faces.at + own->first_face, VXL_TYPE_UINT32, sizeof(vxl_face)};
        view.positions = view_floats(scene, own, 0, true);
        view.uvs = view_floats(scene, own, own->offsets[VXL_SLOT_UV], view.texture);
        view.mask_uvs = view_floats(scene, own, own->offsets[VXL_SLOT_MASK_UV], view.mask);
        view.colours = view_floats(scene, own, colour, colour);
        view.alphas = view_floats(scene, own, colour + 3, appearance->has_vertex_alpha);
        view.normals = view_floats(scene, own, own->offsets[VXL_SLOT_NORMAL], own->offsets[VXL_SLOT_NORMAL]);
        view.metallic_map = view_map(scene, own, VXL_SLOT_METALLIC_UV);
        view.roughness_map = view_map(scene, own, VXL_SLOT_ROUGHNESS_UV);
        view.emission_map = view_map(scene, own, VXL_SLOT_EMISSION_UV);
    }
    return vxl_struct_write(context, "vxl_mesh_desc", desc, &view, sizeof view);
}

vxl_status vxl_scene_get_instance(vxl_context *context, const vxl_scene *scene, uint64_t instance,
                                  vxl_instance_info *info) {
    VXL_REQUIRE(context, scene && info);
    if (instance >= scene->instances.count)
        return no_such(context, "instance", instance);
    const vxl_instance *own = &scene->instances.at[instance];
    vxl_instance_info facts = {.mesh = own->mesh};
    memcpy(facts.transform, &own->to_world, sizeof facts.transform);
    return vxl_struct_write(context, "vxl_instance_info", info, &facts, sizeof facts);
}

const char *vxl_scene_file(const vxl_scene *scene, uint64_t file) {
    return scene && file < scene->files.count ? scene->files.at[file] : NULL;
}

vxl_status vxl_scene_get_object(vxl_context *context, const vxl_scene *scene, uint64_t object,
                                vxl_object_info *info) {
    VXL_REQUIRE(context, scene && info);
    if (object >= scene->nodes.count)
        return no_such(context, "object", object);
    const vxl_node *own = &scene->nodes.at[object];
    const vxl_object_info facts = {.name = vxl_name_of(scene, own->name),
                                   .parent = own->parent == VXL_ABSENT ? -1 : (int64_t)own->parent,
                                   .triangles = own->triangles};
    return vxl_struct_write(context, "vxl_object_info", info, &facts, sizeof facts);
}

vxl_status vxl_scene_get_material(vxl_context *context, const vxl_scene *scene, uint32_t material,
                                  vxl_material_info *info) {
    VXL_REQUIRE(context, scene && info);
    if (material >= scene->materials.count)
        return no_such(context, "material", material);
    const vxl_material *own = &scene->materials.at[material];
    vxl_material_info facts = {.texture = own->texture + 1, .name = vxl_name_of(scene, own->name)};
    memcpy(facts.colour, own->colour, sizeof facts.colour);
    return vxl_struct_write(context, "vxl_material_info", info, &facts, sizeof facts);
}

vxl_status vxl_scene_get_animation(vxl_context *context, const vxl_scene *scene, uint32_t animation,
                                   vxl_animation_info *info) {
    VXL_REQUIRE(context, scene && info);
    if (animation >= scene->animations.count)
        return no_such(context, "animation", animation);
    const vxl_animation *own = &scene->animations.at[animation];
    const vxl_animation_info facts = {.name = vxl_name_of(scene, own->name), .seconds = own->seconds};
    return vxl_struct_write(context, "vxl_animation_info", info, &facts, sizeof facts);
}
