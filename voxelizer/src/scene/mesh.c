/* Meshes from strided arrays. */
#include "base/srgb.h"
#include "scene/scene.h"

#include <inttypes.h>
#include <string.h>

#define LIGHT_GREY 0.57758F /* sRGB 200 */

static size_t type_bytes(uint32_t type) {
    static const size_t bytes[] = {
        [VXL_FLOAT] = 4, [VXL_DOUBLE] = 8, [VXL_UINT8] = 1, [VXL_UINT16] = 2, [VXL_UINT32] = 4};
    return bytes[type];
}

static vxl_array with_defaults(vxl_array array, uint32_t default_type, uint32_t components) {
    if (array.type == VXL_TYPE_DEFAULT)
        array.type = default_type;
    if (array.stride == 0)
        array.stride = components * (uint32_t)type_bytes(array.type);
    return array;
}

static inline double component(const vxl_array *array, size_t element, size_t index) {
    const char *start = (const char *)array->data + element * array->stride;
#define READ_AS(type)                                                                                        \
    {                                                                                                        \
        type value;                                                                                          \
        memcpy(&value, start + index * sizeof value, sizeof value);                                          \
        return (double)value;                                                                                \
    }
    switch (array->type) {
    case VXL_FLOAT:
        READ_AS(float)
    case VXL_DOUBLE:
        READ_AS(double)
    case VXL_UINT8:
        READ_AS(uint8_t)
    case VXL_UINT16:
        READ_AS(uint16_t)
    default:
        READ_AS(uint32_t)
    }
#undef READ_AS
}

static vxl_status copy_faces(vxl_context *context, const vxl_mesh_desc *desc, vxl_face *faces) {
    const vxl_array indices = with_defaults(desc->indices, VXL_UINT32, 3);
    for (size_t face = 0; face < desc->triangle_count; face++) {
        for (size_t k = 0; k < 3; k++) {
            const uint64_t index = indices.data ? (uint32_t)component(&indices, face, k) : 3 * face + k;
            if (index >= desc->vertex_count)
                return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                                "triangle %zu uses vertex %" PRIu64 ", but the mesh has %u vertices", face,
                                index, desc->vertex_count);
            faces[face].corners[k] = (uint32_t)index;
        }
    }
    return VXL_OK;
}

/* The middle of the vertices in use, so that a stray unused one costs no precision. */
static void find_centre(const vxl_array *positions, const vxl_face *faces, size_t count, double centre[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t corner = 0; corner < 3 * count; corner++) {
            const double value = component(positions, faces[corner / 3].corners[corner % 3], axis);
            if (isfinite(value)) {
                low = vxl_min(low, value);
                high = vxl_max(high, value);
            }
        }
        /* Around the origin floats lose nothing by staying, and round numbers stay round. */
        centre[axis] = low <= high && (low > 0 || high < 0) ? low / 2 + high / 2 : 0;
    }
}

static void append_positions(vxl_scene *scene, const vxl_mesh_desc *desc, vxl_mesh *mesh) {
    const vxl_array positions = with_defaults(desc->positions, VXL_FLOAT, 3);
    if (positions.type == VXL_DOUBLE)
        find_centre(&positions, scene->faces.at + scene->faces.count, desc->triangle_count, mesh->centre);
    mesh->first_position = (uint32_t)scene->positions.count;
    for (size_t vertex = 0; vertex < desc->vertex_count; vertex++) {
        float *xyz = scene->positions.at[scene->positions.count++].xyz;
        for (size_t axis = 0; axis < 3; axis++)
            xyz[axis] = (float)(component(&positions, vertex, axis) - mesh->centre[axis]);
    }
}

static void append_uvs(vxl_scene *scene, const vxl_mesh_desc *desc, vxl_mesh *mesh) {
    const vxl_array uvs = with_defaults(desc->uvs, VXL_FLOAT, 2);
    mesh->first_uv = (uint32_t)scene->uvs.count;
    for (size_t vertex = 0; vertex < desc->vertex_count; vertex++) {
        float *uv = scene->uvs.at[scene->uvs.count++].uv;
        for (size_t axis = 0; axis < 2; axis++) {
            const float value = (float)component(&uvs, vertex, axis);
            uv[axis] = isfinite(value) ? value : 0;
        }
    }
}

static void append_colours(vxl_scene *scene, const vxl_mesh_desc *desc, vxl_mesh *mesh) {
    const vxl_array colours = with_defaults(desc->colours, VXL_FLOAT, 3);
    mesh->first_colour = (uint32_t)scene->colours.count;
    for (size_t vertex = 0; vertex < desc->vertex_count; vertex++) {
        float *rgb = scene->colours.at[scene->colours.count++].rgb;
        for (size_t channel = 0; channel < 3; channel++) {
            const double value = component(&colours, vertex, channel);
            rgb[channel] =
                (float)(colours.type == VXL_UINT8 ? vxl_srgb_to_linear(value / 255) : vxl_clamp(value, 0, 1));
        }
    }
}

/* Area is judged before any transform, whose rounding would give a zero-area face a little. */
static void keep_usable_faces(vxl_scene *scene, vxl_mesh *mesh) {
    vxl_face *faces = scene->faces.at + mesh->first_face;
    for (uint32_t face = 0; face < mesh->listed_face_count; face++) {
        double corners[3][3];
        vxl_face_corners(scene, mesh, face, corners);
        if (isnormal(vxl_scene_measure(scene, corners)))
            faces[mesh->face_count++] = faces[face];
    }
    scene->faces.count += mesh->face_count;
}

vxl_status vxl_scene_append_mesh(vxl_context *context, vxl_scene *scene, const vxl_mesh_desc *desc) {
    if (desc->vertex_count > VXL_MAX_VERTICES - scene->positions.count ||
        desc->triangle_count > VXL_MAX_TRIANGLES - scene->faces.count)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "the scene has more than 4,000,000,000 vertices or 1,000,000,000 triangles");
    VXL_TRY(VXL_RESERVE(context, scene->meshes, 1));
    VXL_TRY(VXL_RESERVE(context, scene->faces, (size_t)desc->triangle_count + 1));
    VXL_TRY(VXL_RESERVE(context, scene->positions, desc->vertex_count));
    VXL_TRY(VXL_RESERVE(context, scene->uvs, desc->texture ? desc->vertex_count : 0));
    VXL_TRY(VXL_RESERVE(context, scene->colours, desc->colours.data ? desc->vertex_count : 0));
    VXL_TRY(copy_faces(context, desc, scene->faces.at + scene->faces.count));

    vxl_mesh mesh = {.first_uv = VXL_ABSENT,
                     .first_colour = VXL_ABSENT,
                     .first_face = (uint32_t)scene->faces.count,
                     .listed_face_count = desc->triangle_count,
                     .vertex_count = desc->vertex_count,
                     .texture = desc->texture ? desc->texture - 1 : VXL_ABSENT,
                     .wrap = {desc->wrap_u, desc->wrap_v}};
    const float unset = desc->texture || desc->colours.data ? 1 : LIGHT_GREY;
    for (int channel = 0; channel < 3; channel++)
        mesh.colour.rgb[channel] = desc->colour ? (float)vxl_clamp(desc->colour[channel], 0, 1) : unset;
    append_positions(scene, desc, &mesh);
    if (desc->texture)
        append_uvs(scene, desc, &mesh);
    if (desc->colours.data)
        append_colours(scene, desc, &mesh);
    keep_usable_faces(scene, &mesh);
    scene->meshes.at[scene->meshes.count++] = mesh;
    return VXL_OK;
}

static bool is_real(uint32_t type) {
    return type == VXL_TYPE_DEFAULT || type == VXL_FLOAT || type == VXL_DOUBLE;
}

static bool overlaps_itself(vxl_array array, uint32_t default_type, uint32_t components) {
    array = with_defaults(array, default_type, components);
    return array.stride < components * type_bytes(array.type);
}

static const char *fault_of(const vxl_scene *scene, const vxl_mesh_desc *desc) {
    const uint32_t index_type = desc->indices.type;
    if (!desc->positions.data && desc->vertex_count > 0)
        return "positions.data is NULL";
    if (!is_real(desc->positions.type) || !is_real(desc->uvs.type))
        return "positions and uvs must be VXL_FLOAT or VXL_DOUBLE";
    if (!is_real(desc->colours.type) && desc->colours.type != VXL_UINT8)
        return "colours must be VXL_FLOAT, VXL_DOUBLE or VXL_UINT8";
    if (index_type != VXL_TYPE_DEFAULT && index_type != VXL_UINT16 && index_type != VXL_UINT32)
        return "indices must be VXL_UINT32 or VXL_UINT16";
    if (overlaps_itself(desc->positions, VXL_FLOAT, 3) || overlaps_itself(desc->indices, VXL_UINT32, 3) ||
        overlaps_itself(desc->uvs, VXL_FLOAT, 2) || overlaps_itself(desc->colours, VXL_FLOAT, 3))
        return "a stride is in bytes, and spans a whole vertex or all three indices of a triangle";
    if (desc->texture > scene->textures.count)
        return "texture is not one of this scene's";
    if (desc->texture && !desc->uvs.data)
        return "a texture needs uvs";
    if (desc->wrap_u > VXL_WRAP_MIRROR || desc->wrap_v > VXL_WRAP_MIRROR)
        return "wrap_u and wrap_v must be vxl_wrap values";
    if ((desc->instance_count > 0) != (desc->transforms != NULL))
        return "transforms and instance_count go together";
    return NULL;
}

vxl_status vxl_scene_add_mesh(vxl_context *context, vxl_scene *scene, const vxl_mesh_desc *desc) {
    VXL_REQUIRE(context, scene && desc);
    vxl_mesh_desc mesh;
    VXL_TRY(vxl_struct_read(context, "vxl_mesh_desc", desc, &mesh, sizeof mesh));
    const char *fault = fault_of(scene, &mesh);
    if (fault)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_mesh_desc: %s", fault);

    const uint64_t instances = mesh.transforms ? mesh.instance_count : 1;
    const uint64_t not_finite_before = scene->not_finite_triangles;
    /* A product that wraps comes with an instance count that is refused anyway. */
    VXL_TRY(vxl_scene_reserve_instances(context, scene, instances, instances * mesh.triangle_count));
    VXL_TRY(vxl_scene_append_mesh(context, scene, &mesh));
    for (uint64_t instance = 0; instance < instances; instance++) {
        vxl_affine to_world = VXL_IDENTITY;
        if (mesh.transforms)
            memcpy(&to_world, mesh.transforms + 12 * instance, sizeof to_world);
        vxl_scene_place(scene, (uint32_t)scene->meshes.count - 1, &to_world);
    }
    vxl_scene_warn_not_finite(context, "mesh", scene->not_finite_triangles - not_finite_before);
    return VXL_OK;
}
