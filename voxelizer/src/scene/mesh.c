/* Meshes from the caller's strided arrays. */
#include "base/strided.h"
#include "scene/instances.h"

#include <inttypes.h>
#include <srgb.h>
#include <string.h>

static vxl_status copy_faces(vxl_context *context, const vxl_mesh_desc *desc, vxl_face *faces) {
    const vxl_array indices = vxl_with_defaults(desc->indices, VXL_TYPE_UINT32, 3);
    for (size_t face = 0; face < desc->triangle_count; face++) {
        for (size_t k = 0; k < 3; k++) {
            const uint64_t index = indices.data ? (uint32_t)vxl_component(&indices, face, k) : 3 * face + k;
            if (index >= desc->vertex_count)
                return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                                "triangle %zu uses vertex %" PRIu64 ", but the mesh has %u vertices", face,
                                index, desc->vertex_count);
            faces[face].corners[k] = (uint32_t)index;
        }
    }
    return VXL_OK;
}

/* Finds the centre of the vertices in use, so that a stray unused one costs no precision. */
static void find_centre(const vxl_array *positions, const vxl_face *faces, size_t count, double centre[3]) {
    vxl_bounds bounds = VXL_NO_BOUNDS;
    for (size_t corner = 0; corner < 3 * count; corner++) {
        double point[3];
        for (size_t axis = 0; axis < 3; axis++)
            point[axis] = vxl_component(positions, faces[corner / 3].corners[corner % 3], axis);
        if (isfinite(vxl_sum_abs(point)))
            vxl_bounds_extend(&bounds, point);
    }
    vxl_choose_centre(&bounds, centre);
}

static void copy_positions(vxl_scene *scene, vxl_array positions, vxl_mesh *mesh) {
    positions = vxl_with_defaults(positions, VXL_TYPE_FLOAT, 3);
    if (positions.type == VXL_TYPE_DOUBLE)
        find_centre(&positions, scene->faces.at + mesh->first_face, mesh->listed_face_count, mesh->centre);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (size_t axis = 0; axis < 3; axis++)
            vxl_vertex_of(scene, mesh, vertex)[axis] =
                (float)(vxl_component(&positions, vertex, axis) - mesh->centre[axis]);
    }
}

/* Copies normals or UVs, unless the mesh lacks them or has them in an earlier slot. What is not finite
 * becomes 0. */
static void copy_attribute(vxl_scene *scene, vxl_array values, const vxl_mesh *mesh, vxl_slot slot) {
    if (!vxl_has_own_floats(mesh, slot))
        return;
    const uint32_t width = (uint32_t)vxl_slot_width(mesh, (int)slot);
    values = vxl_with_defaults(values, VXL_TYPE_FLOAT, width);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (size_t axis = 0; axis < width; axis++) {
            const float value = (float)vxl_component(&values, vertex, axis);
            vxl_vertex_of(scene, mesh, vertex)[mesh->offsets[slot] + axis] = isfinite(value) ? value : 0;
        }
    }
}

static void copy_colours(vxl_scene *scene, const vxl_mesh_desc *desc, const vxl_mesh *mesh) {
    const vxl_array colours = vxl_with_defaults(desc->colours, VXL_TYPE_FLOAT, 3);
    const vxl_array alphas = vxl_with_defaults(desc->alphas, VXL_TYPE_FLOAT, 1);
    for (size_t vertex = 0; mesh->offsets[VXL_SLOT_COLOUR] && vertex < mesh->vertex_count; vertex++) {
        double rgba[4] = {1, 1, 1, 1};
        for (size_t channel = 0; colours.data && channel < 3; channel++) {
            const double value = vxl_component(&colours, vertex, channel);
            rgba[channel] = colours.type == VXL_TYPE_UINT8 ? vxl_srgb_to_linear(value / 255) : value;
        }
        if (alphas.data)
            rgba[3] = vxl_component(&alphas, vertex, 0) / (alphas.type == VXL_TYPE_UINT8 ? 255 : 1);
        for (size_t channel = 0; channel < 4; channel++)
            vxl_vertex_of(scene, mesh, vertex)[mesh->offsets[VXL_SLOT_COLOUR] + channel] =
                (float)vxl_clamp(rgba[channel], 0, 1);
    }
}

/* The map whose UVs go in that slot, with the UVs that serve it. */
static vxl_mesh_map map_in(const vxl_mesh_desc *desc, vxl_slot slot) {
    if (slot == VXL_SLOT_UV)
        return (vxl_mesh_map){desc->texture, desc->wrap_u, desc->wrap_v, .uvs = desc->uvs};
    if (slot == VXL_SLOT_MASK_UV)
        return (vxl_mesh_map){desc->mask, desc->mask_wrap_u, desc->mask_wrap_v, .uvs = desc->mask_uvs};
    vxl_mesh_map map = slot == VXL_SLOT_METALLIC_UV    ? desc->metallic_map
                       : slot == VXL_SLOT_ROUGHNESS_UV ? desc->roughness_map
                                                       : desc->emission_map;
    if (!map.uvs.data)
        map.uvs = desc->uvs;
    return map;
}

static vxl_appearance appearance_of(const vxl_mesh_desc *desc) {
    vxl_appearance appearance = {.colour[3] = 1 - desc->transparency,
                                 .cutoff = desc->alpha_cutoff,
                                 .has_vertex_alpha = desc->alphas.data != NULL,
                                 .metallic = desc->metallic ? *desc->metallic
                                                            : (float)(desc->metallic_map.texture != 0),
                                 .roughness = desc->roughness ? *desc->roughness : 1};
    bool glows = false;
    for (int channel = 0; channel < 3; channel++) {
        appearance.emission[channel] =
            desc->emission ? desc->emission[channel] : (float)(desc->emission_map.texture != 0);
        glows |= appearance.emission[channel] > 0;
    }
    const float unset = desc->texture || desc->colours.data ? 1 : glows ? 0 : VXL_LIGHT_GREY;
    for (int channel = 0; channel < 3; channel++)
        appearance.colour[channel] = desc->colour ? (float)vxl_clamp(desc->colour[channel], 0, 1) : unset;
    const bool has_no_effect[VXL_SLOT_COUNT] = {[VXL_SLOT_METALLIC_UV] = appearance.metallic == 0,
                                                [VXL_SLOT_ROUGHNESS_UV] = appearance.roughness == 0,
                                                [VXL_SLOT_EMISSION_UV] = !glows};
    VXL_EACH_MAP_SLOT (slot) {
        const vxl_mesh_map map = map_in(desc, slot);
        /* Texture 0, which is none, wraps round to VXL_ABSENT. */
        *vxl_sampler_in(&appearance, slot) =
            (vxl_sampler){has_no_effect[slot] ? VXL_ABSENT : map.texture - 1, {map.wrap_u, map.wrap_v}};
    }
    return appearance;
}

static bool has_map(const vxl_mesh *mesh, vxl_slot slot) {
    return vxl_sampler_in(&mesh->appearance, slot)->texture != VXL_ABSENT;
}

/* The earliest slot whose map takes its UVs from the same array as this one's. */
static vxl_slot slot_for_uvs(const vxl_mesh_desc *desc, const vxl_mesh *mesh, vxl_slot slot) {
    const vxl_array uvs = map_in(desc, slot).uvs;
    VXL_EACH_MAP_SLOT (earlier) {
        const vxl_array other = map_in(desc, earlier).uvs;
        if (has_map(mesh, earlier) && other.data == uvs.data && other.type == uvs.type &&
            other.stride == uvs.stride)
            return earlier;
    }
    return slot;
}

static void lay_out(const vxl_mesh_desc *desc, vxl_mesh *mesh) {
    unsigned slots = (desc->normals.data ? 1U << VXL_SLOT_NORMAL : 0) |
                     (desc->colours.data || desc->alphas.data ? 1U << VXL_SLOT_COLOUR : 0);
    VXL_EACH_MAP_SLOT (slot)
        slots |= has_map(mesh, slot) ? 1U << slot_for_uvs(desc, mesh, slot) : 0;
    vxl_mesh_lay_out(mesh, slots);
    VXL_EACH_MAP_SLOT (slot)
        mesh->offsets[slot] = has_map(mesh, slot) ? mesh->offsets[slot_for_uvs(desc, mesh, slot)] : 0;
}

static vxl_status append_mesh(vxl_context *context, vxl_scene *scene, const vxl_mesh_desc *desc) {
    vxl_mesh shape = {.vertex_count = desc->vertex_count,
                      .listed_face_count = desc->triangle_count,
                      .material = VXL_ABSENT,
                      .appearance = appearance_of(desc)};
    lay_out(desc, &shape);
    VXL_TRY(vxl_scene_reserve_mesh(context, scene, desc->triangle_count,
                                   (uint64_t)desc->vertex_count * shape.stride));
    VXL_TRY(copy_faces(context, desc, scene->faces.at + scene->faces.count));

    vxl_mesh *mesh = vxl_scene_commit_mesh(scene, shape);
    copy_positions(scene, desc->positions, mesh);
    copy_attribute(scene, desc->normals, mesh, VXL_SLOT_NORMAL);
    VXL_EACH_MAP_SLOT (slot)
        copy_attribute(scene, map_in(desc, slot).uvs, mesh, slot);
    copy_colours(scene, desc, mesh);
    vxl_mesh_measure(context, scene, mesh);
    scene->origin.vertices += desc->vertex_count;
    return VXL_OK;
}

#define NOT_REAL "positions, normals and uvs must be VXL_TYPE_FLOAT or VXL_TYPE_DOUBLE"
#define SHORT_STRIDE "a stride is in bytes, and spans a whole vertex or all three indices of a triangle"

static bool is_real(uint32_t type) {
    return type == VXL_TYPE_DEFAULT || type == VXL_TYPE_FLOAT || type == VXL_TYPE_DOUBLE;
}

static const char *fault_of_arrays(const vxl_mesh_desc *desc) {
    const uint32_t index_type = desc->indices.type;
    if (!desc->positions.data && desc->vertex_count > 0)
        return "positions.data is NULL";
    if (!is_real(desc->positions.type) || !is_real(desc->normals.type))
        return NOT_REAL;
    if (desc->colours.type > VXL_TYPE_UINT8 || desc->alphas.type > VXL_TYPE_UINT8)
        return "colours and alphas must be VXL_TYPE_FLOAT, VXL_TYPE_DOUBLE or VXL_TYPE_UINT8";
    if (index_type != VXL_TYPE_DEFAULT && index_type != VXL_TYPE_UINT16 && index_type != VXL_TYPE_UINT32)
        return "indices must be VXL_TYPE_UINT32 or VXL_TYPE_UINT16";
    if (vxl_overlaps_itself(desc->positions, VXL_TYPE_FLOAT, 3) ||
        vxl_overlaps_itself(desc->indices, VXL_TYPE_UINT32, 3) ||
        vxl_overlaps_itself(desc->normals, VXL_TYPE_FLOAT, 3) ||
        vxl_overlaps_itself(desc->colours, VXL_TYPE_FLOAT, 3) ||
        vxl_overlaps_itself(desc->alphas, VXL_TYPE_FLOAT, 1))
        return SHORT_STRIDE;
    return NULL;
}

static const char *fault_of_map(const vxl_scene *scene, vxl_mesh_map map, vxl_slot slot) {
    if (map.texture > scene->textures.count)
        return "texture is not one of this scene's";
    if (map.texture && !map.uvs.data)
        return "a texture needs uvs";
    if (map.wrap_u > VXL_WRAP_MIRROR || map.wrap_v > VXL_WRAP_MIRROR)
        return "wrap_u and wrap_v must be vxl_wrap values";
    if (!is_real(map.uvs.type))
        return NOT_REAL;
    if (vxl_overlaps_itself(map.uvs, VXL_TYPE_FLOAT, 2))
        return SHORT_STRIDE;
    const vxl_texture *texture = map.texture ? &scene->textures.at[map.texture - 1] : NULL;
    if (texture && texture->holds_values != (slot == VXL_SLOT_METALLIC_UV || slot == VXL_SLOT_ROUGHNESS_UV))
        return "the textures of metallic_map and roughness_map, and no others, must be added as "
               "VXL_TEXTURE_METALLIC_ROUGHNESS";
    if (texture && slot == VXL_SLOT_EMISSION_UV && texture->alpha != VXL_ALPHA_OPAQUE)
        return "the texture of emission_map must be VXL_ALPHA_OPAQUE; add its pixels again as such";
    return NULL;
}

static const char *fault_of_values(const vxl_mesh_desc *desc) {
    if ((desc->metallic && !(*desc->metallic >= 0 && *desc->metallic <= 1)) ||
        (desc->roughness && !(*desc->roughness >= 0 && *desc->roughness <= 1)))
        return "metallic and roughness must be from 0 to 1";
    for (int channel = 0; desc->emission && channel < 3; channel++) {
        if (!isfinite(desc->emission[channel]) || desc->emission[channel] < 0)
            return "emission must be finite, and not negative";
    }
    return NULL;
}

static const char *fault_of(const vxl_scene *scene, const vxl_mesh_desc *desc) {
    const char *fault = fault_of_values(desc);
    VXL_EACH_MAP_SLOT (slot)
        fault = fault ? fault : fault_of_map(scene, map_in(desc, slot), slot);
    if (fault)
        return fault;
    if (!(desc->transparency >= 0 && desc->transparency <= 1 && desc->alpha_cutoff >= 0))
        return "transparency must be from 0 to 1, and alpha_cutoff not negative";
    if ((desc->instance_count > 0) != (desc->transforms != NULL))
        return "transforms and instance_count go together";
    return fault_of_arrays(desc);
}

vxl_status vxl_scene_add_mesh(vxl_context *context, vxl_scene *scene, const vxl_mesh_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    vxl_mesh_desc mesh;
    VXL_TRY(vxl_struct_read(context, "vxl_mesh_desc", desc, &mesh, sizeof mesh));
    VXL_TRY(vxl_struct_refuse(context, "vxl_mesh_desc",
                              mesh.metallic_map.reserved | mesh.roughness_map.reserved |
                                  mesh.emission_map.reserved));
    const char *fault = fault_of(scene, &mesh);
    if (fault)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_mesh_desc: %s", fault);

    const uint64_t instances = mesh.transforms ? mesh.instance_count : 1;
    const uint64_t not_finite_before = scene->totals.not_finite_triangles;
    VXL_TRY(vxl_scene_own_arrays(context, scene));
    /* A product that wraps comes with an instance count that is refused anyway. */
    VXL_TRY(vxl_scene_reserve_instances(context, scene, instances, instances * mesh.triangle_count));
    const size_t id_count = mesh.id ? scene->instances.count + instances : scene->instance_ids.count;
    VXL_TRY(VXL_RESERVE(context, scene->instance_ids, id_count - scene->instance_ids.count));
    VXL_TRY(append_mesh(context, scene, &mesh));
    for (size_t i = scene->instance_ids.count; i < id_count; i++)
        scene->instance_ids.at[i] = i < scene->instances.count ? 0 : mesh.id;
    scene->instance_ids.count = id_count;
    scene->has_automatic_ids = false; /* the caller has chosen this mesh's id, or none */
    const uint32_t added = (uint32_t)scene->meshes.count - 1;
    vxl_mesh_memo memo = {0};
    for (uint64_t i = 0; i < instances; i++) {
        vxl_affine to_world = VXL_IDENTITY;
        if (mesh.transforms)
            memcpy(&to_world, mesh.transforms + 12 * i, sizeof to_world);
        vxl_instance *instance = &scene->instances.at[scene->instances.count++];
        *instance =
            (vxl_instance){vxl_uncentred(&to_world, &scene->meshes.at[added]), added, VXL_ABSENT, VXL_ABSENT};
        vxl_instance_measure(scene, instance, &memo);
    }
    vxl_extremes_free(&memo.extremes);
    vxl_warn_not_finite(context, "mesh", scene->totals.not_finite_triangles - not_finite_before);
    return VXL_OK;
}
